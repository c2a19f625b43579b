/* The numbers behind the attributes.  A slot is a logical CPU, and RC_UNSET is unknown or
 * unlimited. */
#ifndef FIGURES_H
#define FIGURES_H

#include "rc-glue/glue.h"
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
	bool lost_config; /* scontrol showed the nodes, and the record has no configuration */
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

/* Of a node: all, and the most that one job can get. */
int64_t gpus_of(const struct rc_nodes *group);

static inline int64_t job_gpus_of(const struct rc_nodes *group)
{
	return tighter(gpus_of(group), group->job_gpus);
}

/* Whether jobs must wait for memory, as they do for CPUs. */
bool hands_out_memory(const struct rc_cluster_index *view);

/* How many nodes have each amount, with so much memory beside it. */
struct histogram {
	struct bar {
		int64_t amount, nodes, megabytes;
	} * bars;
	size_t len;
};

/* Leaves out an amount of 0. */
void add_bar(struct rc_arena *arena, struct histogram *histogram, struct bar bar);

/* Puts the largest amount first, and joins equal ones. */
void sort_bars(struct histogram *histogram);

/* "AMOUNT:NODES,..." or "AMOUNT:MEGABYTES:NODES,...", or NULL if there is no bar. */
const char *bars_text(struct rc_arena *arena, const struct histogram *histogram, bool with_memory);

struct load {
	int64_t jobs[RC_JOB_STATE_COUNT], cpus[RC_JOB_STATE_COUNT];
};

/* In one partition or, with NULL, in the whole cluster. */
struct load load_of(const struct rc_cluster *cluster, const char *partition);

/* The most for one job. */
struct limits {
	int64_t seconds, nodes, slots, node_slots, megabytes, node_megabytes, gpus, node_gpus;
};

struct queue {
	struct load load;
	struct limits max, usual;   /* under the most generous QOS, and for a job that names none */
	bool knows_limits;          /* so that RC_UNSET among them is unlimited */
	struct rc_list unpublished; /* rules that may keep any job out */
	int64_t unit; /* the most slots that come as one; RC_ENDLESS for whole nodes */
	int64_t default_seconds, free_slots, used_slots;
	struct histogram free, free_memory; /* for one job on each node */
};

/* The runs are those of the partition. */
struct queue measure_queue(const struct census *census, const struct rc_partition *partition,
			   struct rc_array runs);

#endif
