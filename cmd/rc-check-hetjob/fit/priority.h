/* The part of a job's priority that can differ between its components.  For the planner alone. */
#ifndef PRIORITY_H
#define PRIORITY_H

#include "rc-check-hetjob/fit/fit.h"

/* What Slurm divides each factor by. */
struct scales {
	int64_t nodes, cpus, partition, qos;
};

struct scales measure_scales(const struct job *job);
int64_t priority_of(const struct job *job, const struct scales *scales,
		    const struct component *component, const struct variant *variant);

#endif
