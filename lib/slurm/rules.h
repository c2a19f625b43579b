/* Slurm's rules that more than one command applies, above all those that hold in a partition. */
#ifndef RC_RULES_H
#define RC_RULES_H

#include "record/cluster_index.h"
#include "record/request.h"

/* Slurm takes licenses from the first component only.  They are the cluster's, so that will do. */
void rc_gather_licenses(struct rc_arena *arena, struct rc_request *parts, size_t count);

/* Whether a generic resource goes by the name: "gpu" is that of "gpu:a100" too. */
bool rc_gres_is(const char *gres, const char *name);

/* How many of those that go by the name each of the nodes has. */
int64_t rc_gres_count(const struct rc_nodes *node, const char *name);

/* Whether every job in the partition gets whole nodes, whatever it asks for. */
bool rc_gives_whole_nodes(const struct rc_cluster_index *view,
			  const struct rc_partition *partition);

/* Each default and each maximum is the partition's, or else the cluster's; 0 if neither has one. */
struct rc_memory_rules rc_memory_rules_in(const struct rc_cluster_index *view,
					  const struct rc_partition *partition);

/* Without a configuration in the record, whatever limits it has are taken to be meant. */
bool rc_enforces_limits(const struct rc_cluster_index *view);

/* NULL if the name is, or if the cluster has none such. */
const struct rc_qos *rc_qos_named(const struct rc_cluster_index *view, const char *name);

bool rc_allows_qos(const struct rc_partition *partition, const char *name);

/*
 * A job's QOS and its partition's.  A limit of the first replaces the second's; either may be NULL.
 */
struct rc_qos_pair {
	const struct rc_qos *first, *second;
};

struct rc_qos_pair rc_qos_in(const struct rc_cluster_index *view,
			     const struct rc_partition *partition, const struct rc_qos *own);

/* The limit that holds under the pair, or NULL. */
const struct rc_item *rc_qos_limit(struct rc_qos_pair pair, enum rc_limit_kind kind,
				   const char *name);

bool rc_qos_has_flag(struct rc_qos_pair pair, const char *flag);

#endif
