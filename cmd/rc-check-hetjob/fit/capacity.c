/* The CPUs that one node can give a variant, given its cores and its memory. */
#include "core/text.h"
#include "rc-check-hetjob/fit/offer.h"

bool holds(struct fit *fit, const char *what, int64_t need, int64_t have)
{
	struct misfit *nearest = &fit->v->misfit;

	fit->stage++;
	if (need > have && fit->view == EVER &&
	    (fit->stage > nearest->stage || (fit->stage == nearest->stage && have > nearest->have)))
		*nearest = (struct misfit){ fit->stage, what, need, have, fit->offer.limiter };
	return need <= have;
}

void limit_cpus(struct fit *fit, int64_t cpus, const char *limiter)
{
	if (cpus >= fit->offer.gives.of[0])
		return;
	fit->offer.gives.of[0] = rc_max(0, cpus);
	fit->offer.limiter = limiter ? limiter : fit->offer.limiter;
}

int64_t lot_of_tasks(const struct fit *fit)
{
	const struct rc_request *request = &fit->c->request;
	const struct variant *v = fit->v;
	int64_t lot =
		stated_or(v->tasks_per_node, stated_or(rc_number(request, RC_TASKS_PER_SOCKET),
						       fit->c->tasks_per_core));

	if (lot)
		return lot;
	if (rc_has(request, RC_TASKS_PER_GPU))
		return rc_has(request, RC_NODES) && v->min_nodes == v->max_nodes
			       ? rc_max(1, v->tasks / v->min_nodes)
			       : rc_number(request, RC_TASKS_PER_GPU);
	return v->one_node ? rc_max(1, v->tasks) : 1;
}

/* What Slurm asks of a node's configuration, before it counts anything. */
static bool holds_layout(struct fit *fit)
{
	const struct rc_request *request = &fit->c->request;
	const struct rc_nodes *node = fit->node;
	const struct variant *v = fit->v;

	return holds(fit, "threads per core", rc_number(request, RC_THREADS_PER_CORE),
		     rc_max(node->threads, node->hardware_threads)) &&
	       (node->sockets < 1 ||
		(holds(fit, "sockets", rc_number(request, RC_SOCKETS_PER_NODE), node->sockets) &&
		 holds(fit, "cores per socket", rc_number(request, RC_CORES_PER_SOCKET),
		       rc_divide_up(node->cpus / node->threads, node->sockets)))) &&
	       (node->cores < 1 ||
		holds(fit, "CPUs in one socket", rc_number(request, RC_TASKS_PER_SOCKET),
		      rc_times(node->cores, node->threads))) &&
	       (node->disk_bytes == RC_UNSET ||
		holds(fit, "MiB of disk", rc_divide_up(rc_number(request, RC_DISK), RC_MIB),
		      node->disk_bytes / RC_MIB)) &&
	       (node->ram_bytes == RC_UNSET || v->counts_memory ||
		holds(fit, "MiB of memory", rc_max(v->cpu_bytes, v->node_bytes) / RC_MIB,
		      (node->ram_bytes + rc_max(0, node->spec_ram_bytes)) / RC_MIB));
}

/* Under CR_ONE_TASK_PER_CORE, the CPUs that come with GPUs are still threads. */
static void count_threads(struct fit *fit)
{
	const struct variant *v = fit->v;
	int64_t all = fit->node->threads, per_core = fit->c->tasks_per_core;
	int64_t asked = rc_min(all, stated_or(fit->c->threads_per_core, all));
	int64_t threads = per_core ? rc_min(asked, rc_times(per_core, v->task_cpus)) : asked;

	if (v->cpus_per_gpu && rc_selects(fit->job->view, "CR_ONE_TASK_PER_CORE"))
		threads = all;
	fit->offer.threads = threads;
	fit->offer.socket_cpus = v->unit == SOCKETS ? fit->cores * all : 0;
	fit->offer.gives.of[0] = fit->node->cpus;
	limit_cpus(fit, fit->cores * all, "as some cores are set aside");
	limit_cpus(fit, fit->cores * threads, "at one thread per core");
	if (per_core == 1 && v->task_cpus > threads && !fit->c->resource_count)
		limit_cpus(fit, fit->cores / rc_divide_up(v->task_cpus, threads) * v->task_cpus,
			   "at one task per core");
}

