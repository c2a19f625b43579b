/* Brings a component's GPUs into the scope that --gpu asks for. */
#include <inttypes.h>

#include "core/units.h"
#include "record/gres.h"
#include "record/shape.h"
#include "slurm/plan.h"

/* --gres counts per node, so the other scopes must be multiplied or divided out. */
static bool count_per_node(const struct rc_plan *plan, size_t part, enum rc_field field,
			   struct rc_error *err)
{
	struct rc_request *request = &plan->parts[part];
	struct rc_shape shape;

	if (!rc_shape_of(request, &shape, err))
		return false;
	int64_t per_node = shape.node_gpus;
	if (!per_node && shape.nodes && !rc_has(request, RC_GPUS_PER_TASK))
		per_node = rc_divide_up(shape.gpus, shape.nodes);
	if (!per_node)
		return rc_refuse(
			err,
			"cannot be written as --gres, as the request does not fix the GPUs "
			"of each node (give %s)",
			field == RC_GPUS_PER_TASK ? "tasks_per_node" : "gpus_per_node or nodes");

	int64_t task_gpus = rc_number(request, RC_GPUS_PER_TASK);
	if ((shape.nodes && rc_divide_up(shape.gpus, shape.nodes) > per_node) ||
	    (task_gpus && per_node / task_gpus < shape.tasks_per_node))
		return rc_refuse(err, "disagrees with the other counts of GPUs, tasks and nodes");
	if (shape.nodes && shape.gpus && shape.gpus / shape.nodes < per_node)
		rc_lose(plan->run, plan->place, rc_plan_path(plan, part, rc_fields[field].name),
			"%" PRId64 " GPUs become %" PRId64 " on each of %" PRId64 " nodes",
			shape.gpus, per_node, shape.nodes);

	/* sbatch works these out from two GPU counts, and is about to be given one. */
	if (rc_has(request, RC_GPUS) && rc_has(request, RC_GPUS_PER_NODE) && shape.nodes)
		rc_set_number(request, RC_NODES, shape.nodes);
	if (task_gpus && rc_has(request, RC_GPUS_PER_NODE))
		rc_set_number(request, RC_TASKS_PER_NODE, shape.tasks_per_node);
	if (task_gpus && rc_has(request, RC_GPUS) && shape.tasks > 1)
		rc_set_number(request, RC_TASKS, shape.tasks);
	for (enum rc_scope scope = 0; scope < RC_SCOPE_COUNT; scope++)
		rc_clear(request, rc_scopes[scope].gpus);
	rc_set_number(request, RC_GPUS_PER_NODE, per_node);
	return true;
}

/* sbatch refuses an amount per task unless it can count the tasks, and few options let it. */
static bool spell_out_tasks(struct rc_request *request, struct rc_error *err)
{
	struct rc_shape shape;

	if ((!rc_has(request, RC_GPUS_PER_TASK) && !rc_has(request, RC_GRES_PER_TASK)) ||
	    rc_has(request, RC_TASKS) || rc_has(request, RC_GPUS))
		return true;
	if (!rc_shape_of(request, &shape, err))
		return false;
	if (rc_has(request, RC_NODES) && shape.nodes &&
	    (rc_has(request, RC_TASKS_PER_NODE) || !rc_has(request, RC_GPUS_PER_NODE)))
		return true;
	if (!shape.tasks && rc_has(request, RC_MAX_NODES) &&
	    !rc_multiply(rc_max(1, rc_number(request, RC_NODES)), shape.tasks_per_node,
			 &shape.tasks, err))
		return false;
	rc_set_number(request, RC_TASKS, shape.tasks);
	return shape.tasks <= RC_SBATCH_MAX_INT ||
	       rc_refuse(err, "makes more tasks than Slurm can count");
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
	return spell_out_tasks(request, err) || rc_blame_field(plan, part, RC_GPUS_PER_TASK, err);
}
