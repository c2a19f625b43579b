/* How a component divides into like slots.  HTCondor knows nothing of tasks. */
#ifndef LAYOUT_H
#define LAYOUT_H

#include "rc-to-classad/job.h"

struct layout {
	int64_t slots;
	int64_t tasks; /* on each */
	/* For each slot, in bytes or as a count.  An expression is in HTCondor's own unit. */
	struct rc_value cpus, memory, gpus;
};

bool lay_out(const struct job *job, size_t part, struct layout *layout, struct rc_error *err);

#endif
