/* What a job is allowed.  Each check is false if it has found a cause for the job not to start. */
#ifndef LIMITS_H
#define LIMITS_H

#include "rc-check-hetjob/fit/fit.h"

bool check_licenses(struct job *job);
bool check_burst_buffers(struct job *job);

/* Limits, against the least that the job can use or against what its placement uses. */
bool check_limits(struct job *job, bool as_placed);

/* What a component is charged: as submitted, at the least, and on the nodes that it was given. */
struct rc_list requested_usage(struct job *job, const struct component *component);
struct rc_list least_usage(struct job *job, const struct component *component);
struct rc_list placed_usage(struct job *job, const struct component *component);

#endif
