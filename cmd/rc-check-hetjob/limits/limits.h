/*
 * What a job is allowed, in the order in which Slurm asks.  Each check is false if it has found
 * something that makes going on pointless.
 */
#ifndef LIMITS_H
#define LIMITS_H

#include "rc-check-hetjob/fit/fit.h"

/* These need only the components. */
bool check_array(struct job *job);
bool check_licenses(struct job *job);
bool check_burst_buffers(struct job *job);

/* Whether it asks for licenses although only the first component may. */
bool has_stray_licenses(const struct job *job, const struct component *component);

/* Slurm then accepts the component without a look at the nodes. */
bool waits_for_buffer(const struct job *job, const struct component *component);

/* Gives each component its time, and finds the limits for which Slurm rejects the job. */
bool check_submission(struct job *job);

/* A step of that, once the component has its time. */
bool check_deadline(struct job *job, const struct component *component);

/* Bars the variants that a limit stops before nodes are looked for, and caps the others' nodes. */
void bar_by_request(struct job *job);

/* On 26.05, Slurm rejects a heterogeneous job whose request could not start under its limits. */
bool check_joint_request(struct job *job);

/* Once nodes are measured: bars the variants that break a limit, whichever nodes they get. */
bool check_least_usage(struct job *job);

/* Bars each variant of an ordinary job that breaks a limit on the nodes that Slurm picks for it. */
bool check_each_allocation(struct job *job);

/* Holds the components of a heterogeneous job to their limits, as the planner has placed them. */
bool check_joint_allocation(struct job *job);

/* Fills in the billing of what the components are given. */
void bill(struct job *job);

#endif
