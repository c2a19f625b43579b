/* The tables of the cluster record, and the making of its parts. */
#include <stddef.h>
#include <strings.h>

#include "core/units.h"
#include "record/cluster_fields.h"

/* clang-format off */
#define MEMORY_RULES(type) \
	{ "ram_per_cpu", BYTES, offsetof(type, rules.per_cpu_bytes) }, \
	{ "ram_per_node", BYTES, offsetof(type, rules.per_node_bytes) }, \
	{ "ram_per_gpu", BYTES, offsetof(type, rules.per_gpu_bytes) }, \
	{ "vcpus_per_gpu", COUNT, offsetof(type, rules.cpus_per_gpu) }, \
	{ "max_ram_per_cpu", BYTES, offsetof(type, rules.max_per_cpu_bytes) }, \
	{ "max_ram_per_node", BYTES, offsetof(type, rules.max_per_node_bytes) }

#define ALL_LIMITS(type) \
	{ "group", LIMITS, offsetof(type, limits.of[RC_GROUP]) }, \
	{ "per_user", LIMITS, offsetof(type, limits.of[RC_EACH_USER]) }, \
	{ "per_account", LIMITS, offsetof(type, limits.of[RC_EACH_ACCOUNT]) }, \
	{ "per_job", LIMITS, offsetof(type, limits.of[RC_EACH_JOB]) }, \
	{ "per_node", LIMITS, offsetof(type, limits.of[RC_EACH_NODE]) }, \
	{ "min_per_job", LIMITS, offsetof(type, limits.of[RC_LEAST]) }, \
	{ "usage_limits", FLAG, offsetof(type, limits.on_usage) }
/* clang-format on */

#define AT(member) offsetof(struct rc_config, member)
static const struct field config_fields[] = {
	{ "system", TEXT, AT(system) },
	{ "version", TEXT, AT(version) },
	{ "scheduler", TEXT, AT(scheduler) },
	{ "select", TEXT, AT(select) },
	{ "select_options", NAMES, AT(select_options) },
	{ "topology", TEXT, AT(topology) },
	{ "priority", NAMES, AT(priority) },
	{ "enforce", NAMES, AT(enforce) },
	{ "enforce_part_limits", TEXT, AT(enforce_part_limits) },
	{ "job_submit", NAMES, AT(job_submit) },
	{ "private_data", NAMES, AT(private_data) },
	{ "max_tasks_per_node", COUNT, AT(max_tasks_per_node) },
	MEMORY_RULES(struct rc_config),
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_nodes, member)
static const struct field node_fields[] = {
	{ "names", HOSTS, AT(names), true, .hosts_offset = AT(hosts) },
	{ "cpus", COUNT, AT(cpus), true },
	{ "sockets", COUNT, AT(sockets) },
	{ "threads", COUNT, AT(threads) },
	{ "ram", BYTES, AT(ram_bytes) },
	{ "disk", BYTES, AT(disk_bytes) },
	{ "gres", TALLY, AT(gres) },
	{ "features", NAMES, AT(features) },
	{ "weight", COUNT, AT(weight) },
	{ "down", FLAG, AT(down) },
	{ "job_cpus", COUNT, AT(job_cpus) },
	{ "arch", TEXT, AT(arch) },
	{ "os", TEXT, AT(os) },
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_partition, member)
static const struct field partition_fields[] = {
	{ "name", TEXT, AT(name), true },
	{ "nodes", HOSTS, AT(nodes), .hosts_offset = AT(hosts) },
	{ "default", FLAG, AT(is_default) },
	{ "state", TEXT, AT(state) },
	{ "max_time", SECONDS, AT(max_seconds) },
	{ "default_time", SECONDS, AT(default_seconds) },
	{ "min_nodes", COUNT, AT(min_nodes) },
	{ "max_nodes", COUNT, AT(max_nodes) },
	{ "max_cpus_per_node", COUNT, AT(max_cpus_per_node) },
	{ "tier", COUNT, AT(tier) },
	{ "exclusive", FLAG, AT(exclusive) },
	{ "least_loaded", FLAG, AT(least_loaded) },
	{ "qos", TEXT, AT(qos) },
	{ "allow_accounts", NAMES, AT(allow_accounts) },
	{ "deny_accounts", NAMES, AT(deny_accounts) },
	{ "allow_qos", NAMES, AT(allow_qos) },
	{ "deny_qos", NAMES, AT(deny_qos) },
	{ "unmodelled", NAMES, AT(unmodelled) },
	MEMORY_RULES(struct rc_partition),
	{ NULL },
};
#undef AT

static const struct field pool_fields[] = {
	{ "name", TEXT, offsetof(struct rc_pool, name), true },
	{ "size", BYTES, offsetof(struct rc_pool, bytes), true },
	{ "granularity", BYTES, offsetof(struct rc_pool, granularity_bytes) },
	{ "default", FLAG, offsetof(struct rc_pool, is_default) },
	{ NULL },
};

static const struct field qos_fields[] = {
	{ "name", TEXT, offsetof(struct rc_qos, name), true },
	{ "flags", NAMES, offsetof(struct rc_qos, flags) },
	ALL_LIMITS(struct rc_qos),
	{ NULL },
};