static bool holds_cpus(struct fit *fit)
{
	const struct rc_partition *p = fit->v->partition;
	const struct rc_nodes *node = fit->node;
	const struct variant *v = fit->v;
	int64_t per_socket = rc_number(&fit->c->request, RC_TASKS_PER_SOCKET);
	int64_t sockets = stated_or(node->sockets, node->cpus), most = p->max_cpus_per_node;
	int64_t tasks = rc_has(&fit->c->request, RC_OVERCOMMIT)
				? rc_max(1, v->tasks_per_node)
				: rc_max(lot_of_tasks(fit),
					 v->one_node && !v->tasks_per_node ? v->tasks : 1);
	int64_t open_cores = p->max_cpus_per_socket > 0
				     ? rc_times(p->max_cpus_per_socket / node->threads, sockets)
				     : RC_ENDLESS;

	count_threads(fit);
	limit_cpus(fit, rc_times(open_cores, fit->offer.threads), "under MaxCPUsPerSocket");
	if (per_socket)
		limit_cpus(fit, rc_times(rc_times(per_socket, sockets), v->task_cpus),
			   "under its tasks per socket");
	if (v->tasks_per_node && !v->whole_nodes && !fit->c->resource_count)
		limit_cpus(fit, rc_times(v->tasks_per_node, v->task_cpus),
			   "under its tasks per node");
	if (!holds(fit, "CPUs", v->node_cpus, fit->offer.gives.of[0]))
		return false;
	if (most != RC_UNSET && v->whole_nodes &&
	    !holds(fit, "CPUs for exclusive use",
		   rc_min(node->cpus, rc_times(open_cores, node->threads)), most))
		return false;
	/* Before 26.05, the cores that are kept for the system counted against the limit. */
	if (most != RC_UNSET && most < node->cpus + rc_max(0, node->spec_cpus))
		limit_cpus(
			fit,
			most - (fit->job->asker->release < 2605 ? rc_max(0, node->spec_cpus) : 0),
			"under MaxCPUsPerNode");
	return holds(fit, "CPUs", rc_times(tasks, v->task_cpus), fit->offer.gives.of[0]);
}

int64_t paying_cpus(const struct component *c, const struct variant *v, const struct rc_nodes *node,
		    int64_t cpus)
{
	int64_t threads = c->threads_per_core;

	return v->unit != CPUS && threads && threads < node->threads
		       ? cpus / node->threads * threads
		       : cpus;
}

static bool holds_cpu_memory(struct fit *fit, int64_t bytes)
{
	const struct variant *v = fit->v;
	const struct rc_nodes *node = fit->node;
	int64_t cpus = fit->offer.gives.of[0], step = v->unit == CPUS ? 1 : fit->offer.threads;
	int64_t cpu_bytes = v->cpu_bytes;
	int64_t least = rc_times(v->task_cpus, stated_or(v->tasks_per_node, 1));

	if (v->whole_nodes) {
		if (rc_times(cpu_bytes, paying_cpus(fit->c, v, node, node->cpus)) > bytes)
			fit->offer.on_paper =
				"as memory per CPU is charged for every CPU of a whole node";
		return holds(fit, "MiB of memory",
			     rc_times(cpu_bytes, cpus - cpus % v->task_cpus) / RC_MIB,
			     bytes / RC_MIB);
	}
	if (v->unit != CPUS && fit->c->tasks_per_core == 1 && v->task_cpus == 1) {
		cpu_bytes = rc_times(cpu_bytes, node->threads);
		step = 1;
	}
	if (v->one_node && !rc_has(&fit->c->request, RC_OVERCOMMIT))
		least = rc_max(least, v->cpus);
	cpus -= rc_divide_up(rc_max(0, cpus - bytes / cpu_bytes), step) * step;
	if (cpus < least)
		return holds(
			fit, "MiB of memory",
			rc_max(bytes + RC_MIB,
			       rc_times(cpu_bytes, rc_times(rc_divide_up(least, step), step))) /
				RC_MIB,
			bytes / RC_MIB);
	limit_cpus(fit, cpus, "for lack of memory");
	if (rc_times(v->cpu_bytes, v->node_cpus) > bytes)
		fit->offer.on_paper =
			"as no node has the memory for the fewest CPUs that it may get";
	return true;
}

static bool holds_memory(struct fit *fit)
{
	const struct variant *v = fit->v;
	int64_t bytes = fit->node->ram_bytes;

	if (bytes == RC_UNSET || !v->counts_memory)
		return true;
	fit->offer.limiter = v->cpu_bytes ? fit->offer.limiter : NULL;
	return v->cpu_bytes ? holds_cpu_memory(fit, bytes)
			    : holds(fit, "MiB of memory", v->node_bytes / RC_MIB, bytes / RC_MIB);
}

bool measure(struct fit *fit)
{
	const struct rc_nodes *node = fit->node;
	struct variant *v = fit->v;

	if ((v->features && !holds(fit, NULL, 1, has_features(node, v->features))) ||
	    !holds_layout(fit))
		return false;
	v->has_candidate |= v->node_cpus <= node->cpus + rc_max(0, node->spec_cpus) &&
			    (node->ram_bytes == RC_UNSET ||
			     rc_max(v->cpu_bytes, v->node_bytes) <=
				     node->ram_bytes + rc_max(0, node->spec_ram_bytes));
	if (!holds_cpus(fit) || !holds_memory(fit))
		return false;
	fit->offer.most_tasks = stated_or(v->tasks_per_node, RC_ENDLESS);
	if (!holds_resources(fit))
		return false;
	fit->offer.gives.of[0] -= fit->offer.gives.of[0] % v->task_cpus * !fit->offer.least_cpus;
	for (size_t i = 0; i < v->counted.len; i++)
		fit->offer.gives.of[first_counted_need(fit->c) + i] =
			has_features(node, v->counted.items[i].text);
	return fit->offer.gives.of[0] > 0;
}
