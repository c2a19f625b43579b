/*
 * One job against a pool's slots, as the negotiator judges and ranks them.  Of each slot only its
 * verdict is kept, never its ad.  This folder uses config.h and classad/, and writes no output.
 */
#ifndef MATCH_H
#define MATCH_H

#include <float.h>

#include "rc-rank/config.h"

/* What the negotiator sorts by, in order.  Higher wins. */
enum level { PRE_JOB, JOB, POST_JOB, PREEMPTION_STATE, PREEMPTION, LEVEL_COUNT };
#define RANK_COUNT PREEMPTION_STATE /* the levels that are shown */

/* The negotiator's own value for a rank that is not set or is no number. */
#define NO_RANK (-DBL_MAX)

enum preemption { BY_PRIORITY, BY_STARTD_RANK, NO_PREEMPTION };

enum standing {
	NO_MATCH,
	PASSED_OVER, /* it matches, but the negotiator will not offer it */
	UNSURE,      /* whether it matches needs the live pool */
	CANDIDATE,
};

/* Slots of which one thing is to be said. */
struct group {
	const char *text;
	size_t count;
	const char *names[3]; /* of the first */
};

struct groups {
	struct group **items;
	size_t len;
};

struct slot {
	const char *name;
	size_t position;
	enum standing standing;
	const struct group *why; /* it is no candidate */
	double ranks[LEVEL_COUNT];
	double *terms; /* the value of each, if they are wanted */
	bool best;
};

struct pool {
	struct rc_run *run;
	struct rc_arena arena;
	struct config *config;
	struct ad *job;

	struct setting ranks[LEVEL_COUNT], slot_constraint, preemption_requirements;
	bool preempts, preempts_early, ignores_job_rank;
	struct terms *terms; /* NULL unless they are wanted */

	struct slot *slots;
	size_t count;
	struct groups reasons[CANDIDATE]; /* by standing */
	struct groups spoiled;            /* by a rank that is no number */
	enum level known_levels;          /* the later ones need the live pool */
	bool any_partitionable, any_consuming, any_gpus;
	bool any_not_consuming; /* of the partitionable slots without GPUs */
};

/* Both sides of a match. */
struct match {
	struct evaluation ev;
	struct scope slot, job;
};

static inline void use_job(struct match *match, struct ad *job)
{
	match->ev.job = match->job.ad = job;
}

/* negotiator.c */
extern const char *const level_names[LEVEL_COUNT];
bool set_up_negotiator(struct pool *pool, struct rc_error *err);
void begin_match(struct match *match, struct rc_arena *arena, struct ad *slot, struct ad *job);

/* Catches files that were swapped, and ads that have lost the blank lines between them. */
bool is_one_ad(struct evaluation *ev, struct ad *ad, const char *other_type, struct rc_error *err);

/* A listing may have the ads of daemons too, as a snapshot does. */
bool is_of_a_machine(struct evaluation *ev, struct ad *ad);

/* Each is an error for an ad that lacks what every one of its kind has. */
bool is_slot_ad(struct ad *ad, struct rc_error *err);
bool is_job_ad(struct ad *ad, struct rc_error *err);

/* For an ad_reader, with the pool as its data. */
bool consider_slot(struct ad *ad, void *data, struct rc_error *err);

/* Puts the best first, and marks them. */
void sort_slots(struct pool *pool);

/* The first level at which two slots differ, or LEVEL_COUNT. */
enum level deciding_level(const struct pool *pool, const struct slot *a, const struct slot *b);

/* consumption.c.  Each gives an ad that lies over another: the given one, or the match's own. */
struct ad *overlay(struct rc_arena *arena, struct ad *under);
struct ad *job_as_consumed(struct match *match, const char **shortage); /* NULL without a policy */
struct ad *slot_after_job(struct match *match);

/* The names of the slot's resources, and that of an attribute for one, such as "RequestCpus". */
struct rc_list resources_of(struct match *match, const char *fallback);
const char *prefixed(const struct match *match, const char *prefix, const char *resource);

/* clauses.c: the part of one side's Requirements that fails, and how. */
const char *failing_clause(struct evaluation *ev, const struct scope *side);
const struct node *narrowest_failure(struct evaluation *ev, const struct node *clause,
				     const struct scope **scope);

/* The X of "X =?= true", without its parentheses; or NULL. */
const struct node *asserted(const struct node *node);

/* groups.c */
const struct group *add_to_group(struct rc_arena *arena, struct groups *groups, const char *text,
				 const char *slot_name);
void put_groups(struct rc_buf *out, const struct groups *groups);

/* On one line, and cut short if it is long. */
const char *brief(struct rc_arena *arena, struct slice text, size_t most_bytes);

/* Of a value that has failed as a condition or a rank: "undefined, for lack of X". */
const char *describe_value(struct evaluation *ev, struct value value);

static inline const char *string_in(struct evaluation *ev, struct ad *ad, const char *name)
{
	struct value value = evaluate_attribute(ev, name, &(struct scope){ ad });

	return value.type == STRING ? value.string : NULL;
}

static inline int64_t integer_in(struct evaluation *ev, struct ad *ad, const char *name)
{
	struct value value = evaluate_attribute(ev, name, &(struct scope){ ad });

	return is_number(value) && as_real(value) > 0 && as_real(value) < 0x1p62
		       ? (int64_t)as_real(value)
		       : 0;
}

/* A dry run says Owner = undefined.  The user may be NULL. */
static inline void give_owner(struct evaluation *ev, struct ad *job, const char *user)
{
	if (user && !string_in(ev, job, "Owner"))
		rc_set_attribute(job, "Owner", string_value(user));
}

static inline bool has_attribute(struct ad *ad, const char *name)
{
	return rc_find_attribute(&ad, slice_of(name));
}

#endif
