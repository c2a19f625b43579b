/* Reads a policy file. */
#include "rc-policy/policy.h"

#include <inttypes.h>
#include <strings.h>

#include "condor/commands.h"
#include "core/text.h"
#include "core/units.h"
#include "record/hostlist.h"

const struct resource_info resources[RESOURCE_COUNT] = {
	[VCPUS] = { "vcpus", RC_COUNT, 1, "", 1, "cpu|cpus|cores" },
	[RAM] = { "ram", RC_BYTES, RC_MIB, " MiB", 0, "mem|memory|ram_per_node" },
	[GPUS] = { "gpus", RC_COUNT, 1, "", 0, "gpus_per_node" },
	[DISK] = { "disk", RC_BYTES, RC_MIB, " MiB", 0, "tmp|scratch" },
	[TIME] = { "time", RC_SECONDS, RC_MINUTE, " min", 0, "walltime|runtime" },
	[NODES] = { "nodes", RC_COUNT, 1, "", 1, "max_nodes" },
	[RAM_PER_CPU] = { "ram_per_cpu", RC_BYTES, RC_MIB, " MiB", 0,
			  "mem_per_cpu|memory_per_cpu" },
};

enum { MAX_NAME_BYTES = 255, MAX_GROUP_USES = 4 * MAX_GROUPS };

static bool given(jv value)
{
	return !rc_json_is(value, JV_KIND_NULL);
}

static bool unknown_key(struct rc_arena *arena, const char *key, const char *keys,
			struct rc_error *err)
{
	struct rc_list known = rc_split(arena, keys, "|");
	struct rc_guess guess = { .word = key };

	for (size_t i = 0; i < known.len; i++) {
		rc_guess_offer(&guess, known.items[i].text);
		for (enum resource r = 0; r < RESOURCE_COUNT; r++)
			if (rc_choice(resources[r].guess, key) >= 0 &&
			    strcmp(resources[r].name, known.items[i].text) == 0)
				guess = (struct rc_guess){ key, resources[r].name, 0 };
	}
	return rc_fail_in(err, key, "unknown key (try %s)", guess.best ? guess.best : keys);
}

/* Checks that the value is an object with none but these keys: "a|b|c". */
static bool has_only(struct policy *policy, jv object, const char *keys, struct rc_error *err)
{
	unsigned seen = 0;

	if (!given(object))
		return rc_fail(err, "is missing");
	if (!rc_json_is(object, JV_KIND_OBJECT))
		return rc_json_unexpected(object, "an object", err);
	for (struct rc_json_member m = { .object = object }; rc_json_next(&m);) {
		int key = rc_choice(keys, m.key);

		if (key < 0)
			return unknown_key(&policy->arena, m.key, keys, err);
		if (seen & 1U << key)
			return rc_fail_in(err, m.key, "is given twice");
		seen |= 1U << key;
	}
	return true;
}

/* HTCondor's configuration has no escape for these that survives every expansion. */
bool is_unsafe(const char *text)
{
	for (const char *c = text; *c; c++)
		if ((unsigned char)*c < ' ' || strchr("\"\\$\x7F", *c))
			return true;
	return false;
}

static bool keep_name(struct policy *policy, const char *text, const char **name,
		      struct rc_error *err)
{
	size_t len = strlen(text);

	if (!len || len > MAX_NAME_BYTES || rc_is_space(*text) || rc_is_space(text[len - 1]))
		return rc_fail(err,
			       RC_QUOTED " must have 1 to %d bytes, and no space at either end",
			       text, MAX_NAME_BYTES);
	if (is_unsafe(text))
		return rc_fail(
			err,
			RC_QUOTED
			" is not a valid name: it holds a quote, \\, $ or a control character",
			text);
	*name = rc_copy(&policy->arena, text, len);
	return true;
}

static bool read_name(struct policy *policy, jv value, const char **name, struct rc_error *err)
{
	if (!given(value))
		return rc_fail(err, "is missing");
	return rc_json_is(value, JV_KIND_STRING)
		       ? keep_name(policy, jv_string_value(value), name, err)
		       : rc_json_unexpected(value, "a name in quotes", err);
}

