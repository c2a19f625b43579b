/* Questions about a set of nodes. */
#ifndef NODES_H
#define NODES_H

#include "record/cluster_index.h"

bool contains(struct rc_spans nodes, int64_t node);
int64_t count_within(struct rc_spans nodes, struct rc_span span);

/* Those of the hosts that the cluster has. */
struct rc_spans nodes_among(const struct rc_cluster_index *view, struct rc_arena *arena,
			    struct rc_hosts hosts);

/* As a host list, such as n[1-4],gpu7. */
const char *node_names(const struct rc_cluster_index *view, struct rc_arena *arena,
		       struct rc_spans nodes);

#endif
