/* What the configuration says that no ad shows: other pools, growth, changes to jobs, gates. */
#include <math.h>
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-rank/check/judge.h"

#define OLD_REQUIREMENTS "$(MY.Requirements)"

/* As it was written, if only HTCondor can expand it. */
static const char *setting_for(struct config *config, const char *daemon, const char *name)
{
	struct setting setting;
	struct rc_error ignored;

	return rc_skip_spaces(expand_setting(config, daemon, name, &setting, &ignored)
				      ? setting.text
				      : rc_resolve_macro(&config->macros, name)->value);
}

static const char *setting_of(struct config *config, const char *name)
{
	return setting_for(config, "SCHEDD", name);
}

static bool is_set(struct config *config, const char *name)
{
	return rc_choice("|false|no|0", setting_of(config, name)) < 0;
}

/* Whether the job's own Requirements stay a clause of the new ones. */
static bool only_adds(struct rc_arena *arena, const char *value)
{
	const char *old = strcasestr(value, OLD_REQUIREMENTS), *fault;
	struct rc_error ignored;
	struct job job = { 0 };

	if (!old)
		return false;

	const char *text = rc_format(arena, "%.*sOld%s", (int)(old - value), value,
				     old + strlen(OLD_REQUIREMENTS));
	const struct node *node = parse(arena, slice_of(text), OLD_SYNTAX, &fault, &ignored);
	if (node)
		add_clauses(arena, &job, node);
	for (size_t i = 0; i < job.count; i++)
		if (job.clauses[i]->kind == NAME &&
		    job.clauses[i]->source.at == text + (old - value))
			return true;
	return false;
}

/* A pattern or a macro in place of a name could be any attribute. */
static void note_change(struct check *check, const char *transform, const char *attribute,
			const char *value)
{
	if (attribute[strspn(attribute, RC_LETTERS RC_DIGITS "_")] ||
	    rc_choice("JobUniverse|FlockTo|MinHosts", attribute) >= 0)
		check->rewritten = transform;
	else if (strcasecmp(attribute, "Requirements") == 0)
		*(only_adds(&check->arena, value) ? &check->narrowed : &check->rewritten) =
			transform;
	else
		name_of(check, attribute)->traits |=
			strcasecmp(transform, "JOB_TRANSFORM_RcPolicy") == 0 ? BY_POLICY
									     : BY_TRANSFORM;
}

static void read_step(struct check *check, const char *transform, const char *line)
{
	struct rc_list words = rc_split(&check->arena, line, RC_SPACES "=");
	const char *verb = words.len > 1 ? words.items[0].text : "";
	int moves = rc_choice("copy|rename", verb);

	if (*rc_skip_spaces(line) == '[' || rc_choice("use|include", verb) >= 0)
		check->rewritten = transform;
	if (moves == 1 || rc_choice("set|evalset|default|evaldefault|delete", verb) >= 0) {
		const char *attribute = words.items[1].text;
		const char *value = strstr(strstr(line, verb) + strlen(verb), attribute);

		value += strlen(attribute);
		note_change(check, transform, attribute, value + strspn(value, " \t="));
	}
	if (moves >= 0 && words.len > 2)
		note_change(check, transform, words.items[2].text, "");
}

static void read_transforms(struct check *check, struct config *config)
{
	struct rc_arena *arena = &check->arena;
	struct rc_list names = rc_split(arena, setting_of(config, "JOB_TRANSFORM_NAMES"), ", \t");

	for (size_t i = 0; i < names.len; i++) {
		const char *name = rc_format(arena, "JOB_TRANSFORM_%.80s", names.items[i].text);
		const struct rc_macro *macro = rc_resolve_macro(&config->macros, name);
		struct rc_list lines = rc_split(arena, macro ? macro->value : "", "\n");

		if (lines.len && *rc_skip_spaces(lines.items[0].text) == '$')
			check->rewritten = name;
		for (size_t j = 0; j < lines.len; j++)
			read_step(check, name, lines.items[j].text);
	}
}

/* The first word of each item of the setting names an attribute. */
static void note_added(struct check *check, struct config *config, const char *setting,
		       const char *separators, enum trait trait)
{
	struct rc_list items = rc_split(&check->arena, setting_of(config, setting), separators);

	for (size_t i = 0; i < items.len; i++) {
		struct rc_list words =
			rc_split(&check->arena, items.items[i].text, RC_SPACES "+[=");
		const char *name = words.len ? words.items[0].text : "";

		name_of(check, rc_after_any_case(name, "MY.") ? name + strlen("MY.") : name)
			->traits |= trait;
	}
}

/* HTCondor's own default for memory is 128 MiB, or in older versions follows the ImageSize. */
static void note_default(struct check *check, const char *attribute, const char *value,
			 int64_t stand_in)
{
	int64_t number;
	const char *end = rc_scan_digits(value, &number);

	if (*value && !strstr(value, "ImageSize") && !(end && !*end && number == stand_in))
		name_of(check, attribute)->stand_in = stand_in;
}

