/*
 * Evaluates ClassAd expressions among ads, as HTCondor 23 to 25 do, and reads those ads (ads.h).
 * This folder knows nothing of configuration, matching or ranks.
 */
#ifndef CLASSAD_H
#define CLASSAD_H

#include "condor/operators.h"

/* eval.c.  One of these serves all the evaluations for one slot, and bounds their work. */
struct evaluation {
	struct rc_arena *arena;
	const struct ad *job;
	size_t work;
	int depth;
	bool broken; /* by too much work or by an attribute that does not parse, as err says */
	struct rc_error err;

	/* If set, hears of each name that is sought in an ad.  time() counts as CurrentTime. */
	void (*watch)(void *watcher, const struct ad *ad, const char *name,
		      const struct node *found);
	void *watcher;

	/* What the last evaluate met. */
	bool failed;         /* as HTCondor's would, in a circle of references */
	bool used_job;       /* one of the job's attributes was sought */
	bool missed_slot;    /* one that the slot lacks was sought, and not found elsewhere */
	const char *unknown; /* a function whose result cannot be known here */
};

/* Begins afresh.  An evaluation that fails or breaks gives an error. */
struct value evaluate(struct evaluation *ev, const struct node *node, const struct scope *scope);
struct value evaluate_attribute(struct evaluation *ev, const char *name, const struct scope *scope);

/* As a part of the evaluation under way. */
struct value eval(struct evaluation *ev, const struct node *node, const struct scope *scope);

/* What a name, .name or ad.name stands for, and in which scope; NULL if it is no attribute. */
const struct node *dereference(struct evaluation *ev, const struct node *reference,
			       const struct scope **scope);
const struct node *attribute_node(struct evaluation *ev, struct ad *ad, const char *name);

/* Counts steps or bytes against the bound.  False once the evaluation is broken. */
bool charge(struct evaluation *ev, size_t work);

/* functions.c */
rc_function_finder find_function;

/* functions_string_list.c and functions_list.c */
/* The items between any of the separators, trimmed, without the empty ones. */
struct rc_list items_of(struct evaluation *ev, const char *text, const char *separators);

struct node *new_list(struct evaluation *ev);
void append(struct evaluation *ev, struct node *list, struct value value);

static inline const struct node *parse(struct rc_arena *arena, struct slice text,
				       enum syntax syntax, const char **fault, struct rc_error *err)
{
	return rc_parse_expression(arena, text, syntax, find_function, fault, err);
}

#endif
