/*
 * A model of the backfill planner.  It takes the components one at a time, picks nodes for each as
 * if it were the last, in every partition that it lists, and never revisits a choice.
 */
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/fit/fit.h"

struct turn {
	struct component *component;
	size_t first, end; /* its variants in one partition */
	int64_t tier, priority;
};

/* One attempt to pick nodes.  They are taken from either end of a segment's free span. */
struct pick {
	struct job *job;
	const struct component *c;
	const struct variant *v;
	struct rc_span *free;
	bool *barred;
	struct supply lacking;
	int64_t wanted, least, room; /* nodes */
};

/* Neighbouring usable nodes of one weight: segments from first up to end. */
struct run {
	size_t first, end;
	size_t anchor; /* its first required segment, or end */
	int64_t nodes, weight;
	struct supply total;
};

static int64_t free_nodes(const struct pick *p, size_t s)
{
	return p->v->gives[s].of[0] && !p->barred[s] ? p->free[s].end - p->free[s].first : 0;
}

static bool covers(const struct supply *supply, const struct supply *lacking)
{
	for (size_t need = 0; need < MAX_NEEDS; need++)
		if (supply->of[need] < lacking->of[need])
			return false;
	return true;
}

static bool is_met(const struct pick *p)
{
	return covers(&(struct supply){ 0 }, &p->lacking);
}

static void take(struct pick *p, size_t s, int64_t count, bool from_end)
{
	struct rc_span *free = &p->free[s];

	*(from_end ? &free->end : &free->first) += from_end ? -count : count;
	for (size_t need = 0; need < MAX_NEEDS; need++)
		p->lacking.of[need] -= count * p->v->gives[s].of[need];
	p->wanted -= count;
	p->least -= count;
	p->room -= count;
}

/* Takes nodes while anything is lacking.  Without an anchor, the last one allowed must do for the
 * CPUs. */
static void fill(struct pick *p, size_t s, bool from_end, bool anchored)
{
	const struct supply *gives = &p->v->gives[s];
	int64_t count = p->wanted, most = rc_min(free_nodes(p, s), p->room);

	for (size_t need = 0; need < MAX_NEEDS; need++)
		if (p->lacking.of[need] > 0)
			count = rc_max(count, gives->of[need] ? rc_divide_up(p->lacking.of[need],
									     gives->of[need])
							      : most);
	count = rc_min(count, most);
	if (!anchored && count == p->room && count * gives->of[0] < p->lacking.of[0])
		count--;
	if (count > 0)
		take(p, s, count, from_end);
}

static int64_t weight_of(const struct pick *p, size_t s)
{
	int64_t weight = p->job->segments[s].node->weight;

	return weight == RC_UNSET ? 1 : weight;
}

static bool next_run(const struct pick *p, struct run *run)
{
	const struct segment *segments = p->job->segments;
	size_t s = run->end, count = p->job->segment_count;

	while (s < count && !free_nodes(p, s) && !is_required(p->c, &segments[s]))
		s++;
	*run = (struct run){ s, s, count };
	for (; s < count; run->end = ++s) {
		bool required = is_required(p->c, &segments[s]);

		if (!required && (!free_nodes(p, s) ||
				  (s > run->first && p->free[s].first > segments[s].span.first)))
			break;
		if (run->nodes && weight_of(p, s) != run->weight)
			break;
		run->anchor = required && run->anchor == count ? s : run->anchor;
		if (required)
			continue;
		run->weight = weight_of(p, s);
		run->nodes += free_nodes(p, s);
		for (size_t need = 0; need < MAX_NEEDS; need++)
			run->total.of[need] = rc_plus(run->total.of[need],
						      free_nodes(p, s) * p->v->gives[s].of[need]);
		if (p->free[s].end < segments[s].span.end) {
			run->end = s + 1;
			break;
		}
	}
	return run->first < count;
}

static bool suffices(const struct pick *p, const struct run *run)
{
	return run->nodes >= p->least && covers(&run->total, &p->lacking);
}

/* The lowest weight; then the fewest CPUs that suffice, or else the most. */
static bool is_better(const struct pick *p, const struct run *run, const struct run *best)
{
	size_t none = p->job->segment_count;

	if (!best->nodes || (best->anchor == none && run->anchor != none) ||
	    run->weight < best->weight)
		return true;
	if (run->weight > best->weight)
		return false;
	if (suffices(p, run))
		return !suffices(p, best) || run->total.of[0] < best->total.of[0];
	return run->total.of[0] > best->total.of[0];
}

