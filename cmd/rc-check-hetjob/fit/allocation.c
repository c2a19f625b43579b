/* From the nodes taken to the CPUs, memory and generic resources that Slurm gives on them. */
#include <stdlib.h>

#include "core/text.h"
#include "rc-check-hetjob/fit/offer.h"
#include "rc-check-hetjob/fit/pick.h"
#include "rc-check-hetjob/job/tally.h"

struct dealer {
	const struct pick *p;
	struct allocation *given;
	struct lot *lots; /* in the order of the nodes */
	size_t count;
	int64_t left[MAX_NEEDS]; /* of each resource that is counted for the job */
	int64_t nodes_left;
	bool fits;
};

static void add_lot(struct dealer *d, size_t segment, int64_t nodes, int64_t room)
{
	if (nodes <= 0)
		return;
	d->lots = rc_grow(d->p->job->arena, d->lots, d->count, sizeof *d->lots);
	d->lots[d->count++] = (struct lot){ segment, nodes, room };
}

static int by_segment_then_room(const void *left, const void *right)
{
	const struct lot *a = left, *b = right;

	if (a->segment != b->segment)
		return a->segment < b->segment ? -1 : 1;
	return (a->room < b->room) - (a->room > b->room);
}

/*
 * As it takes nodes, Slurm leaves on each only what the job still lacks, less a core for each to
 * come.
 */
static void set_rooms(struct dealer *d)
{
	const struct pick *p = d->p;
	const struct variant *v = p->v;
	int64_t rest = rc_max(v->cpus, rc_times(v->cpus_per_gpu, p->c->usage.gpus.job.least)),
		to_come = v->min_nodes;

	for (const struct lot *lot = p->lots; lot < p->lots + p->lot_count; lot++) {
		const struct offer *offer = offered(p, lot->segment);
		int64_t all = offer->gives.of[0],
			least = rc_min(all, rc_max(v->node_cpus, offer->least_cpus));

		for (int64_t nodes = lot->nodes, alike; nodes > 0; nodes -= alike) {
			int64_t spare = rest - rc_max(0, to_come - 1) * offer->threads;
			int64_t room = v->whole_nodes ? all : rc_min(all, rc_max(spare, least));

			alike = room == least || v->whole_nodes
					? nodes
					: rc_min(nodes, rc_max(1, spare / all));
			add_lot(d, lot->segment, alike, room);
			rest -= alike * room;
			to_come -= alike;
		}
	}
	if (d->count)
		qsort(d->lots, d->count, sizeof *d->lots, by_segment_then_room);
}

static int64_t count_tasks(const struct dealer *d)
{
	const struct variant *v = d->p->v;
	const struct rc_request *request = &d->p->c->request;
	int64_t nodes = d->given->nodes, gpus = d->p->c->usage.gpus.job.least;

	if (rc_has(request, RC_OVERCOMMIT) && !rc_has(request, RC_VCPUS) &&
	    !rc_has(request, RC_GPUS_PER_TASK))
		return nodes;
	if (v->tasks && (!v->tasks_per_node || d->p->job->asker->release < 2605))
		return v->tasks;
	if (v->tasks_per_node)
		return rc_times(nodes, v->tasks_per_node);
	return rc_max(rc_max(v->cpus, rc_times(nodes, v->node_cpus)),
		      rc_times(gpus, v->cpus_per_gpu)) /
	       v->task_cpus;
}

/*
 * Tasks are dealt in rounds: one to each node, then enough to fill that core, then a core's worth.
 */
static int64_t tasks_after(const struct dealer *d, const struct lot *lot, int64_t round)
{
	int64_t cpus = d->p->v->task_cpus,
		threads = d->p->job->segments[lot->segment].node->threads;
	int64_t tasks = 1 + (round > 0) * (cpus % threads / cpus) +
			rc_max(0, round - 1) * rc_max(1, threads / cpus);

	return rc_min(tasks,
		      rc_max(1, rc_min(lot->room / cpus, offered(d->p, lot->segment)->most_tasks)));
}

static int64_t total_after(const struct dealer *d, int64_t round)
{
	int64_t tasks = 0;

	for (const struct lot *lot = d->lots; lot < d->lots + d->count; lot++)
		tasks += lot->nodes * tasks_after(d, lot, round);
	return tasks;
}

/* So many of a resource on each of the nodes, of whatever types they list first. */
static void give_gres(struct dealer *d, const struct rc_nodes *node, int64_t nodes,
		      const char *name, int64_t count)
{
	for (size_t i = 0; i < node->gres.len && count > 0; i++) {
		const char *own = node->gres.items[i].text;
		int64_t part =
			rc_gres_is(own, name) ? rc_min(count, node->gres.items[i].number) : 0;

		add_gres(d->p->job->arena, &d->given->gres, own, rc_times(nodes, part));
		count -= part;
	}
}