static bool read_names(struct policy *policy, jv list, struct rc_list *names, struct rc_error *err)
{
	const char *name = NULL;

	if (given(list) && !rc_json_is(list, JV_KIND_ARRAY))
		return rc_json_unexpected(list, "a list of names", err);
	for (int i = 0; i < rc_json_length(list); i++) {
		if (!read_name(policy, rc_json_item(list, i), &name, err))
			return false;
		rc_list_add(&policy->arena, names, name, 0);
	}
	return true;
}

static bool add_nodes(struct policy *policy, const struct rc_host_range *range,
		      struct rc_list *nodes, struct rc_error *err)
{
	for (int64_t n = range->first; n <= range->last; n++) {
		const char *name = host_in(&policy->arena, range, n);

		if (name[strspn(name, RC_LETTERS RC_DIGITS "._-*?")])
			return rc_fail(err, RC_QUOTED " is not a host name", name);
		if (is_pattern(name) && ++policy->pattern_count > MAX_PATTERNS)
			return rc_fail(err, "a policy may have at most %d patterns", MAX_PATTERNS);
		if (++policy->node_count > MAX_NODES)
			return rc_fail(err, "a policy may name at most %d nodes", MAX_NODES);
		rc_list_add(&policy->arena, nodes, name, 0);
	}
	return true;
}

static bool read_nodes(struct policy *policy, jv list, struct rc_list *nodes, struct rc_error *err)
{
	struct rc_list names = { 0 };

	if (!read_names(policy, list, &names, err))
		return false;
	for (size_t i = 0; i < names.len; i++) {
		const char *name = names.items[i].text;
		struct rc_hosts hosts = { 0 };

		if (strchr(name, ' ') || strcspn(name, ",") < strcspn(name, "["))
			return rc_fail(err, RC_QUOTED " is not one host name (list each by itself)",
				       name);
		if (!rc_hosts_add(&policy->arena, &hosts, name, 0, err))
			return false;
		for (size_t j = 0; j < hosts.len; j++)
			if (!add_nodes(policy, &hosts.ranges[j], nodes, err))
				return false;
	}
	return true;
}

const char *as_binary(struct rc_arena *arena, const char *size)
{
	const char *text = rc_trimmed(arena, size, strlen(size));
	size_t len = strlen(text);

	return len > 2 && rc_choice("kB|MB|GB|TB|PB|EB", text + len - 2) >= 0
		       ? rc_format(arena, "%.*siB", (int)len - 1, text)
		       : size;
}

static bool read_amount(struct policy *policy, jv value, enum rc_kind kind, int64_t *exact,
			struct rc_error *err)
{
	if (kind == RC_COUNT || !rc_json_is(value, JV_KIND_STRING))
		return rc_amount_read(value, RC_COUNT, exact, err);

	const char *text = jv_string_value(value);
	if (kind == RC_SECONDS)
		return rc_parse_duration(text, RC_ROUND_DOWN, exact, err);
	/* The first reading words any error as the size was spelled. */
	return rc_parse_size(text, RC_ROUND_DOWN, exact, err) &&
	       rc_parse_size(as_binary(&policy->arena, text), RC_ROUND_DOWN, exact, err);
}

static bool read_bound(struct policy *policy, jv value, const struct resource_info *resource,
		       struct bound *bound, struct rc_error *err)
{
	const char *text = rc_json_is(value, JV_KIND_STRING) ? jv_string_value(value) : NULL;

	if (!read_amount(policy, value, resource->kind, &bound->exact, err))
		return false;
	if ((bound->grains = bound->exact / resource->grain) > RC_JSON_MAX_EXACT / 1024)
		return rc_fail(err, "is too large (leave it out for no limit)");
	bound->text = rc_format(&policy->arena, "%" PRId64 "%s", bound->grains, resource->unit);
	if (!text || resource->kind == RC_COUNT)
		return true;

