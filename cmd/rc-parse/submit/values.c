/* The commands of a submit file that are fields, in condor_submit's units. */
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "condor/fold.h"
#include "core/units.h"
#include "rc-parse/encoding.h"
#include "rc-parse/submit/setting.h"

/* No job means so few MiB of memory, or KiB of disk. */
enum { SUSPICIOUSLY_SMALL = 64, DECIMALS_READ = 3 };

static const struct rc_unit size_units[] = {
	{ "K", RC_KIB },  { "KB", RC_KIB }, { "M", RC_MIB },  { "MB", RC_MIB }, { "G", RC_GIB },
	{ "GB", RC_GIB }, { "T", RC_TIB },  { "TB", RC_TIB }, { NULL, 0 },
};

void warn_once(const struct setting *setting, const char *format, ...)
{
	struct submit_job *job = setting->job;
	const char *key = rc_format(job->x.arena, "%ld %s %s", setting->macro->place.line,
				    setting->macro->name, format);
	char text[300];
	va_list args;

	if (rc_list_find(job->warned, key) || job->warned->len == RC_MAX_LIST)
		return;
	rc_list_add(&job->run->arena, job->warned, rc_copy(&job->run->arena, key, strlen(key)), 0);
	va_start(args, format);
	vsnprintf(text, sizeof text, format, args);
	va_end(args);
	rc_warn(job->run, setting->macro->place, setting->macro->name, "%s", text);
}

bool blame_macro(const struct rc_macro *macro, struct rc_error *err)
{
	return rc_blame_at(err, macro->place, macro->name);
}

bool look_up(struct submit_job *job, const struct rc_macro *macro, struct setting *setting,
	     struct rc_error *err)
{
	unsigned before = job->x.depends;

	*setting = (struct setting){ job, macro, "" };
	if (!macro)
		return true;
	job->x.depends = 0;
	if (!rc_expand(&job->x, rc_format(job->x.arena, "$(%s)", macro->name), &setting->text, err))
		return blame_macro(macro, err);
	setting->text = rc_trimmed(job->x.arena, setting->text, strlen(setting->text));
	setting->forced = rc_after_any_case(macro->name, "MY.");
	setting->unknown = job->x.depends & RC_ON_UNKNOWN;
	job->x.depends = (job->x.depends | before) & ~(unsigned)RC_ON_UNKNOWN;
	if (is_utf8(setting->text))
		return true;
	rc_error_set(err, NOT_UTF8);
	return blame_macro(macro, err);
}

const struct rc_macro *own_definition(struct submit_job *job, const struct rc_macro *macro)
{
	if (!macro || !macro->value || !rc_after(macro->value, "$(" RC_OWN_PREFIX) ||
	    strcmp(macro->value, rc_format(job->x.arena, RC_OWN_VALUE, macro->name)) != 0)
		return macro;

	const char *process = rc_find_macro(job->x.macros, "Process")->value;
	job->x.depends |= RC_ON_PROCESS;
	if (!process)
		return macro;
	macro = rc_find_macro(job->x.macros,
			      rc_format(job->x.arena, RC_OWN_PREFIX "%s.%s", process, macro->name));
	return macro && macro->written ? macro : NULL;
}

const struct rc_macro *definition_of(struct submit_job *job,
				     const struct rc_submit_command *command)
{
	struct rc_macros *macros = job->x.macros;
	const struct rc_macro *macro = NULL;

	if (command->attribute)
		macro = rc_find_macro(macros, rc_format(job->x.arena, "MY.%s", command->attribute));
	if (!macro)
		macro = rc_find_macro(macros, command->name);
	return macro || !command->alias ? macro : rc_find_macro(macros, command->alias);
}

