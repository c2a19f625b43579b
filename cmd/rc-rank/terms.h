/* The ranks as sums of terms, for --explain. */
#ifndef TERMS_H
#define TERMS_H

#include "pool.h"

enum { MAX_TERMS = 96, MAX_LEAVES = 256 };

struct term {
	const char *label; /* its macro's name, or else its text */
	enum level level;
	size_t leaf_count;
	bool conditional; /* it chooses between two values, or stands in a branch for some jobs */
	bool zeroed;      /* in some branch it is multiplied by 0 */
	const char *torn; /* a macro that an operator binds only a part of, or NULL */

	/* Over the slots so far. */
	bool seen, by_job;
	double elsewhere; /* its largest size, if it stands only in the branch for other jobs */
	double step;      /* the least change, other than none, when a slot takes the job */
};

/* One place where a term stands.  It counts if each of the conditions around it is as wanted. */
struct leaf {
	const struct node *node;
	double sign;
	const struct guard {
		const struct node *condition;
		bool wanted;
		const struct guard *outer;
	} * guard;
	size_t term;
};

struct terms {
	struct rc_arena *arena;
	struct term items[MAX_TERMS];
	struct leaf leaves[MAX_LEAVES];
	size_t count, leaf_count;
};

/* terms.c */
struct terms *split_ranks(struct pool *pool);

/* measure.c.  Each term's value on the slot, NaN if it has none. */
double *measure_terms(struct terms *terms, struct match *match);

/* The label of the first term that is no number on the slot, or NULL. */
const char *spoiled_term(const struct terms *terms, struct match *match, enum level level);

/* explain.c and bypass.c: each finding is a line. */
bool explain(const struct pool *pool, struct rc_buf *out, struct rc_error *err);
bool find_bypasses(const struct pool *pool, struct rc_list *findings, struct rc_error *err);

#endif