#define AT(member) offsetof(struct rc_association, member)
static const struct field association_fields[] = {
	{ "account", TEXT, AT(account), true },
	{ "user", TEXT, AT(user) },
	{ "partition", TEXT, AT(partition) },
	{ "parent", TEXT, AT(parent) },
	{ "default", FLAG, AT(is_default) },
	{ "qos", NAMES, AT(qos) },
	{ "default_qos", TEXT, AT(default_qos) },
	ALL_LIMITS(struct rc_association),
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_busy, member)
static const struct field busy_fields[] = {
	{ "names", HOSTS, AT(names), true, .hosts_offset = AT(hosts) },
	{ "cpus", COUNT, AT(cpus), true },
	{ "ram", BYTES, AT(ram_bytes) },
	{ "closed_cpus", COUNT, AT(closed_cpus) },
	{ "free_cpus", COUNT, AT(free_cpus) },
	{ "job_cpus", COUNT, AT(job_cpus) },
	{ NULL },
};
#undef AT

static const struct field job_fields[] = {
	{ "partitions", NAMES, offsetof(struct rc_jobs, partitions), true },
	{ "state", TEXT, offsetof(struct rc_jobs, state), true },
	{ "count", COUNT, offsetof(struct rc_jobs, count) },
	{ "cpus", COUNT, offsetof(struct rc_jobs, cpus) },
	{ NULL },
};

#define AT(member) offsetof(struct rc_cluster, member)
const struct field rc_cluster_fields[] = {
	[RC_CONFIG] = { "config", ONE, AT(config), false, RC_CONFIG },
	[RC_NODES_PART] = { "nodes", MANY, AT(nodes), false, RC_NODES_PART },
	[RC_PARTITION] = { "partitions", MANY, AT(partitions), false, RC_PARTITION },
	[RC_POOL] = { "pools", MANY, AT(pools), false, RC_POOL },
	[RC_QOS_PART] = { "qos", MANY, AT(qos), false, RC_QOS_PART },
	[RC_ASSOCIATION] = { "associations", MANY, AT(associations), false, RC_ASSOCIATION },
	[RC_BUSY] = { "busy", MANY, AT(busy), false, RC_BUSY },
	[RC_JOBS] = { "jobs", MANY, AT(jobs), false, RC_JOBS },
	{ "licenses", TALLY, AT(licenses) },
	{ "cluster", TEXT, AT(name) },
	{ NULL },
};

const struct part rc_cluster_parts[] = {
	[RC_CONFIG] = { config_fields, sizeof(struct rc_config) },
	[RC_NODES_PART] = { node_fields, sizeof(struct rc_nodes) },
	[RC_PARTITION] = { partition_fields, sizeof(struct rc_partition) },
	[RC_POOL] = { pool_fields, sizeof(struct rc_pool) },
	[RC_QOS_PART] = { qos_fields, sizeof(struct rc_qos) },
	[RC_ASSOCIATION] = { association_fields, sizeof(struct rc_association) },
	[RC_BUSY] = { busy_fields, sizeof(struct rc_busy) },
	[RC_JOBS] = { job_fields, sizeof(struct rc_jobs) },
};

struct rc_array *rc_cluster_part(struct rc_cluster *cluster, enum rc_part part)
{
	return (void *)((char *)cluster + rc_cluster_fields[part].offset);
}

void *rc_cluster_item(struct rc_cluster *cluster, enum rc_part part, size_t index)
{
	return (char *)rc_cluster_part(cluster, part)->items + index * rc_cluster_parts[part].size;
}

void *rc_cluster_add(struct rc_arena *arena, struct rc_cluster *cluster, enum rc_part part)
{
	struct rc_array *array = rc_cluster_part(cluster, part);

	array->items = rc_grow(arena, array->len ? array->items : NULL, array->len,
			       rc_cluster_parts[part].size);

	char *item = memset(rc_cluster_item(cluster, part, array->len++), 0,
			    rc_cluster_parts[part].size);
	for (const struct field *field = rc_cluster_parts[part].fields; field->name; field++)
		if (field->shape <= SECONDS)
			*(int64_t *)(void *)(item + field->offset) = RC_UNSET;
	return item;
}

void rc_state_list(struct rc_arena *arena, struct rc_list *list)
{
	if (!list->items)
		list->items = rc_grow(arena, NULL, 0, sizeof *list->items);
}

void rc_state_part(struct rc_arena *arena, struct rc_cluster *cluster, enum rc_part part)
{
	if (!rc_cluster_part(cluster, part)->items)
		rc_cluster_part(cluster, part)->items = rc_alloc(arena, 1, 1);
}

bool rc_is_condor_pool(const struct rc_config *config)
{
	return config->system && strcasecmp(config->system, "htcondor") == 0;
}

bool rc_is_cluster(jv record)
{
	return rc_json_is(rc_json_get(record, "cluster"), JV_KIND_STRING) ||
	       rc_json_has(record, "config") ||
	       rc_json_is(rc_json_item(rc_json_get(record, "nodes"), 0), JV_KIND_OBJECT) ||
	       rc_json_is(rc_json_item(rc_json_get(record, "partitions"), 0), JV_KIND_OBJECT) ||
	       rc_json_is(rc_json_get(record, "qos"), JV_KIND_ARRAY) ||
	       rc_json_has(record, "associations") || rc_json_has(record, "pools");
}
