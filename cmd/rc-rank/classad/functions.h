/* The built-in functions.  To add one, give it a row in the table of its kind. */
#ifndef FUNCTIONS_H
#define FUNCTIONS_H

#include "rc-rank/classad/classad.h"

enum { MAX_PARAMETERS = 4 };

struct call {
	struct evaluation *ev;
	const struct node *node;
	const struct scope *scope;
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

extern const struct function number_functions[], text_functions[], list_functions[],
	string_list_functions[], pattern_functions[];

/* What string() gives: a string, or the argument itself if it is undefined or an error. */
struct value to_string(struct evaluation *ev, struct value value);

/* Moves the text into the evaluation's arena. */
struct value kept_string(struct evaluation *ev, struct rc_buf *text);

/* The items between any of the separators, trimmed, without the empty ones. */
struct rc_list items_of(struct evaluation *ev, const char *text, const char *separators);

struct node *new_list(struct evaluation *ev);
void append(struct evaluation *ev, struct node *list, struct value value);

/* A conditional, of either spelling. */
struct value choose(struct evaluation *ev, const struct node *node, const struct scope *scope);

static inline bool is_reference(const struct node *node)
{
	return node->kind == NAME || node->kind == ROOT_NAME || node->kind == SELECT;
}

struct value list_value(struct evaluation *ev, const struct node *list, const struct scope *home);

/* HTCondor evaluates a list's items in the caller's scope, not in the list's. */
static inline struct value item_of(const struct call *call, struct value list, size_t i)
{
	return eval(call->ev, list.list->kids[i], call->scope);
}

static inline const char *string_or(const struct call *call, size_t arg, const char *fallback)
{
	return call->args[arg].type == STRING ? call->args[arg].string : fallback;
}

#endif
