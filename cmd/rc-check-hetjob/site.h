/* A cluster record made ready for use: its nodes numbered in Slurm's order, and sets of them. */
#ifndef SITE_H
#define SITE_H

#include "cluster.h"
#include "hostlist.h"

/* Nodes from first up to, but not including, end.  A set is in order, without overlap. */
struct span {
	int64_t first, end;
};

struct spans {
	struct span *items;
	size_t len;
};

struct site {
	struct rc_arena arena;
	struct rc_cluster cluster;
	const struct rc_config *config; /* an empty one if the record has none */
	struct rc_hosts hosts;          /* sorted, and tagged with their group */
	int64_t *starts;                /* the number of each range's first node, then the total */
	struct spans *members;          /* of each partition */
	bool has_partitions;            /* if not, there is one of all nodes */
	bool loaded;
};

/* Reports an error, and stops the run, unless the file is one sound cluster record. */
void load_site(struct rc_run *run, const char *name, struct site *site);

/* *all_known is false if the list names a node that the cluster lacks. */
bool find_nodes(const struct site *site, struct rc_arena *arena, const char *list,
		struct spans *nodes, bool *all_known, struct rc_error *err);
const char *node_names(const struct site *site, struct rc_arena *arena, struct spans nodes);

static inline struct spans members_of(const struct site *site, const struct rc_partition *partition)
{
	return site
		->members[partition - (const struct rc_partition *)site->cluster.partitions.items];
}

static inline struct span overlap_of(struct span a, struct span b)
{
	return (struct span){ a.first > b.first ? a.first : b.first,
			      a.end < b.end ? a.end : b.end };
}

/* Leaves out an empty one. */
void add_span(struct rc_arena *arena, struct spans *nodes, struct span span);
/* Restores a set's order after add_span. */
void sort_spans(struct spans *nodes);
int compare_spans(const void *left, const void *right);
bool contains(struct spans nodes, int64_t node);
int64_t count_nodes(struct spans nodes);
int64_t count_within(struct spans nodes, struct span span);

/* Whether a name is in the list, in any case. */
bool listed(struct rc_list list, const char *name);

/* Whether an option of SelectTypeParameters begins so. */
bool selects(const struct site *site, const char *option);

#endif
