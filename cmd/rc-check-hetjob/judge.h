/* The order of the questions, and how their answers make a verdict. */
#ifndef JUDGE_H
#define JUDGE_H

#include "rc-check-hetjob/limits/limits.h"

/* Judges a request, which it leaves as it is. */
void judge(struct job *job, struct rc_request *request);

/* Turns a proof into a doubt if it rests on a part that the cluster record lacks. */
void doubt_if_partial(struct job *job);

#endif
