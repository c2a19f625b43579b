/* The tables of the cluster record, and its one reader and writer. */
#include "cluster.h"

#include <stddef.h>
#include <strings.h>

#include "request.h"
#include "text.h"
#include "units.h"

enum shape { COUNT, BYTES, SECONDS, FLAG, TEXT, HOSTS, NAMES, TALLY, LIMITS, ONE, MANY };

/* A table ends with a NULL name. */
struct field {
	const char *name;
	enum shape shape;
	size_t offset;
	bool required;
	enum rc_part part;   /* for ONE and MANY */
	size_t hosts_offset; /* for HOSTS */
};

/* A few bytes of host list can stand for many ranges, so the record's size is no bound on these. */
enum { MAX_HOSTS_MIB = 128, LARGE_HOSTS_BYTES = 256 * 1024 };
enum { BYTES_PER_SHARED_RANGE = 32 /* for the span that its user makes of it */ };

struct reader {
	struct rc_arena *arena;
	size_t hosts_bytes;
	/* Many partitions may have the same nodes, so large lists are expanded only once. */
	struct expansion {
		const char *list;
		struct rc_hosts hosts;
	} large[MAX_HOSTS_MIB * RC_MIB / LARGE_HOSTS_BYTES];
	size_t large_count;
};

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
static const struct field cluster_fields[] = {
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

static const struct {
	const struct field *fields;
	size_t size;
} parts[] = {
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
	return (void *)((char *)cluster + cluster_fields[part].offset);
}

void *rc_cluster_item(struct rc_cluster *cluster, enum rc_part part, size_t index)
{
	return (char *)rc_cluster_part(cluster, part)->items + index * parts[part].size;
}

void *rc_cluster_add(struct rc_arena *arena, struct rc_cluster *cluster, enum rc_part part)
{
	struct rc_array *array = rc_cluster_part(cluster, part);

	array->items =
		rc_grow(arena, array->len ? array->items : NULL, array->len, parts[part].size);

	char *item = memset(rc_cluster_item(cluster, part, array->len++), 0, parts[part].size);
	for (const struct field *field = parts[part].fields; field->name; field++)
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

static bool read_number(jv value, enum shape shape, int64_t *number, struct rc_error *err)
{
	const char *text = rc_json_is(value, JV_KIND_STRING) ? jv_string_value(value) : NULL;

	if (!text)
		return rc_json_whole(value, number, err);
	if (shape == SECONDS && rc_choice("unlimited", text) == 0) {
		*number = RC_UNSET;
		return true;
	}
	if (shape == BYTES)
		return rc_parse_size(text, RC_ROUND_DOWN, number, err);
	return shape == SECONDS ? rc_parse_duration(text, RC_ROUND_DOWN, number, err)
				: rc_parse_count(text, number, err);
}

static bool read_text(struct rc_arena *arena, jv value, const char **text, struct rc_error *err)
{
	if (!rc_json_is(value, JV_KIND_STRING))
		return rc_json_unexpected(value, "a string", err);
	*text = rc_trimmed(arena, jv_string_value(value), strlen(jv_string_value(value)));
	return true;
}

static bool read_flag(jv value, bool *flag, struct rc_error *err)
{
	const char *word = rc_json_is(value, JV_KIND_STRING) ? jv_string_value(value) : "";

	*flag = rc_json_is(value, JV_KIND_TRUE) || strcasecmp(word, "true") == 0;
	return *flag || rc_json_is(value, JV_KIND_FALSE) || strcasecmp(word, "false") == 0 ||
	       rc_json_unexpected(value, "true or false", err);
}

static bool charge(struct reader *r, size_t bytes, struct rc_error *err)
{
	return (r->hosts_bytes += bytes) <= MAX_HOSTS_MIB * RC_MIB ||
	       rc_fail(err, "the record's host lists expand to more than %d MiB", MAX_HOSTS_MIB);
}

static bool expand_hosts(struct reader *r, const char *list, struct rc_hosts *hosts,
			 struct rc_error *err)
{
	size_t before = r->arena->bytes;

	if (strstr(list, RC_NO_BREAK_SPACE))
		return rc_fail(err, RC_QUOTED " holds a no-break space", list);
	for (size_t i = 0; i < r->large_count; i++) {
		if (strcmp(r->large[i].list, list) == 0) {
			*hosts = r->large[i].hosts;
			return charge(r, hosts->len * BYTES_PER_SHARED_RANGE, err);
		}
	}
	if (!rc_hosts_add(r->arena, hosts, list, 0, err))
		return false;
	if (!charge(r, r->arena->bytes - before, err))
		return false;
	rc_hosts_sort(hosts);
	if (r->arena->bytes - before >= LARGE_HOSTS_BYTES)
		r->large[r->large_count++] = (struct expansion){ list, *hosts };
	return true;
}

static bool read_list(struct rc_arena *arena, jv value, enum shape shape, struct rc_list *list,
		      struct rc_error *err)
{
	const char *name = NULL;
	int64_t number;

	if (!rc_json_is(value, shape == NAMES ? JV_KIND_ARRAY : JV_KIND_OBJECT))
		return rc_json_unexpected(
			value, shape == NAMES ? "a list of names" : "names with amounts", err);
	if (rc_json_length(value) > RC_MAX_LIST)
		return rc_fail(err, "has more than %d entries", RC_MAX_LIST);
	rc_state_list(arena, list);
	for (int i = 0; shape == NAMES && i < rc_json_length(value); i++) {
		if (!read_text(arena, rc_json_item(value, i), &name, err))
			return false;
		rc_list_add(arena, list, name, 0);
	}
	for (struct rc_json_member m = { .object = value }; rc_json_next(&m);) {
		int unit = shape == LIMITS ? rc_choice("mem|time", m.key) : -1;

		if (!read_number(m.value,
				 unit == 0   ? BYTES
				 : unit == 1 ? SECONDS
					     : COUNT,
				 &number, err))
			return rc_blame(err, "%s", m.key);
		rc_list_add(arena, list, rc_copy(arena, m.key, strlen(m.key)), number);
	}
	return true;
}

static bool read_object(struct reader *r, jv object, const struct field *fields, void *record,
			struct rc_error *err);

static bool read_field(struct reader *r, jv value, const struct field *field, void *record,
		       struct rc_error *err)
{
	struct rc_arena *arena = r->arena;
	void *member = (char *)record + field->offset;

	switch (field->shape) {
	case FLAG:
		return read_flag(value, member, err);
	case TEXT:
		return read_text(arena, value, member, err);
	case HOSTS:
		return read_text(arena, value, member, err) &&
		       expand_hosts(r, *(const char **)member,
				    (void *)((char *)record + field->hosts_offset), err);
	case NAMES:
	case TALLY:
	case LIMITS:
		return read_list(arena, value, field->shape, member, err);
	case ONE:
		return read_object(r, value, parts[field->part].fields,
				   rc_cluster_add(arena, record, field->part), err);
	case MANY:
		rc_state_part(arena, record, field->part);
		return rc_json_is(value, JV_KIND_ARRAY) || rc_json_unexpected(value, "a list", err);
	default:
		return read_number(value, field->shape, member, err);
	}
}

static bool unknown_field(const struct field *fields, const char *key, struct rc_error *err)
{
	struct rc_guess guess = { .word = key };

	for (; fields->name; fields++)
		rc_guess_offer(&guess, fields->name);
	return rc_fail_in(err, key, "unknown field (%s %s)", guess.best ? "try" : "see",
			  guess.best ? guess.best : "rc-cluster(5)");
}

static bool read_object(struct reader *r, jv object, const struct field *fields, void *record,
			struct rc_error *err)
{
	uint32_t seen = 0;

	if (!rc_json_is(object, JV_KIND_OBJECT))
		return rc_json_unexpected(object, "an object", err);
	for (struct rc_json_member m = { .object = object }; rc_json_next(&m);) {
		const struct field *field = fields;

		while (field->name && strcasecmp(field->name, m.key) != 0)
			field++;
		if (!field->name)
			return unknown_field(fields, m.key, err);
		if (rc_json_is(m.value, JV_KIND_NULL))
			continue;
		if (seen >> (field - fields) & 1)
			return rc_fail_in(err, m.key, "is given twice");
		seen |= UINT32_C(1) << (field - fields);
		if (!read_field(r, m.value, field, record, err))
			return rc_blame(err, "%s", m.key);
		for (int i = 0; field->shape == MANY && i < rc_json_length(m.value); i++)
			if (!read_object(r, rc_json_item(m.value, i), parts[field->part].fields,
					 rc_cluster_add(r->arena, record, field->part), err))
				return rc_blame(err, "%s[%d]", m.key, i);
	}
	for (const struct field *field = fields; field->name; field++)
		if (field->required && !(seen >> (field - fields) & 1))
			return rc_fail(err, "needs \"%s\"", field->name);
	return true;
}

bool rc_cluster_read(struct rc_arena *arena, jv record, struct rc_cluster *cluster,
		     struct rc_error *err)
{
	*cluster = (struct rc_cluster){ 0 };
	return read_object(&(struct reader){ arena }, record, cluster_fields, cluster, err);
}

static bool is_stated(const struct field *field, const void *member)
{
	if (field->shape <= SECONDS)
		return *(const int64_t *)member != RC_UNSET;
	if (field->shape == FLAG)
		return *(const bool *)member;
	if (field->shape <= HOSTS)
		return *(const char *const *)member;
	if (field->shape <= LIMITS)
		return ((const struct rc_list *)member)->items;
	return ((const struct rc_array *)member)->items;
}

static void put_object(struct rc_buf *out, const struct field *fields, const char *record)
{
	rc_put_char(out, '{');
	for (const struct field *field = fields; field->name; field++) {
		const void *member = record + field->offset;
		const struct rc_array *array = member;

		if (!is_stated(field, member))
			continue;
		rc_put_json_key(out, field->name);
		if (field->shape <= SECONDS) {
			rc_put_json_number(out, *(const int64_t *)member);
		} else if (field->shape == FLAG) {
			rc_put(out, "true");
		} else if (field->shape <= HOSTS) {
			rc_put_json_string(out, *(const char *const *)member);
		} else if (field->shape <= LIMITS) {
			rc_put_json_list(out, member, field->shape != NAMES);
		} else if (field->shape == ONE) {
			put_object(out, parts[field->part].fields, array->items);
		} else {
			rc_put_char(out, '[');
			for (size_t i = 0; i < array->len; i++) {
				rc_put_json_comma(out);
				put_object(out, parts[field->part].fields,
					   (const char *)array->items +
						   i * parts[field->part].size);
			}
			rc_put_char(out, ']');
		}
	}
	rc_put_char(out, '}');
}

bool rc_cluster_write(struct rc_buf *out, const struct rc_cluster *cluster, struct rc_error *err)
{
	size_t start = out->len;

	put_object(out, cluster_fields, (const char *)cluster);
	return rc_end_json_record(out, start, RC_MAX_CLUSTER_MIB, err);
}
