/* A component's tasks and nodes, and the counts that sbatch refuses as contradictions. */
#include "rc-check-hetjob/job/findings.h"

static bool check_resource(const struct component *c, const struct resource *r,
			   struct rc_error *err)
{
	const struct rc_usage *usage = &c->usage;

	if (r->per_job && r->per_node &&
	    (!rc_is_fixed(usage->nodes) || rc_times(r->per_node, usage->nodes.least) != r->per_job))
		return rc_fail(err,
			       "asks for %" PRId64 " of %s at %" PRId64
			       " a node, which fits no number of nodes that it allows",
			       r->per_job, r->name, r->per_node);
	if (r->per_job && r->per_task && rc_times(r->per_task, usage->task_count) != r->per_job)
		return rc_fail(err,
			       "asks for %" PRId64 " of %s at %" PRId64
			       " a task, which is not its number of tasks",
			       r->per_job, r->name, r->per_task);
	if (r->per_node && r->per_task &&
	    (r->per_node % r->per_task ||
	     (usage->tasks_per_node && usage->tasks_per_node != r->per_node / r->per_task)))
		return rc_fail(err,
			       "asks for %" PRId64 " of %s a node at %" PRId64
			       " a task, which is not its tasks per node",
			       r->per_node, r->name, r->per_task);
	if (r->per_job && r->per_job < usage->nodes.least)
		return rc_fail(err,
			       "asks for %" PRId64 " nodes but only %" PRId64
			       " of %s, and each node needs one",
			       usage->nodes.least, r->per_job, r->name);
	return true;
}

bool count_tasks_and_nodes(struct component *c, struct variant *v, struct rc_error *err)
{
	const struct rc_request *request = &c->request;
	bool takes_most = (rc_has(request, RC_SPREAD) && c->usage.task_count) ||
			  (rc_has(request, RC_MAX_NODES) && !rc_has(request, RC_USE_MIN_NODES));

	c->tasks = c->usage.task_count;
	v->tasks_per_node = c->usage.tasks_per_node;
	v->min_nodes = c->usage.nodes.least;
	v->max_nodes = rc_min(c->usage.nodes.most, INT32_MAX);
	/* A partition's MinNodes may still raise a number that the request leaves open. */
	if (!c->tasks && !rc_has(request, RC_NODES) && !rc_has(request, RC_MAX_NODES) &&
	    !rc_has(request, RC_GPUS))
		v->max_nodes = INT32_MAX;
	v->wanted_nodes = takes_most ? v->max_nodes : v->min_nodes;
	for (size_t i = 0; i < c->resource_count; i++)
		if (!check_resource(c, &c->resources[i], err))
			return false;
	if (c->tasks > rc_times(v->max_nodes, stated_or(v->tasks_per_node, RC_ENDLESS)))
		return rc_fail(err,
			       "has %" PRId64 " tasks, but room for only %" PRId64 " at %" PRId64
			       " a node",
			       c->tasks, v->max_nodes * v->tasks_per_node, v->tasks_per_node);
	return true;
}