	char *spelled = rc_trimmed(&policy->arena, text, strlen(text));
	for (char *space = spelled; (space = strpbrk(space, RC_SPACES));)
		*space++ = ' ';
	bound->spelled = spelled;
	if (bound->exact % resource->grain == 0 && !strstr(spelled, "MiB"))
		bound->text = rc_format(&policy->arena, "%s (%s)", bound->text, spelled);
	return true;
}

static bool read_bounds(struct policy *policy, jv parent, const char *key, struct bound *bounds,
			struct rc_error *err)
{
	jv object = rc_json_get(parent, key);
	const char *keys = resources[0].name;

	for (enum resource r = 1; r < RESOURCE_COUNT; r++)
		keys = rc_format(&policy->arena, "%s|%s", keys, resources[r].name);
	if (given(object) && !has_only(policy, object, keys, err))
		return rc_blame(err, "%s", key);
	for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
		jv value = rc_json_get(object, resources[r].name);
		bool endless = strcmp(key, "max") == 0 && rc_json_is(value, JV_KIND_STRING) &&
			       strcasecmp(jv_string_value(value), "unlimited") == 0;

		if (given(value) && !endless &&
		    !read_bound(policy, value, &resources[r], &bounds[r], err))
			return rc_blame(err, "%s.%s", key, resources[r].name);
	}
	return true;
}

static struct user_group *add_group(struct policy *policy, const char *name)
{
	policy->groups = rc_grow(&policy->arena, policy->groups, policy->group_count,
				 sizeof *policy->groups);
	policy->groups[policy->group_count] = (struct user_group){ name, .gid = RC_UNSET };
	return &policy->groups[policy->group_count++];
}

static bool find_group(const struct policy *policy, struct rc_item *item, struct rc_error *err)
{
	struct rc_guess guess = { .word = item->text };

	for (size_t i = 0; i < policy->group_count; i++)
		if (strcmp(policy->groups[i].name, item->text) == 0) {
			item->number = (int64_t)i;
			return true;
		}
	for (size_t i = 0; i < policy->group_count; i++)
		rc_guess_offer(&guess, policy->groups[i].name);
	return rc_fail(err, "unknown group " RC_QUOTED " (%s%s)", item->text,
		       guess.best ? "try " : "define it under groups",
		       guess.best ? guess.best : "");
}

/* Makes each a group of the policy's own, and adds it to the selector's. */
static bool read_unix_groups(struct policy *policy, jv list, struct selector *jobs,
			     struct rc_error *err)
{
	struct rc_list names = { 0 };

	if (!read_names(policy, list, &names, err))
		return false;
	for (size_t i = 0; i < names.len; i++) {
		const char *name = rc_format(&policy->arena, "Unix group %s", names.items[i].text);
		size_t at = 0;

		while (at < policy->group_count && strcmp(policy->groups[at].name, name) != 0)
			at++;
		if (at == MAX_GROUPS)
			return rc_fail(err, "a policy may have at most %d groups", MAX_GROUPS);
		if (at == policy->group_count &&
		    !find_unix_group(policy, names.items[i].text, add_group(policy, name)))
			return rc_fail(err,
				       "this machine has no group " RC_QUOTED
				       " (give --cluster a record that has it)",
				       names.items[i].text);
		rc_list_add(&policy->arena, &jobs->groups, name, (int64_t)at);
	}
	return true;
}

static const char *why_empty(struct policy *policy, const struct selector *jobs)
{
	bool has_members = false;

	for (size_t i = 0; i < jobs->groups.len; i++) {
		const struct user_group *group = &policy->groups[jobs->groups.items[i].number];

		has_members |= group->users.len || group->is_unix;
	}
	if (jobs->restricted && !has_members)
		return "its groups have no members";
	for (enum resource r = 0; r < RESOURCE_COUNT; r++)
		if (jobs->box.least[r] > jobs->box.most[r])
			return rc_format(&policy->arena,
					 "%s must be at least %" PRId64 "%s and at most %s",
					 resources[r].name, jobs->box.least[r], resources[r].unit,
					 jobs->max[r].text);
	return NULL;
}

