#include "rc-check-hetjob/fit/pick.h"

#include "rc-check-hetjob/fit/network.h"

/* Among nodes of one weight, those with more of the GPUs that the job asks for come first. */
enum { GPU_RANKS = 256 };

void add_to_heap(const struct pick *p, struct heap *heap, size_t s)
{
	int64_t nodes = free_nodes(p, s);

	heap->nodes += nodes;
	for (size_t need = 0; nodes && need < MAX_NEEDS && p->v->needs.of[need]; need++)
		heap->total.of[need] =
			rc_plus(heap->total.of[need], nodes * offered(p, s)->gives.of[need]);
}

bool covers(const struct supply *supply, const struct supply *lacking)
{
	for (size_t need = 0; need < MAX_NEEDS; need++)
		if (supply->of[need] < lacking->of[need])
			return false;
	return true;
}

bool suffices(const struct pick *p, const struct heap *heap)
{
	return heap->nodes >= p->least && covers(&heap->total, &p->lacking);
}

static bool is_met(const struct pick *p)
{
	return covers(&(struct supply){ 0 }, &p->lacking);
}

bool is_done(const struct pick *p)
{
	return p->room <= 0 || (p->wanted <= 0 && is_met(p));
}

int64_t weight_of(const struct pick *p, size_t s)
{
	int64_t weight = p->job->segments[s].node->weight;

	return rc_min(weight == RC_UNSET ? 1 : weight, UINT32_MAX) * GPU_RANKS +
	       rc_max(0, GPU_RANKS - 1 - offered(p, s)->near_gpus);
}

int64_t next_weight(const struct pick *p, int64_t last)
{
	int64_t next = RC_ENDLESS;

	if ((p->job->budget -= (long)p->job->segment_count) <= 0)
		return next;
	for (size_t s = 0; s < p->job->segment_count; s++)
		if (free_nodes(p, s) && weight_of(p, s) > last)
			next = rc_min(next, weight_of(p, s));
	return next;
}

/* Counts nodes that are no longer free as the pick's. */
static void add_lot(struct pick *p, struct lot lot)
{
	for (size_t need = 0; need < MAX_NEEDS; need++)
		p->lacking.of[need] -= lot.nodes * offered(p, lot.segment)->gives.of[need];
	p->wanted -= lot.nodes;
	p->least -= lot.nodes;
	p->room -= lot.nodes;
	p->lots = rc_grow(p->job->arena, p->lots, p->lot_count, sizeof *p->lots);
	p->lots[p->lot_count++] = lot;
}

void take(struct pick *p, size_t s, int64_t count, bool from_end)
{
	if (count <= 0)
		return;
	if (from_end)
		p->free[s].end -= count;
	else
		p->free[s].first += count;
	add_lot(p, (struct lot){ s, count });
}

struct pick begin_part(const struct pick *p, int64_t nodes)
{
	size_t count = p->job->segment_count;
	struct pick part = *p;

	part.barred = memcpy(rc_alloc(p->job->arena, count, sizeof *p->barred), p->barred,
			     count * sizeof *p->barred);
	part.lacking = (struct supply){ 0 };
	part.wanted = part.least = part.room = nodes;
	part.lots = NULL;
	part.lot_count = 0;
	return part;
}

void add_part(struct pick *p, const struct pick *part)
{
	for (size_t i = 0; i < part->lot_count; i++)
		add_lot(p, part->lots[i]);
}

void fill(struct pick *p, size_t s, bool from_end, bool choosy)
{
	const struct supply *gives = &offered(p, s)->gives;
	int64_t count = p->wanted, most = rc_min(free_nodes(p, s), p->room);

	for (size_t need = 0; most > 0 && need < MAX_NEEDS; need++)
		if (p->lacking.of[need] > 0)
			count = rc_max(count, gives->of[need] ? rc_divide_up(p->lacking.of[need],
									     gives->of[need])
							      : most);
	count = rc_min(count, most);
	if (choosy && count == p->room && count * gives->of[0] < p->lacking.of[0])
		count--;
	take(p, s, count, from_end);
}

static bool take_required(struct pick *p)
{
	for (size_t s = 0; p->c->listed.len && s < p->job->segment_count; s++) {
		if (!is_required(p->c, &p->job->segments[s]))
			continue;
		if (free_nodes(p, s) < size_of(&p->job->segments[s]))
			return false;
		take(p, s, free_nodes(p, s), false);
	}
	return true;
}

static void pick_in_order(struct pick *p, bool backwards)
{
	size_t count = p->job->segment_count;

	for (int64_t weight = -1; !is_done(p) && (weight = next_weight(p, weight)) < RC_ENDLESS;)
		for (size_t i = 0; i < count && !is_done(p); i++)
			if (weight_of(p, backwards ? count - 1 - i : i) == weight)
				fill(p, backwards ? count - 1 - i : i, backwards, false);
}

