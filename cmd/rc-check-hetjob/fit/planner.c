/*
 * A model of Slurm's choice of nodes.  The backfill planner takes the components one at a time,
 * picks nodes for each as if it were the last, in every partition that it lists, and never revisits
 * a choice.
 */
#include <stdlib.h>

#include "rc-check-hetjob/fit/offer.h"
#include "rc-check-hetjob/fit/pick.h"
#include "rc-check-hetjob/fit/priority.h"

struct turn {
	struct component *component;
	size_t first, end; /* its variants that differ only in their alternative features */
	int64_t tier, priority, place;
};

struct board {
	struct job *job;
	enum view view;
	bool on_paper;
	struct rc_span *free, *trial;
	bool *dropped, *barred;
};

static struct board set_up(struct job *job, enum view view)
{
	size_t count = job->segment_count;
	struct board board = { job,
			       view,
			       false,
			       rc_alloc(job->arena, count, sizeof(struct rc_span)),
			       rc_alloc(job->arena, count, sizeof(struct rc_span)),
			       rc_alloc(job->arena, count, sizeof(bool)),
			       rc_alloc(job->arena, count, sizeof(bool)) };

	for (size_t s = 0; s < count; s++)
		board.free[s] = job->segments[s].span;
	return board;
}

/* A job that counts a resource in all takes no more nodes than it must. */
static void begin(const struct board *board, const struct component *c, const struct variant *v,
		  enum view view, struct pick *p)
{
	size_t count = board->job->segment_count;

	*p = (struct pick){ board->job,
			    c,
			    v,
			    view,
			    board->on_paper,
			    board->trial,
			    board->barred,
			    v->needs,
			    v->needs.of[1] && !v->counted.len ? v->min_nodes : v->wanted_nodes,
			    v->min_nodes,
			    v->max_nodes };
	/* At submission, Slurm overlooks that every node must get a task. */
	if (board->on_paper && !v->has_max && !v->tasks_per_node && v->needs.of[1])
		p->room = stated_or(v->partition->max_nodes, INT32_MAX);
	memcpy(p->free, board->free, count * sizeof *p->free);
	memcpy(p->barred, board->dropped, count * sizeof *p->barred);
}

static int64_t strength_of(const struct pick *p, size_t s)
{
	return offered(p, s)->gives.of[0] + offered(p, s)->near_gpus;
}

/*
 * After a failure, Slurm tries again without the weakest nodes, as long as it has nodes to spare.
 */
static void drop_weakest(const struct board *board, const struct pick *p, int64_t nodes)
{
	int64_t weakest = RC_ENDLESS;

	for (size_t s = 0; s < p->job->segment_count; s++)
		if (free_nodes(p, s) && !is_required(p->c, &p->job->segments[s]))
			weakest = rc_min(weakest, strength_of(p, s));
	for (size_t s = 0; s < p->job->segment_count && nodes > p->least; s++) {
		if (strength_of(p, s) == weakest && !is_required(p->c, &p->job->segments[s])) {
			nodes -= free_nodes(p, s);
			board->dropped[s] = true;
		}
	}
}

/*
 * Leaves the nodes that it has picked in the trial.  A pick of too many passes the test at
 * submission, and is never tried again in another way.
 */
static bool find_nodes(const struct board *board, const struct component *c,
		       const struct variant *v, struct pick *p)
{
	size_t count = board->job->segment_count;

	memset(board->dropped, 0, count * sizeof *board->dropped);
	if (board->view == NOW && c->resource_count) {
		begin(board, c, v, NEAR, p);
		if (pick_nodes(p))
			return p->room >= 0;
	}
	for (int64_t before = RC_ENDLESS; (board->job->budget -= (long)count) > 0;) {
		struct heap heap = { 0 };

		begin(board, c, v, board->view, p);
		for (size_t s = 0; s < count; s++)
			add_to_heap(p, &heap, s);
		if (!suffices(p, &heap) || heap.nodes == before)
			return false;
		if (pick_nodes(p))
			return p->room >= 0 || board->on_paper;
		before = heap.nodes;
		begin(board, c, v, board->view, p);
		drop_weakest(board, p, heap.nodes);
	}
	return false;
}

/* Slurm first tries the nodes that it could have now, where it may well pick others. */
bool passes_test(struct job *job, const struct component *c, const struct variant *v)
{
	struct board board = set_up(job, EVER);
	struct pick p;

	board.on_paper = true;
	if (find_nodes(&board, c, v, &p))
		return true;
	board.view = NOW;
	return find_nodes(&board, c, v, &p) || job->budget <= 0;
}

/* Takes the nodes of the trial off the board, and returns them. */
static struct rc_spans commit(const struct board *board, const struct pick *p)
{
	struct job *job = board->job;
	struct rc_spans nodes = { 0 };

	for (const struct lot *lot = p->lots; lot < p->lots + p->lot_count; lot++) {
		struct rc_span before = board->free[lot->segment],
			       after = board->trial[lot->segment];

		rc_add_span(job->arena, &nodes, (struct rc_span){ before.first, after.first });
		rc_add_span(job->arena, &nodes, (struct rc_span){ after.end, before.end });
		board->free[lot->segment] = after;
	}
	rc_sort_spans(&nodes);
	return nodes;
}

static void take_turn(const struct board *board, const struct turn *turn)
{
	struct component *c = turn->component;

	for (const struct variant *v = c->variants + turn->first; v < c->variants + turn->end;
	     v++) {
		struct allocation given;
		struct pick p;

		if (!is_usable(v, board->view) || !find_nodes(board, c, v, &p) ||
		    !allocate(&p, &given))
			continue;

		struct rc_spans nodes = commit(board, &p);
		add_nodes(board->job->arena, &c->planned, nodes);
		if (!c->chosen) {
			c->chosen = v;
			c->nodes = nodes;
			c->given = given;
		}
		return;
	}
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
	if (a->place != b->place)
		return a->place < b->place ? -1 : 1;
	return a->first < b->first ? -1 : 1;
}