/* What condor_submit adds at this site, and an ad from rc-to-classad lacks. */
static void read_additions(struct check *check, struct config *config)
{
	static const char *const lists[] = { "SUBMIT_ATTRS", "SUBMIT_EXPRS",
					     "SYSTEM_SUBMIT_ATTRS" };
	static const char *const clauses[] = { "APPEND_REQUIREMENTS", "APPEND_REQ_VANILLA" };

	for (size_t i = 0; i < RC_LENGTH(lists); i++)
		note_added(check, config, lists[i], RC_SPACES ",", BY_SUBMIT);
	note_added(check, config, "EXTENDED_SUBMIT_COMMANDS", "\n;", BY_SUBMIT);
	note_default(check, "RequestCpus", setting_of(config, "JOB_DEFAULT_REQUESTCPUS"), 1);
	note_default(check, "RequestMemory", setting_of(config, "JOB_DEFAULT_REQUESTMEMORY"), 128);
	for (size_t i = 0; i < RC_LENGTH(clauses); i++)
		if (*setting_of(config, clauses[i]))
			check->appended = clauses[i];
}

/* NULL if it is not set, or does not parse.  One that only HTCondor can expand is unjudged. */
static const struct node *expression_for(struct check *check, struct config *config,
					 const char *daemon, const char *name, enum syntax syntax)
{
	const char *text = setting_for(config, daemon, name), *fault;
	const struct node *node =
		parse(&check->arena, slice_of(text), syntax, &fault, &(struct rc_error){ 0 });

	if (!node && strchr(text, '$'))
		check->gates.unjudged = name;
	return node;
}

/* The schedd passes over a rule that does not parse. */
static void read_submit_rules(struct check *check, struct config *config)
{
	struct rc_arena *arena = &check->arena;
	struct gates *gates = &check->gates;
	struct rc_list names =
		rc_split(arena, setting_of(config, "SUBMIT_REQUIREMENT_NAMES"), RC_SPACES ",");
	struct rc_map seen = { 0 };

	rc_map_add(arena, &seen, "NAMES");
	for (size_t i = 0; i < names.len; i++) {
		size_t known = seen.len;

		if (rc_map_add(arena, &seen, names.items[i].text) < known)
			continue;

		const char *name =
			rc_format(arena, "SUBMIT_REQUIREMENT_%.80s", names.items[i].text);
		const struct node *test = expression_for(check, config, "SCHEDD", name, NEW_SYNTAX);
		if (!test)
			continue;
		gates->rules =
			rc_grow(arena, gates->rules, gates->rule_count, sizeof *gates->rules);
		gates->rules[gates->rule_count++] = (struct submit_rule){
			name, test,
			expression_for(check, config, "SCHEDD", rc_format(arena, "%s_REASON", name),
				       NEW_SYNTAX),
			is_set(config, rc_format(arena, "%s_IS_WARNING", name))
		};
	}
	note_added(check, config, "SCHEDD_ATTRS", RC_SPACES ",", OF_SCHEDD);
}

/* Any setting that is named like one may be a concurrency limit. */
static void read_limit(struct check *check, struct config *config, const char *name)
{
	struct gates *gates = &check->gates;
	const char *ending = strrchr(name, '_'), *text;
	size_t at = gates->limit_names.len;
	struct value most;

	if (!(rc_after_any_case(name, DEFAULT_LIMIT) ||
	      (ending && strcasecmp(ending, "_LIMIT") == 0)) ||
	    !*(text = setting_for(config, "NEGOTIATOR", name)) ||
	    rc_map_add(&check->arena, &gates->limit_names, name) < at)
		return;

	bool known = config->macros.evaluate(&check->arena, text, &most, &(struct rc_error){ 0 }) ==
		     RC_KNOWN;
	gates->limits = rc_grow(&check->arena, gates->limits, at, sizeof *gates->limits);
	gates->limits[at] = (struct limit){ name, known && is_number(most) ? as_real(most) : NAN };
}

static void read_gates(struct check *check, struct config *config)
{
	/* These read ads that a listing does not have: the submitter's, and the schedd's. */
	static const char *const unjudged[][2] = { { "NEGOTIATOR",
						     "NEGOTIATOR_SUBMITTER_CONSTRAINT" },
						   { "SCHEDD", "START_VANILLA_UNIVERSE" } };
	struct gates *gates = &check->gates;

	read_submit_rules(check, config);
	for (size_t i = 0; i < config->macros.names.len; i++) {
		const char *name = config->macros.items[i].name;
		const char *own = rc_after_any_case(name, "NEGOTIATOR.");

		read_limit(check, config, own ? own : name);
	}
	gates->slot_constraint =
		expression_for(check, config, "NEGOTIATOR", SLOT_CONSTRAINT, OLD_SYNTAX);
	gates->job_constraint = expression_for(check, config, "NEGOTIATOR",
					       "NEGOTIATOR_JOB_CONSTRAINT", OLD_SYNTAX);
	for (size_t i = 0; i < RC_LENGTH(unjudged); i++)
		if (rc_choice("|true", setting_for(config, unjudged[i][0], unjudged[i][1])) < 0)
			gates->unjudged = unjudged[i][1];
}

void read_site(struct check *check, struct config *config)
{
	if (is_set(config, "FLOCK_COLLECTOR_HOSTS"))
		note_gap(check, "jobs flock to other pools (FLOCK_TO)");
	if (strcasestr(setting_of(config, "DAEMON_LIST"), "JOB_ROUTER"))
		note_gap(check, "a job router may send jobs elsewhere (DAEMON_LIST)");
	if (is_set(config, "RC_POOL_GROWS"))
		note_gap(check, "the pool grows on demand (RC_POOL_GROWS)");
	if (config->gap)
		note_gap(check, config->gap);
	if (!rc_scan_digits(setting_of(config, "UPDATE_INTERVAL"), &check->update_seconds))
		check->update_seconds = 5 * RC_MINUTE;
	read_transforms(check, config);
	read_additions(check, config);
	read_gates(check, config);
}
