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

void take(struct pick *p, size_t s, int64_t count, bool from_end)
{
	struct rc_span *free = &p->free[s];

	if (count <= 0)
		return;
	*(from_end ? &free->end : &free->first) += from_end ? -count : count;
	for (size_t need = 0; need < MAX_NEEDS; need++)
		p->lacking.of[need] -= count * offered(p, s)->gives.of[need];
	p->wanted -= count;
	p->least -= count;
	p->room -= count;
	p->lots = rc_grow(p->job->arena, p->lots, p->lot_count, sizeof *p->lots);
	p->lots[p->lot_count++] = (struct lot){ s, count };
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

/* Each counted feature first gets nodes of its own. */
static bool take_counted(struct pick *p)
{
	size_t need = 1;

	for (size_t i = 0; i < p->c->resource_count; i++)
		need += p->c->resources[i].per_job > 0;
	for (; need < MAX_NEEDS && p->v->needs.of[need]; need++) {
		int64_t left = p->c->listed.len ? p->lacking.of[need] : p->v->needs.of[need];

		for (size_t s = 0; s < p->job->segment_count && left > 0; s++) {
			int64_t count =
				offered(p, s)->gives.of[need] ? rc_min(left, free_nodes(p, s)) : 0;

			take(p, s, count, false);
			left -= count;
		}
		if (left > 0)
			return false;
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

bool pick_nodes(struct pick *p)
{
	const struct rc_cluster_index *view = p->job->view;
	const struct variant *v = p->v;
	bool by_network = follows_network(p->job, p->c, v);

	if (!take_required(p) || !take_counted(p))
		return false;
	if (v->one_node && p->job->asker->release >= 2605) {
		if (by_network)
			keep_to_network(p);
		pick_in_order(p, false);
	} else if (by_network) {
		if (!pick_branches(p))
			return false;
	} else if (rc_has(&p->c->request, RC_SPREAD)) {
		pick_in_order(p, false);
	} else if (v->partition->least_loaded || rc_selects(view, "CR_LLN")) {
		pick_least_loaded(p);
	} else if (v->cpus == 1 && v->wanted_nodes == 1 &&
		   rc_listed(view->config->scheduler_options, "pack_serial_at_end")) {
		pick_in_order(p, true);
	} else {
		pick_runs(p);
	}
	return p->least <= 0 && (p->room >= 0 || by_network) && is_met(p);
}
