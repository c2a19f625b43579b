/*
 * The cluster record of rc-cluster(5).  To add a field, add it here and to its table in cluster.c.
 */
#ifndef RC_CLUSTER_H
#define RC_CLUSTER_H

#include "record/hostlist.h"
#include "json/json.h"

/* A number that is not stated.  Here 0 is zero.  A list or array that is not stated has no items
 * pointer. */
#define RC_UNSET INT64_C(-1)

/* Not stated if either is not, or on overflow. */
static inline int64_t rc_sum_if_known(int64_t a, int64_t b)
{
	return a < 0 || b < 0 || __builtin_add_overflow(a, b, &a) ? RC_UNSET : a;
}

struct rc_array {
	void *items;
	size_t len;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a declarator cannot be in parentheses. */
#define rc_each(type, item, array)                                                                 \
	for (type *item = (array).items; item && item < (type *)(array).items + (array).len; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Numbers from first up to, but not including, end.  A set is in order, without overlap. */
struct rc_span {
	int64_t first, end;
};

struct rc_spans {
	struct rc_span *items;
	size_t len;
};

/* Sockets, cores or CPUs of a node, such as "0-3,8".  rc_cluster_read makes the set. */
struct rc_ids {
	const char *text;
	struct rc_spans set;
};

/*
 * What one of a TRES weighs, or one MiB of "mem" or "bb/...": exactly numerator / denominator.
 * The name is in lower case, and the text is as Slurm has it, such as "0.25G".
 */
struct rc_weight {
	const char *name, *text;
	int64_t numerator, denominator;
};

/* A factor of 1, in millionths. */
#define RC_UNIT_FACTOR INT64_C(1000000)

/* What a job gets if it states no memory, and the most that it may state. */
struct rc_memory_rules {
	int64_t per_cpu_bytes, per_node_bytes, per_gpu_bytes, max_per_cpu_bytes, max_per_node_bytes;
	int64_t cpus_per_gpu;
};

struct rc_config {
	const char *system, *version, *scheduler, *select, *topology;
	struct rc_list select_options, enforce, job_submit, cli_filter, private_data, priority;
	const char *enforce_part_limits;
	int64_t max_tasks_per_node;
	struct rc_memory_rules rules;

	/*
	 * If scheduler_options is not stated, as in a record of 0.1.0, the flags here say nothing.
	 */
	struct rc_list scheduler_options, topology_options, tres, gres_types, task_plugins;
	int64_t max_array_size, max_jobs;
	bool jobs_specialize; /* AllowSpecResourcesUsage */
	const char *preempt, *burst_buffer;
	struct rc_list preempt_mode;
	const char *priority_type;
	struct rc_list priority_flags;
	struct rc_list priority_weights; /* age, assoc, fairshare, size, partition, qos; unless 0 */
	struct rc_array priority_tres;   /* of struct rc_weight */
	bool favor_small;
	bool keeps_usage; /* what is spent of a budget neither decays nor is reset */
};

/* So many of a node's generic resource are near these sockets. */
struct rc_binding {
	const char *gres;
	int64_t count;
	struct rc_ids sockets;
};

/* The disk of an HTCondor machine is rounded down, by less than one part in so many. */
#define RC_POOL_DISK_STEPS INT64_C(128)

/* Where a part has hosts, rc_cluster_read has expanded them from its host list, and sorted them. */
struct rc_nodes {
	const char *names, *arch, *os;
	struct rc_hosts hosts;
	int64_t cpus, sockets, threads, ram_bytes, disk_bytes, weight;
	/* The most that one job can get, where a node is divided into slots. */
	int64_t job_cpus, job_ram_bytes, job_gpus;
	struct rc_list gres, features;
	bool down;

	/* If cores is not stated, as in a record of 0.1.0, the rest say nothing. */
	int64_t cores;            /* in a socket, specialized ones included */
	int64_t hardware_threads; /* in a core, where the site counts it as one CPU all the same */
	int64_t spec_cpus, spec_ram_bytes; /* kept for the system, and not in cpus and ram_bytes */
	struct rc_ids spec_cpu_ids;
	struct rc_array bindings;  /* of struct rc_binding; what none names is near all sockets */
	struct rc_list unconsumed; /* those of gres that are no_consume */
	bool reserved;             /* RESERVED or MAINT, whether or not the record says by what */
};

struct rc_partition {
	const char *name, *nodes, *state, *qos;
	struct rc_hosts hosts;
	bool is_default, exclusive, least_loaded;
	int64_t max_seconds, default_seconds, min_nodes, max_nodes, max_cpus_per_node, tier;
	struct rc_list allow_accounts, deny_accounts, allow_qos, deny_qos, unmodelled;
	struct rc_memory_rules rules;

	/* A record of 0.1.0 lacks these, and names in unmodelled those that keep a job out. */
	struct rc_list allow_groups, select_options, preempt_mode;
	bool root_only, needs_reservation, hidden;
	bool exclusive_user, exclusive_topology;
	const char *oversubscribe; /* "YES:2" or "FORCE:4" */
	const char *topology;      /* see rc_topology_of */
	const char *alternate;     /* takes its jobs while it is DRAIN or INACTIVE */
	int64_t max_cpus_per_socket, priority_factor;
	struct rc_array billing; /* of struct rc_weight */
};

struct rc_pool {
	const char *name;
	int64_t bytes, granularity_bytes;
	bool is_default;
	struct rc_list allow_users, deny_users;
};

struct rc_reserved_cores {
	const char *nodes;
	struct rc_hosts hosts;
	struct rc_ids cores;
};

/* In the lists of who may use it, "-name" denies. */
struct rc_reservation {
	const char *name, *nodes, *partition;
	struct rc_hosts hosts;
	int64_t start, end; /* on the clock of the cluster's date */
	bool active;
	struct rc_array cores; /* of struct rc_reserved_cores; other nodes are reserved whole */
	struct rc_list licenses, flags, users, groups, accounts, qos, allow_partitions;
};

/* Its nodes include those of the switches below it.  A leaf is of level 0. */
struct rc_switch {
	const char *name, *nodes;
	struct rc_hosts hosts;
	int64_t level;
	const char *switches; /* a host list */
};

struct rc_block {
	const char *name, *nodes;
	struct rc_hosts hosts;
	int64_t size;
	bool aggregated; /* it is made of smaller blocks */
};

struct rc_topology {
	const char *name; /* NULL for that of topology.conf */
	const char *kind; /* "flat", "tree", "block", or one whose content is not recorded */
	bool is_default;
	struct rc_array switches, blocks; /* of struct rc_switch and rc_block, in Slurm's order */
	struct rc_list block_sizes;       /* in the items' numbers, ascending */
};

/* A Unix group that a partition or a reservation names. */
struct rc_unix_group {
	const char *name;
	struct rc_list members;
	bool with_primary; /* the members include the users whose primary group it is */
};

/*
 * Each is a tally of Slurm's TRES, and of "jobs", "submitted" and "time".  From RC_JOB_MINUTES on,
 * an amount is multiplied by minutes: "mem" is in byte-minutes, and "time" is GrpWall, in seconds.
 */
enum rc_limit_kind {
	RC_GROUP,
	RC_EACH_USER,
	RC_EACH_ACCOUNT,
	RC_EACH_JOB,
	RC_EACH_NODE,
	RC_LEAST,
	RC_JOB_MINUTES,     /* MaxTRESMins */
	RC_BUDGET,          /* GrpTRESMins and GrpWall */
	RC_GROUP_RUNNING,   /* GrpTRESRunMins */
	RC_USER_RUNNING,    /* MaxTRESRunMinsPU */
	RC_ACCOUNT_RUNNING, /* MaxTRESRunMinsPA */
	RC_LIMIT_KINDS
};

struct rc_limits {
	struct rc_list of[RC_LIMIT_KINDS];
	struct rc_list spent; /* of each amount of RC_BUDGET, if that is known */
	bool on_usage;        /* there are limits on minutes that the record lacks */
};

struct rc_qos {
	const char *name;
	struct rc_list flags;
	int64_t priority;                           /* not stated if 0, like an association's */
	int64_t usage_millionths, limit_millionths; /* UsageFactor and LimitFactor */
	struct rc_limits limits;
};

struct rc_association {
	const char *account, *user, *partition, *parent, *default_qos;
	bool is_default;
	struct rc_list qos;
	int64_t priority;
	struct rc_limits limits;
};

/* What is in use on each of some nodes.  The last four are set only if they do not follow. */
struct rc_busy {
	const char *names;
	struct rc_hosts hosts;
	int64_t cpus, ram_bytes;
	int64_t closed_cpus, free_cpus, job_cpus, job_ram_bytes;
};

#define RC_JOB_STATES "running|waiting|suspended"
enum rc_job_state { RC_RUNNING, RC_WAITING, RC_SUSPENDED, RC_JOB_STATE_COUNT };

/* So many jobs, with so many CPUs between them, count in each of the partitions. */
struct rc_jobs {
	struct rc_list partitions;
	const char *state;
	int64_t count, cpus;
};

struct rc_cluster {
	const char *name;
	/* Seconds since 1970 on the cluster's own wall clock, or 0 or less if not stated. */
	int64_t date;
	struct rc_array config; /* none, or one */
	struct rc_array reservations, topologies, groups;
	struct rc_array nodes, partitions, pools, qos, associations, busy, jobs;
	struct rc_list licenses;
};

enum rc_part {
	RC_CONFIG,
	RC_NODES_PART,
	RC_PARTITION,
	RC_POOL,
	RC_QOS_PART,
	RC_ASSOCIATION,
	RC_BUSY,
	RC_JOBS,
	RC_RESERVATION_PART,
	RC_TOPOLOGY_PART,
	RC_UNIX_GROUP,
	RC_PART_COUNT,
	/* These lie within the items of other parts. */
	RC_BINDING = RC_PART_COUNT,
	RC_RESERVED_CORES,
	RC_SWITCH_PART,
	RC_BLOCK
};

struct rc_array *rc_cluster_part(struct rc_cluster *cluster, enum rc_part part);
void *rc_cluster_item(struct rc_cluster *cluster, enum rc_part part, size_t index);

/* Appends one with nothing stated.  Earlier ones may move. */
void *rc_cluster_add(struct rc_arena *arena, struct rc_cluster *cluster, enum rc_part part);
void *rc_part_add(struct rc_arena *arena, struct rc_array *array, enum rc_part part);

/* Makes a list stated, though empty. */
void rc_state_list(struct rc_arena *arena, struct rc_list *list);

/* Likewise, a part. */
void rc_state_part(struct rc_arena *arena, struct rc_cluster *cluster, enum rc_part part);

bool rc_is_cluster(jv record);
bool rc_is_condor_pool(const struct rc_config *config);

/*
 * The partition's own topology, or else the cluster's, which may be of the kind "flat".
 * NULL if there is one whose content the record lacks.
 */
const struct rc_topology *rc_topology_of(const struct rc_cluster *cluster,
					 const struct rc_partition *partition);

/* Its texts are copied into the arena. */
bool rc_cluster_read(struct rc_arena *arena, jv record, struct rc_cluster *cluster,
		     struct rc_error *err);

/* Likewise, one more item of a part. */
bool rc_cluster_read_item(struct rc_arena *arena, jv item, struct rc_cluster *cluster,
			  enum rc_part part, struct rc_error *err);

/* The size of a record with its associations.  The rest of it has RC_MAX_CLUSTER_MIB. */
enum { RC_MAX_ASSOCIATIONS_MIB = 64 };

/* Appends it as one line, or nothing if it would be too large to read back. */
bool rc_cluster_write(struct rc_buf *out, const struct rc_cluster *cluster, struct rc_error *err);

#endif
