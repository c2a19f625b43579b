/* The part of a job ad that matchmaking looks at, much as condor_submit would make it. */
#include <inttypes.h>

#include "core/text.h"
#include "rc-to-classad/job.h"

enum { VANILLA = 5, PARALLEL = 11, IDLE = 1, HELD = 5 };

/* What narrows the choice of GPUs, each with its clause of RequireGPUs. */
static const struct {
	const char *command, *attribute, *clause;
} gpu_bounds[] = {
	{ "gpus_minimum_capability", "GPUsMinCapability", "Capability >= GPUsMinCapability" },
	{ "gpus_maximum_capability", "GPUsMaxCapability", "Capability <= GPUsMaxCapability" },
	{ "gpus_minimum_memory", "GPUsMinMemory", "GlobalMemoryMb >= GPUsMinMemory" },
};

struct builder {
	const struct job *job;
	size_t part;
	struct rc_arena *arena;
	struct settings *ad; /* whose settings have their attribute as their command */
};

static void set(const struct builder *b, const char *attribute, enum type type, const char *text)
{
	put_setting(b->arena, b->ad, (struct setting){ attribute, attribute, type, text });
}

static void set_number(const struct builder *b, const char *attribute, int64_t number)
{
	set(b, attribute, NUMBER, rc_format(b->arena, "%" PRId64, number));
}

static const char *both(const struct builder *b, const char *first, const char *second)
{
	return first ? rc_format(b->arena, "%s && %s", first, second) : second;
}

static const char *grouped(const struct builder *b, const char *expression)
{
	return expression ? rc_format(b->arena, "(%s)", expression) : NULL;
}

static bool has_macro(const char *text)
{
	const char *dollar = strchr(text, '$');

	return dollar && strchr(dollar, '(');
}

/* So that no judge takes the ad for all that the job requires. */
static void mark_left_out(const struct builder *b, const char *command)
{
	set(b, "RcLeftOut", STRING, command);
}

/* The value of a line of extra.condor, unless only condor_submit could expand it. */
static const char *extra(const struct builder *b, const char *name)
{
	const char *value = extra_value(b->job, b->part, name);

	if (!value || !has_macro(value))
		return value;
	rc_lose(b->job->run, b->job->place, path_of(b->job, b->part, "extra.condor"),
		"%.80s holds a macro, and is left out of the ad", name);
	if (rc_choice("rank", name) < 0)
		mark_left_out(b, name);
	return NULL;
}

static const char *require_gpus(const struct builder *b)
{
	const struct setting *typed = find_setting(b->ad, "RequireGPUs");
	const char *required = typed ? typed->text : grouped(b, extra(b, "require_gpus"));

	for (size_t i = 0; i < RC_LENGTH(gpu_bounds); i++) {
		const char *bound = extra(b, gpu_bounds[i].command);

		if (bound)
			set(b, gpu_bounds[i].attribute, EXPRESSION, bound);
		if (find_setting(b->ad, gpu_bounds[i].attribute))
			required = both(b, required, gpu_bounds[i].clause);
	}
	if (!required)
		return "(TARGET.GPUs >= RequestGPUs)";
	set(b, "RequireGPUs", EXPRESSION, required);
	return "(countMatches(MY.RequireGPUs,TARGET.AvailableGPUs) >= RequestGPUs)";
}

static void set_requirements(const struct builder *b)
{
	const char *own = extra(b, "requirements");
	struct rc_buf all = { 0 };

	if (own)
		rc_put_format(&all, "(%s) && ", own);
	rc_put(&all, "(TARGET.Disk >= RequestDisk) && (TARGET.Memory >= RequestMemory) && "
		     "(TARGET.Cpus >= RequestCpus)");
	if (find_setting(b->ad, "RequestGPUs"))
		rc_put_format(&all, " && %s", require_gpus(b));
	for (const struct setting *s = NULL; next_setting(&b->job->slots[b->part].settings, &s);)
		if (s->field == RC_GRES || s->field == RC_GRES_PER_TASK)
			rc_put_format(&all, " && (TARGET.%s >= %s)",
				      s->attribute + strlen("Request"), s->attribute);
	set(b, "Requirements", EXPRESSION, rc_buf_keep(b->arena, &all));
}

static bool is_beyond_us(const char *name, const char *value)
{
	return rc_after_any_case(name, "request_") ||
	       rc_choice(
		       "gpus_minimum_runtime|concurrency_limits_expr|container_image|docker_image",
		       name) >= 0 ||
	       (rc_choice("universe", name) == 0 && rc_choice("vanilla|parallel", value) < 0);
}

/* For these, condor_submit adds a clause that most slots meet. */
static bool may_narrow(const char *name, const char *value)
{
	return rc_after_any_case(name, "cron_") ||
	       rc_choice("deferral_time|cuda_version|encrypt_execute_directory", name) >= 0 ||
	       (rc_choice("should_transfer_files", name) == 0 && rc_choice("no", value) == 0) ||
	       (strstr(value, "://") &&
		rc_choice("transfer_input_files|transfer_output_remaps|output_destination|"
			  "checkpoint_destination|executable|input|output|error",
			  name) >= 0);
}

static void set_forced_attributes(const struct builder *b)
{
	struct rc_list lines = rc_extra(&b->job->parts[b->part], RC_CONDOR);
	const char *name, *value, *attribute;

	for (size_t i = 0;
	     i < lines.len && rc_submit_split(b->arena, lines.items[i].text, &name, &value); i++) {
		if (is_beyond_us(name, value) || may_narrow(name, value))
			mark_left_out(b, name);
		if (is_beyond_us(name, value))
			rc_lose(b->job->run, b->job->place,
				path_of(b->job, b->part, "extra.condor"),
				"what %.80s requires of a slot is left out of the ad", name);
		else if ((attribute = rc_after_any_case(name, "MY.")) && (value = extra(b, name)))
			set(b, attribute, EXPRESSION, value);
	}
}

bool make_ad(const struct job *job, size_t part, struct settings *ad, struct rc_error *err)
{
	const struct builder b = { job, part, &job->run->arena, ad };
	const struct slots *slots = &job->slots[part];
	const char *rank = extra(&b, "rank");

	set(&b, "MyType", STRING, "Job");
	set_number(&b, "JobUniverse", job->parallel ? PARALLEL : VANILLA);
	set_number(&b, "JobStatus", job->held ? HELD : IDLE);
	if (job->count > 1)
		set_number(&b, "TotalSubmitProcs", (int64_t)job->count);
	set_number(&b, "MinHosts", slots->count);
	set_number(&b, "MaxHosts", slots->count);
	set_number(&b, "RequestCpus", 1);
	set_number(&b, "RequestMemory", 128);
	set_number(&b, "RequestDisk", 1024);
	for (const struct setting *s = NULL; next_setting(&slots->settings, &s);) {
		if (s->type == EXPRESSION && has_macro(s->text))
			return rc_refuse_in(err, path_of(job, part, rc_fields[s->field].name),
					    RC_QUOTED " holds a macro, which an ad cannot",
					    s->text);
		set(&b, s->attribute, s->type, s->text);
	}
	set(&b, "Rank", rank ? EXPRESSION : NUMBER, rank ? rank : "0.0");
	set_requirements(&b);
	set_forced_attributes(&b);
	if (rc_has(&job->parts[part], RC_ARRAY))
		rc_lose(job->run, job->place, path_of(job, part, "array"),
			"the ad describes only one job of the array");
	return true;
}
