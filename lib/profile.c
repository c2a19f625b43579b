#include "profile.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "core/text.h"
#include "core/units.h"
#include "json/json.h"

#define SITE_FOLDER "/etc/rc-tools/"

enum shape { PATH, CHOICE, SIZE, DURATION, TIME_ATTRIBUTE, NAMES, ALLOCATION_RULES };

#define AT(member) offsetof(struct rc_profile, member)
static const struct setting {
	const char *name;
	enum shape shape;
	size_t offset;
	const char *choices;
} settings[] = {
	{ "cluster", PATH, AT(files[RC_CLUSTER_FILE]) },
	{ "pool", PATH, AT(files[RC_POOL_FILE]) },
	{ "policy", PATH, AT(files[RC_POLICY_FILE]) },
	{ "memory", CHOICE, AT(memory), RC_MEMORY_MODES },
	{ "gpu", CHOICE, AT(gpu), RC_GPU_MODES },
	{ "reserve_ram", SIZE, AT(reserve_bytes) },
	{ "time_attribute", TIME_ATTRIBUTE, AT(time) },
	{ "wrappers.mode", CHOICE, AT(wrappers.mode), RC_WRAPPER_MODES },
	{ "wrappers.plugins", CHOICE, AT(wrappers.plugins), RC_PLUGIN_HABITS },
	{ "wrappers.timeout", DURATION, AT(wrappers.timeout_seconds) },
	{ "wrappers.check", PATH, AT(wrappers.check) },
	{ "wrappers.log", PATH, AT(wrappers.log) },
	{ "lsf.unit", CHOICE, AT(lsf.unit), "unknown|KB|MB|GB|TB" },
	{ "lsf.scope", CHOICE, AT(lsf.scope), RC_LSF_SCOPES },
	{ "sge.memory", NAMES, AT(sge.memory) },
	{ "sge.memory_scope", CHOICE, AT(sge.memory_scope), RC_SGE_SCOPES },
	{ "sge.gpu", NAMES, AT(sge.gpu) },
	{ "sge.gpu_scope", CHOICE, AT(sge.gpu_scope), RC_SGE_SCOPES },
	{ "sge.environments", ALLOCATION_RULES, AT(sge.environments) },
};
#undef AT

static const struct {
	const char *variable, *path;
} site_files[] = {
	[RC_CLUSTER_FILE] = { "RC_CLUSTER", SITE_FOLDER "cluster.json" },
	[RC_POOL_FILE] = { "RC_POOL", SITE_FOLDER "pool.json" },
	[RC_POLICY_FILE] = { "RC_POLICY", SITE_FOLDER "policy.json" },
};

struct reader {
	struct rc_arena *arena;
	const char *path;
	struct rc_profile profile;
	bool has_record, seen[RC_LENGTH(settings)];
};

/* Commands run in any folder, so a relative path starts from the profile's. */
static const char *beside_profile(const struct reader *r, const char *path)
{
	const char *slash = strrchr(r->path, '/');

	if (*path == '/')
		return path;
	return slash ? rc_format(r->arena, "%.*s/%s", (int)(slash - r->path), r->path, path)
		     : rc_format(r->arena, "./%s", path);
}

static bool read_rules(struct reader *r, jv object, struct rc_list *rules, struct rc_error *err)
{
	if (!rc_json_is(object, JV_KIND_OBJECT))
		return rc_json_unexpected(object, "an object", err);
	for (struct rc_json_member m = { .object = object }; rc_json_next(&m);) {
		const char *rule =
			rc_json_is(m.value, JV_KIND_STRING) ? jv_string_value(m.value) : "";
		int word = rc_choice("$pe_slots|$fill_up|$round_robin", rule);
		int64_t slots = 0;

		if (word < 0 && !(rc_amount_read(m.value, RC_COUNT, &slots, err) && slots))
			return rc_fail_in(err, m.key,
					  "must be $pe_slots, $fill_up, $round_robin or a number");
		rule = slots  ? rc_format(r->arena, "%" PRId64, slots)
		       : word ? "$fill_up"
			      : "$pe_slots";
		rc_list_add(r->arena, rules, rc_format(r->arena, "%s=%s", m.key, rule), 0);
	}
	return true;
}

static bool read_value(struct reader *r, const struct setting *setting, jv value,
		       struct rc_error *err)
{
	void *member = (char *)&r->profile + setting->offset;

	if (setting->shape == ALLOCATION_RULES)
		return read_rules(r, value, member, err);
	if ((setting->shape == SIZE || setting->shape == DURATION) &&
	    rc_json_is(value, JV_KIND_NUMBER))
		return rc_json_whole(value, member, err);
	if (!rc_json_is(value, JV_KIND_STRING))
		return rc_json_unexpected(value, "a string", err);