static bool is_same_turn(const struct variant *a, const struct variant *b)
{
	return a->partition == b->partition && a->own_qos == b->own_qos &&
	       a->reservation == b->reservation && a->preferred == b->preferred;
}

/* Whether Slurm tries the job as it is submitted, before priorities count. */
static bool is_tried_at_once(const struct job *job)
{
	struct rc_list options = job->view->config->scheduler_options;

	rc_each (const struct rc_reservation, r, job->view->cluster.reservations)
		if (rc_listed(r->flags, "MAGNETIC") &&
		    !rc_has(&job->components->request, RC_RESERVATION))
			return false;
	return job->count == 1 && !rc_has(&job->components->request, RC_ARRAY) &&
	       !rc_listed(options, "defer") && !rc_listed(options, "defer_batch");
}

/* At submission, only the preferred features are tried, in any partition. */
static struct turn turn_of(const struct job *job, const struct scales *scales, struct component *c,
			   size_t first)
{
	const struct variant *v = &c->variants[first];
	struct turn turn = { c, first, first + 1, tier_of(v), .place = v->place };

	while (turn.end < c->variant_count && is_same_turn(v, &c->variants[turn.end]))
		turn.end++;
	if (scales)
		turn.priority = priority_of(job, scales, c, v);
	else if (v->preferred)
		turn.tier = rc_plus(turn.tier, INT32_MAX);
	return turn;
}

static size_t list_turns(struct job *job, struct turn **turns)
{
	struct scales scales = measure_scales(job);
	bool at_once = is_tried_at_once(job);
	size_t count = 0;

	for (struct component *c = job->components; c < job->components + job->count; c++) {
		for (size_t first = 0; first < c->variant_count; first = (*turns)[count++].end) {
			*turns = rc_grow(job->arena, *turns, count, sizeof **turns);
			(*turns)[count] = turn_of(job, at_once ? NULL : &scales, c, first);
		}
	}
	if (count)
		qsort(*turns, count, sizeof **turns, compare_turns);
	return count;
}

/* Returns the first turn of a component that has found no nodes, or the number of turns. */
static size_t play(struct job *job, enum view view, const struct turn *turns, size_t count,
		   bool once_each)
{
	struct board board = set_up(job, view);
	size_t t = 0;

	for (struct component *c = job->components; c < job->components + job->count; c++) {
		c->chosen = NULL;
		c->planned = (struct rc_spans){ 0 };
	}
	for (size_t i = 0; i < count; i++)
		if (!once_each || !turns[i].component->chosen)
			take_turn(&board, &turns[i]);
	while (t < count && turns[t].component->chosen)
		t++;
	return t;
}

const struct component *run_planner(struct job *job, enum view view)
{
	struct turn *turns = NULL;
	size_t count = list_turns(job, &turns),
	       stuck = play(job, view, turns, count, job->count == 1);

	return stuck < count ? turns[stuck].component : NULL;
}

/*
 * A component is started in the partition that it was planned in, but as Slurm has last tried it:
 * with the memory and CPUs of its last partition, and without the features that it prefers.
 */
static struct variant as_launched(struct job *job, const struct component *c,
				  const struct turn *turns, size_t count)
{
	const struct variant *last = c->chosen, *own = c->chosen;

	for (const struct turn *turn = turns; turn < turns + count; turn++)
		if (turn->component == c && is_usable(&c->variants[turn->first], NOW))
			last = &c->variants[turn->first];
	while (own->preferred)
		own++;

	struct variant v = *own;
	if (last->partition == own->partition)
		return v;
	v.cpus = last->cpus;
	v.task_cpus = last->task_cpus;
	v.node_cpus = last->node_cpus;
	v.cpu_bytes = last->cpu_bytes;
	v.node_bytes = last->node_bytes;
	v.all_memory = last->all_memory;
	measure_again(job, c, &v);
	return v;
}

const struct component *launch(struct job *job)
{
	struct turn *turns = NULL;
	size_t count = job->count > 1 ? list_turns(job, &turns) : 0;

	if (count <= job->count)
		return NULL;

	struct board board = set_up(job, NOW);
	bool *launched = rc_alloc(job->arena, job->count, sizeof *launched);
	for (const struct turn *turn = turns; turn < turns + count; turn++) {
		struct component *c = turn->component;
		struct allocation given;
		struct pick p;

		if (launched[c - job->components])
			continue;
		launched[c - job->components] = true;

		struct variant v = as_launched(job, c, turns, count);
		if (!find_nodes(&board, c, &v, &p) || !allocate(&p, &given))
			return job->budget > 0 ? c : NULL;
		c->nodes = commit(&board, &p);
		c->given = given;
	}
	return NULL;
}

/* Whichever finds no nodes goes first the next time. */
bool plan_in_any_order(struct job *job)
{
	enum { MAX_ORDERS = 8 };
	struct turn *turns = NULL;
	size_t count = list_turns(job, &turns);

	for (int order = 0; order < MAX_ORDERS && job->budget > 0; order++) {
		size_t stuck = play(job, NOW, turns, count, true);

		if (stuck >= count || stuck == 0)
			return stuck == count;

		struct turn first = turns[stuck];
		memmove(turns + 1, turns, stuck * sizeof *turns);
		turns[0] = first;
	}
	return false;
}
