/* What each slot must have, field by field, and what is left behind. */
#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-to-classad/layout.h"
#include "record/gres.h"

/* condor_submit reads sizes through a double, and the daemons keep counts in 32 bits. */
#define MAX_BYTES (INT64_C(1) << 52)
#define MAX_COUNT ((int64_t)INT32_MAX)

struct part {
	const struct job *job;
	size_t index;
	const struct rc_request *request;
	struct slots *slots;
	struct layout layout;
	struct rc_arena *arena;
};

const char *extra_value(const struct job *job, size_t part, const char *name)
{
	const struct setting *line = find_setting(&job->slots[part].extra, name);

	return line && *line->text ? line->text : NULL;
}

const char *quote_string(struct rc_arena *arena, const char *text)
{
	char *quoted = rc_alloc(arena, 2 * strlen(text) + sizeof "\"\"", 1), *to = quoted;

	for (*to++ = '"'; *text; *to++ = *text++)
		if (*text == '"')
			*to++ = '\\';
	*to = '"';
	return quoted;
}

static const char *path(const struct part *part, enum rc_field field)
{
	return path_of(part->job, part->index, rc_fields[field].name);
}

static void lose(const struct part *part, enum rc_field field, const char *why)
{
	rc_lose(part->job->run, part->job->place, path(part, field), "not carried over%s", why);
}

/* The setting gets its value from the amount, rounded up to the unit. */
static bool add_amount(const struct part *part, struct setting setting, struct rc_value value,
		       int64_t unit, struct rc_error *err)
{
	bool is_size = unit == RC_MIB || unit == RC_KIB;

	if (value.state == RC_EXPR) {
		setting.type = EXPRESSION;
		setting.text = rc_trimmed(part->arena, value.text, strlen(value.text));
		if (strpbrk(setting.text, "\r\n") || setting.text[strlen(setting.text) - 1] == '\\')
			return rc_refuse_in(err, path(part, setting.field),
					    "an expression must be one line");
	} else if (value.state != RC_GIVEN) {
		return true;
	} else if (value.number > (is_size ? MAX_BYTES : MAX_COUNT)) {
		return rc_refuse_in(err, path(part, setting.field),
				    "%" PRId64 " is more than HTCondor can hold", value.number);
	} else {
		setting.text = rc_format(part->arena, "%" PRId64, rc_divide_up(value.number, unit));
		setting.suffix = !is_size ? NULL : unit == RC_MIB ? "M" : "K";
	}
	put_setting(part->arena, &part->slots->settings, setting);
	return true;
}

static bool add_command(const struct part *part, enum rc_field field, struct rc_value value,
			const char *unset, struct rc_error *err)
{
	const struct rc_submit_command *command = rc_submit_command_for(field);

	return add_amount(part,
			  (struct setting){ command->name, command->attribute, .unset = unset,
					    .field = field },
			  value, command->unit, err);
}

static bool add_text(const struct part *part, enum rc_field field, const char *attribute,
		     const char *text, struct rc_error *err)
{
	if (!text)
		return true;
	if (strpbrk(text, "\r\n"))
		return rc_refuse_in(err, path(part, field), RC_QUOTED " holds a newline", text);
	if (field == RC_ACCOUNT && (strpbrk(text, RC_SPACES) || strchr(BAD_BEGINNINGS, *text) ||
				    text[strlen(text) - 1] == '\\'))
		return rc_refuse_in(err, path(part, field),
				    RC_QUOTED " cannot be an accounting group", text);
	put_setting(part->arena, &part->slots->settings,
		    (struct setting){ rc_submit_command_for(field)->name, attribute, STRING, text,
				      .field = field });
	return true;
}

static bool add_memory(const struct part *part, struct rc_error *err)
{
	static const char consequence[] = "so the job gets the pool's default, often 128 MiB";
	const struct job *job = part->job;

	if (part->layout.memory.state == RC_WORD)
		rc_lose(job->run, job->place, path(part, RC_RAM_PER_NODE),
			"HTCondor cannot be asked for \"all\" memory, %s", consequence);
	else if (part->layout.memory.state == RC_ABSENT)
		rc_warn(job->run, job->place, path(part, RC_RAM), "memory was never stated, %s",
			consequence);
	return add_command(part, RC_RAM_PER_NODE, part->layout.memory, "128M", err);
}