bool read_size(const struct setting *setting, int64_t unit, int64_t *bytes, struct rc_error *err)
{
	const char *text = setting->text + (*setting->text == '+' || *setting->text == '-');
	struct rc_decimal decimal;
	const char *end = rc_scan_decimal(text, &decimal), *suffix = end ? rc_skip_spaces(end) : "";
	size_t len = strspn(suffix, RC_LETTERS);
	const char *rest = rc_skip_spaces(suffix + len);
	int64_t factor = len ? rc_unit_factor(size_units, suffix, len) : unit;

	if (!end || !factor || (*rest && *rest != ',') ||
	    strcspn(text, "eE") < (size_t)(end - text))
		return true;
	if (*setting->text == '-')
		return rc_fail(err, RC_QUOTED " is negative", setting->text);
	decimal.fraction_len = (long)rc_min(decimal.fraction_len, DECIMALS_READ);
	if (!rc_scale(&decimal, factor, RC_ROUND_DOWN, bytes) ||
	    !rc_multiply(rc_divide_up(*bytes, unit), unit, bytes, err))
		return rc_fail(err, RC_QUOTED " is too large", setting->text);

	const char *unit_name = unit == RC_MIB ? "MiB" : "KiB";
	if (*rest && !len && rc_is_digit(rest[1]) && strspn(rest + 1, RC_DIGITS) == 3)
		warn_once(setting,
			  "HTCondor ends the amount at the comma, so " RC_QUOTED " is %" PRId64
			  " %s",
			  setting->text, *bytes / unit, unit_name);
	else if (!len && *bytes && *bytes / unit <= SUSPICIOUSLY_SMALL)
		warn_once(setting, "a bare %.40s means %" PRId64 " %s (for GiB, write %.40sG)",
			  text, *bytes / unit, unit_name, text);
	return true;
}

/* Of a real only 15 digits count, so that 1.1 * 100 rounds up to 110 and nothing more. */
static bool round_up(const struct setting *setting, struct value number, int64_t unit,
		     int64_t *amount, struct rc_error *err)
{
	struct rc_decimal decimal;
	int64_t whole;

	if (as_real(number) < 0)
		return rc_fail(err, RC_QUOTED " is negative", setting->text);
	if (number.type != REAL)
		return rc_multiply(number.integer, unit, amount, err);
	if (!rc_scan_decimal(rc_format(setting->job->x.arena, "%.14e", fabs(number.real)),
			     &decimal) ||
	    !rc_scale(&decimal, 1, RC_ROUND_UP, amount) ||
	    !rc_scale(&decimal, 1, RC_ROUND_DOWN, &whole))
		return rc_fail(err, RC_QUOTED " is too large", setting->text);
	if (whole != *amount && unit == 1)
		warn_once(setting, RC_QUOTED " is rounded up to %" PRId64, setting->text, *amount);
	return rc_multiply(*amount, unit, amount, err);
}

bool read_expression(const struct setting *setting, int64_t unit, int64_t *amount,
		     struct rc_error *err)
{
	struct rc_arena tree = { 0 };
	struct value value;
	enum rc_outcome outcome = rc_fold(&tree, setting->text, &value, err);
	int64_t bytes;
	struct rc_error ignored;

	rc_arena_free(&tree);
	if (outcome == RC_NOT_AN_EXPRESSION && unit > 1 && !setting->forced &&
	    rc_parse_size(setting->text, RC_ROUND_UP, &bytes, &ignored))
		return rc_fail(
			err, RC_QUOTED " has a unit that HTCondor does not take (try %" PRId64 "M)",
			setting->text, rc_divide_up(bytes, RC_MIB));
	if (outcome != RC_KNOWN)
		return outcome == RC_NOT_KNOWN;
	if (value.type == ERROR)
		return rc_fail(
			err,
			RC_QUOTED
			" has no value: it divides by zero, or misuses an operator or function",
			setting->text);
	if (value.type == STRING)
		warn_once(setting, "%.80s is a string, not an amount (drop the quotes)",
			  setting->text);
	return !is_number(value) || round_up(setting, value, unit, amount, err);
}

static bool read_amount(const struct setting *setting, enum rc_field field, int64_t unit,
			struct rc_error *err)
{
	struct rc_value *value = &setting->job->request.at[field];
	int64_t amount = -1;

