/* The numbers behind the attributes.  A slot is a logical CPU, and RC_UNSET is unknown or
 * unlimited. */
#ifndef FIGURES_H
#define FIGURES_H

#include "rc-glue/glue.h"
#include "rc-glue/publish/histogram.h"
#include "record/cluster_index.h"
#include "record/usage.h"

/* Neighbouring nodes that are alike, also in their use. */
struct run {
	struct rc_span span;
	const struct rc_nodes *group;
	const struct rc_busy *busy; /* NULL if they are idle */
	int64_t reserved_cpus;      /* of each, now */
	int64_t later_seconds; /* until a reservation that has not begun takes them, or RC_ENDLESS
				*/
};

/* Users whose default associations are alike, but for the amounts of their limits. */
struct users {
	const char *partition;    /* to which the associations are bound, or NULL */
	const char *qos_name;     /* their default */
	const struct rc_qos *qos; /* NULL if the record lacks it */
	struct rc_limits limits;  /* the tightest of any of them; of a budget, what is left */
};

struct census {
	struct rc_arena *arena;
	const struct rc_cluster_index *view;
	struct rc_array runs;  /* of all nodes, in order */
	struct rc_array users; /* of struct users */
	bool limits_lists; /* a job that names several partitions may be rejected for one of them */
	bool knows_use;
	bool lost_config; /* scontrol showed the nodes, and the record has no configuration */
};

/* census.c.  The arena and the view are set beforehand. */
bool take_census(struct census *census, struct rc_error *err);

/* The runs, cut down to some nodes. */
struct rc_array runs_among(struct rc_arena *arena, struct rc_array runs, struct rc_spans nodes);

static inline int64_t node_count(const struct run *run)
{
	return run->span.end - run->span.first;
}

/* On each node of the run: those that can run jobs now, or are running one. */
int64_t working_cpus(const struct run *run);

/* Likewise those that are free.  The record does not say whether a job is in a reservation. */
struct rc_range free_cpus(const struct census *census, const struct run *run);

/* Of a node: all, and the most that one job can get. */
int64_t gpus_of(const struct rc_nodes *group);

static inline int64_t job_gpus_of(const struct rc_nodes *group)
{
	return tighter(gpus_of(group), group->job_gpus);
}

/* Whether jobs must wait for memory, as they do for CPUs. */
bool hands_out_memory(const struct rc_cluster_index *view);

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
	struct limits max,
		usual; /* under the most generous QOS, and for any user's job that names none */
	int64_t usual_slot_minutes, usual_least_gpus;
	bool knows_limits;    /* so that RC_UNSET among them is unlimited */
	bool qos_limits_time; /* which, unlike the partition's limit, no min_time gets round */
	struct rc_list unpublished; /* rules that may keep any job out */
	int64_t unit; /* the most slots that come as one; RC_ENDLESS for whole nodes */
	int64_t default_seconds, free_slots, used_slots;
	struct histogram free, free_memory; /* for one job on each node */
	struct histogram lasting; /* seconds, each with the free slots that are open so long */
};

/* queue.c.  The runs are those of the partition. */
struct queue measure_queue(const struct census *census, const struct rc_partition *partition,
			   struct rc_array runs);

#endif