/* The type joins any require_gpus of extra.condor, whose own line then goes unwritten. */
static bool add_gpus(const struct part *part, struct rc_error *err)
{
	const char *type = rc_text(part->request, RC_GPU_TYPE), *escaped;
	const char *theirs = extra_value(part->job, part->index, "require_gpus");

	if (part->layout.gpus.state == RC_ABSENT) {
		static const enum rc_field needy[] = { RC_GPU_TYPE, RC_GPU_RAM, RC_VCPUS_PER_GPU };

		for (size_t i = 0; i < RC_LENGTH(needy); i++)
			if (rc_has(part->request, needy[i]))
				lose(part, needy[i], ": it means nothing without a number of GPUs");
		return true;
	}
	if (!add_command(part, RC_GPUS, part->layout.gpus, "0", err) ||
	    !add_command(part, RC_GPU_RAM, part->request->at[RC_GPU_RAM], "0", err))
		return false;
	if (!type)
		return true;
	if (strpbrk(type, "\r\n\\$"))
		return rc_refuse_in(err, path(part, RC_GPU_TYPE),
				    RC_QUOTED " cannot be part of a device's name", type);
	escaped = rc_format(part->arena, "%s%s%s%s%s%s", theirs ? "(" : "", theirs ? theirs : "",
			    theirs ? ") && " : "", RC_GPU_TYPE_BEFORE,
			    quote_string(part->arena, type), RC_GPU_TYPE_AFTER);
	put_setting(part->arena, &part->slots->settings,
		    (struct setting){ "require_gpus", "RequireGPUs", EXPRESSION, escaped,
				      .unset = "true", .field = RC_GPU_TYPE });
	return true;
}

/* Other generic resources are HTCondor's custom machine resources, which have no types. */
static bool add_resources(const struct part *part, enum rc_field field, int64_t times,
			  struct rc_error *err)
{
	struct rc_list tally = rc_items(part->request, field);

	for (size_t i = 0; i < tally.len; i++) {
		const char *name = tally.items[i].text,
			   *command = rc_format(part->arena, "request_%s", name);
		struct rc_value count = { RC_GIVEN, .number = 0 };

		if (name[rc_attribute_length(name)] || !name[1] || *name == '_' ||
		    rc_submit_command(command) || rc_choice("cpu|gpu", name) >= 0 ||
		    find_setting(&part->slots->settings, command))
			return rc_refuse_in(
				err, path(part, field),
				RC_QUOTED " cannot be the name of a resource in HTCondor", name);
		if (!rc_multiply(tally.items[i].number, times, &count.number, err) ||
		    !add_amount(part,
				(struct setting){ command,
						  rc_format(part->arena, "Request%s", name),
						  .unset = "0", .field = field },
				count, 1, err))
			return false;
	}
	return true;
}

static bool add_time(const struct part *part, struct rc_error *err)
{
	const struct rc_time_attribute *own = part->job->time;
	struct rc_value time = part->request->at[RC_TIME];

	if (!own->name[0])
		return add_command(part, RC_TIME, time, "undefined", err);
	if (time.state == RC_WORD)
		lose(part, RC_TIME, ": the site's attribute has no word for unlimited");
	if (time.state == RC_EXPR && own->unit_seconds > 1)
		time.text = rc_format(part->arena, "ceiling((%s) / %" PRId64 ".0)", time.text,
				      own->unit_seconds);
	return add_amount(part,
			  (struct setting){ own->name, own->name + strlen("MY."),
					    .unset = "undefined", .field = RC_TIME },
			  time, own->unit_seconds, err);
}

static bool add_licenses(const struct part *part, struct rc_error *err)
{
	struct rc_list licenses = rc_items(part->request, RC_LICENSES);
	struct rc_buf limits = { 0 };

	for (size_t i = 0; i < licenses.len; i++)
		if (!rc_is_limit_name(licenses.items[i].text))
			return rc_refuse_in(err, path(part, RC_LICENSES),
					    RC_QUOTED " cannot be the name of a concurrency limit",
					    licenses.items[i].text);
	if (!licenses.len)
		return true;
	if (part->job->count > 1 || part->layout.slots > 1)
		rc_lose(part->job->run, part->job->place, path(part, RC_LICENSES),
			"HTCondor counts a concurrency limit for each slot, not once for the job");
	for (size_t i = 0; i < licenses.len; i++)
		rc_put_format(&limits, "%s%s:%" PRId64, i ? "," : "", licenses.items[i].text,
			      licenses.items[i].number);
	return add_text(part, RC_LICENSES, "ConcurrencyLimits",
			rc_lower(rc_buf_keep(part->arena, &limits)), err);
}

/* The lines of extra.condor, if it has them, give the steps on the way. */
static bool add_retry(const struct part *part, enum rc_field field, enum rc_field first,
		      struct rc_error *err)
{
	static const char *const endings[] = { "", "_max", "_increase" };
	const struct rc_submit_command *command = rc_submit_command_for(first);

