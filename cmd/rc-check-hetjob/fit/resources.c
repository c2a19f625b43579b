/*
 * The GPUs and other generic resources that one node can give a variant, and the CPUs that go with
 * them.
 */
#include "core/text.h"
#include "rc-check-hetjob/fit/offer.h"

/* No node gives more of anything, which keeps the solver's products within range. */
#define MAX_GIVEN (INT64_C(1) << 38)

/*
 * A job's shares must all be of one GPU unless the site allows several, but Slurm sees that too
 * late.
 */
static int64_t available(struct fit *fit, const struct resource *r)
{
	int64_t count = rc_gres_count(fit->node, r->name);
	int64_t of_one = rc_divide_up(count, rc_max(1, rc_gres_count(fit->node, "gpu")));

	if (is_share(r->name) && r->per_node > of_one &&
	    !rc_selects(fit->job->view, "MULTIPLE_SHARING_GRES_PJ"))
		fit->offer.on_paper = "as its shares must all come from one GPU";
	return count;
}

/* Where nothing says how many CPUs go with a GPU, Slurm first guesses from even counts. */
static int64_t cpus_per_unit(const struct fit *fit, const struct resource *r)
{
	const struct variant *v = fit->v;
	int64_t by_tasks = rc_times(rc_number(&fit->c->request, RC_TASKS_PER_GPU), v->task_cpus);

	if (!r->is_gpu)
		return 0;
	if (rc_has(&fit->c->request, RC_VCPUS_PER_GPU))
		return v->cpus_per_gpu;
	if (by_tasks || v->cpus_per_gpu || fit->view != NEAR || !v->tasks || !r->per_job)
		return stated_or(by_tasks, v->cpus_per_gpu);
	if (v->tasks % r->per_job == 0)
		return rc_times(v->tasks / r->per_job, v->task_cpus);
	return r->per_job % v->tasks || v->task_cpus % (r->per_job / v->tasks)
		       ? 0
		       : v->task_cpus / (r->per_job / v->tasks);
}

/* How many sockets the resource is spread over, and 0 if any of it is near all. */
static int64_t bound_sockets(const struct rc_nodes *node, const struct resource *r)
{
	int64_t sockets = 0, bound = 0;

	rc_each (const struct rc_binding, binding, node->bindings) {
		if (rc_gres_is(binding->gres, r->name)) {
			sockets += rc_count_nodes(binding->sockets.set);
			bound += binding->count;
		}
	}
	return bound < rc_gres_count(node, r->name) ? 0 : rc_min(sockets, rc_max(0, node->sockets));
}

/*
 * Keeps to the fewest sockets that have so many of the resource, each with the CPUs for its share.
 */
static void bind_to_sockets(struct fit *fit, const struct resource *r, int64_t unit_cpus,
			    int64_t *count)
{
	int64_t sockets = bound_sockets(fit->node, r);

	if (!sockets || fit->c->binding == BINDING_DISABLED)
		return;

	int64_t socket_cpus = fit->cores / fit->node->sockets * fit->offer.threads;
	int64_t each = rc_divide_up(rc_gres_count(fit->node, r->name), sockets);
	if (unit_cpus)
		each = rc_min(each, socket_cpus / unit_cpus);
	*count = rc_min(*count, each * sockets);
	limit_cpus(fit, each ? rc_divide_up(*count, each) * socket_cpus : 0,
		   "on the sockets of its GPUs");
}

/* Memory and CPUs for each GPU bound their number, even where they are only defaults. */
static bool holds_count(struct fit *fit, const struct resource *r, int64_t unit_cpus,
			int64_t *count)
{
	const struct variant *v = fit->v;
	int64_t least =
		rc_max(rc_max(1, r->per_node), rc_times(r->per_task, rc_max(1, v->tasks_per_node)));
	int64_t bytes = fit->node->ram_bytes, cpus = fit->offer.gives.of[0];
	const char *limiter = fit->offer.limiter;

	if (v->one_node)
		least = rc_max(least, r->per_job);
	fit->offer.limiter = NULL;
	if (!holds(fit, r->label, least, *count = available(fit, r)) ||
	    (r->per_socket && !holds(fit, "GPUs per socket", r->per_socket,
				     *count / rc_max(1, bound_sockets(fit->node, r)))))
		return false;
	if (r->is_gpu && v->gpu_bytes && v->counts_memory && bytes != RC_UNSET) {
		fit->offer.limiter =
			v->memory_by_gpu
				? NULL
				: "as DefMemPerGPU applies even to a job that states its memory";
		if (!holds(fit, "MiB of memory",
			   rc_times(v->whole_nodes ? *count : least, v->gpu_bytes) / RC_MIB,
			   bytes / RC_MIB))
			return false;
		*count = rc_min(*count, bytes / v->gpu_bytes);
	}
	fit->offer.limiter = limiter;
	if (unit_cpus &&
	    !holds(fit, "CPUs",
		   rc_times(v->whole_nodes && v->cpus_per_gpu ? *count : least, unit_cpus), cpus))
		return false;
	*count = rc_min(*count, unit_cpus ? cpus / unit_cpus : RC_ENDLESS);
	*count = rc_min(*count,
			stated_or(r->per_node, stated_or(r->per_job - (v->min_nodes - 1), 1)));
	if (fit->view == NEAR || fit->c->binding == BINDING_ENFORCED)
		bind_to_sockets(fit, r, unit_cpus, count);
	return holds(fit, r->label, least, *count);
}

