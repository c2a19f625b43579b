/* The cluster record of rc-cluster(5).  To add a field, add it here and to its table in cluster.c.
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

/* What a job gets if it states no memory, and the most that it may state. */
struct rc_memory_rules {
	int64_t per_cpu_bytes, per_node_bytes, per_gpu_bytes, max_per_cpu_bytes, max_per_node_bytes;
	int64_t cpus_per_gpu;
};

struct rc_config {
	const char *system, *version, *scheduler, *select, *topology;
	struct rc_list select_options, enforce, job_submit, private_data, priority;
	const char *enforce_part_limits;
	int64_t max_tasks_per_node;
	struct rc_memory_rules rules;
};

/* Where a part has hosts, rc_cluster_read has expanded them from its host list, and sorted them. */
struct rc_nodes {
	const char *names, *arch, *os;
	struct rc_hosts hosts;
	int64_t cpus, sockets, threads, ram_bytes, disk_bytes, weight;
	int64_t job_cpus; /* the most that one job can get, where a node is divided into slots */
	struct rc_list gres, features;
	bool down;
};

struct rc_partition {
	const char *name, *nodes, *state, *qos;
	struct rc_hosts hosts;
	bool is_default, exclusive, least_loaded;
	int64_t max_seconds, default_seconds, min_nodes, max_nodes, max_cpus_per_node, tier;
	struct rc_list allow_accounts, deny_accounts, allow_qos, deny_qos, unmodelled;
	struct rc_memory_rules rules;
};

struct rc_pool {
	const char *name;
	int64_t bytes, granularity_bytes;
	bool is_default;
};

/* Each is a tally of Slurm's TRES, and of "jobs", "submitted" and "time". */
enum rc_limit_kind {
	RC_GROUP,
	RC_EACH_USER,
	RC_EACH_ACCOUNT,
	RC_EACH_JOB,
	RC_EACH_NODE,
	RC_LEAST,
	RC_LIMIT_KINDS
};

struct rc_limits {
	struct rc_list of[RC_LIMIT_KINDS];
	bool on_usage; /* there are also limits on accrued usage, which no record can judge */
};

struct rc_qos {
	const char *name;
	struct rc_list flags;
	struct rc_limits limits;
};

struct rc_association {
	const char *account, *user, *partition, *parent, *default_qos;
	bool is_default;
	struct rc_list qos;
	struct rc_limits limits;
};

/* What is in use on each of some nodes.  The last three are set only if they do not follow. */
struct rc_busy {
	const char *names;
	struct rc_hosts hosts;
	int64_t cpus, ram_bytes;
	int64_t closed_cpus, free_cpus, job_cpus;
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
	struct rc_array config; /* none, or one */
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
	RC_PART_COUNT
};

struct rc_array *rc_cluster_part(struct rc_cluster *cluster, enum rc_part part);
void *rc_cluster_item(struct rc_cluster *cluster, enum rc_part part, size_t index);

/* Appends one with nothing stated.  Earlier ones may move. */
void *rc_cluster_add(struct rc_arena *arena, struct rc_cluster *cluster, enum rc_part part);

/* Makes a list stated, though empty. */
void rc_state_list(struct rc_arena *arena, struct rc_list *list);

/* Likewise, a part. */
void rc_state_part(struct rc_arena *arena, struct rc_cluster *cluster, enum rc_part part);

bool rc_is_cluster(jv record);
bool rc_is_condor_pool(const struct rc_config *config);

/* Its texts are copied into the arena. */
bool rc_cluster_read(struct rc_arena *arena, jv record, struct rc_cluster *cluster,
		     struct rc_error *err);

/* Appends it as one line, or nothing if it would be too large to read back. */
bool rc_cluster_write(struct rc_buf *out, const struct rc_cluster *cluster, struct rc_error *err);

#endif
