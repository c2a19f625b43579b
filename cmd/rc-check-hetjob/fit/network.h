/* A topology, of switches or of blocks, as a tree of branches over the job's segments. */
#ifndef NETWORK_H
#define NETWORK_H

#include "rc-check-hetjob/fit/fit.h"

struct branch {
	struct rc_spans segments;
	int64_t level; /* 0 for a leaf */
	size_t parent; /* itself, at the top */
};

struct network {
	const struct rc_topology *topology;
	bool of_blocks;
	struct branch *branches; /* in Slurm's order within a level */
	size_t count;
	struct rc_list sizes; /* of the blocks of each level, in nodes */
	struct network *next;
};

/* NULL for a flat partition, and where the record lacks the topology. */
const struct network *network_of(struct job *job, const struct rc_partition *partition);

/* Whether the component's nodes are picked by the network at all. */
bool follows_network(const struct job *job, const struct component *component,
		     const struct variant *variant);

/* The level of the blocks that a job of so many nodes must keep within one of. */
int64_t block_level(const struct network *network, int64_t nodes);

/* Whether the variant must keep within one such branch: a top switch, or a block of its size. */
bool is_domain(const struct component *component, const struct variant *variant, size_t branch);

/* for (size_t s = 0, at = 0; next_segment(branch, &at, &s); s++) */
static inline bool next_segment(const struct branch *branch, size_t *at, size_t *segment)
{
	if (*at < branch->segments.len && (int64_t)*segment >= branch->segments.items[*at].end)
		++*at;
	if (*at >= branch->segments.len)
		return false;
	*segment = (size_t)rc_max((int64_t)*segment, branch->segments.items[*at].first);
	return true;
}

#endif
