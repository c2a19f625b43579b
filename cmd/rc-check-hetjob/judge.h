/* The order of the questions, and how their answers make a verdict. */
#ifndef JUDGE_H
#define JUDGE_H

#include "rc-check-hetjob/limits/limits.h"

/* Judges a request, which it leaves as it is. */
void judge(struct job *job, struct rc_request *request);

/*
 * gaps.c.  Changes a job that is yet to be judged, and its request, as if the part that the cluster
 * record lacks were all in their favour.  Returns the part's name, or NULL if none is lacking.
 */
const char *assume_the_best(struct job *job, struct rc_request *request);

/* An unmodelled rule that might overturn the verdict, in a partition that the job may use; or NULL.
 */
const char *lacking_rule(const struct job *job);

#endif
