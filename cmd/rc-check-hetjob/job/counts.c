/*
 * A component's tasks, nodes and CPUs as slurmctld counts them, and what sbatch calls
 * contradictions.
 */
#include "core/text.h"
#include "rc-check-hetjob/job/findings.h"
#include "record/gres.h"

static bool check_resource(struct rc_arena *arena, const struct component *c,
			   const struct resource *r, struct rc_error *err)
{
	const struct rc_usage *usage = &c->usage;

	if (r->per_job && r->per_node &&
	    (!rc_is_fixed(usage->nodes) || rc_times(r->per_node, usage->nodes.least) != r->per_job))
		return rc_fail(err,
			       "asks for %s in all and %" PRId64
			       " per node, which does not match its number of nodes",
			       count_text(arena, r->per_job, r->label), r->per_node);
	if (r->per_job && r->per_task && rc_times(r->per_task, usage->task_count) != r->per_job)
		return rc_fail(err,
			       "asks for %s in all and %" PRId64
			       " per task, which does not match its number of tasks",
			       count_text(arena, r->per_job, r->label), r->per_task);
	if (r->per_node && r->per_task &&
	    (r->per_node % r->per_task ||
	     (usage->tasks_per_node && usage->tasks_per_node != r->per_node / r->per_task)))
		return rc_fail(err,
			       "asks for %s per node and %" PRId64
			       " per task, which does not match its tasks per node",
			       count_text(arena, r->per_node, r->label), r->per_task);
	if (r->per_node && r->per_task && usage->task_count &&
	    r->per_node > rc_times(r->per_task, usage->task_count) - (usage->nodes.least - 1))
		return rc_fail(err,
			       "asks for %s per node, which is more than its %s can use at %" PRId64
			       " per task",
			       count_text(arena, r->per_node, r->label),
			       count_text(arena, usage->task_count, "tasks"), r->per_task);
	if (r->per_job && r->per_job < usage->nodes.least)
		return rc_fail(err,
			       "asks for %" PRId64 " nodes but only %s, and each node needs one",
			       usage->nodes.least, count_text(arena, r->per_job, r->label));
	return true;
}

static bool check_tasks(const struct component *c, struct rc_error *err)
{
	const struct rc_request *request = &c->request;
	const struct rc_usage *usage = &c->usage;
	int64_t per_gpu = rc_number(request, RC_TASKS_PER_GPU);
	int64_t threads = rc_number(request, RC_THREADS_PER_CORE);
	int64_t room = rc_times(usage->nodes.most, stated_or(usage->tasks_per_node, RC_ENDLESS));

	for (enum rc_field field = 0; per_gpu && field < RC_FIELD_COUNT; field++)
		if (rc_rivals_tasks_per_gpu(field) && rc_has(request, field))
			return rc_fail(
				err,
				"has both tasks_per_gpu and %s, which sbatch does not allow together",
				rc_fields[field].name);
	if (per_gpu && !usage->task_count)
		return rc_fail(
			err, "asks for tasks per GPU, but gives no number of GPUs, tasks or nodes");
	if (per_gpu && usage->task_count % per_gpu)
		return rc_fail(err,
			       "has a number of tasks, %" PRId64
			       ", that is not a multiple of its %" PRId64 " tasks per GPU",
			       usage->task_count, per_gpu);
	if (threads && threads < rc_number(request, RC_TASKS_PER_CORE))
		return rc_fail(err, "asks for more tasks per core than threads per core");
	return usage->task_count <= room ||
	       rc_fail(err,
		       "has %" PRId64 " tasks, but its nodes take only %" PRId64 " at %" PRId64
		       " per node",
		       usage->task_count, room, usage->tasks_per_node);
}

/*
 * sbatch counts the CPUs before it works out tasks from GPUs, and only one a node if the job
 * overcommits.  Before 26.05, slurmctld counted again only if that left fewer CPUs than tasks.
 * Since then it also does for a job with generic resources that states the CPUs of a task.
 */
