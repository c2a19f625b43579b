/* Chooses one memory option for each component.  Amounts stay in bytes, to be rounded once. */
#include "core/units.h"
#include "record/usage.h"
#include "slurm/plan.h"

/* A component's memory, and the form that it is to be written in. */
struct forms {
	const struct rc_request *request;
	enum rc_field given, chosen;
	int64_t bytes; /* in the chosen form, if that is not the given one */
	bool all;
	bool cpus_unbounded; /* per-CPU memory would be charged for CPUs beyond those asked for */
};

/* That of the fullest node, or 0 if the request says nothing of how full that may be. */
static int64_t per_node_bytes(const struct forms *forms)
{
	struct rc_usage usage = rc_usage_asked(forms->request);
	bool by_gpu = forms->given == RC_RAM_PER_GPU || rc_has(forms->request, RC_VCPUS_PER_GPU);
	bool uneven = !rc_is_fixed(usage.tasks.node) || (by_gpu && usage.nodes.least > 1);
	struct rc_range bytes = usage.ram_bytes.node;

	if (forms->given == RC_RAM_PER_CPU && forms->cpus_unbounded)
		return 0;
	if (!rc_is_fixed(bytes) && (bytes.most == RC_ENDLESS || (uneven && !usage.tasks_per_node)))
		return 0;
	return bytes.most;
}

/* 0 if the request does not fix the CPUs that share the memory. */
static int64_t per_cpu_bytes(const struct forms *forms)
{
	const struct rc_request *request = forms->request;
	int64_t bytes = rc_number(request, forms->given);

	/* An overcommitted job gets one task's CPUs on a node, however many tasks share them. */
	if (rc_has(request, RC_OVERCOMMIT))
		return 0;
	if (forms->given == RC_RAM && !rc_has(request, RC_VCPUS_PER_GPU))
		return rc_divide_up(bytes, rc_max(1, rc_number(request, RC_VCPUS)));

	struct rc_usage usage = rc_usage_asked(request);
	if (forms->given == RC_RAM && rc_has(request, RC_GPUS_PER_TASK))
		return rc_divide_up(bytes, usage.task_cpus.least);
	bytes = per_node_bytes(forms);
	return rc_is_even(usage.cpus) && bytes < RC_ENDLESS ? rc_divide_up(bytes, usage.cpus.floor)
							    : 0;
}

/* False if the memory cannot be written in that form. */
static bool choose(struct forms *forms, enum rc_field field)
{
	forms->chosen = field;
	if (forms->all || field == forms->given)
		return true;
	forms->bytes = field == RC_RAM_PER_CPU ? per_cpu_bytes(forms) : per_node_bytes(forms);
	return forms->bytes > 0;
}

/* Per node is exact even where CPUs come in whole cores, so it serves unless there are several. */
static bool choose_natural(const struct rc_request *request, struct forms *forms)
{
	bool counted = rc_number(request, RC_VCPUS) > 1 || rc_number(request, RC_TASKS) > 1 ||
		       rc_number(request, RC_TASKS_PER_NODE) > 1;

	if (forms->given != RC_RAM)
		return choose(forms, forms->given);
	if (counted && !forms->cpus_unbounded && !rc_has(request, RC_MIN_CPUS_PER_NODE))
		return choose(forms, RC_RAM_PER_CPU) || choose(forms, RC_RAM_PER_NODE);
	return choose(forms, RC_RAM_PER_NODE) || choose(forms, RC_RAM_PER_CPU);
}

static bool find_forms(const struct rc_request *request, enum rc_memory_mode mode,
		       struct forms *forms, struct rc_error *err)
{
	*forms = (struct forms){ request, rc_memory_field(request), RC_NO_FIELD };
	if (forms->given == RC_NO_FIELD)
		return true;
	forms->all = request->at[forms->given].state == RC_WORD;
	forms->cpus_unbounded = rc_takes_whole_nodes(request);
	if (mode == RC_MEMORY_AUTO
		    ? choose_natural(request, forms)
		    : choose(forms, mode == RC_MEMORY_PER_CPU ? RC_RAM_PER_CPU : RC_RAM_PER_NODE))
		return true;
	return rc_refuse(err, "cannot be written %s, as the request does not fix %s",
			 forms->chosen == RC_RAM_PER_CPU ? "per CPU" : "per node",
			 forms->given == RC_RAM_PER_GPU ? "the GPUs and tasks of each node"
			 : forms->cpus_unbounded && forms->given == RC_RAM_PER_CPU
				 ? "the CPUs of an exclusive node"
			 : rc_has(request, RC_TASKS_PER_NODE)
				 ? "the CPUs of each node"
				 : "what each node gets (give tasks_per_node)");
}