/* On an idle cluster, a node's only load is the cores that it keeps for the system. */
static void pick_least_loaded(struct pick *p)
{
	size_t count = p->job->segment_count;

	for (int64_t weight = -1; !is_done(p) && (weight = next_weight(p, weight)) < RC_ENDLESS;)
		for (int loaded = 0; loaded <= 1; loaded++)
			for (size_t s = 0; s < count && !is_done(p); s++)
				if (weight_of(p, s) == weight &&
				    (p->job->segments[s].node->spec_cpus > 0) == loaded)
					fill(p, s, false, false);
}

/* A node that the network lacks cannot be had, even alone. */
static void keep_to_network(struct pick *p)
{
	const struct network *n = p->v->network;
	bool *known = rc_alloc(p->job->arena, p->job->segment_count, sizeof *known);

	for (const struct branch *b = n->branches; b < n->branches + n->count; b++)
		for (size_t s = 0, at = 0; b->level == 0 && next_segment(b, &at, &s); s++)
			known[s] = true;
	for (size_t s = 0; s < p->job->segment_count; s++)
		p->barred[s] |= !known[s];
}

/* These ways stop at one node a task, counting the tasks of only the fewest nodes. */
static void keep_to_tasks(struct pick *p)
{
	const struct variant *v = p->v;
	int64_t tasks = stated_or(v->tasks, rc_times(v->min_nodes, v->tasks_per_node));

	if (tasks && tasks < v->max_nodes)
		p->room -= v->max_nodes - rc_max(tasks, v->min_nodes);
}

/* Takes the rest in the one of Slurm's ways that applies. */
static bool pick_rest(struct pick *p)
{
	const struct rc_cluster_index *view = p->job->view;
	const struct variant *v = p->v;
	bool by_network = follows_network(p->job, p->c, v);

	if (v->one_node && p->job->asker->release >= 2605) {
		if (by_network)
			keep_to_network(p);
		pick_in_order(p, false);
	} else if (by_network) {
		if (!pick_branches(p))
			return false;
	} else if (rc_has(&p->c->request, RC_SPREAD)) {
		keep_to_tasks(p);
		pick_in_order(p, false);
	} else if (v->partition->least_loaded || rc_selects(view, "CR_LLN")) {
		keep_to_tasks(p);
		pick_least_loaded(p);
	} else if (v->cpus == 1 && v->wanted_nodes == 1 &&
		   rc_listed(view->config->scheduler_options, "pack_serial_at_end")) {
		pick_in_order(p, true);
	} else {
		pick_runs(p);
	}
	return p->least <= 0 && (p->room >= 0 || by_network) && is_met(p);
}

/* Each counted feature first gets nodes of its own, picked like a job of that size. */
static bool take_counted(struct pick *p)
{
	for (size_t i = 0; i < p->v->counted.len; i++) {
		size_t need = first_counted_need(p->c) + i;
		int64_t nodes = p->c->listed.len ? p->lacking.of[need] : p->v->needs.of[need];
		struct pick part = begin_part(p, nodes);

		if (nodes <= 0)
			continue;
		part.room = p->v->max_nodes;
		for (size_t s = 0; s < p->job->segment_count; s++)
			part.barred[s] |= !offered(p, s)->gives.of[need];
		if (!pick_rest(&part))
			return false;
		add_part(p, &part);
	}
	return true;
}

static bool has_resource_by_tasks(const struct component *c)
{
	for (const struct resource *r = c->resources; r && r < c->resources + c->resource_count;
	     r++)
		if (r->per_job && !r->per_node &&
		    (r->per_task || (r->is_gpu && rc_has(&c->request, RC_TASKS_PER_GPU))))
			return true;
	return false;
}

/*
 * Slurm hands out the GPUs of only as many tasks as its count of the job's CPUs pays for, or else
 * of one on each node.  That count can be short; see count_cpus.
 */
static bool serves_all_tasks(const struct pick *p)
{
	const struct component *c = p->c;
	int64_t cpus = rc_max(c->asked.cpus, rc_times(p->v->cpus_per_gpu, c->usage.gpus.job.least));
	int64_t paid = rc_has(&c->request, RC_OVERCOMMIT) ? cpus : cpus / c->asked.task_cpus;

	return !has_resource_by_tasks(c) ||
	       c->usage.tasks.job.least <= rc_max(paid, p->v->min_nodes - p->least);
}

bool pick_nodes(struct pick *p)
{
	return take_required(p) && take_counted(p) && pick_rest(p) && serves_all_tasks(p);
}
