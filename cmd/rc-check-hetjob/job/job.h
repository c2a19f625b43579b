/* A job as slurmctld sees it, against one cluster, and what has been found out about it. */
#ifndef JOB_H
#define JOB_H

#include "rc-check-hetjob/job/nodes.h"
#include "rc-check-hetjob/solver/solver.h"
#include "record/usage.h"
#include "slurm/plan.h"
#include "slurm/rules.h"

/*
 * From best to worst.  A proof outranks a doubt, and a doubt about nodes whatever the planner's
 * model has said.  UNCHECKED is a lesser doubt: a rule that could stop a job, but never help it.
 * Slurm accepts a job that is IMPOSSIBLE, and keeps it waiting for ever.
 */
enum verdict { STARTS, UNCHECKED, WAITS, STALLS, UNKNOWN, IMPOSSIBLE, REJECTED };

/* Slurm's releases, as year and month.  A record without a version is taken for the usual. */
enum { OLDEST_RELEASE = 2205, USUAL_RELEASE = 2411, NEWEST_RELEASE = 2605 };

struct asker {
	const struct rc_cluster_index *view;
	const char *user, *account;
	enum rc_memory_mode memory;
	int release;
	struct rc_list own, accounts; /* from index_associations, numbered as in the record */
};

/* A record written by hand is taken at its word.  One from Slurm may lack a part. */
static inline bool is_by_hand(const struct rc_cluster_index *view)
{
	const struct rc_nodes *nodes = view->cluster.nodes.len ? view->cluster.nodes.items : NULL;

	return !view->cluster.config.len && (!nodes || nodes->cores == RC_UNSET);
}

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
	const char *label; /* from gres_label */
	int64_t per_job, per_node, per_socket, per_task;
	bool is_gpu;
};

/* Why a node does not suit.  A later stage of the checks is nearer to a fit, and worth telling. */
struct misfit {
	int stage;
	const char *what; /* "MiB of memory" */
	int64_t need, have;
	const char *limiter; /* what keeps the node from offering more, or NULL */
};

/* What Slurm does at submission with a variant that cannot start, in the order of its checks. */
enum admission {
	REJECTS,
	ACCEPTS, /* without a look at the nodes */
	ACCEPTS_IF_A_NODE_SUITS,
	ACCEPTS_IF_IT_FITS, /* on the configured nodes, whatever their state */
};

/* What keeps a variant from starting, whatever nodes there are.  None, if the verdict is STARTS. */
struct bar {
	enum verdict verdict;
	enum admission admission;
	const char *why; /* follows the component's name: "needs 90 minutes, and ..." */
};

/* What one node gives a variant. */
struct offer {
	struct supply gives; /* CPUs first, then as the variant's needs */
	int64_t threads;     /* that it uses of each core */
	int64_t least_cpus;  /* that come with its GPUs */
	int64_t most_tasks;
	int64_t near_gpus;
	int64_t socket_cpus;  /* under CR_Socket, those of its sockets that nobody has reserved */
	const char *on_paper; /* why it passes Slurm's test at submission, but no more; or NULL */
	const char *limiter;
};

/* An offer for each segment.  The first is that of nothing. */
struct offers {
	struct offer *items;
	size_t len;
	uint32_t *at;
};

enum view {
	NEAR, /* as NOW, with only the cores beside its GPUs, which Slurm tries first */
	NOW,  /* without what is down or reserved for others */
	EVER,
	VIEW_COUNT
};

enum unit { CPUS, CORES, SOCKETS };

/* A component with one each of its partitions, QOS, reservations and alternative features. */
struct variant {
	const struct rc_partition *partition;
	long place; /* of that in the component's list */
	const struct rc_reservation *reservation;
	const struct rc_association *association;
	const struct rc_qos *own_qos;
	struct rc_qos_pair qos;
	const char *features;   /* that each node must have, or NULL */
	struct rc_list counted; /* features, each with the nodes that must have it */
	bool preferred;         /* these are the features of --prefer */
	bool magnetic;          /* the job did not ask for the reservation */
	bool shut_out;          /* its partition is closed to the job's user or account */

