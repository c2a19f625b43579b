/* Measures what a node of each segment can give each variant. */
#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/fit/fit.h"
#include "record/gres.h"
#include "record/usage.h"

/* Cells of the table of variants by segments, at 64 bytes each. */
enum { MAX_CELLS = 1000000 };

/* No node gives more of anything, which keeps the solver's products within range. */
#define MAX_GIVEN (INT64_C(1) << 38)

struct fit {
	const struct job *job;
	const struct component *c;
	struct variant *v;
	const struct rc_nodes *node;
	int stage;
};

int64_t resource_count(const struct rc_nodes *node, const char *name)
{
	int64_t count = 0;

	for (size_t i = 0; i < node->gres.len; i++) {
		const char *type = rc_after(node->gres.items[i].text, name);

		if (type && (!*type || *type == ':'))
			count = rc_plus(count, node->gres.items[i].number);
	}
	return count;
}

/* Where the record does not say, the reading that refuses least. */
static bool in_whole_cores(const struct job *job)
{
	return rc_selects(job->view, "CR_CORE") || rc_selects(job->view, "CR_SOCKET");
}

static int64_t threads_asked(const struct component *c, const struct rc_nodes *node)
{
	const char *hint = rc_text(&c->request, RC_HINT);

	if (hint && rc_choice("multithread", hint) < 0)
		return 1;
	return rc_has(&c->request, RC_THREADS_PER_CORE)
		       ? rc_number(&c->request, RC_THREADS_PER_CORE)
		       : node->threads;
}

int64_t used_threads(const struct job *job, const struct component *c, const struct variant *v,
		     const struct rc_nodes *node)
{
	int64_t tasks = rc_number(&c->request, RC_TASKS_PER_CORE),
		threads = rc_min(node->threads, threads_asked(c, node));

	if (!tasks && rc_selects(job->view, "CR_ONE_TASK_PER_CORE") &&
	    !rc_has(&c->request, RC_HINT))
		tasks = 1;
	return tasks ? rc_min(threads, rc_times(tasks, v->task_cpus)) : threads;
}

int64_t billed_cpus(const struct job *job, const struct component *c, const struct variant *v,
		    const struct rc_nodes *node, int64_t cpus)
{
	if (v->whole_nodes)
		return node->cpus;
	return in_whole_cores(job) ? rc_divide_up(cpus, rc_max(1, used_threads(job, c, v, node))) *
					     node->threads
				   : cpus;
}

/* Passes one check, or else notes how near the node came. */
static bool holds(struct fit *fit, const char *what, int64_t need, int64_t have)
{
	struct misfit *nearest = &fit->v->misfit;

	fit->stage++;
	if (need > have &&
	    (fit->stage > nearest->stage || (fit->stage == nearest->stage && have > nearest->have)))
		*nearest = (struct misfit){ fit->stage, what, need, have };
	return need <= have;
}

static bool holds_layout(struct fit *fit)
{
	const struct rc_request *request = &fit->c->request;
	const struct rc_nodes *node = fit->node;
	int64_t most = fit->v->partition->max_cpus_per_node;

	return holds(fit, "threads a core", rc_number(request, RC_THREADS_PER_CORE),
		     node->threads) &&
	       (node->sockets < 1 ||
		(holds(fit, "sockets", rc_number(request, RC_SOCKETS_PER_NODE), node->sockets) &&
		 holds(fit, "cores a socket", rc_number(request, RC_CORES_PER_SOCKET),
		       rc_divide_up(node->cpus / node->threads, node->sockets)))) &&
	       (node->disk_bytes == RC_UNSET ||
		holds(fit, "MiB of disk", rc_divide_up(rc_number(request, RC_DISK), RC_MIB),
		      node->disk_bytes / RC_MIB)) &&
	       (!fit->v->whole_nodes || most == RC_UNSET ||
		holds(fit, "CPUs, being exclusive,", node->cpus, most));
}

static int64_t usable_cpus(const struct fit *fit, int64_t threads)
{
	const struct rc_nodes *node = fit->node;
	const struct variant *v = fit->v;
	int64_t cores = node->cpus / node->threads, cpus = cores * threads;
	int64_t per_socket = rc_number(&fit->c->request, RC_TASKS_PER_SOCKET);

	if (rc_number(&fit->c->request, RC_TASKS_PER_CORE) == 1 && v->task_cpus > threads)
		cpus = cores / rc_divide_up(v->task_cpus, threads) * v->task_cpus;
	if (per_socket && node->sockets > 0)
		cpus = rc_min(cpus, rc_times(per_socket * node->sockets, v->task_cpus));
	return v->partition->max_cpus_per_node == RC_UNSET
		       ? cpus
		       : rc_min(cpus, v->partition->max_cpus_per_node);
}

/* Per-CPU memory is charged for every thread of a core, unless fewer were asked for outright. */
static bool holds_memory(struct fit *fit, int64_t threads, int64_t least_cpus, int64_t *cpus)
{
	const struct rc_nodes *node = fit->node;
	const struct variant *v = fit->v;
	bool by_core = in_whole_cores(fit->job),
	     counted = !fit->job->view->config->select_options.len ||
		       rc_selects(fit->job->view, "CR_CORE_MEM") ||
		       rc_selects(fit->job->view, "CR_CPU_MEM") ||
		       rc_selects(fit->job->view, "CR_SOCKET_MEM");
	int64_t unit_cpus = by_core ? threads : 1;
	int64_t unit_bytes = rc_times(
		v->cpu_bytes,
		by_core && counted ? rc_min(node->threads, threads_asked(fit->c, node)) : 1);
	int64_t units = !counted ? 1 : rc_divide_up(v->whole_nodes ? *cpus : least_cpus, unit_cpus);

	if (node->ram_bytes == RC_UNSET)
		return true;
	if (!holds(fit, "MiB of memory",
		   rc_max(v->node_bytes, rc_times(unit_bytes, units)) / RC_MIB,
		   node->ram_bytes / RC_MIB))
		return false;
	if (unit_bytes && counted)
		*cpus = rc_min(*cpus, rc_times(node->ram_bytes / unit_bytes, unit_cpus));
	return true;
}

