/* A cluster record made ready for use: its nodes numbered in Slurm's order, and sets of them. */
#ifndef RC_CLUSTER_INDEX_H
#define RC_CLUSTER_INDEX_H

#include "record/cluster_shelf.h"

struct rc_cluster_index {
	struct rc_arena arena;
	struct rc_cluster cluster;
	const struct rc_config *config; /* an empty one if the record has none */
	struct rc_hosts hosts;          /* sorted, and tagged with their group */
	int64_t *starts;                /* the number of each range's first node, then the total */
	struct rc_spans *members;       /* of each partition */
	struct rc_shelf *shelf; /* call rc_take_for before looking at a user's associations */
	bool has_partitions;    /* if not, there is one of all nodes */
	bool loaded;
};

/* Reports an error, and stops the run, unless the files or stdin hold one sound cluster record. */
void rc_load_cluster(struct rc_run *run, struct rc_list files, struct rc_cluster_index *view);

void rc_unload_cluster(struct rc_cluster_index *view);

/* Whether Slurm made the record, and it lacks a part that the cluster is sure to have. */
bool rc_lost_partitions(const struct rc_cluster_index *view);
bool rc_lost_qos(const struct rc_cluster_index *view);

/* Finds sorted hosts among the cluster's nodes.  False if it lacks some; the others are found. */
bool rc_find_nodes(const struct rc_cluster_index *view, struct rc_arena *arena,
		   struct rc_hosts hosts, struct rc_spans *nodes);

static inline struct rc_spans rc_members_of(const struct rc_cluster_index *view,
					    const struct rc_partition *partition)
{
	return view
		->members[partition - (const struct rc_partition *)view->cluster.partitions.items];
}

static inline struct rc_span rc_overlap_of(struct rc_span a, struct rc_span b)
{
	return (struct rc_span){ a.first > b.first ? a.first : b.first,
				 a.end < b.end ? a.end : b.end };
}

/* Leaves out an empty one. */
void rc_add_span(struct rc_arena *arena, struct rc_spans *nodes, struct rc_span span);
/* Restores a set's order after rc_add_span. */
void rc_sort_spans(struct rc_spans *nodes);
int rc_compare_spans(const void *left, const void *right);
int64_t rc_count_nodes(struct rc_spans nodes);

/* Whether a name is in the list, in any case. */
bool rc_listed(struct rc_list list, const char *name);

/* Whether SelectTypeParameters has the option, with or without "_Memory" after it. */
bool rc_selects(const struct rc_cluster_index *view, const char *option);

#endif