	int64_t min_nodes, max_nodes, wanted_nodes;
	int64_t floor_nodes;    /* the lowest MinNodes among the component's partitions */
	bool has_max;           /* of nodes; otherwise max_nodes only follows from its tasks */
	int64_t firm_max_nodes; /* the most that Slurm notes for it, or 0 */
	bool one_node;          /* by that or by MaxNodes, which changes how Slurm looks for it */
	int64_t tasks;          /* 0 if they follow the nodes */
	int64_t cpus;           /* the least in all */
	int64_t task_cpus, tasks_per_node, node_cpus, cpus_per_gpu;
	int64_t cpu_bytes, node_bytes, gpu_bytes;
	bool memory_by_gpu; /* otherwise gpu_bytes is a default that only bounds the GPUs */
	bool all_memory, whole_nodes, counts_memory;
	enum unit unit;                        /* in which CPUs are handed out */
	const char *cpus_cause, *memory_cause; /* the setting behind an amount, or NULL */

	struct bar bar;
	const char *doubt;   /* what may bar it too, for all that the record says; or NULL */
	struct supply needs; /* CPUs, then resources counted per job, then counted features */
	struct offers offers[VIEW_COUNT];
	const struct network *network; /* NULL on a flat cluster */
	struct misfit misfit;
	bool has_candidate; /* a node that passes Slurm's first, coarse filter */
};

/* What Slurm gives a component. */
struct allocation {
	int64_t nodes, cpus, ram_bytes, billing;
	struct rc_list gres; /* under their bare names, and again with their types */
};

/* The time that Slurm gives a component at submission. */
struct duration {
	int64_t minutes;
	const char *cause; /* unless the request states it */
	bool is_open;      /* nor does DefaultTime, so it follows the limits */
};

/* Whether a job keeps to the cores that are near its generic resources. */
enum binding { BINDING_PREFERRED, BINDING_ENFORCED, BINDING_DISABLED };

struct component {
	struct rc_request request; /* as rc-to-sbatch would write it */
	struct rc_usage usage;
	struct variant asked; /* its counts, before any partition has changed them */
	struct resource *resources;
	size_t resource_count;
	struct rc_spans listed, excluded;
	bool list_is_pool;        /* it names more nodes than the component needs */
	int64_t threads_per_core; /* that it asks for, or 0 */
	int64_t tasks_per_core;   /* that it or the site allows, or 0 for one a thread */
	enum binding binding;
	const char *account;
	bool qos_is_guess;
	struct duration time;
	int64_t array_tasks; /* 0 if it is no array */
	struct variant *variants;
	size_t variant_count;
	const struct variant *chosen;   /* by the planner or, if that fails, by the solver */
	struct rc_spans nodes, planned; /* a placement; and what the planner holds for it */
	struct allocation given;        /* on those nodes */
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
	struct network *networks; /* of the topologies that its partitions use */
	bool anywhere;            /* a component without a partition may be put in any */
	bool spreads;             /* a component may have any number of nodes above its fewest */
	bool hasty;               /* only whether it starts is asked, and not why it does not */
	bool queued;              /* Slurm has accepted it, so the rules of submission are past */
	bool wary; /* it is to start for sure, and also if it is submitted a little later */
	long budget;
	enum verdict verdict;
	bool rejected; /* by Slurm at submission, even if that is no proof of the verdict */
	struct rc_list reasons; /* each numbered with its verdict */
	struct rc_list edits;   /* what a repair has changed */
	bool placed;            /* every component has its nodes */
};

/* What is asked.  Each step is false if it has found something that makes going on pointless. */
bool read_components(struct job *job, struct rc_request *request);
bool count_tasks_and_nodes(struct job *job, struct component *component);
bool make_variants(struct job *job, struct component *component);

/* The steps from a partition to its variants.  Each calls the next for every choice that it has. */
bool add_account_variants(struct job *job, struct component *component, struct variant variant);
bool add_reservation_variants(struct job *job, struct component *component, struct variant variant);
bool add_feature_variants(struct job *job, struct component *component, struct variant variant);

