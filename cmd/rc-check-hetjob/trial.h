/* Judging changed copies of a request, with a bound on the work for all of them together. */
#ifndef TRIAL_H
#define TRIAL_H

#include "rc-check-hetjob/judge.h"

/* Some hundredths of a second.  Work is counted, not timed, so that the answer never varies. */
#define STEPS_A_MOMENT 20000000L

struct effort {
	const struct asker *asker;
	long steps; /* that are left */
	bool wary;  /* as in a job */
};

/*
 * Judges in haste, with the run's memory: only a verdict up to UNCHECKED is exact, and STALLS says
 * no more than that the planner fails.  Once the effort is spent, the verdict is UNKNOWN.
 */
struct job try_request(struct effort *effort, struct rc_run *run, struct rc_request *request);

/* Judges in full, for the same asker and in the same run as the other job. */
struct job judge_beside(const struct job *other, struct rc_request *request);

/* A copy whose fields and components can be set.  It shares the texts and lists. */
struct rc_request *copy_request(struct rc_arena *arena, const struct rc_request *request);

static inline struct rc_request *part_of(struct rc_request *request, size_t part)
{
	return request->components ? &request->components[part] : request;
}

#endif