static bool read_owners(struct policy *policy, jv object, struct selector *jobs,
			struct rc_error *err)
{
	jv groups = rc_json_get(object, "groups"), unix_groups = rc_json_get(object, "unix_groups");

	policy->group_uses += (size_t)rc_json_length(groups) + (size_t)rc_json_length(unix_groups);
	if (policy->group_uses > MAX_GROUP_USES)
		return rc_fail_in(err, "groups",
				  "a policy's rules may name groups at most %d times",
				  MAX_GROUP_USES);
	jobs->restricted = given(groups) || given(unix_groups);
	if (!read_names(policy, groups, &jobs->groups, err))
		return rc_blame(err, "groups");
	for (size_t i = 0; i < jobs->groups.len; i++)
		if (!find_group(policy, &jobs->groups.items[i], err))
			return rc_blame(err, "groups");
	return read_unix_groups(policy, unix_groups, jobs, err) || rc_blame(err, "unix_groups");
}

static bool read_selector(struct policy *policy, jv object, struct selector *jobs,
			  struct rc_error *err)
{
	if (!read_owners(policy, object, jobs, err) ||
	    !read_bounds(policy, object, "above", jobs->above, err) ||
	    !read_bounds(policy, object, "max", jobs->max, err))
		return false;
	for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
		const struct bound *above = &jobs->above[r], *max = &jobs->max[r];

		if (above->text && max->text && above->exact >= max->exact) {
			rc_error_set(err, "contradicts max: nothing is above %s and at most %s",
				     above->text, max->text);
			return rc_blame(err, "above.%s", resources[r].name);
		}
		jobs->box.least[r] = above->text ? above->grains + 1 : resources[r].least;
		jobs->box.most[r] = max->text ? max->grains : RC_ENDLESS;
	}
	jobs->empty = why_empty(policy, jobs);
	return true;
}

/* The key is the plural of the kind. */
static bool read_filter(struct policy *policy, jv object, const char *kind, struct filter *filter,
			struct rc_error *err)
{
	const char *key = rc_format(&policy->arena, "%ss", kind);
	jv list = rc_json_get(object, key);

	if (!given(list))
		return true;
	if (!read_names(policy, list, &filter->names, err))
		return rc_blame(err, "%s", key);
	if (!filter->names.len || filter->names.len > RC_MAX_LIST)
		return rc_fail_in(err, key, "must have 1 to %d names", RC_MAX_LIST);
	filter->others =
		only_for(&policy->arena, rc_format(&policy->arena, "%s ", kind), &filter->names);
	return true;
}

static bool read_class(struct policy *policy, jv object, struct rc_error *err)
{
	struct class *class = &policy->classes[policy->class_count++];
	struct rc_list *accounts = &class->accounts.names;
	jv nodes = rc_json_get(object, "nodes");

	if (!has_only(policy, object, "name|nodes|partitions|accounts|groups|unix_groups|above|max",
		      err))
		return false;
	if (!read_name(policy, rc_json_get(object, "name"), &class->name, err))
		return rc_blame(err, "name");
	for (const struct class *other = policy->classes; other < class; other++)
		if (strcmp(other->name, class->name) == 0)
			return rc_fail_in(err, "name", RC_QUOTED " is the name of two classes",
					  class->name);
	class->everywhere = !given(nodes);
	if (given(nodes) && !read_nodes(policy, nodes, &class->nodes, err))
		return rc_blame(err, "nodes");
	if (!read_filter(policy, object, "partition", &class->partitions, err) ||
	    !read_filter(policy, object, "account", &class->accounts, err) ||
	    !read_selector(policy, object, &class->jobs, err))
		return false;
	/* Slurm keeps accounts in lower case. */
	for (size_t i = 0; i < accounts->len; i++)
		accounts->items[i].text =
			rc_lower(rc_format(&policy->arena, "%s", accounts->items[i].text));
	class->closed =
		class->everywhere || class->nodes.len ? class->jobs.empty : "it has no nodes";
	return true;
}

