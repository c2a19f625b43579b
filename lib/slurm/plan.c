/* The order of planning, and the checks that concern one field at a time. */
#include "slurm/plan.h"

#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"

static bool check_range(const struct rc_request *request, enum rc_field field, struct rc_error *err)
{
	const struct rc_sbatch_option *option =
		rc_sbatch_option_for(field == RC_MAX_NODES ? RC_NODES : field);
	enum rc_kind kind = rc_fields[field].kind;
	int64_t unit = kind == RC_BYTES ? RC_MIB : kind == RC_SECONDS ? RC_MINUTE : 1;
	int64_t number = rc_number(request, field);
	const char *unit_name = kind == RC_BYTES ? " MiB" : kind == RC_SECONDS ? " minutes" : "";

	if (!option || !option->max || number <= option->max * unit)
		return true;
	return rc_refuse(
		err, "%" PRId64 "%s is more than --%s can hold (the most is %" PRId64 "%s)",
		rc_divide_up(number, unit), unit_name, option->name, option->max, unit_name);
}

/* Slurm has no way to quote the marks that divide its lists. */
static bool check_name(const char *name, const char *marks, struct rc_error *err)
{
	const char *mark = strpbrk(name, marks);

	return !mark || rc_refuse(err,
				  "Slurm would split " RC_QUOTED
				  " at the \"%c\", and has no way to quote it",
				  name, *mark);
}

static bool check_list(const struct rc_request *request, enum rc_field field, struct rc_error *err)
{
	struct rc_list list = rc_items(request, field);

	for (size_t i = 0; i < list.len; i++) {
		const char *name = list.items[i].text, *last;
		bool ok;

		if (rc_fields[field].kind == RC_NAMES)
			ok = check_name(name, ",", err);
		else if (field == RC_LICENSES || field == RC_LICENSES_PER_TASK)
			ok = check_name(name, ",; ", err) &&
			     check_name((last = strrchr(name, '|')) ? last : name, ":=", err) &&
			     (list.items[i].number <= INT32_MAX ||
			      rc_refuse(
				      err,
				      "Slurm counts licenses up to %d, and the job asks for %" PRId64,
				      INT32_MAX, list.items[i].number));
		else
			ok = check_name(name, ",=", err) &&
			     check_name((last = strchr(name, ':')) ? last + 1 : name, ":", err);
		if (!ok)
			return false;
	}
	return true;
}

static bool check_field(const struct rc_request *request, enum rc_field field, struct rc_error *err)
{
	const struct rc_value *value = &request->at[field];

	if (value->state == RC_EXPR)
		return rc_refuse(err, "Slurm needs an amount, not the expression " RC_QUOTED,
				 value->text);
	if (field == RC_GPU_TYPE)
		return check_name(value->text, ",:=", err);
	if (rc_fields[field].kind == RC_NAMES || rc_fields[field].kind == RC_TALLY)
		return check_list(request, field, err);
	/* "ram" has no option to look for. */
	return rc_fields[field].kind == RC_TEXT || field == RC_RAM ||
	       check_range(request, field, err);
}

static bool check_fields(const struct rc_plan *plan, size_t part, struct rc_error *err)
{
	const struct rc_request *request = &plan->parts[part];
	enum rc_field stated[RC_FIELD_COUNT];

	for (size_t i = 0, count = rc_stated(request, stated); i < count; i++)
		if (rc_has(request, stated[i]) && !check_field(request, stated[i], err))
			return rc_blame_field(plan, part, stated[i], err);
	return true;
}

static void lose_the_inexpressible(const struct rc_plan *plan, size_t part)
{
	const struct rc_request *request = &plan->parts[part];
	int64_t tasks = rc_number(request, RC_TASKS);

	if (rc_has(request, RC_GPU_RAM))
		rc_lose(plan->run, plan->place, rc_plan_path(plan, part, "gpu_ram"),
			"sbatch has no option for it (try gpu_type or features)");
	if (tasks && tasks < rc_number(request, RC_NODES))
		rc_lose(plan->run, plan->place, rc_plan_path(plan, part, "nodes"),
			"sbatch will lower it to %" PRId64 ", the number of tasks", tasks);
}

