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
	{ "minutes_per_job", LIMITS, offsetof(type, limits.of[RC_JOB_MINUTES]) }, \
	{ "budget", LIMITS, offsetof(type, limits.of[RC_BUDGET]) }, \
	{ "spent", LIMITS, offsetof(type, limits.spent) }, \
	{ "running_minutes", LIMITS, offsetof(type, limits.of[RC_GROUP_RUNNING]) }, \
	{ "running_minutes_per_user", LIMITS, offsetof(type, limits.of[RC_USER_RUNNING]) }, \
	{ "running_minutes_per_account", LIMITS, offsetof(type, limits.of[RC_ACCOUNT_RUNNING]) }, \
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
	{ "cli_filter", NAMES, AT(cli_filter) },
	{ "private_data", NAMES, AT(private_data) },
	{ "max_tasks_per_node", COUNT, AT(max_tasks_per_node) },
	MEMORY_RULES(struct rc_config),
	{ "scheduler_options", NAMES, AT(scheduler_options) },
	{ "topology_options", NAMES, AT(topology_options) },
	{ "tres", NAMES, AT(tres) },
	{ "gres_types", NAMES, AT(gres_types) },
	{ "task_plugins", NAMES, AT(task_plugins) },
	{ "max_array_size", COUNT, AT(max_array_size) },
	{ "max_jobs", COUNT, AT(max_jobs) },
	{ "jobs_specialize", FLAG, AT(jobs_specialize) },
	{ "preempt", TEXT, AT(preempt) },
	{ "preempt_mode", NAMES, AT(preempt_mode) },
	{ "burst_buffer", TEXT, AT(burst_buffer) },
	{ "priority_type", TEXT, AT(priority_type) },
	{ "priority_flags", NAMES, AT(priority_flags) },
	{ "priority_weights", TALLY, AT(priority_weights) },
	{ "priority_tres", WEIGHTS, AT(priority_tres) },
	{ "favor_small", FLAG, AT(favor_small) },
	{ "keeps_usage", FLAG, AT(keeps_usage) },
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
	{ "job_ram", BYTES, AT(job_ram_bytes) },
	{ "job_gpus", COUNT, AT(job_gpus) },
	{ "arch", TEXT, AT(arch) },
	{ "os", TEXT, AT(os) },
	{ "cores", COUNT, AT(cores) },
	{ "hardware_threads", COUNT, AT(hardware_threads) },
	{ "spec_cpus", COUNT, AT(spec_cpus) },
	{ "spec_cpu_ids", IDS, AT(spec_cpu_ids) },
	{ "spec_ram", BYTES, AT(spec_ram_bytes) },
	{ "bindings", MANY, AT(bindings), false, RC_BINDING },
	{ "unconsumed", NAMES, AT(unconsumed) },
	{ "reserved", FLAG, AT(reserved) },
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
	{ "allow_groups", NAMES, AT(allow_groups) },
	{ "root_only", FLAG, AT(root_only) },
	{ "needs_reservation", FLAG, AT(needs_reservation) },
	{ "hidden", FLAG, AT(hidden) },
	{ "exclusive_user", FLAG, AT(exclusive_user) },
	{ "exclusive_topology", FLAG, AT(exclusive_topology) },
	{ "oversubscribe", TEXT, AT(oversubscribe) },
	{ "alternate", TEXT, AT(alternate) },
	{ "select_options", NAMES, AT(select_options) },
	{ "preempt_mode", NAMES, AT(preempt_mode) },
	{ "topology", TEXT, AT(topology) },
	{ "max_cpus_per_socket", COUNT, AT(max_cpus_per_socket) },
	{ "priority_factor", COUNT, AT(priority_factor) },
	{ "billing", WEIGHTS, AT(billing) },
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_binding, member)
static const struct field binding_fields[] = {
	{ "gres", TEXT, AT(gres), true },
	{ "count", COUNT, AT(count), true },
	{ "sockets", IDS, AT(sockets), true },
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_pool, member)
static const struct field pool_fields[] = {
	{ "name", TEXT, AT(name), true },
	{ "size", BYTES, AT(bytes), true },
	{ "granularity", BYTES, AT(granularity_bytes) },
	{ "default", FLAG, AT(is_default) },
	{ "allow_users", MEMBERS, AT(allow_users) },
	{ "deny_users", MEMBERS, AT(deny_users) },
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_reservation, member)
static const struct field reservation_fields[] = {
	{ "name", TEXT, AT(name), true },
	{ "start", DATE, AT(start) },
	{ "end", DATE, AT(end) },
	{ "active", FLAG, AT(active) },
	{ "nodes", HOSTS, AT(nodes), .hosts_offset = AT(hosts) },
	{ "cores", MANY, AT(cores), false, RC_RESERVED_CORES },
	{ "licenses", TALLY, AT(licenses) },
	{ "partition", TEXT, AT(partition) },
	{ "flags", NAMES, AT(flags) },
	{ "users", MEMBERS, AT(users) },
	{ "groups", NAMES, AT(groups) },
	{ "accounts", MEMBERS, AT(accounts) },
	{ "qos", NAMES, AT(qos) },
	{ "allow_partitions", NAMES, AT(allow_partitions) },
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_reserved_cores, member)
static const struct field core_fields[] = {
	{ "nodes", HOSTS, AT(nodes), true, .hosts_offset = AT(hosts) },
	{ "cores", IDS, AT(cores), true },
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_topology, member)
static const struct field topology_fields[] = {
	{ "name", TEXT, AT(name) },
	{ "kind", TEXT, AT(kind), true },
	{ "default", FLAG, AT(is_default) },
	{ "switches", MANY, AT(switches), false, RC_SWITCH_PART },
	{ "blocks", MANY, AT(blocks), false, RC_BLOCK },
	{ "block_sizes", COUNTS, AT(block_sizes) },
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_switch, member)
static const struct field switch_fields[] = {
	{ "name", TEXT, AT(name), true },
	{ "level", COUNT, AT(level), true },
	{ "nodes", HOSTS, AT(nodes), .hosts_offset = AT(hosts) },
	{ "switches", TEXT, AT(switches) },
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_block, member)
static const struct field block_fields[] = {
	{ "name", TEXT, AT(name), true },
	{ "nodes", HOSTS, AT(nodes), .hosts_offset = AT(hosts) },
	{ "size", COUNT, AT(size) },
	{ "aggregated", FLAG, AT(aggregated) },
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_unix_group, member)
static const struct field group_fields[] = {
	{ "name", TEXT, AT(name), true },
	{ "members", MEMBERS, AT(members), true },
	{ "with_primary", FLAG, AT(with_primary) },
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_qos, member)
static const struct field qos_fields[] = {
	{ "name", TEXT, AT(name), true },
	{ "flags", NAMES, AT(flags) },
	{ "priority", COUNT, AT(priority) },
	{ "usage_factor", FACTOR, AT(usage_millionths) },
	{ "limit_factor", FACTOR, AT(limit_millionths) },
	ALL_LIMITS(struct rc_qos),
	{ NULL },
};
#undef AT

