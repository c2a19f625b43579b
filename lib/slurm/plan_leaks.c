/*
 * Keeps the components of a heterogeneous job from inheriting.  sbatch carries some options from
 * each component to the next and, on a command line, from the last mention back to the first.
 */
#include "core/text.h"
#include "slurm/plan.h"

static bool states(const struct rc_request *request, const struct rc_sbatch_option *option)
{
	return option->field == RC_NO_FIELD ? rc_has_extra(request, option)
					    : rc_has(request, option->field);
}

static bool stop_leak(const struct rc_plan *plan, const struct rc_sbatch_option *option,
		      size_t from, size_t to, struct rc_error *err)
{
	const char *or_script = from > to ? ", or use --format=script" : "";

	if (option->traits & RC_BLANKABLE) {
		plan->parts[to].at[option->field].state = RC_FALSE;
	} else if (option->field != RC_NO_FIELD) {
		return rc_refuse_in(
			err, rc_plan_path(plan, from, rc_fields[option->field].name),
			"sbatch would pass it on to component %zu, which has none (give "
			"it one%s)",
			to, or_script);
	} else if (to == 0 || !(option->traits & RC_FIRST_ONLY)) {
		rc_lose(plan->run, plan->place, rc_plan_path(plan, from, "extra.sbatch"),
			"sbatch will pass --%s on to component %zu (give it its own%s)",
			option->name, to, or_script);
	}
	return true;
}

static bool stop_leaks_of(const struct rc_plan *plan, const struct rc_sbatch_option *option,
			  struct rc_error *err)
{
	size_t none = plan->count, from = none;

	for (size_t part = 0; !plan->style.in_script && part < plan->count; part++)
		if (states(&plan->parts[part], option))
			from = part;
	for (size_t part = 0; part < plan->count; part++) {
		if (states(&plan->parts[part], option)) {
			from = part;
		} else if (from != none) {
			if (!stop_leak(plan, option, from, part, err))
				return false;
			from = none;
		}
	}
	return true;
}

/* Whether a later component would end up with this hint against its will. */
static bool hint_leaks(const struct rc_plan *plan, size_t part)
{
	const char *hint = rc_text(&plan->parts[part], RC_HINT);

	for (size_t later = part + 1; later < plan->count; later++) {
		const struct rc_request *request = &plan->parts[later];
		const char *own = rc_text(request, RC_HINT);

		/* It travels in the environment, which overrides a script only. */
		if (own)
			return plan->style.in_script && strcmp(own, hint) != 0;
		if (!rc_has(request, RC_THREADS_PER_CORE) && !rc_has(request, RC_TASKS_PER_CORE))
			return true;
	}
	return false;
}

/*
 * On a command line, a component with no option of a group sees those that are yet to come as if
 * the environment had set them, and sbatch gives up if that makes two rivals.
 */
static bool check_rivals_ahead(const struct rc_plan *plan, enum rc_group group,
			       struct rc_error *err)
{
	bool seen[RC_FIELD_COUNT] = { 0 };
	size_t none = plan->count, bare = none, ahead = 0;

	for (size_t part = 0; part < plan->count; part++) {
		enum rc_field field = 0;

		while (field < RC_FIELD_COUNT &&
		       (rc_fields[field].group != group || !rc_has(&plan->parts[part], field)))
			field++;
		if (field == RC_NO_FIELD) {
			bare = bare == none ? part : bare;
		} else if (!seen[field]) {
			seen[field] = true;
			if (bare != none && ++ahead == 2)
				return rc_refuse_in(
					err, rc_plan_path(plan, part, rc_fields[field].name),
					"sbatch would find it in conflict on component %zu, which inherits this form "
					"and another (give that component its own amount, or use --format=script)",
					bare);
		}
	}
	return true;
}

/* In the same way, tasks per GPU meet their rivals wherever they stand on the line. */
static bool check_tasks_ahead(const struct rc_plan *plan, struct rc_error *err)
{
	size_t first = 0;

	while (first < plan->count && !rc_has(&plan->parts[first], RC_TASKS_PER_GPU))
		first++;
	for (size_t part = 0; first < plan->count && part < plan->count; part++)
		for (enum rc_field field = 0; part != first && field < RC_FIELD_COUNT; field++)
			if (rc_rivals_tasks_per_gpu(field) && rc_has(&plan->parts[part], field))
				return rc_refuse_in(
					err, rc_plan_path(plan, part, rc_fields[field].name),
					"sbatch would find it in conflict with the tasks_per_gpu of "
					"component %zu (use --format=script)",
					first);
	return true;
}

bool rc_plan_leaks(const struct rc_plan *plan, struct rc_error *err)
{
	for (size_t part = 0; part < plan->count; part++)
		if (rc_has(&plan->parts[part], RC_ARRAY))
			return rc_refuse_in(err, rc_plan_path(plan, part, "array"),
					    "Slurm has no arrays of heterogeneous jobs");
	for (const struct rc_sbatch_option *option = rc_sbatch_options; option->name; option++)
		if ((option->traits & (RC_CARRIED | RC_JOB_WIDE | RC_OWN_SYNTAX)) == RC_CARRIED &&
		    option->field != RC_RAM_PER_NODE && !stop_leaks_of(plan, option, err))
			return false;
	/* Backwards, as a hint that is spelled out no longer blocks an earlier one. */
	for (size_t part = plan->count; part-- > 0;)
		if (rc_has(&plan->parts[part], RC_HINT) && hint_leaks(plan, part) &&
		    !rc_spell_out_hint(&plan->parts[part]))
			return rc_refuse_in(err, rc_plan_path(plan, part, "hint"),
					    "sbatch would pass " RC_QUOTED
					    " on to later components "
					    "(give them the same hint, or threads_per_core)",
					    rc_text(&plan->parts[part], RC_HINT));
	return plan->style.in_script ||
	       (check_rivals_ahead(plan, RC_MEMORY_FORMS, err) &&
		check_rivals_ahead(plan, RC_CPU_FORMS, err) && check_tasks_ahead(plan, err));
}