static bool holds_resource(struct fit *fit, const struct resource *r, int64_t least_tasks,
			   int64_t *cpus, int64_t *count)
{
	const struct variant *v = fit->v;
	int64_t least = rc_max(rc_max(1, r->per_node), rc_times(r->per_task, least_tasks));

	if (v->max_nodes == 1)
		least = rc_max(least, r->per_job);
	if (!holds(fit, r->label, least, *count = resource_count(fit->node, r->name)))
		return false;
	if (rc_gpu_type(r->name) && v->cpus_per_gpu) {
		if (!holds(fit, "CPUs", rc_times(least, v->cpus_per_gpu), *cpus))
			return false;
		*count = rc_min(*count, *cpus / v->cpus_per_gpu);
	}
	if (rc_gpu_type(r->name) && v->gpu_bytes && fit->node->ram_bytes != RC_UNSET) {
		if (!holds(fit, "MiB of memory",
			   rc_times(v->whole_nodes ? *count : least, v->gpu_bytes) / RC_MIB,
			   fit->node->ram_bytes / RC_MIB))
			return false;
		*count = rc_min(*count, fit->node->ram_bytes / v->gpu_bytes);
	}
	if (r->per_task && !v->cpus_per_gpu)
		*cpus = rc_min(*cpus, rc_times(*count / r->per_task, v->task_cpus));
	return true;
}

static struct supply measure(struct fit *fit)
{
	const struct component *c = fit->c;
	const struct variant *v = fit->v;
	int64_t threads = used_threads(fit->job, c, v, fit->node), cpus = usable_cpus(fit, threads),
		count;
	int64_t least_cpus = rc_max(v->node_cpus, v->max_nodes == 1 ? v->cpus : 0);
	int64_t least_tasks =
		v->max_nodes == 1 ? rc_max(1, c->tasks) : rc_max(1, v->tasks_per_node);
	struct supply gives = { 0 };
	size_t need = 1;

	if ((v->features && !holds(fit, NULL, 1, has_features(fit->node, v->features))) ||
	    !holds_layout(fit) || !holds(fit, "CPUs", least_cpus, cpus) ||
	    !holds_memory(fit, threads, least_cpus, &cpus))
		return gives;
	for (const struct resource *r = c->resources; r && r < c->resources + c->resource_count;
	     r++) {
		if (!holds_resource(fit, r, least_tasks, &cpus, &count))
			return (struct supply){ 0 };
		if (r->per_job)
			gives.of[need++] = rc_min(count, MAX_GIVEN);
	}
	for (size_t i = 0; i < v->counted.len; i++)
		gives.of[need++] = has_features(fit->node, v->counted.items[i].text);
	gives.of[0] = cpus - cpus % v->task_cpus;
	return gives;
}

static bool list_needs(struct job *job, const struct component *c, struct variant *v)
{
	size_t need = 1;

	if (1 + c->resource_count + v->counted.len > MAX_NEEDS)
		return find(job, UNKNOWN,
			    "%s counts more kinds of resource and feature than are modelled",
			    called(job, c));
	for (size_t i = 0; i < c->resource_count; i++)
		if (c->resources[i].per_job)
			v->needs.of[need++] = c->resources[i].per_job;
	for (size_t i = 0; i < v->counted.len; i++)
		v->needs.of[need++] = v->counted.items[i].number;
	return true;
}

static void measure_variant(struct job *job, const struct component *c, struct variant *v)
{
	struct rc_spans members = rc_members_of(job->view, v->partition);

	v->gives = rc_alloc(job->arena, job->segment_count, sizeof *v->gives);
	for (size_t s = 0; s < job->segment_count; s++) {
		int64_t first = job->segments[s].span.first;

		if (contains(members, first) && !contains(c->excluded, first) &&
		    (!c->list_is_pool || contains(c->listed, first)))
			v->gives[s] = measure(&(struct fit){ job, c, v, job->segments[s].node });
		if (v->gives[s].of[0] && job->segments[s].node->ram_bytes == RC_UNSET &&
		    rc_memory_field(&c->request) != RC_NO_FIELD)
			find(job, UNCHECKED,
			     "the cluster record does not give the memory of %.100s",
			     job->segments[s].node->names);
	}
}

bool measure_nodes(struct job *job)
{
	size_t cells = 0;

	cut_segments(job);
	for (struct component *c = job->components; c < job->components + job->count; c++) {
		if ((cells += c->variant_count * job->segment_count) > MAX_CELLS)
			return find(job, UNKNOWN, TOO_LARGE);
		for (size_t i = 0; i < c->variant_count; i++) {
			if (!list_needs(job, c, &c->variants[i]))
				return false;
			measure_variant(job, c, &c->variants[i]);
		}
	}
	job->budget -= (long)cells;
	return true;
}