static int64_t count_cpus(const struct job *job, const struct component *c, const struct variant *v)
{
	const struct rc_request *request = &c->request;
	bool by_gpus = rc_has(request, RC_TASKS_PER_GPU) ||
		       (rc_has(request, RC_GPUS) && rc_has(request, RC_GPUS_PER_TASK));
	bool recounts = job->asker->release >= 2605 && c->resource_count && v->tasks &&
			rc_has(request, RC_VCPUS);
	int64_t tasks = c->usage.tasks.job.least, cpus = rc_times(tasks, v->task_cpus);
	int64_t first_count = rc_times(
		stated_or(rc_number(request, RC_TASKS), stated_or(rc_number(request, RC_NODES), 1)),
		stated_or(rc_number(request, RC_VCPUS), 1));

	if (rc_has(request, RC_OVERCOMMIT) && !recounts)
		cpus = v->min_nodes;
	else if (by_gpus && first_count >= tasks && job->asker->release < 2605)
		cpus = first_count;
	return rc_max(cpus,
		      rc_times(rc_number(request, RC_VCPUS_PER_GPU), c->usage.gpus.job.least));
}

/* From 26.05 on, a job that states no nodes may have no more than its tasks call for; else 0. */
static int64_t implied_max_nodes(const struct job *job, const struct component *c)
{
	int64_t per_node = rc_number(&c->request, RC_TASKS_PER_NODE), tasks = c->usage.task_count;

	if (job->asker->release < 2605)
		return 0;
	return per_node && !rc_has(&c->request, RC_GPUS)
		       ? rc_max(c->usage.nodes.least, rc_divide_up(tasks, per_node))
		       : tasks;
}

static void read_use_of_cores(const struct job *job, struct component *c)
{
	const struct rc_request *request = &c->request;
	const char *hint = rc_text(request, RC_HINT);
	struct rc_list flags = rc_items(request, RC_GRES_FLAGS);

	c->threads_per_core =
		hint ? rc_choice("multithread", hint) < 0 : rc_number(request, RC_THREADS_PER_CORE);
	c->tasks_per_core = stated_or(rc_number(request, RC_TASKS_PER_CORE),
				      rc_selects(job->view, "CR_ONE_TASK_PER_CORE") &&
					      (c->threads_per_core || !hint));
	if (rc_listed(flags, "disable-binding"))
		c->binding = BINDING_DISABLED;
	else if (rc_listed(flags, "enforce-binding") ||
		 rc_selects(job->view, "ENFORCE_BINDING_GRES"))
		c->binding = BINDING_ENFORCED;
}

bool count_tasks_and_nodes(struct job *job, struct component *c)
{
	const struct rc_request *request = &c->request;
	const struct rc_usage *usage = &c->usage;
	struct variant *v = &c->asked;
	struct rc_error err;
	bool has_max = rc_has(request, RC_NODES) || rc_has(request, RC_MAX_NODES) ||
		       (rc_has(request, RC_GPUS) && rc_has(request, RC_GPUS_PER_NODE));
	bool sound = check_tasks(c, &err);

	for (size_t i = 0; sound && i < c->resource_count; i++)
		sound = check_resource(job->arena, c, &c->resources[i], &err);
	if (!sound)
		return find(job, REJECTED, "%s %s", called(job, c), err.text);

	read_use_of_cores(job, c);
	v->min_nodes = usage->nodes.least;
	v->max_nodes =
		has_max || usage->task_count ? rc_min(usage->nodes.most, INT32_MAX) : INT32_MAX;
	if (job->spreads && usage->task_count > v->max_nodes) {
		v->max_nodes = rc_min(usage->task_count, INT32_MAX);
		has_max = false;
	}
	v->has_max = has_max;
	v->firm_max_nodes = has_max ? v->max_nodes : implied_max_nodes(job, c);
	v->one_node = v->firm_max_nodes == 1;
	v->tasks = usage->task_count;
	v->task_cpus = usage->task_cpus.least;
	v->tasks_per_node = rc_has(request, RC_TASKS_PER_GPU) ? 0 : usage->tasks_per_node;
	v->node_cpus = rc_max(rc_number(request, RC_MIN_CPUS_PER_NODE), v->task_cpus);
	if (usage->tasks.job.least > 1 && !rc_has(request, RC_OVERCOMMIT))
		v->node_cpus = rc_max(v->node_cpus, rc_times(v->tasks_per_node, v->task_cpus));
	v->cpus = count_cpus(job, c, v);
	for (struct resource *r = c->resources; r && r < c->resources + c->resource_count; r++) {
		if (r->per_task && !r->per_job) {
			v->tasks = usage->tasks.job.least;
			r->per_job = rc_times(r->per_task, v->tasks);
		}
		if (!r->per_node && !r->per_job)
			r->per_node =
				rc_times(r->per_socket, rc_number(request, RC_SOCKETS_PER_NODE));
	}
	return true;
}