/* Each cost is more than that of all components at the one before. */
enum {
	LOSSLESS = 1,
	AGAINST_CHOICE = RC_MAX_COMPONENTS + 1,
	IMPOSSIBLE = AGAINST_CHOICE * AGAINST_CHOICE
};

/* The cost of putting a component among those with --mem, or those without. */
static long cost_of(const struct forms *forms, bool with_mem, enum rc_memory_mode mode)
{
	struct forms trial = *forms;

	if ((forms->chosen == RC_RAM_PER_NODE) == with_mem)
		return 0;
	if (mode != RC_MEMORY_AUTO || forms->given == RC_NO_FIELD ||
	    !choose(&trial, with_mem ? RC_RAM_PER_NODE : RC_RAM_PER_CPU) ||
	    (!with_mem && forms->cpus_unbounded && !forms->all))
		return IMPOSSIBLE;
	/* Rather convert every "ram" and "all", which lose nothing, than one chosen form. */
	return forms->given == RC_RAM || forms->all ? LOSSLESS : AGAINST_CHOICE;
}

/*
 * Every component after a --mem inherits it, and one with --mem-per-cpu then fails.  So those with
 * --mem must come last: find the split that converts the fewest.
 */
static bool stop_mem_leaking(const struct rc_plan *plan, struct forms *forms, struct rc_error *err)
{
	size_t best = 0, culprit = 0;
	long least = IMPOSSIBLE, cost = 0;
	/* On a command line, --mem also goes back to a first component without memory. */
	bool bars_mem = !plan->style.in_script && forms[0].given == RC_NO_FIELD;

	for (size_t part = 0; part < plan->count; part++)
		cost += cost_of(&forms[part], true, plan->style.memory);
	for (size_t split = 0; split <= plan->count; split++) {
		if (cost < least && (!bars_mem || split == plan->count)) {
			least = cost;
			best = split;
		}
		if (split < plan->count)
			cost += cost_of(&forms[split], false, plan->style.memory) -
				cost_of(&forms[split], true, plan->style.memory);
	}
	if (least == IMPOSSIBLE) {
		while (cost_of(&forms[culprit], false, plan->style.memory) != IMPOSSIBLE)
			culprit++;
		return rc_refuse_in(
			err, rc_plan_path(plan, culprit, rc_fields[forms[culprit].given].name),
			"needs --mem, which sbatch would pass on to other components "
			"(give each of them ram_per_node)");
	}
	for (size_t part = 0; part < plan->count; part++)
		if (cost_of(&forms[part], part >= best, plan->style.memory) > 0)
			choose(&forms[part], part >= best ? RC_RAM_PER_NODE : RC_RAM_PER_CPU);
	return true;
}

static bool adopt(struct rc_request *request, const struct forms *forms, struct rc_error *err)
{
	struct rc_value value = request->at[forms->given];

	if (!forms->all && forms->chosen != forms->given) {
		value.number = forms->bytes;
		if (value.number == RC_ENDLESS)
			return rc_fail(err, "the total for a node is too large");
	}
	rc_clear(request, forms->given);
	request->at[forms->chosen] = value;
	return true;
}

bool rc_plan_memory(const struct rc_plan *plan, struct rc_error *err)
{
	struct forms forms[RC_MAX_COMPONENTS];

	for (size_t part = 0; part < plan->count; part++)
		if (!find_forms(&plan->parts[part], plan->style.memory, &forms[part], err))
			return rc_blame_field(plan, part, forms[part].given, err);
	if (plan->count > 1 && !stop_mem_leaking(plan, forms, err))
		return false;
	for (size_t part = 0; part < plan->count; part++)
		if (forms[part].given != RC_NO_FIELD &&
		    !adopt(&plan->parts[part], &forms[part], err))
			return rc_blame_field(plan, part, forms[part].given, err);
	return true;
}
