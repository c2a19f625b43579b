/* A job as slurmctld sees it, against one cluster, and what has been found out about it. */
#ifndef JOB_H
#define JOB_H

#include "core/units.h"
#include "rc-check-hetjob/job/nodes.h"
#include "rc-check-hetjob/solver/solver.h"
#include "record/usage.h"
#include "slurm/plan.h"
#include "slurm/rules.h"

/*
 * From best to worst.  A proof outranks a doubt, and a doubt about nodes whatever the planner's
 * model has said.  UNCHECKED is a lesser doubt: a rule that could stop a job, but never help it.
 */
enum verdict { STARTS, UNCHECKED, WAITS, STALLS, UNKNOWN, IMPOSSIBLE };

struct asker {
	const struct rc_cluster_index *view;
	const char *user, *account;
	enum rc_memory_mode memory;
	struct rc_list own, accounts; /* from index_associations, numbered as in the record */
};

/* Lists the user's associations in order, and those of whole accounts by name. */
void index_associations(struct asker *asker, struct rc_arena *arena);

/* Neighbouring nodes that are alike to the cluster and to every component. */
struct segment {
	struct rc_span span;
	const struct rc_nodes *node;
};

/* A generic resource, with "gpu" or "gpu:a100" as its name. */
struct resource {
	const char *name;
	const char *label; /* after an amount: "of gpu" */
	int64_t per_job, per_node, per_task;
};

/* Why a node does not suit.  A later stage of the checks is nearer to a fit, and worth telling. */
struct misfit {
	int stage;
	const char *what; /* "MiB of memory" */
	int64_t need, have;
};

/* A component in one of its partitions, with one of its alternative features. */
struct variant {
	const struct rc_partition *partition;
	const char *features;   /* that each node must have, or NULL */
	struct rc_list counted; /* features, each with the nodes that must have it */
	int64_t min_nodes, max_nodes, wanted_nodes;
	int64_t cpus; /* the least in all */
	int64_t task_cpus, tasks_per_node, node_cpus, cpus_per_gpu;
	int64_t cpu_bytes, node_bytes, gpu_bytes;
	bool all_memory, whole_nodes;
	struct rc_qos_pair qos;
	const struct rc_association *association;
	struct supply needs;  /* CPUs, then resources counted per job, then counted features */
	struct supply *gives; /* for each segment */
	struct misfit misfit;
	bool closed; /* the partition is not up */
};

struct component {
	struct rc_request request; /* as rc-to-sbatch would write it */
	struct rc_usage usage;
	struct resource *resources;
	size_t resource_count;
	struct rc_spans listed, excluded;
	bool list_is_pool; /* it names more nodes than the component needs */
	int64_t tasks;     /* 0 if sbatch states none */
	const char *account;
	bool qos_is_guess;
	struct variant *variants;
	size_t variant_count;
	const struct variant *chosen;   /* by the planner or, if that fails, by the solver */
	struct rc_spans nodes, planned; /* a placement; and what the planner holds for it */
};

struct job {
	struct rc_run *run;
	struct rc_arena *arena;
	const struct asker *asker;
	const struct rc_cluster_index *view;
	struct component *components;
	size_t count;
	struct segment *segments;
	size_t segment_count;
	bool anywhere; /* a component without a partition may be put in any */
	long budget;
	enum verdict verdict;
	struct rc_list reasons; /* each numbered with its verdict */
	struct rc_list edits;   /* what a repair has changed */
	bool placed;            /* every component has its nodes */
};

/* What is asked.  Each step is false if it has found something that makes going on pointless. */
bool read_components(struct job *job, struct rc_request *request);
bool make_variants(struct job *job, struct component *component);
bool count_tasks_and_nodes(struct component *component, struct variant *variant,
			   struct rc_error *err);
bool find_account(struct job *job, struct component *component, struct variant *variant,
		  struct rc_error *refusal);

/* Adds a variant for each alternative in the component's constraint. */
bool add_feature_variants(struct job *job, struct component *component, struct variant variant);

/* Whether the node meets a constraint such as a&(b|c). */
bool has_features(const struct rc_nodes *node, const char *expression);

/* The time that a component cannot do with less than: 0 if it states none. */
#define ENDLESS_MINUTES (INT64_MAX / RC_MINUTE)
int64_t least_minutes(const struct component *component);

enum { MAX_ACCOUNT_DEPTH = 32 }; /* which also ends a circle of parents */
const struct rc_association *parent_of(const struct job *job, const struct rc_association *child);

/* The most nodes that the variant's QOS and association let it have. */
int64_t node_limit(const struct job *job, const struct variant *variant);

static inline int64_t size_of(const struct segment *segment)
{
	return segment->span.end - segment->span.first;
}

static inline bool is_required(const struct component *component, const struct segment *segment)
{
	return !component->list_is_pool && contains(component->listed, segment->span.first);
}

/* Whether any variant can use the segment.  A check that ended early leaves some unmeasured. */
static inline bool suits(const struct component *component, size_t segment)
{
	for (size_t i = 0; i < component->variant_count; i++)
		if (component->variants[i].gives && component->variants[i].gives[segment].of[0])
			return true;
	return false;
}

static inline int64_t stated_or(int64_t number, int64_t otherwise)
{
	return number > 0 ? number : otherwise;
}

#endif