static void use_run(struct pick *p, const struct run *run)
{
	size_t smallest = run->end;

	if (run->anchor < run->end) {
		for (size_t s = run->anchor; s < run->end; s++)
			fill(p, s, false, true);
		for (size_t s = run->anchor; s-- > run->first;)
			fill(p, s, true, true);
		return;
	}
	for (size_t s = run->first; s < run->end && p->wanted <= 1; s++)
		if (covers(&p->v->gives[s], &p->lacking) &&
		    (smallest == run->end || p->v->gives[s].of[0] < p->v->gives[smallest].of[0]))
			smallest = s;
	for (size_t s = run->first; s < run->end; s++)
		if (smallest == run->end || s == smallest)
			fill(p, s, false, false);
}

/* The nodes of each counted feature come first. */
static void take_counted(struct pick *p)
{
	size_t need = 1;

	for (size_t i = 0; i < p->c->resource_count; i++)
		need += p->c->resources[i].per_job > 0;
	for (; need < MAX_NEEDS; need++)
		for (size_t s = 0; s < p->job->segment_count && p->lacking.of[need] > 0; s++)
			if (p->v->gives[s].of[need])
				take(p, s,
				     rc_min(p->room, rc_min(p->lacking.of[need], free_nodes(p, s))),
				     false);
}

static bool pick_nodes(struct pick *p)
{
	for (size_t s = 0; s < p->job->segment_count; s++) {
		if (!is_required(p->c, &p->job->segments[s]))
			continue;
		if (free_nodes(p, s) < size_of(&p->job->segments[s]))
			return false;
		take(p, s, free_nodes(p, s), false);
	}
	take_counted(p);
	while (p->room > 0 && (p->wanted > 0 || !is_met(p)) &&
	       (p->job->budget -= (long)p->job->segment_count) > 0) {
		struct run best = { 0 }, run = { 0 };

		while (next_run(p, &run))
			if (run.nodes && is_better(p, &run, &best))
				best = run;
		if (!best.nodes)
			break;
		use_run(p, &best);
		for (size_t s = best.first; s < best.end; s++)
			p->barred[s] = true;
	}
	return p->least <= 0 && p->room >= 0 && is_met(p);
}

/* After a failure, Slurm tries again without the weakest nodes.  False if none is left to drop. */
static bool drop_weakest(const struct job *job, const struct component *c, const struct variant *v,
			 bool *dropped)
{
	size_t weakest = job->segment_count;

	for (size_t s = 0; s < job->segment_count; s++)
		if (v->gives[s].of[0] && !dropped[s] && !is_required(c, &job->segments[s]) &&
		    (weakest == job->segment_count ||
		     v->gives[s].of[0] + v->gives[s].of[1] <
			     v->gives[weakest].of[0] + v->gives[weakest].of[1]))
			weakest = s;
	return weakest < job->segment_count && (dropped[weakest] = true);
}

struct board {
	struct rc_span *free, *trial;
	bool *dropped, *barred;
};

/* Whether all the free nodes together would do.  If not, no attempt with fewer can. */
static bool has_enough(const struct job *job, const struct variant *v, const struct rc_span *free)
{
	struct supply total = { 0 };
	int64_t nodes = 0;

	for (size_t s = 0; s < job->segment_count; s++) {
		int64_t count = v->gives[s].of[0] ? free[s].end - free[s].first : 0;

		nodes += count;
		for (size_t need = 0; need < MAX_NEEDS; need++)
			total.of[need] = rc_plus(total.of[need], count * v->gives[s].of[need]);
	}
	return nodes >= v->min_nodes && covers(&total, &v->needs);
}

