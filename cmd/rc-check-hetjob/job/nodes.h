/* Questions about a set of nodes. */
#ifndef NODES_H
#define NODES_H

#include "record/cluster_index.h"

bool contains(struct rc_spans nodes, int64_t node);
int64_t count_within(struct rc_spans nodes, struct rc_span span);
void add_nodes(struct rc_arena *arena, struct rc_spans *to, struct rc_spans nodes);

/* What Slurm notes of a partition's nodes. */
struct extent {
	int64_t nodes, cpus;
	int64_t most_cpus, first_ram_bytes;
};

struct extent extent_of(const struct rc_cluster_index *view, const struct rc_partition *partition);

/* Those of the hosts that the cluster has. */
struct rc_spans nodes_among(const struct rc_cluster_index *view, struct rc_arena *arena,
			    struct rc_hosts hosts);

/* As a host list, such as n[1-4],gpu7. */
const char *node_names(const struct rc_cluster_index *view, struct rc_arena *arena,
		       struct rc_spans nodes);

#endif
