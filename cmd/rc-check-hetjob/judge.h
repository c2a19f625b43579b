/* The order of the questions, and how their answers make a verdict. */
#ifndef JUDGE_H
#define JUDGE_H

#include "rc-check-hetjob/limits/limits.h"

/* Judges a request, which it leaves as it is. */
void judge(struct job *job, struct rc_request *request);

/* gaps.c: whether the record is from Slurm, but lacks its configuration. */
bool lost_config(const struct rc_cluster_index *view);

/*
 * Changes a job that is yet to be judged as if what the cluster record lacks were all in its
 * favour, and may replace its request.  Returns the name of what is lacking, or NULL.
 */
const char *assume_the_best(struct job *job, struct rc_request **request);

/*
 * An unmodelled rule that might overturn the verdict, in a partition that the job may use; or NULL.
 */
const char *lacking_rule(const struct job *job);

#endif
