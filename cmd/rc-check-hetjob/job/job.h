/* A job as slurmctld sees it, against one cluster, and what has been found out about it. */
#ifndef JOB_H
#define JOB_H

#include "core/units.h"
#include "rc-check-hetjob/job/nodes.h"
#include "rc-check-hetjob/solver/solver.h"
#include "slurm/plan.h"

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

enum { QOS_COUNT = 2 }; /* the job's and its partition's */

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
	const struct rc_qos *qos[QOS_COUNT]; /* the one whose limits count first, and the other */
	const struct rc_association *association;
	struct supply needs;  /* CPUs, then resources counted per job, then counted features */
	struct supply *gives; /* for each segment */
	struct misfit misfit;
	bool closed; /* the partition is not up */
};

struct component {
	struct rc_request request; /* as rc-to-sbatch would write it */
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

#define TOO_LARGE "the job and the cluster together are too large to be checked"

/* Records a finding.  Always false, so that a check can end with it. */
bool find(struct job *job, enum verdict verdict, const char *format, ...) RC_PRINTF(3, 4);

/* "component 1", or for an ordinary job "the job". */
const char *called(const struct job *job, const struct component *component);

/* Judges a request, which it leaves as it is. */
void judge(struct job *job, struct rc_request *request);

/* The steps of judge.  Each is false if it has found something that makes going on pointless. */
bool read_components(struct job *job, struct rc_request *request);
bool make_variants(struct job *job, struct component *component);
bool count_tasks_and_nodes(struct component *component, struct variant *variant,
			   struct rc_error *err);
bool find_account(struct job *job, struct component *component, struct variant *variant,
		  struct rc_error *refusal);
void cut_segments(struct job *job);
bool measure_nodes(struct job *job);
bool check_licenses(struct job *job);
bool check_burst_buffers(struct job *job);

/* Limits, against the least that the job can use or against what its placement uses. */
bool check_limits(struct job *job, bool as_placed);
int64_t node_limit(const struct job *job, const struct variant *variant);

/* Places the components as backfill would.  Returns one that it cannot place, or NULL. */
const struct component *run_planner(struct job *job);

/* Why the planner's choice of nodes is not known, or NULL; and whether no choice could go wrong. */
const char *planner_unmodelled(const struct job *job);
bool any_choice_fits(const struct job *job);

/* Asks the solver, and places the components if it can.  With all nodes, says why it cannot. */
enum answer place_exactly(struct job *job, bool with_closed);

/* Finds that these components, in order, cannot all have their nodes. */
void report_conflict(struct job *job, const size_t *members, size_t count);
const char *list_of(const struct job *job, const size_t *members, size_t count);
const char *size_text(struct rc_arena *arena, int64_t bytes);

/* How many nodes suit the variant. */
int64_t count_suitable(const struct job *job, const struct variant *variant);

/* A number of nodes that the variant cannot do with less than. */
int64_t fewest_alone(const struct job *job, const struct variant *variant);

/* The time that a component cannot do with less than: 0 if it states none. */
#define ENDLESS_MINUTES (INT64_MAX / RC_MINUTE)
int64_t least_minutes(const struct component *component);
const char *minutes_text(struct rc_arena *arena, int64_t minutes);

/* What a component is charged: as submitted, at the least, and on the nodes that it was given. */
struct rc_list requested_usage(struct job *job, const struct component *component);
struct rc_list least_usage(struct job *job, const struct component *component);
struct rc_list placed_usage(struct job *job, const struct component *component);

enum { MAX_ACCOUNT_DEPTH = 32 }; /* which also ends a circle of parents */
const struct rc_association *parent_of(const struct job *job, const struct rc_association *child);

/* Whether the node meets a constraint such as a&(b|c). */
bool has_features(const struct rc_nodes *node, const char *expression);

/* Adds a variant for each alternative in the component's constraint. */
bool add_feature_variants(struct job *job, struct component *component, struct variant variant);

/* How many of a resource the node has. */
int64_t resource_count(const struct rc_nodes *node, const char *name);

/* The threads of a core that the variant uses, and that it is charged CPUs for. */
int64_t used_threads(const struct job *job, const struct component *component,
		     const struct variant *variant, const struct rc_nodes *node);
int64_t billed_cpus(const struct job *job, const struct component *component,
		    const struct variant *variant, const struct rc_nodes *node, int64_t cpus);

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
