/* How many tasks and nodes a component has, whatever its partition. */
#include <inttypes.h>

#include "core/units.h"
#include "rc-check-hetjob/job/job.h"

/* sbatch works out tasks and nodes from two counts of one resource, and refuses what does not
 * divide. */
static bool count_by_resource(struct component *c, const struct resource *r, struct variant *v,
			      struct rc_error *err)
{
	if (r->per_job && r->per_node) {
		int64_t nodes = r->per_job / r->per_node;

		if (r->per_job % r->per_node || nodes < v->min_nodes || nodes > v->max_nodes)
			return rc_fail(err,
				       "asks for %" PRId64 " of %s at %" PRId64
				       " a node, which fits no number of nodes that it allows",
				       r->per_job, r->name, r->per_node);
		v->min_nodes = v->max_nodes = nodes;
	}
	if (r->per_job && r->per_task) {
		if (r->per_job % r->per_task || (c->tasks && c->tasks != r->per_job / r->per_task))
			return rc_fail(err,
				       "asks for %" PRId64 " of %s at %" PRId64
				       " a task, which is not its number of tasks",
				       r->per_job, r->name, r->per_task);
		c->tasks = r->per_job / r->per_task;
	}
	if (r->per_node && r->per_task) {
		if (r->per_node % r->per_task ||
		    (v->tasks_per_node && v->tasks_per_node != r->per_node / r->per_task))
			return rc_fail(err,
				       "asks for %" PRId64 " of %s a node at %" PRId64
				       " a task, which is not its tasks per node",
				       r->per_node, r->name, r->per_task);
		v->tasks_per_node = r->per_node / r->per_task;
	}
	if (r->per_job && r->per_job < v->min_nodes)
		return rc_fail(err,
			       "asks for %" PRId64 " nodes but only %" PRId64
			       " of %s, and each node needs one",
			       v->min_nodes, r->per_job, r->name);
	if (r->per_job && c->resource_count == 1)
		v->max_nodes = rc_min(v->max_nodes, r->per_job);
	return true;
}

bool count_tasks_and_nodes(struct component *c, struct variant *v, struct rc_error *err)
{
	const struct rc_request *request = &c->request;
	int64_t nodes = rc_number(request, RC_NODES), most = rc_number(request, RC_MAX_NODES);
	int64_t listed = c->list_is_pool ? 0 : rc_count_nodes(c->listed), threads = 1;

	c->tasks = rc_number(request, RC_TASKS);
	v->tasks_per_node = rc_number(request, RC_TASKS_PER_NODE);
	v->min_nodes = stated_or(nodes, most ? 1 : rc_max(1, listed));
	v->max_nodes = stated_or(most, stated_or(nodes, INT32_MAX));
	for (enum rc_field field = RC_SOCKETS_PER_NODE; field <= RC_THREADS_PER_CORE; field++)
		threads *= rc_max(1, rc_number(request, field));
	if (!c->tasks && !v->tasks_per_node && threads > 1 &&
	    (v->max_nodes == v->min_nodes || listed))
		c->tasks = rc_times(v->min_nodes, threads);
	if (c->tasks && c->tasks < v->min_nodes)
		v->min_nodes = v->max_nodes = c->tasks;
	v->min_nodes = rc_max(v->min_nodes, listed);
	for (size_t i = 0; i < c->resource_count; i++)
		if (!count_by_resource(c, &c->resources[i], v, err))
			return false;
	if (c->tasks)
		v->max_nodes = rc_min(v->max_nodes, c->tasks);
	if (c->tasks && v->tasks_per_node) {
		if (rc_divide_up(c->tasks, v->tasks_per_node) > v->max_nodes)
			return rc_fail(err,
				       "has %" PRId64 " tasks, but room for only %" PRId64
				       " at %" PRId64 " a node",
				       c->tasks, v->max_nodes * v->tasks_per_node,
				       v->tasks_per_node);
		v->min_nodes = rc_max(v->min_nodes, rc_divide_up(c->tasks, v->tasks_per_node));
	}
	v->wanted_nodes = rc_has(request, RC_SPREAD) && c->tasks       ? v->max_nodes
			  : most && !rc_has(request, RC_USE_MIN_NODES) ? v->max_nodes
								       : v->min_nodes;
	return true;
}