	const char *raw = jv_string_value(value), *text = rc_trimmed(r->arena, raw, strlen(raw));
	switch (setting->shape) {
	case PATH:
		*(const char **)member = beside_profile(r, text);
		return *text || rc_fail(err, "the path is empty");
	case NAMES:
		*(const char **)member = text;
		return *text || rc_fail(err, "the name is empty");
	case CHOICE:
		return (*(int *)member = rc_choice(setting->choices, text)) >= 0 ||
		       rc_fail(err, RC_QUOTED " is not one of %s", text, setting->choices);
	case SIZE:
		return rc_parse_size(text, RC_ROUND_UP, member, err);
	case DURATION:
		return rc_parse_duration(text, RC_ROUND_UP, member, err);
	default:
		return rc_parse_time_attribute(text, member, err);
	}
}

static bool read_object(struct reader *r, jv object, const char *prefix, struct rc_error *err);

static bool read_member(struct reader *r, const char *name, jv value, struct rc_error *err)
{
	const char *prefix = rc_format(r->arena, "%s.", name);
	struct rc_guess guess = { .word = name };

	for (size_t i = 0; i < RC_LENGTH(settings); i++) {
		if (rc_after_any_case(settings[i].name, prefix))
			return read_object(r, value, prefix, err);
		rc_guess_offer(&guess, settings[i].name);
		if (strcasecmp(settings[i].name, name) != 0)
			continue;
		if (r->seen[i])
			return rc_fail(err, "is given twice");
		r->seen[i] = true;
		return read_value(r, &settings[i], value, err);
	}
	return rc_fail_unknown(err, "setting", &guess, "rc-profile(5)");
}

static bool read_object(struct reader *r, jv object, const char *prefix, struct rc_error *err)
{
	if (!rc_json_is(object, JV_KIND_OBJECT))
		return rc_json_unexpected(object, "an object", err);
	for (struct rc_json_member m = { .object = object }; rc_json_next(&m);)
		if (!rc_json_is(m.value, JV_KIND_NULL) &&
		    !read_member(r, rc_format(r->arena, "%s%s", prefix, m.key), m.value, err))
			return rc_blame(err, "%s", m.key);
	return true;
}

static bool read_record(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	struct reader *r = data;

	if (r->has_record)
		return rc_fail(err, "a second profile (put all settings in one object)");
	r->has_record = true;
	return read_object(r, json->object, "", err);
}

static bool read_input(struct rc_input *in, void *data, struct rc_error *err)
{
	return rc_each_json(in, RC_MAX_RECORD_MIB, read_record, data, err);
}

/* One that is empty counts as not set. */
static const char *variable(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static const char *if_there(const char *path)
{
	return access(path, F_OK) == 0 ? path : NULL;
}

struct rc_profile rc_load_profile(struct rc_run *run)
{
	struct reader r = { &run->lasting, run->profile ? run->profile : variable("RC_PROFILE") };

	if (!r.path)
		r.path = if_there(SITE_FOLDER "profile.json");
	if (r.path && strcmp(r.path, "/dev/null") != 0)
		rc_each_input(run, (struct rc_list){ &(struct rc_item){ r.path }, 1 }, read_input,
			      &r);
	r.profile.path = r.path;
	return r.profile;
}

const char *rc_site_path(const struct rc_profile *profile, enum rc_site_file file)
{
	const char *path = variable(site_files[file].variable);

	return path ? path : profile->files[file] ? profile->files[file] : site_files[file].path;
}

const char *rc_site_file(const struct rc_profile *profile, enum rc_site_file file)
{
	const char *path = rc_site_path(profile, file);

	return path == site_files[file].path ? if_there(path) : path;
}

const char *rc_slots_beside(struct rc_arena *arena, const char *record)
{
	const char *dot = strrchr(record, '.');
	size_t len = dot && strcmp(dot, ".json") == 0 ? (size_t)(dot - record) : strlen(record);

	return rc_format(arena, "%.*s.ads", (int)len, record);
}

struct rc_list rc_or_site_file(struct rc_run *run, struct rc_list operands, enum rc_site_file file)
{
	if (operands.len || !(run->profile || isatty(STDIN_FILENO)))
		return operands;

	struct rc_profile profile = rc_load_profile(run);
	const char *path = rc_site_file(&profile, file);
	if (path)
		rc_list_add(&run->lasting, &operands,
			    file == RC_POOL_FILE ? rc_slots_beside(&run->lasting, path) : path, 0);
	return operands;
}