	if (rc_choice("undefined", setting->text) == 0)
		return true;
	if (!setting->unknown && !setting->forced && rc_fields[field].kind == RC_BYTES &&
	    !read_size(setting, unit, &amount, err))
		return false;
	if (!setting->unknown && amount < 0 && !read_expression(setting, unit, &amount, err))
		return false;
	if (amount == 0 && (field == RC_VCPUS || field == RC_RAM_PER_NODE))
		warn_once(setting, "0 is read as not stated");
	if (amount >= 0)
		*value = (struct rc_value){ amount ? RC_GIVEN : RC_FALSE, .number = amount };
	else if (field == RC_TIME && unit > 1)
		*value = (struct rc_value){ RC_EXPR, .text = rc_format(setting->job->x.arena,
								       "(%s) * %" PRId64,
								       setting->text, unit) };
	else
		*value = (struct rc_value){ RC_EXPR, .text = setting->text };
	return true;
}

void add_count(struct submit_job *job, enum rc_field field, const char *name, int64_t count)
{
	struct rc_list tally = rc_items(&job->request, field);
	struct rc_item *known = rc_list_find(&tally, name);

	if (known)
		known->number = rc_plus(known->number, count);
	else
		rc_list_add(job->x.arena, &tally, name, count);
	rc_set_list(job->x.arena, &job->request, field, tally);
}

/* limit = name [":" amount], where an amount that is not above 0 counts as 1 */
static bool read_limits(const struct setting *setting, struct rc_error *err)
{
	struct rc_arena *arena = setting->job->x.arena;
	struct rc_list limits = rc_split(arena, setting->text, ", \t");

	if (limits.len > RC_MAX_LIST)
		return rc_fail(err, "has more than %d names", RC_MAX_LIST);
	for (size_t i = 0; i < limits.len; i++) {
		const char *limit = limits.items[i].text, *colon = strchr(limit, ':');
		char *name = rc_copy(arena, limit, strcspn(limit, ":"));
		struct rc_decimal decimal;
		int64_t count = 1, whole = 1;

		if (!rc_is_limit_name(name))
			return rc_fail(err, RC_QUOTED " is not the name of a limit", name);
		if (colon && !rc_scan_decimal(colon + 1, &decimal))
			whole = 0;
		else if (colon && !(rc_scale(&decimal, 1, RC_ROUND_UP, &count) &&
				    rc_scale(&decimal, 1, RC_ROUND_DOWN, &whole)))
			return rc_fail(err, RC_QUOTED " is too large", limit);
		if (whole != (count = rc_max(1, count)))
			warn_once(setting, RC_QUOTED " is read as %s:%" PRId64, limit, name, count);
		add_count(setting->job, RC_LICENSES, rc_lower(name), count);
	}
	return true;
}

/* NULL unless the expression is one string. */
static const char *string_in(struct rc_arena *arena, const char *text)
{
	const struct node *node = rc_submit_expression(arena, text, &(struct rc_error){ 0 });

	return node && node->kind == LITERAL && node->value.type == STRING ? node->value.string
									   : NULL;
}

static void lose(const struct setting *setting)
{
	struct submit_job *job = setting->job;
	const char *why = "cannot be worked out here, and is not carried over";

	warn_once(setting, RC_QUOTED " %s", setting->text, why);
	rc_note_loss(job->x.arena, &job->request,
		     rc_format(job->x.arena, "%s: %s", setting->macro->name, why));
}

static bool read_other(const struct setting *setting, enum rc_field field, struct rc_error *err)
{
	struct rc_request *request = &setting->job->request;
	const char *text = setting->text;
	int truth = rc_choice("false|0|true|1", text);

	if (field == RC_NAME)
		text = (setting->forced ? string_in : rc_unquoted)(setting->job->x.arena, text);
	if (!text || (setting->unknown && field != RC_NAME) || (field == RC_HOLD && truth < 0))
		lose(setting);
	else if (field == RC_LICENSES)
		return read_limits(setting, err);
	else if (field == RC_HOLD)
		rc_set_number(request, field, truth > 1);
	else
		rc_set_text(request, field, text);
	if (text && setting->unknown && field == RC_NAME)
		warn_once(setting,
			  "only condor_submit can expand " RC_QUOTED ", so it stays as it is",
			  text);
	return true;
}

