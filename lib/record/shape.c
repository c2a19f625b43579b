#include "record/shape.h"

#include "core/units.h"

static int64_t number_or_one(const struct rc_request *request, enum rc_field field)
{
	return rc_has(request, field) ? rc_number(request, field) : 1;
}

/* How many of one count go into another, where both are given. */
static int64_t ratio(const struct rc_request *request, enum rc_field whole, enum rc_field part)
{
	int64_t each = rc_number(request, part);

	return each ? rc_divide_up(rc_number(request, whole), each) : 0;
}

static int64_t fixed_nodes(const struct rc_request *request, int64_t tasks, int64_t per_node)
{
	int64_t nodes = number_or_one(request, RC_NODES);
	const char *hosts = rc_text(request, RC_NODELIST);

	if (tasks == 1)
		return 1;
	if (rc_has(request, RC_MAX_NODES))
		return rc_number(request, RC_MAX_NODES) == nodes ? nodes : 0;
	if (rc_has(request, RC_NODES))
		return tasks ? rc_min(nodes, tasks) : nodes;
	/* A list is not counted here, and Slurm tops it up if the tasks need more nodes. */
	if (hosts || rc_has(request, RC_NODEFILE))
		return !tasks && hosts && !strpbrk(hosts, ",[{/ ");
	if (ratio(request, RC_GPUS, RC_GPUS_PER_NODE))
		return ratio(request, RC_GPUS, RC_GPUS_PER_NODE);
	if (tasks)
		return per_node ? rc_divide_up(tasks, per_node) : 0;
	return !rc_has(request, RC_TASKS);
}

/* Told nothing about tasks, sbatch runs one on each node, unless one of these makes it more. */
static bool has_one_task_a_node(const struct rc_request *request)
{
	const char *distribution = rc_text(request, RC_DISTRIBUTION);

	for (enum rc_field field = RC_SOCKETS_PER_NODE; field <= RC_THREADS_PER_CORE; field++)
		if (rc_number(request, field) > 1)
			return false;
	if (distribution &&
	    (strcasestr(distribution, "arbitrary") || strcasestr(distribution, "hostfile")))
		return false;
	return !rc_has(request, RC_TASKS) && !rc_has(request, RC_TASKS_PER_NODE) &&
	       !rc_has(request, RC_TASKS_PER_SOCKET) && !rc_has(request, RC_TASKS_PER_GPU);
}

static bool count_tasks(const struct rc_request *request, struct rc_shape *shape,
			struct rc_error *err)
{
	int64_t tasks = rc_number(request, RC_TASKS),
		per_gpu = rc_number(request, RC_TASKS_PER_GPU);
	int64_t per_node = rc_number(request, RC_TASKS_PER_NODE);

	if (!rc_has(request, RC_TASKS) && !(tasks = ratio(request, RC_GPUS, RC_GPUS_PER_TASK)) &&
	    !rc_multiply(per_gpu, rc_number(request, RC_GPUS), &tasks, err))
		return false;
	if (!per_node && !(per_node = ratio(request, RC_GPUS_PER_NODE, RC_GPUS_PER_TASK)) &&
	    !rc_multiply(per_gpu, rc_number(request, RC_GPUS_PER_NODE), &per_node, err))
		return false;
	if (!tasks && !per_node)
		per_node = has_one_task_a_node(request);
	shape->nodes = fixed_nodes(request, tasks, per_node);

	if (!tasks) {
		shape->tasks_per_node = per_node;
		shape->even = per_node && !rc_has(request, RC_TASKS);
		return !shape->even || rc_multiply(shape->nodes, per_node, &shape->tasks, err);
	}
	/* Every other node takes at least one task. */
	int64_t most =
		rc_max(1, tasks - rc_max(shape->nodes, number_or_one(request, RC_NODES)) + 1);
	shape->tasks = tasks;
	if (per_node || most == 1 || shape->nodes == 1)
		shape->tasks_per_node = per_node ? rc_min(per_node, most) : most;
	shape->even = shape->tasks_per_node == 1 ||
		      (shape->nodes && tasks / shape->nodes == shape->tasks_per_node);
	return true;
}

static bool count_gpus(const struct rc_request *request, struct rc_shape *shape,
		       struct rc_error *err)
{
	int64_t per_task = rc_number(request, RC_GPUS_PER_TASK);

	shape->gpus = rc_number(request, RC_GPUS);
	shape->node_gpus = rc_number(request, RC_GPUS_PER_NODE);
	if (!shape->gpus &&
	    !(per_task ? rc_multiply(per_task, shape->tasks, &shape->gpus, err)
		       : rc_multiply(shape->node_gpus, shape->nodes, &shape->gpus, err)))
		return false;
	if (!shape->node_gpus && shape->nodes == 1)
		shape->node_gpus = shape->gpus;
	return shape->node_gpus ||
	       rc_multiply(per_task, shape->tasks_per_node, &shape->node_gpus, err);
}

bool rc_shape_of(const struct rc_request *request, struct rc_shape *shape, struct rc_error *err)
{
	int64_t per_gpu = rc_number(request, RC_VCPUS_PER_GPU);

	*shape = (struct rc_shape){ .task_cpus = number_or_one(request, RC_VCPUS) };
	if (!count_tasks(request, shape, err) || !count_gpus(request, shape, err))
		return false;
	if (!rc_has(request, RC_VCPUS_PER_GPU))
		return rc_multiply(shape->task_cpus, shape->tasks_per_node, &shape->node_cpus, err);

	/* Left to itself Slurm may spread a job's GPUs over nodes, and their CPUs go with them. */
	if (rc_number(request, RC_GPUS) > 1 && !rc_has(request, RC_GPUS_PER_NODE) &&
	    !rc_has(request, RC_NODES) && !rc_has(request, RC_TASKS))
		shape->even = false;

	int64_t task_gpus = shape->tasks == 1 && shape->even ? shape->gpus
							     : rc_number(request, RC_GPUS_PER_TASK);
	return rc_multiply(per_gpu, task_gpus, &shape->task_cpus, err) &&
	       rc_multiply(per_gpu, shape->node_gpus, &shape->node_cpus, err);
}

bool rc_takes_whole_nodes(const struct rc_request *request)
{
	const struct rc_value *exclusive = &request->at[RC_EXCLUSIVE];

	return exclusive->state == RC_GIVEN ||
	       (exclusive->state == RC_WORD && strcmp(exclusive->text, "topo") == 0);
}

bool rc_parse_node_counts(const char *text, int64_t *fewest, int64_t *most, struct rc_error *err)
{
	*fewest = INT64_MAX;
	*most = 0;
	for (const char *p = text;; p++) {
		int64_t first = 0, stride = 1;

		p = rc_scan_digits(p, &first);
		int64_t last = first;
		if (p && *p == '-' && (p = rc_scan_digits(p + 1, &last)) && *p == ':')
			p = rc_scan_digits(p + 1, &stride);
		if (!p || (*p && *p != ',') || first < 1 || last < first || stride < 1)
			return rc_fail(
				err, RC_QUOTED " is not a list of node counts (try 1,2,4 or 2-8:2)",
				text);
		*fewest = rc_min(*fewest, first);
		*most = rc_max(*most, last - (last - first) % stride);
		if (!*p)
			return true;
	}
}
