/*
 * What ClassAd operators and number functions give.  Nothing here looks up an attribute or bounds
 * its work: that is for the command's own walk over the tree, which these call for their operands.
 */
#ifndef RC_OPERATORS_H
#define RC_OPERATORS_H

#include "condor/expression.h"

/* The state of a walk.  Each command defines its own. */
struct evaluation;
typedef struct value rc_walk(struct evaluation *ev, const struct node *node,
			     const struct scope *scope);

/* operators.c.  For the kinds up to PARENTHESES.  It walks only the operands that it needs. */
struct value rc_operate(rc_walk *eval, struct evaluation *ev, const struct node *node,
			const struct scope *scope);

/* A conditional, of either spelling. */
struct value rc_choose(rc_walk *eval, struct evaluation *ev, const struct node *node,
		       const struct scope *scope);

/* from[index], unless that is an ad and a name.  The item is walked in the list's home. */
struct value rc_subscript(rc_walk *eval, struct evaluation *ev, struct value from,
			  struct value index);

struct value rc_apply_binary(enum kind op, struct value a, struct value b);

/* Whether rc_apply_binary would let an integer wrap round. */
bool rc_wraps(enum kind op, struct value a, struct value b);

enum { MAX_PARAMETERS = 4 };

/* Its maker fills in the members before the variant. */
struct call {
	rc_walk *eval;
	struct value (*to_string)(struct evaluation *ev, struct value value); /* for a "t" */
	struct evaluation *ev;
	const struct node *node;
	const struct scope *scope;
	bool *wrapped; /* to be set if an integer wraps round, or NULL */
	int variant;
	size_t count;
	struct value args[MAX_PARAMETERS]; /* those not given are undefined */
};

/* Which an argument that is undefined or an error makes of the result, before types are checked. */
enum propagation { NEITHER, UNDEFINED_FIRST, ERROR_FIRST };

/* A table of them ends with a NULL name. */
struct function {
	const char *name;
	/*
	 * A letter for each: s a string, i an integer, l a list, t anything as text, "." anything,
	 * and e an expression that the function evaluates itself.  Those after "|" are optional.
	 * NULL means any number of e.  Other counts and types are an error.
	 */
	const char *parameters;
	struct value (*call)(const struct call *call);
	int variant; /* for the rows that share a call */
	enum propagation propagation;
};

/* functions.c.  Those that need only their arguments, and make no string or list. */
extern const struct function rc_plain_functions[];

/* By its name in any case, or NULL. */
const struct function *rc_find_function(const struct function *table, const char *name);

/* The node's function must not be NULL. */
struct value rc_call(struct call *call);

/* What int() gives, but an error for undefined. */
struct value rc_to_integer(struct value value);

/* HTCondor evaluates a list's items in the caller's scope, not in the list's. */
static inline struct value item_of(const struct call *call, struct value list, size_t i)
{
	return call->eval(call->ev, list.list->kids[i], call->scope);
}

#endif