static bool read_command(struct submit_job *job, const struct rc_macro *macro, enum rc_field field,
			 int64_t unit, struct rc_error *err)
{
	struct setting setting;

	if (!look_up(job, macro, &setting, err))
		return false;
	if (*setting.text)
		return (unit ? read_amount(&setting, field, unit, err)
			     : read_other(&setting, field, err)) ||
		       blame_macro(macro, err);
	if (macro && macro->written && strchr(macro->value, '$') && own_definition(job, macro))
		warn_once(&setting, RC_QUOTED " expands to nothing, and is read as not stated",
			  macro->value);
	return true;
}

/* The type, if the expression is just what rc-to-classad writes for one. */
static const char *gpu_type_in(struct rc_arena *arena, const char *expression)
{
	const char *quoted = rc_after(expression, RC_GPU_TYPE_BEFORE);
	size_t len = quoted ? strlen(quoted) : 0, after = strlen(RC_GPU_TYPE_AFTER);

	if (len <= after || strcmp(quoted + len - after, RC_GPU_TYPE_AFTER) != 0)
		return NULL;
	return string_in(arena, rc_copy(arena, quoted, len - after));
}

/* A slot lies on one machine; in the parallel universe there is one for each of machine_count. */
static bool place_on_nodes(struct submit_job *job, const struct rc_macro *count,
			   struct rc_error *err)
{
	struct rc_request *request = &job->request;

	if (job->parallel) {
		request->at[RC_GPUS_PER_NODE] = request->at[RC_GPUS];
		rc_clear(request, RC_GPUS);
		return rc_has(request, RC_NODES) ||
		       rc_fail_in(err, "universe", "the parallel universe needs machine_count");
	}
	if (rc_has(request, RC_NODES))
		warn_once(&(struct setting){ job, count },
			  "HTCondor ignores it without universe = parallel");
	rc_set_number(request, RC_NODES, rc_number(request, RC_GPUS) > 1);
	return true;
}

/* No more jobs run at once than are in the queue. */
static bool read_throttle(struct submit_job *job, struct rc_error *err)
{
	struct setting most;
	int64_t count;

	if (!look_up(job, rc_find_macro(job->x.macros, "max_materialize"), &most, err))
		return false;

	const char *end = rc_scan_digits(most.text, &count);
	if (end && !*end && !job->parallel)
		job->at_once = count;
	return true;
}

bool read_job_request(struct submit_job *job, struct rc_error *err)
{
	struct rc_macros *macros = job->x.macros;
	struct setting universe, wanted, gpus;

	for (const struct rc_submit_command *command = rc_submit_commands; command->name; command++)
		if (!read_command(job, definition_of(job, command), command->field, command->unit,
				  err))
			return false;
	if (!read_command(job, rc_find_macro(macros, job->time->name), RC_TIME,
			  job->time->unit_seconds, err) ||
	    !look_up(job, rc_find_macro(macros, "universe"), &universe, err) ||
	    !look_up(job, rc_find_macro(macros, "MY.WantParallelScheduling"), &wanted, err) ||
	    !look_up(job, rc_find_macro(macros, "require_gpus"), &gpus, err))
		return false;
	if ((universe.unknown || wanted.unknown) && rc_has(&job->request, RC_NODES)) {
		rc_error_set(err, "only condor_submit can tell whether the job is parallel, and so "
				  "whether machine_count counts (write the value out)");
		return blame_macro(universe.unknown ? universe.macro : wanted.macro, err);
	}
	job->parallel = rc_choice("parallel|mpi", universe.text) >= 0 ||
			rc_choice("true", wanted.text) == 0;
	if (rc_has(&job->request, RC_GPUS))
		rc_set_text(&job->request, RC_GPU_TYPE, gpu_type_in(job->x.arena, gpus.text));
	else
		job->request.at[RC_GPU_RAM].state = job->request.at[RC_GPUS].state;
	return place_on_nodes(job, definition_of(job, rc_submit_command_for(RC_NODES)), err) &&
	       read_throttle(job, err) && read_remaining(job, err) && read_retries(job, err);
}
