/* The ranks as sums of terms, for --explain. */
#ifndef TERMS_H
#define TERMS_H

#include "rc-rank/match/match.h"

enum { MAX_TERMS = 96, MAX_LEAVES = 256 };

/* The level of the parts of rc-policy's rank, which are measured but are no summands of it. */
#define STEERING RANK_COUNT

struct term {
	const char *label; /* its macro's name, or else its text */
	enum level level;
	size_t leaf_count;

	/* Over the slots so far. */
	bool seen, by_job;
	double step; /* the least change, other than none, when a slot takes the job */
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

/* The job itself, and the same with other requests. */
enum probe { THE_JOB, SMALL_JOB, LARGE_JOB, WIDE_JOB, PROBE_COUNT };

struct terms {
	struct rc_arena *arena;
	struct term items[MAX_TERMS];
	struct leaf leaves[MAX_LEAVES];
	size_t count, leaf_count;
	size_t steering; /* the first of the terms at STEERING, which is their total; or 0 */
	size_t measured;
	struct range {
		double least, most;
		bool any;
	} pull[PROBE_COUNT]; /* of what the pre-job rank gives a slot for that job's sake */
};

/* terms.c */
struct terms *split_ranks(struct pool *pool);

/* measure.c.  Each term's value on the slot, NaN if it has none. */
double *measure_terms(struct terms *terms, struct match *match);

/* The label of the first term that is no number on the slot, or NULL. */
const char *spoiled_term(const struct terms *terms, struct match *match, enum level level);

/* The text that came from one of a setting's macros, without the spaces around it. */
struct slice origin_text(const struct setting *setting, size_t origin);

static inline bool encloses(struct slice outer, struct slice inner)
{
	return outer.at <= inner.at && inner.at + inner.len <= outer.at + outer.len;
}

#endif