static bool read_target(struct policy *policy, jv to, struct steer *steer, struct rc_error *err)
{
	jv attribute = rc_json_get(to, "attribute"), nodes = rc_json_get(to, "nodes");

	if (!has_only(policy, to, "attribute|nodes", err))
		return false;
	if (given(attribute) == given(nodes))
		return rc_fail(err, "needs either attribute or nodes");
	if (given(nodes) && !read_nodes(policy, nodes, &steer->nodes, err))
		return rc_blame(err, "nodes");
	if (given(nodes))
		return steer->nodes.len || rc_fail_in(err, "nodes", "is empty");
	if (!read_name(policy, attribute, &steer->attribute, err))
		return rc_blame(err, "attribute");
	if (steer->attribute[rc_attribute_length(steer->attribute)] ||
	    rc_choice("true|false|undefined|error|is|isnt|parent", steer->attribute) >= 0)
		return rc_fail_in(err, "attribute", RC_QUOTED " is not the name of an attribute",
				  steer->attribute);
	return true;
}

static bool read_steer(struct policy *policy, jv object, struct rc_error *err)
{
	struct steer *steer = &policy->steers[policy->steer_count++];
	jv jobs = rc_json_get(object, "jobs");

	if (!has_only(policy, object, "jobs|to", err))
		return false;
	if (!has_only(policy, jobs, "groups|unix_groups|above|max", err) ||
	    !read_selector(policy, jobs, &steer->jobs, err))
		return rc_blame(err, "jobs");
	return read_target(policy, rc_json_get(object, "to"), steer, err) || rc_blame(err, "to");
}

static bool read_rules(struct policy *policy, jv parent, const char *key,
		       bool (*read)(struct policy *, jv, struct rc_error *), struct rc_error *err)
{
	jv list = rc_json_get(parent, key);

	if (given(list) && !rc_json_is(list, JV_KIND_ARRAY))
		return rc_json_unexpected(list, "a list", err) || rc_blame(err, "%s", key);
	if (rc_json_length(list) > MAX_RULES)
		return rc_fail_in(err, key, "has more than %d entries", MAX_RULES);
	for (int i = 0; i < rc_json_length(list); i++)
		if (!read(policy, rc_json_item(list, i), err))
			return rc_blame(err, "%s[%d]", key, i);
	return true;
}

static bool read_groups(struct policy *policy, jv object, struct rc_error *err)
{
	if (given(object) && !rc_json_is(object, JV_KIND_OBJECT))
		return rc_json_unexpected(object, "an object", err);
	if (rc_json_length(object) > MAX_GROUPS)
		return rc_fail(err, "has more than %d entries", MAX_GROUPS);
	for (struct rc_json_member m = { .object = object }; rc_json_next(&m);) {
		struct user_group *group = add_group(policy, NULL);

		if (!keep_name(policy, m.key, &group->name, err))
			return false;
		if (!read_names(policy, m.value, &group->users, err))
			return rc_blame(err, "%s", m.key);
	}
	return true;
}

static bool read_policy(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	struct policy *policy = data;
	jv record = json->object;

	if (policy->file)
		return rc_fail(err, "a policy is one object, and this is a second");
	policy->file = json->place.file;
	policy->classes = rc_alloc(&policy->arena, MAX_RULES, sizeof *policy->classes);
	policy->steers = rc_alloc(&policy->arena, MAX_RULES, sizeof *policy->steers);
	return has_only(policy, record, "groups|classes|steer", err) &&
	       (read_groups(policy, rc_json_get(record, "groups"), err) ||
		rc_blame(err, "groups")) &&
	       read_rules(policy, record, "classes", read_class, err) &&
	       read_rules(policy, record, "steer", read_steer, err);
}

static bool read_input(struct rc_input *in, void *data, struct rc_error *err)
{
	return rc_each_json(in, RC_MAX_RECORD_MIB, read_policy, data, err);
}

void load_policy(struct rc_run *run, const char *name, struct policy *policy)
{
	rc_each_input(run, (struct rc_list){ &(struct rc_item){ name, 0 }, 1 }, read_input, policy);
}