/* Gives the component the nodes that its trial has taken. */
static void commit(struct job *job, struct component *c, const struct variant *v,
		   const struct board *board)
{
	struct rc_spans nodes = { 0 };

	for (size_t s = 0; s < job->segment_count; s++) {
		struct rc_span before = board->free[s], after = board->trial[s];

		rc_add_span(job->arena, &nodes, (struct rc_span){ before.first, after.first });
		rc_add_span(job->arena, &nodes, (struct rc_span){ after.end, before.end });
		board->free[s] = after;
	}
	rc_sort_spans(&nodes);
	for (size_t i = 0; i < nodes.len; i++)
		rc_add_span(job->arena, &c->planned, nodes.items[i]);
	rc_sort_spans(&c->planned);
	if (!c->chosen) {
		c->chosen = v;
		c->nodes = nodes;
	}
}

static bool plan_variant(struct job *job, struct component *c, const struct variant *v,
			 const struct board *board)
{
	size_t count = job->segment_count;

	if (!has_enough(job, v, board->free))
		return false;
	memset(board->dropped, 0, count * sizeof *board->dropped);
	do {
		struct pick p = { job,
				  c,
				  v,
				  board->trial,
				  board->barred,
				  v->needs,
				  v->needs.of[1] && !v->counted.len ? v->min_nodes
								    : v->wanted_nodes,
				  v->min_nodes,
				  v->max_nodes };

		memcpy(p.free, board->free, count * sizeof *p.free);
		memcpy(p.barred, board->dropped, count * sizeof *p.barred);
		if (pick_nodes(&p)) {
			commit(job, c, v, board);
			return true;
		}
	} while ((job->budget -= (long)count) > 0 && drop_weakest(job, c, v, board->dropped));
	return false;
}

static int compare_turns(const void *left, const void *right)
{
	const struct turn *a = left, *b = right;

	if (a->tier != b->tier)
		return a->tier > b->tier ? -1 : 1;
	if (a->priority != b->priority)
		return a->priority > b->priority ? -1 : 1;
	if (a->component != b->component)
		return a->component < b->component ? -1 : 1;
	return a->first < b->first ? -1 : 1;
}

/* The size factor is the mean of a job's share of the nodes and its share of the CPUs. */
static int64_t priority_of(const struct job *job, const struct variant *v)
{
	struct rc_list factors = job->view->config->priority;
	int64_t nodes = 0, cpus = 0;

	if (!rc_listed(factors, "large") && !rc_listed(factors, "small"))
		return 0;
	for (size_t s = 0; s < job->segment_count; s++) {
		nodes += size_of(&job->segments[s]);
		cpus += size_of(&job->segments[s]) * job->segments[s].node->cpus;
	}

	int64_t size = rc_plus(rc_times(v->min_nodes, cpus), rc_times(v->cpus, nodes));
	return rc_listed(factors, "small") ? -size : size;
}

static size_t list_turns(struct job *job, struct turn **turns)
{
	size_t count = 0;

	for (struct component *c = job->components; c < job->components + job->count; c++) {
		for (size_t first = 0, end; first < c->variant_count; first = end) {
			const struct variant *v = &c->variants[first];

			for (end = first;
			     end < c->variant_count && c->variants[end].partition == v->partition;)
				end++;
			*turns = rc_grow(job->arena, *turns, count, sizeof **turns);
			(*turns)[count++] =
				(struct turn){ c, first, v->closed ? first : end,
					       v->partition->tier == RC_UNSET ? 1
									      : v->partition->tier,
					       priority_of(job, v) };
		}
	}
	if (count)
		qsort(*turns, count, sizeof **turns, compare_turns);
	return count;
}

const struct component *run_planner(struct job *job)
{
	size_t segments = job->segment_count;
	struct board board = { rc_alloc(job->arena, segments, sizeof(struct rc_span)),
			       rc_alloc(job->arena, segments, sizeof(struct rc_span)),
			       rc_alloc(job->arena, segments, sizeof(bool)),
			       rc_alloc(job->arena, segments, sizeof(bool)) };
	struct turn *turns = NULL;
	size_t count = list_turns(job, &turns);

	for (size_t s = 0; s < segments; s++)
		if (!job->segments[s].node->down)
			board.free[s] = job->segments[s].span;
	for (size_t t = 0; t < count; t++)
		for (size_t i = turns[t].first; i < turns[t].end; i++)
			if (plan_variant(job, turns[t].component, &turns[t].component->variants[i],
					 &board))
				break;
	for (size_t t = 0; t < count; t++)
		if (!turns[t].component->chosen)
			return turns[t].component;
	return NULL;
}
