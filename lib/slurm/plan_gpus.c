/* Brings a component's GPUs into the scope that --gpu asks for. */
#include <inttypes.h>

#include "core/units.h"
#include "record/gres.h"
#include "record/usage.h"
#include "slurm/plan.h"

/* --gres counts per node, so the other scopes must be multiplied or divided out. */
static bool count_per_node(const struct rc_plan *plan, size_t part, enum rc_field field,
			   struct rc_error *err)
{
	struct rc_request *request = &plan->parts[part];
	struct rc_usage usage = rc_usage_asked(request);
	int64_t task_gpus = rc_number(request, RC_GPUS_PER_TASK), nodes = usage.nodes.least;
	int64_t per_node =
		task_gpus ? usage.gpus.node.most : rc_divide_up(usage.gpus.job.least, nodes);
	bool has_nodes = rc_is_fixed(usage.nodes) || (!rc_has(request, RC_MAX_NODES) &&
						      (!usage.task_count || usage.tasks_per_node));

	if ((field == RC_GPUS_PER_SOCKET && !rc_has(request, RC_GPUS_PER_NODE)) ||
	    !(task_gpus ? usage.tasks_per_node || rc_is_fixed(usage.tasks.node) : has_nodes))
		return rc_refuse(
			err,
			"cannot be written as --gres, as the request does not fix the GPUs "
			"of each node (give %s)",
			field == RC_GPUS_PER_TASK ? "tasks_per_node" : "gpus_per_node or nodes");
	if (usage.gpus.job.least == RC_ENDLESS)
		return rc_fail(err, "the total%s is too large",
			       usage.gpus.node.least == RC_ENDLESS ? " for a node" : "");
	if (per_node == RC_ENDLESS ||
	    (rc_has(request, RC_GPUS_PER_NODE) &&
	     per_node != rc_number(request, RC_GPUS_PER_NODE)) ||
	    (task_gpus && rc_has(request, RC_GPUS) &&
	     usage.gpus.job.least != rc_number(request, RC_GPUS)))
		return rc_refuse(
			err,
			"disagrees with the other counts of GPUs, tasks and nodes (give only one count of GPUs)");
	if (has_nodes && usage.gpus.job.least / nodes < per_node)
		rc_lose(plan->run, plan->place, rc_plan_path(plan, part, rc_fields[field].name),
			"%" PRId64 " GPUs become %" PRId64 " on each of %" PRId64
			" nodes, as --gres counts per node",
			usage.gpus.job.least, per_node, nodes);

	/* sbatch works these out from the GPU counts that it is about to lose. */
	if (rc_has(request, RC_GPUS) && has_nodes &&
	    (rc_has(request, RC_GPUS_PER_NODE) || rc_has(request, RC_MAX_NODES))) {
		rc_set_number(request, RC_NODES, nodes);
		rc_clear(request, RC_MAX_NODES);
		rc_clear(request, RC_NODE_COUNTS);
	}
	if (task_gpus && rc_has(request, RC_GPUS_PER_NODE))
		rc_set_number(request, RC_TASKS_PER_NODE, usage.tasks.node.most);
	if (task_gpus && rc_has(request, RC_GPUS) && usage.task_count > 1)
		rc_set_number(request, RC_TASKS, usage.task_count);
	for (enum rc_scope scope = 0; scope < RC_SCOPE_COUNT; scope++)
		rc_clear(request, rc_scopes[scope].gpus);
	rc_set_number(request, RC_GPUS_PER_NODE, per_node);
	return true;
}

/* sbatch refuses an amount per task unless it can count the tasks, and few options let it. */
static bool spell_out_tasks(const struct rc_plan *plan, size_t part, struct rc_error *err)
{
	struct rc_request *request = &plan->parts[part];

	if ((!rc_has(request, RC_GPUS_PER_TASK) && !rc_has(request, RC_GRES_PER_TASK)) ||
	    rc_has(request, RC_TASKS) || rc_has(request, RC_GPUS))
		return true;

	struct rc_usage usage = rc_usage_asked(request);
	/* Given the nodes alone, it counts a task for each, but not beside --cpus-per-task. */
	if (rc_has(request, RC_NODES) && rc_is_fixed(usage.nodes) &&
	    (rc_has(request, RC_TASKS_PER_NODE) || usage.task_count ||
	     (!rc_has(request, RC_GPUS_PER_NODE) && !rc_has(request, RC_VCPUS))))
		return true;
	if (rc_number(request, RC_MAX_NODES) > usage.nodes.least && usage.tasks_per_node) {
		rc_lose(plan->run, plan->place, rc_plan_path(plan, part, "max_nodes"),
			"sbatch must be told the tasks, so the job's number of nodes is %" PRId64,
			usage.nodes.least);
		rc_clear(request, RC_MAX_NODES);
		rc_clear(request, RC_NODE_COUNTS);
	}
	rc_set_number(request, RC_TASKS, usage.tasks.job.least);
	return usage.tasks.job.least <= RC_SBATCH_MAX_INT ||
	       rc_refuse(err, "the job would have more tasks than Slurm can count");
}

static void lose_other_gres(const struct rc_plan *plan, size_t part, enum rc_field field)
{
	struct rc_list tally = rc_items(&plan->parts[part], field);

	for (size_t i = 0; i < tally.len; i++)
		if (!rc_gpu_type(tally.items[i].text))
			rc_lose(plan->run, plan->place,
				rc_plan_path(plan, part, rc_fields[field].name),
				"sbatch has no option for " RC_QUOTED " in this scope (try gres)",
				tally.items[i].text);
}

bool rc_plan_gpus(const struct rc_plan *plan, size_t part, struct rc_error *err)
{
	struct rc_request *request = &plan->parts[part];

	if (rc_has(request, RC_GPU_TYPE) && !rc_has_gpu_count(request))
		rc_lose(plan->run, plan->place, rc_plan_path(plan, part, "gpu_type"),
			"means nothing without a number of GPUs (give gpus)");
	lose_other_gres(plan, part, RC_GRES_PER_JOB);
	lose_other_gres(plan, part, RC_GRES_PER_SOCKET);
	for (enum rc_scope scope = 0; plan->style.gpu == RC_GPU_GRES && scope < RC_SCOPE_COUNT;
	     scope++) {
		enum rc_field field = rc_scopes[scope].gpus;

		if (scope != RC_PER_NODE && rc_has(request, field) &&
		    !count_per_node(plan, part, field, err))
			return rc_blame_field(plan, part, field, err);
	}
	return spell_out_tasks(plan, part, err) ||
	       rc_blame_field(plan, part, RC_GPUS_PER_TASK, err);
}