/* These complete a variant that has its QOS, and bar it where the partition does not take it. */
void apply_bounds(struct job *job, const struct component *component, struct variant *variant);
void apply_memory_rules(struct job *job, const struct component *component,
			struct variant *variant);

/* Whether a partition takes no new jobs. */
bool is_closed(const struct rc_partition *partition);

/* What a breach of a partition's limits comes to: a rejection, if the site enforces them. */
enum admission on_breach(const struct job *job, enum admission otherwise);

/* Whether a generic resource is a part of a GPU. */
static inline bool is_share(const char *name)
{
	return rc_gres_is(name, "shard") || rc_gres_is(name, "mps");
}

/*
 * A component gets an empty --prefer= so as not to inherit another's.  Slurm takes that for a wish
 * too, which any node meets.
 */
static inline bool has_wish(const struct component *component)
{
	return component->request.at[RC_PREFERRED_FEATURES].state != RC_ABSENT;
}

/* Whether Slurm takes a job without a look at the features that it prefers. */
static inline bool ignores_wishes(const struct job *job)
{
	return rc_listed(job->view->config->scheduler_options, "ignore_prefer_validation");
}

/* Whether the node meets a constraint such as a&(b|c). */
bool has_features(const struct rc_nodes *node, const char *expression);

/* The time that a component cannot do with less than: 0 if it states none. */
#define ENDLESS_MINUTES (INT64_MAX / RC_MINUTE)
int64_t least_minutes(const struct component *component);

/* The same, or else the partition's default. */
int64_t run_minutes(const struct component *component, const struct variant *variant);

enum { MAX_ACCOUNT_DEPTH = 32 }; /* which also ends a circle of parents */
const struct rc_association *parent_of(const struct job *job, const struct rc_association *child);

/* Whether the list has the component's account, or one above it, after the prefix. */
bool account_among(const struct job *job, const struct component *component,
		   const struct variant *variant, struct rc_list list, const char *prefix);

/* Whether the user is in one of the Unix groups. */
enum membership { OUTSIDER, PERHAPS_MEMBER, MEMBER };
enum membership membership_of(const struct job *job, struct rc_list groups);

/* NULL if the record has none of that name. */
const struct rc_reservation *reservation_named(const struct job *job, const char *name);

/* Whether a reservation is in force at the record's date. */
bool is_active(const struct job *job, const struct rc_reservation *reservation);

/* Whether a reservation keeps its nodes from the variant at the record's date. */
bool withholds(const struct job *job, const struct rc_reservation *reservation,
	       const struct component *component, const struct variant *variant);

/* Whether the variant must stay on the nodes of its reservation. */
bool is_confined(const struct variant *variant);

static inline bool is_root(const struct job *job)
{
	return job->asker->user && strcmp(job->asker->user, "root") == 0;
}

/* Whether a flag of its QOS lifts one of its partition's bounds. */
static inline bool is_lifted(const struct variant *v, const char *flag)
{
	return v->own_qos && rc_listed(v->own_qos->flags, flag);
}

static inline int64_t tier_of(const struct variant *v)
{
	return v->partition->tier == RC_UNSET ? 1 : v->partition->tier;
}

static inline int64_t size_of(const struct segment *segment)
{
	return segment->span.end - segment->span.first;
}

static inline bool is_required(const struct component *component, const struct segment *segment)
{
	return !component->list_is_pool && contains(component->listed, segment->span.first);
}

static inline const struct offer *offer_at(const struct variant *variant, enum view view,
					   size_t segment)
{
	return &variant->offers[view].items[variant->offers[view].at[segment]];
}

/* Whether any variant can use the segment.  A check that ended early leaves some unmeasured. */
static inline bool suits(const struct component *component, size_t segment)
{
	for (size_t i = 0; i < component->variant_count; i++)
		if (component->variants[i].offers[EVER].at &&
		    component->variants[i].offers[EVER].at[segment])
			return true;
	return false;
}

static inline int64_t stated_or(int64_t number, int64_t otherwise)
{
	return number > 0 ? number : otherwise;
}

#endif