/*
 * The most tasks that so many of the resource have room for.  Lowers the count to what those use.
 */
static int64_t tasks_beside(const struct fit *fit, const struct resource *r, int64_t unit_cpus,
			    int64_t *count)
{
	const struct variant *v = fit->v;
	bool crowded = rc_has(&fit->c->request, RC_OVERCOMMIT);
	int64_t per_gpu = r->is_gpu ? rc_number(&fit->c->request, RC_TASKS_PER_GPU) : 0;
	int64_t lot = lot_of_tasks(fit), its_cpus = rc_times(*count, unit_cpus);
	int64_t tasks = rc_min(fit->offer.most_tasks,
			       crowded ? RC_ENDLESS : fit->offer.gives.of[0] / v->task_cpus);

	if (v->tasks && (v->one_node || v->tasks == 1 || fit->job->asker->release >= 2605))
		tasks = rc_min(tasks, rc_times(rc_divide_up(v->tasks, lot), lot));
	if (v->has_max && v->min_nodes == v->max_nodes && (per_gpu || v->tasks == v->min_nodes))
		tasks = rc_min(tasks, lot);
	if (unit_cpus)
		tasks = rc_min(tasks, its_cpus < v->node_cpus
					      ? lot
					      : rc_max(lot, its_cpus / v->task_cpus));
	if (r->per_task)
		tasks = rc_min(tasks, *count / r->per_task);
	if (per_gpu)
		tasks = rc_min(tasks - tasks % per_gpu, rc_times(*count, per_gpu));
	tasks -= tasks % lot;
	if (!r->per_node && (r->per_task || per_gpu))
		*count = rc_min(*count, per_gpu ? tasks / per_gpu : rc_times(tasks, r->per_task));
	return *count ? tasks : 0;
}

/* The cores that come with so many GPUs: for those, and for all the tasks that could use them. */
static int64_t cores_beside(const struct fit *fit, int64_t tasks, int64_t gpus)
{
	const struct variant *v = fit->v;
	int64_t threads =
		rc_min(fit->node->threads, stated_or(fit->c->threads_per_core, RC_ENDLESS));
	int64_t cores = fit->c->tasks_per_core == 1
				? rc_times(tasks, rc_divide_up(v->task_cpus, threads))
				: rc_divide_up(rc_times(tasks, v->task_cpus), threads);

	return rc_min(fit->cores,
		      rc_max(cores, rc_divide_up(rc_times(gpus, v->cpus_per_gpu), threads)));
}

/*
 * Enforced binding takes a core on each socket that so many of the resource are near.  One that is
 * bound to no socket is near them all.
 */
static int64_t sockets_beside(const struct fit *fit, const struct resource *r, int64_t count)
{
	int64_t sockets = bound_sockets(fit->node, r);

	if (!sockets)
		return rc_min(fit->cores, fit->node->sockets);

	int64_t each = rc_divide_up(rc_gres_count(fit->node, r->name), sockets);
	return rc_min(sockets, rc_divide_up(count, rc_max(1, each)));
}

static bool holds_resource(struct fit *fit, const struct resource *r, int64_t *count)
{
	const struct variant *v = fit->v;
	struct offer *offer = &fit->offer;
	int64_t unit_cpus = cpus_per_unit(fit, r);

	if (!holds_count(fit, r, unit_cpus, count))
		return false;
	if (r->is_gpu)
		offer->near_gpus +=
			rc_min(rc_gres_count(fit->node, r->name),
			       v->whole_nodes ? RC_ENDLESS : stated_or(r->per_node, r->per_job));

	int64_t tasks = tasks_beside(fit, r, unit_cpus, count),
		cpus = rc_times(tasks, v->task_cpus);
	if (!holds(fit, "tasks with their generic resources", lot_of_tasks(fit), tasks))
		return false;
	if (r->per_task)
		offer->most_tasks = rc_min(offer->most_tasks, tasks);
	if ((r->is_gpu && v->cpus_per_gpu) || fit->c->binding == BINDING_ENFORCED) {
		int64_t cores = rc_max(
			cores_beside(fit, tasks, r->is_gpu ? *count : 0),
			fit->c->binding == BINDING_ENFORCED ? sockets_beside(fit, r, *count) : 0);

		offer->least_cpus = rc_times(cores, offer->threads);
		cpus = rc_max(cpus, offer->least_cpus);
	}
	limit_cpus(fit, cpus,
		   r->is_gpu ? "with the GPUs that it gets" : "with its generic resources");
	return true;
}

bool holds_resources(struct fit *fit)
{
	const struct component *c = fit->c;
	size_t need = 1;

	for (const struct resource *r = c->resources; r && r < c->resources + c->resource_count;
	     r++) {
		int64_t count;

		if (!holds_resource(fit, r, &count))
			return false;
		if (r->per_job)
			fit->offer.gives.of[need++] = rc_min(count, MAX_GIVEN);
	}
	return true;
}
