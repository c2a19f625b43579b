/* The "job" of a request: what a scheduler shows of a job that it has taken, beside its amounts. */
#ifndef RC_QUEUED_H
#define RC_QUEUED_H

#include "core/alloc.h"

/* In the "lost" of a job from a list that does not show it. */
#define RC_EXCLUSIVE_HIDDEN "exclusive: the list does not show it"

/* Only id and user are always there.  Dates are on the cluster's wall clock, and 0 if unknown. */
struct rc_queued {
	const char *id, *user, *state, *reason;
	const char *dependency; /* what is not yet met, as in afterok:7(unfulfilled) */
	const char *planned;    /* the nodes that the scheduler has in mind for it */
	const char *comment;    /* only the note of a wrapper that has held it */
	const char *doubt;      /* why the request may not be the job's */
	int64_t priority;
	int64_t submitted, begin, listed;
	bool history; /* it comes from the accounts, and not from the queue */
};

/* In the order of output.  Ends with a NULL name. */
extern const struct rc_queued_member {
	const char *name;
	enum { RC_QUEUED_TEXT, RC_QUEUED_NUMBER, RC_QUEUED_DATE, RC_QUEUED_FLAG } kind;
	size_t offset;
} rc_queued_members[];

/* A job without a state waits. */
bool rc_is_waiting(const struct rc_queued *job);

/* A copy that has its texts in the arena. */
struct rc_queued rc_keep_queued(struct rc_arena *arena, const struct rc_queued *job);

#endif