	if (!rc_has(part->request, field))
		return true;
	for (size_t i = 0; i < RC_LENGTH(endings); i++)
		if (extra_value(part->job, part->index,
				rc_format(part->arena, "retry_%s%s", command->name, endings[i])))
			return true;
	return add_amount(part,
			  (struct setting){ rc_format(part->arena, "retry_%s", command->name),
					    rc_format(part->arena, "Max%s", command->attribute),
					    .field = field },
			  part->request->at[field], command->unit, err);
}

static void lose_the_rest(const struct part *part)
{
	static const bool carried[RC_FIELD_COUNT] = {
		[RC_VCPUS] = 1,     [RC_VCPUS_PER_GPU] = 1,  [RC_MIN_CPUS_PER_NODE] = 1,
		[RC_TASKS] = 1,     [RC_TASKS_PER_NODE] = 1, [RC_NODES] = 1,
		[RC_MAX_NODES] = 1, [RC_NODE_COUNTS] = 1,    [RC_GPU_TYPE] = 1,
		[RC_GPU_RAM] = 1,   [RC_GRES] = 1,           [RC_GRES_PER_TASK] = 1,
		[RC_DISK] = 1,      [RC_TIME] = 1,           [RC_ACCOUNT] = 1,
		[RC_NAME] = 1,      [RC_HOLD] = 1,           [RC_LICENSES] = 1,
		[RC_ARRAY] = 1,     [RC_TASKS_PER_GPU] = 1,  [RC_OVERCOMMIT] = 1,
		[RC_LOST] = 1,      [RC_ARGUMENTS] = 1,      [RC_JOB_LINES] = 1,
		[RC_RETRY_RAM] = 1, [RC_RETRY_DISK] = 1,
	};

	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (rc_has(part->request, field) && !carried[field] &&
		    rc_fields[field].group != RC_MEMORY_FORMS &&
		    rc_fields[field].group != RC_GPU_COUNTS)
			lose(part, field, "");
}

static void index_extra(const struct part *part)
{
	struct rc_list lines = rc_extra(part->request, RC_CONDOR);
	struct setting line = { 0 };

	for (size_t i = 0; i < lines.len; i++)
		if (rc_submit_split(part->arena, lines.items[i].text, &line.command, &line.text))
			put_setting(part->arena, &part->slots->extra, line);
}

static bool plan_part(struct part *part, struct rc_error *err)
{
	const struct rc_request *request = part->request;
	struct layout *layout = &part->layout;

	index_extra(part);
	if (!lay_out(part->job, part->index, layout, err))
		return false;
	if ((part->slots->count = layout->slots) > MAX_COUNT)
		return rc_refuse_in(err, path(part, RC_NODES),
				    "%" PRId64 " is more than HTCondor can hold", layout->slots);
	part->slots->tasks = layout->tasks;
	part->slots->cpus = layout->cpus.state == RC_EXPR ? 0 : rc_max(1, layout->cpus.number);
	if (!rc_has(request, RC_VCPUS) && layout->cpus.state == RC_GIVEN &&
	    layout->cpus.number == 1)
		layout->cpus.state = RC_ABSENT;
	if (!add_command(part, RC_VCPUS, layout->cpus, "1", err) || !add_memory(part, err) ||
	    !add_command(part, RC_DISK, request->at[RC_DISK], "DiskUsage", err) ||
	    !add_retry(part, RC_RETRY_RAM, RC_RAM_PER_NODE, err) ||
	    !add_retry(part, RC_RETRY_DISK, RC_DISK, err) || !add_gpus(part, err) ||
	    !add_resources(part, RC_GRES, 1, err) ||
	    !add_resources(part, RC_GRES_PER_TASK, layout->tasks, err) || !add_time(part, err) ||
	    !add_licenses(part, err) ||
	    !add_text(part, RC_ACCOUNT, "AcctGroup", rc_text(request, RC_ACCOUNT), err) ||
	    !add_text(part, RC_NAME, "JobBatchName", rc_text(request, RC_NAME), err))
		return false;
	lose_the_rest(part);
	return true;
}

bool plan_slots(struct job *job, struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;

	job->slots = rc_alloc(arena, job->count, sizeof *job->slots);
	for (size_t i = 0; i < job->count; i++)
		if (!plan_part(&(struct part){ job, i, &job->parts[i], &job->slots[i],
					       .arena = arena },
			       err))
			return false;
	job->parallel = job->count > 1 || job->slots[0].count > 1;
	for (size_t i = 0; i < job->count; i++) {
		const char *universe = extra_value(job, i, "universe");

		if (rc_choice("parallel", universe ? universe : "") == 0)
			job->parallel = true;
		else if (job->parallel && universe && rc_choice("vanilla", universe) < 0)
			return rc_refuse_in(
				err, path_of(job, i, "extra.condor"),
				"several slots need the parallel universe, not " RC_QUOTED,
				universe);
	}
	return true;
}
