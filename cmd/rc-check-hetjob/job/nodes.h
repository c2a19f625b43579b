/* Questions about a set of nodes. */
#ifndef NODES_H
#define NODES_H

#include "record/cluster_index.h"

bool contains(struct rc_spans nodes, int64_t node);
int64_t count_within(struct rc_spans nodes, struct rc_span span);

/* Adds a span that lies after all of the nodes; and nodes that lie anywhere. */
void join_span(struct rc_arena *arena, struct rc_spans *nodes, struct rc_span span);
void add_nodes(struct rc_arena *arena, struct rc_spans *to, struct rc_spans nodes);

/* What the nodes in one of the cluster's ranges of hosts are like. */
static inline const struct rc_nodes *nodes_at(const struct rc_cluster_index *view, size_t range)
{
	return (const struct rc_nodes *)view->cluster.nodes.items + view->hosts.ranges[range].tag;
}

/* How many of them are in the partition, or without one in the cluster. */
int64_t members_at(const struct rc_cluster_index *view, const struct rc_partition *partition,
		   size_t range);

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

/* The types of GPU in a partition, or for NULL in the cluster. */
struct rc_list gpu_types(const struct rc_cluster_index *view, struct rc_arena *arena,
			 const struct rc_partition *partition);

#endif