bool rc_spell_out_hint(struct rc_request *request)
{
	int hint = rc_choice("memory_bound|compute_bound|nomultithread", rc_text(request, RC_HINT));

	if (hint < 0)
		return false;
	if (hint == 0 && !rc_has(request, RC_CORES_PER_SOCKET))
		rc_set_number(request, RC_CORES_PER_SOCKET, 1);
	rc_set_number(request, RC_THREADS_PER_CORE, 1);
	rc_clear(request, RC_HINT);
	return true;
}

/* Beside a count of sockets or cores it stays, as the versions of Slurm differ in which counts. */
static void settle_hint(const struct rc_plan *plan, size_t part)
{
	static const enum rc_field rivals[] = { RC_THREADS_PER_CORE, RC_TASKS_PER_CORE,
						RC_SOCKETS_PER_NODE, RC_CORES_PER_SOCKET };
	struct rc_request *request = &plan->parts[part];

	for (size_t i = 0; i < RC_LENGTH(rivals) && rc_has(request, RC_HINT); i++) {
		bool overrules = rivals[i] == RC_THREADS_PER_CORE || rivals[i] == RC_TASKS_PER_CORE;

		if (!rc_has(request, rivals[i]))
			continue;
		rc_lose(plan->run, plan->place, rc_plan_path(plan, part, "hint"),
			overrules ? "sbatch ignores it beside %s"
				  : "sbatch ignores either it or %s (use threads_per_core)",
			rc_fields[rivals[i]].name);
		if (overrules)
			rc_clear(request, RC_HINT);
	}
}

/* Gives each option of extra.sbatch its long name and one word, numbered with its row. */
static bool spell_extra(const struct rc_plan *plan, size_t part, struct rc_error *err)
{
	struct rc_arena *arena = &plan->run->arena;
	struct rc_sbatch_cursor cursor = { .words = rc_extra(&plan->parts[part], RC_SBATCH) };
	struct rc_sbatch_arg arg;

	if (!cursor.words.len)
		return true;

	struct rc_list *extra = rc_own_extra(&plan->parts[part], RC_SBATCH);
	*extra = (struct rc_list){ 0 };
	while (rc_sbatch_more(&cursor)) {
		if (!rc_sbatch_next(&cursor, &arg, err))
			return false;
		if (plan->style.in_script && arg.option && arg.option->traits & RC_NOT_IN_SCRIPT)
			rc_lose(plan->run, plan->place, rc_plan_path(plan, part, "extra.sbatch"),
				"sbatch takes --%s from the command line only", arg.option->name);
		else
			rc_list_add(arena, extra, rc_sbatch_spell(arena, &arg),
				    arg.option ? arg.option - rc_sbatch_options : -1);
	}
	return true;
}

bool rc_has_extra(const struct rc_request *request, const struct rc_sbatch_option *option)
{
	struct rc_list extra = rc_extra(request, RC_SBATCH);

	for (size_t i = 0; i < extra.len; i++)
		if (extra.items[i].number == option - rc_sbatch_options)
			return true;
	return false;
}

bool rc_make_plan(struct rc_plan *plan, struct rc_error *err)
{
	for (size_t part = 0; part < plan->count; part++)
		if (!check_fields(plan, part, err))
			return false;
	if (!rc_plan_memory(plan, err))
		return false;
	for (size_t part = 0; part < plan->count; part++) {
		if (!rc_plan_gpus(plan, part, err) || !spell_extra(plan, part, err))
			return false;
		lose_the_inexpressible(plan, part);
		settle_hint(plan, part);
	}
	return plan->count == 1 || rc_plan_leaks(plan, err);
}
