/*
 * Repairs: changes to a request that leave its amounts, and the forms that it chose, as they are.
 */
#ifndef FIX_H
#define FIX_H

#include "rc-check-hetjob/trial.h"

/* Repairs the request of a judged job if it can.  Returns the job as it is then, with its edits. */
struct job fix(const struct job *job, struct rc_request *request);

/*
 * A copy with what rc-to-sbatch corrects: it has the number of tasks wherever sbatch wants one, and
 * all licenses in the first component.  NULL if the request needs neither.
 */
struct rc_request *as_written(const struct job *job, struct rc_request *request);

/* For a job that stalls: a copy of its request whose components the planner places, or NULL. */
struct rc_request *separate(const struct job *job, struct rc_request *request);
bool can_separate(const struct job *job, struct rc_request *request, struct effort *effort);

#endif