#define AT(member) offsetof(struct rc_association, member)
static const struct field association_fields[] = {
	{ "account", TEXT, AT(account), true },   { "user", TEXT, AT(user) },
	{ "partition", TEXT, AT(partition) },     { "parent", TEXT, AT(parent) },
	{ "default", FLAG, AT(is_default) },      { "qos", NAMES, AT(qos) },
	{ "default_qos", TEXT, AT(default_qos) }, { "priority", COUNT, AT(priority) },
	ALL_LIMITS(struct rc_association),        { NULL },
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
	{ "job_ram", BYTES, AT(job_ram_bytes) },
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
	[RC_RESERVATION_PART] = { "reservations", MANY, AT(reservations), false,
				  RC_RESERVATION_PART },
	[RC_TOPOLOGY_PART] = { "topologies", MANY, AT(topologies), false, RC_TOPOLOGY_PART },
	[RC_UNIX_GROUP] = { "groups", MANY, AT(groups), false, RC_UNIX_GROUP },
	{ "licenses", TALLY, AT(licenses) },
	{ "date", DATE, AT(date) },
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
	[RC_RESERVATION_PART] = { reservation_fields, sizeof(struct rc_reservation) },
	[RC_TOPOLOGY_PART] = { topology_fields, sizeof(struct rc_topology) },
	[RC_UNIX_GROUP] = { group_fields, sizeof(struct rc_unix_group) },
	[RC_BINDING] = { binding_fields, sizeof(struct rc_binding) },
	[RC_RESERVED_CORES] = { core_fields, sizeof(struct rc_reserved_cores) },
	[RC_SWITCH_PART] = { switch_fields, sizeof(struct rc_switch) },
	[RC_BLOCK] = { block_fields, sizeof(struct rc_block) },
};

struct rc_array *rc_cluster_part(struct rc_cluster *cluster, enum rc_part part)
{
	return (void *)((char *)cluster + rc_cluster_fields[part].offset);
}

void *rc_cluster_item(struct rc_cluster *cluster, enum rc_part part, size_t index)
{
	return (char *)rc_cluster_part(cluster, part)->items + index * rc_cluster_parts[part].size;
}

void *rc_part_add(struct rc_arena *arena, struct rc_array *array, enum rc_part part)
{
	size_t size = rc_cluster_parts[part].size;

	array->items = rc_grow(arena, array->len ? array->items : NULL, array->len, size);

	char *item = memset((char *)array->items + array->len++ * size, 0, size);
	for (const struct field *field = rc_cluster_parts[part].fields; field->name; field++)
		if (field->shape <= SECONDS)
			*(int64_t *)(void *)(item + field->offset) = RC_UNSET;
	return item;
}

void *rc_cluster_add(struct rc_arena *arena, struct rc_cluster *cluster, enum rc_part part)
{
	return rc_part_add(arena, rc_cluster_part(cluster, part), part);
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

static bool lacks_content(const struct rc_topology *topology)
{
	return strcasecmp(topology->kind, "flat") != 0 && !topology->switches.len &&
	       !topology->blocks.len;
}

const struct rc_topology *rc_topology_of(const struct rc_cluster *cluster,
					 const struct rc_partition *partition)
{
	static const struct rc_topology flat = { .kind = "flat" };
	const struct rc_config *config = cluster->config.items;
	const char *name = partition->topology;

	rc_each (const struct rc_topology, topology, cluster->topologies)
		if (name ? topology->name && strcmp(topology->name, name) == 0
			 : topology->is_default || !topology->name)
			return lacks_content(topology) ? NULL : topology;
	return name || (config && config->topology) ? NULL : &flat;
}

bool rc_is_cluster(jv record)
{
	return rc_json_is(rc_json_get(record, "cluster"), JV_KIND_STRING) ||
	       rc_json_has(record, "config") ||
	       rc_json_is(rc_json_item(rc_json_get(record, "nodes"), 0), JV_KIND_OBJECT) ||
	       rc_json_is(rc_json_item(rc_json_get(record, "partitions"), 0), JV_KIND_OBJECT) ||
	       rc_json_is(rc_json_get(record, "qos"), JV_KIND_ARRAY) ||
	       rc_json_has(record, "associations") || rc_json_has(record, "pools") ||
	       rc_json_has(record, "reservations") || rc_json_has(record, "topologies");
}
