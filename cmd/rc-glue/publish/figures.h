/* The numbers behind the attributes.  A slot is a logical CPU, and RC_UNSET is unknown or
 * unlimited. */
#ifndef FIGURES_H
#define FIGURES_H

#include "record/cluster_index.h"

/* Neighbouring nodes that are alike, also in their use. */
struct run {
	struct rc_span span;
	const struct rc_nodes *group;
	const struct rc_busy *busy; /* NULL if they are idle */
};

struct census {
	struct rc_arena *arena;
	const struct rc_cluster_index *view;
	struct rc_array runs; /* of all nodes, in order */
	bool knows_use;
};

bool take_census(struct census *census, struct rc_error *err);

/* The runs, cut down to the nodes of a partition. */
struct rc_array runs_of(const struct census *census, const struct rc_partition *partition);

static inline int64_t node_count(const struct run *run)
{
	return run->span.end - run->span.first;
}

/* On each node of the run: those that can run jobs now or are running one, and those that are free.
 */
int64_t working_cpus(const struct run *run);
int64_t free_cpus(const struct census *census, const struct run *run);

/* How many nodes have each amount. */
struct histogram {
	struct bar {
		int64_t amount, nodes;
	} * bars;
	size_t len;
};

/* Leaves out an amount of 0. */
void add_bar(struct rc_arena *arena, struct histogram *histogram, int64_t amount, int64_t nodes);

/* Puts the largest amount first, and joins equal ones. */
void sort_bars(struct histogram *histogram);

/* "AMOUNT:NODES,...", or NULL if there is no bar. */
const char *bars_text(struct rc_arena *arena, const struct histogram *histogram);

struct load {
	int64_t jobs[RC_JOB_STATE_COUNT], cpus[RC_JOB_STATE_COUNT];
};

/* In one partition or, with NULL, in the whole cluster. */
struct load load_of(const struct rc_cluster *cluster, const char *partition);

struct queue {
	struct load load;
	int64_t max_seconds, default_seconds, max_ram_bytes, max_node_ram_bytes, max_nodes;
	int64_t max_slots, max_node_slots; /* for one job */
	int64_t free_slots, used_slots;
	struct histogram free; /* for one job on each node */
};

/* The runs are those of the partition. */
struct queue measure_queue(const struct census *census, const struct rc_partition *partition,
			   struct rc_array runs);

#endif