/* Returns the GPUs that the nodes get between them.  A job's total fills the first nodes. */
static int64_t give_resources(struct dealer *d, const struct lot *lot, int64_t nodes, int64_t tasks)
{
	const struct component *c = d->p->c;
	const struct rc_nodes *node = d->p->job->segments[lot->segment].node;
	int64_t gpus = 0;
	size_t need = 0;

	d->nodes_left -= nodes;
	for (size_t i = 0; d->p->v->whole_nodes && i < node->gres.len; i++)
		if (!is_share(node->gres.items[i].text) &&
		    !rc_list_find(&node->unconsumed, node->gres.items[i].text))
			give_gres(d, node, nodes, node->gres.items[i].text,
				  node->gres.items[i].number);
	if (d->p->v->whole_nodes)
		return rc_times(nodes, rc_gres_count(node, "gpu"));
	for (const struct resource *r = c->resources; r && r < c->resources + c->resource_count;
	     r++) {
		int64_t total =
			rc_times(nodes, stated_or(r->per_node, rc_times(tasks, r->per_task)));

		need += r->per_job > 0;
		if (!total)
			d->left[need] -= total = rc_max(
				nodes, rc_min(d->left[need] - d->nodes_left,
					      nodes * offered(d->p, lot->segment)->gives.of[need]));
		give_gres(d, node, nodes - total % nodes, r->name, total / nodes);
		give_gres(d, node, total % nodes, r->name, total / nodes + 1);
		gpus = rc_plus(gpus, r->is_gpu ? total : 0);
	}
	return gpus;
}

/* Tasks of one CPU take a core of each socket in turn, unless the job or the site packs them. */
static bool goes_round_sockets(const struct dealer *d)
{
	const struct rc_request *request = &d->p->c->request;
	const char *distribution = rc_text(request, RC_DISTRIBUTION);
	const char *by_socket = distribution ? strchr(distribution, ':') : NULL;

	if (d->p->v->task_cpus > 1 || d->p->v->tasks_per_node ||
	    rc_has(request, RC_TASKS_PER_SOCKET))
		return false;
	return by_socket ? !rc_after_any_case(by_socket, ":block")
			 : !rc_selects(d->p->job->view, "CR_CORE_DEFAULT_DIST_BLOCK");
}

/* What the tasks' CPUs come to in whole cores or sockets. */
static int64_t billed_cpus(const struct dealer *d, const struct lot *lot, int64_t tasks)
{
	const struct variant *v = d->p->v;
	const struct offer *offer = offered(d->p, lot->segment);
	const struct rc_nodes *node = d->p->job->segments[lot->segment].node;
	int64_t cpus = rc_min(lot->room, rc_max(rc_times(tasks, v->task_cpus), offer->least_cpus));
	int64_t cores = rc_divide_up(cpus, offer->threads),
		socket_cores = rc_divide_up(node->cpus / node->threads, rc_max(1, node->sockets));

	if (v->unit == CPUS)
		return cpus;
	if (d->p->c->tasks_per_core == 1 && v->task_cpus > offer->threads)
		cores = rc_max(cores,
			       cpus / v->task_cpus * rc_divide_up(v->task_cpus, offer->threads));
	if (v->unit == SOCKETS)
		cores = socket_cores *
			(goes_round_sockets(d) ? cores : rc_divide_up(cores, socket_cores));
	return rc_min(node->cpus, cores * node->threads);
}

static void give(struct dealer *d, const struct lot *lot, int64_t nodes, int64_t tasks)
{
	const struct variant *v = d->p->v;
	const struct rc_nodes *node = d->p->job->segments[lot->segment].node;

	if (nodes <= 0)
		return;

	int64_t gpus = give_resources(d, lot, nodes, tasks);
	int64_t cpus = v->whole_nodes ? node->cpus : billed_cpus(d, lot, tasks);
	int64_t held = rc_min(cpus, stated_or(offered(d->p, lot->segment)->socket_cpus, cpus));
	int64_t bytes =
		v->all_memory ? rc_max(0, node->ram_bytes)
			      : rc_max(v->node_bytes,
				       rc_times(paying_cpus(d->p->c, v, node, held), v->cpu_bytes));

	d->given->cpus += nodes * cpus;
	if (!v->counts_memory)
		return;
	d->fits &= v->memory_by_gpu || node->ram_bytes == RC_UNSET || bytes <= node->ram_bytes;
	d->given->ram_bytes =
		rc_plus(d->given->ram_bytes,
			v->memory_by_gpu ? rc_times(gpus, v->gpu_bytes) : rc_times(nodes, bytes));
}

/* The last round that is complete, then what is left to the first nodes. */
static bool deal(struct dealer *d, int64_t tasks)
{
	int64_t low = 0, high = UINT16_MAX + 1;

	if (total_after(d, high) < tasks)
		return false;
	while (low < high) {
		int64_t middle = (low + high + 1) / 2;

		if (total_after(d, middle) <= tasks)
			low = middle;
		else
			high = middle - 1;
	}
	tasks = rc_max(0, tasks - total_after(d, low));
	for (const struct lot *lot = d->lots; lot < d->lots + d->count; lot++) {
		int64_t had = tasks_after(d, lot, low), more = tasks_after(d, lot, low + 1) - had;
		int64_t full = more ? rc_min(lot->nodes, tasks / more) : 0;
		int64_t part = more && full < lot->nodes ? tasks - full * more : 0;

		give(d, lot, full, had + more);
		give(d, lot, part > 0, had + part);
		give(d, lot, lot->nodes - full - (part > 0), had);
		tasks -= full * more + part;
	}
	return true;
}

bool allocate(const struct pick *p, struct allocation *given)
{
	struct dealer d = { p, given, .fits = true };

	*given = (struct allocation){ 0 };
	for (size_t i = 0; i < p->lot_count; i++)
		given->nodes += p->lots[i].nodes;
	d.nodes_left = given->nodes;
	memcpy(d.left, p->v->needs.of, sizeof d.left);
	set_rooms(&d);
	return deal(&d, count_tasks(&d)) && d.fits;
}
