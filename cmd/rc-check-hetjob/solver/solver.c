/*
 * Where any of the suitable nodes is as good as another, a demand is just a number of them, and a
 * flow settles all such demands at once.  The others are searched, one class at a time.  The same
 * flow, with each demand reduced to the fewest nodes that could meet it, cuts the search short.
 * With many demands the search gets lost among near misses, so a greedy best fit has a try first.
 */
#include "rc-check-hetjob/solver/solver.h"

#include <stdlib.h>
#include <string.h>

#include "core/units.h"

/* The search takes nodes in order, as the planner does, so its placements need less repair. */
enum { FEW_DEMANDS = 8 };

enum { MAX_PASSES = 64 }; /* of fewest_for */

struct search {
	const struct problem *problem;
	size_t classes, demands;
	long *budget;
	int64_t *free; /* of each class */
	bool *placed;  /* by the search */
	size_t *ways;
	int64_t *counts;     /* from the search or, for the others, from the flow */
	int64_t *spare;      /* of each class, in the flow or the greedy fit */
	int64_t *worth;      /* of a node of each class, in the greedy fit */
	bool *suits;         /* demand x class, in the flow */
	size_t *seen, stamp; /* demands met while augmenting */
};

static bool spend(struct search *s, size_t steps)
{
	return (*s->budget -= (long)steps) >= 0;
}

static int64_t given_by(const struct way *way, size_t need, const int64_t *sizes, size_t c)
{
	return way->gives[c].of[0] && sizes[c] ? way->gives[c].of[need] : 0;
}

/*
 * The nodes that reach one need soonest are those that give the most of it.  Each amount costs a
 * pass over the classes, so after many the rest count as giving the last, which errs low.
 */
static int64_t fewest_for(const struct way *way, size_t need, const int64_t *sizes, size_t classes)
{
	int64_t lacking = way->needs.of[need], nodes = 0, total = 0, above = INT64_MAX;

	for (size_t c = 0; c < classes && total < lacking; c++)
		total += sizes[c] * given_by(way, need, sizes, c);
	if (total < lacking)
		return INT64_MAX;
	for (int pass = 0; lacking > 0; pass++) {
		int64_t count = 0, best = 1;

		if (pass == MAX_PASSES)
			return nodes + rc_divide_up(lacking, above);
		for (size_t c = 0; c < classes; c++) {
			int64_t gives = given_by(way, need, sizes, c);

			if (gives >= above || gives < best)
				continue;
			count = (gives > best ? 0 : count) + sizes[c];
			best = gives;
		}
		count = rc_min(count, rc_divide_up(lacking, best));
		nodes += count;
		lacking -= count * best;
		above = best;
	}
	return nodes;
}

int64_t fewest_nodes(const struct way *way, const int64_t *sizes, size_t class_count)
{
	int64_t nodes = way->min_nodes, suitable = 0;

	for (size_t c = 0; c < class_count; c++)
		suitable += way->gives[c].of[0] ? sizes[c] : 0;
	for (size_t need = 0; need < MAX_NEEDS; need++)
		nodes = rc_max(nodes, fewest_for(way, need, sizes, class_count));
	return nodes <= rc_min(suitable, way->max_nodes) ? nodes : -1;
}

/* Finds a demand up to this many more nodes: spare ones, or those of a demand that can move on. */
static int64_t augment(struct search *s, size_t d, int64_t wanted)
{
	int64_t *mine = &s->counts[d * s->classes];
	const bool *suits = &s->suits[d * s->classes];

	s->seen[d] = s->stamp;
	for (size_t c = 0; c < s->classes; c++) {
		if (suits[c] && s->spare[c]) {
			int64_t got = rc_min(wanted, s->spare[c]);

			s->spare[c] -= got;
			mine[c] += got;
			return got;
		}
	}
	for (size_t other = 0; other < s->demands && spend(s, s->classes); other++) {
		int64_t *theirs = &s->counts[other * s->classes], got;

		for (size_t c = 0;
		     c < s->classes && !s->placed[other] && s->seen[other] != s->stamp; c++) {
			if (suits[c] && theirs[c] &&
			    (got = augment(s, other, rc_min(wanted, theirs[c])))) {
				theirs[c] -= got;
				mine[c] += got;
				return got;
			}
		}
	}
	return 0;
}

/* Whether the demands not yet placed can each have their fewest nodes. */
static bool flow_exists(struct search *s)
{
	for (size_t c = 0; c < s->classes; c++)
		s->spare[c] = s->free[c];
	for (size_t i = 0; i < s->demands * s->classes; i++)
		if (!s->placed[i / s->classes])
			s->counts[i] = s->suits[i] = false;
	for (size_t d = 0; d < s->demands; d++) {
		const struct demand *demand = &s->problem->demands[d];
		int64_t wanted = s->placed[d] ? 0 : INT64_MAX, got = 1;

		for (size_t w = 0; w < demand->way_count && !s->placed[d]; w++) {
			int64_t nodes = fewest_nodes(&demand->ways[w], s->free, s->classes);

			for (size_t c = 0; c < s->classes && nodes >= 0; c++)
				s->suits[d * s->classes + c] |= demand->ways[w].gives[c].of[0] > 0;
			wanted = nodes < 0 ? wanted : rc_min(wanted, nodes);
		}
		if (wanted == INT64_MAX || !spend(s, 4 * s->classes * demand->way_count))
			return false;
		for (; wanted > 0 && got; wanted -= got) {
			s->stamp++;
			got = augment(s, d, wanted);
		}
		if (wanted > 0)
			return false;
	}
	return true;
}

static bool place_next(struct search *s);

/* How many nodes of the class could still help.  More would only take them from others. */
static int64_t useful_nodes(const struct way *rest, size_t c)
{
	int64_t nodes = rest->min_nodes;

	for (size_t need = 0; need < MAX_NEEDS; need++)
		if (rest->needs.of[need] > 0 && rest->gives[c].of[need])
			nodes = rc_max(nodes,
				       rc_divide_up(rest->needs.of[need], rest->gives[c].of[need]));
	return rest->gives[c].of[0] ? rc_min(nodes, rest->max_nodes) : 0;
}

/* What a way still lacks after it has taken so many nodes of a class. */
static struct way after_taking(struct way rest, size_t c, int64_t count)
{
	rest.min_nodes = rc_max(0, rest.min_nodes - count);
	rest.max_nodes -= count;
	for (size_t need = 0; need < MAX_NEEDS; need++)
		rest.needs.of[need] -= count * rest.gives[c].of[need];
	return rest;
}

/* Meets the rest of a demand from this class on, and then all other demands. */
static bool take_from(struct search *s, size_t d, struct way rest, size_t c)
{
	struct way ahead = rest;
	int64_t nodes;

	while (c < s->classes && !(s->free[c] && useful_nodes(&rest, c)))
		c++;
	ahead.gives += c;
	if (!spend(s, 4 * s->classes) ||
	    (nodes = fewest_nodes(&ahead, s->free + c, s->classes - c)) < 0)
		return false;
	if (nodes == 0)
		return place_next(s);
	for (int64_t count = rc_min(s->free[c], useful_nodes(&rest, c));
	     count >= 0 && *s->budget >= 0; count--) {
		s->free[c] -= count;
		s->counts[d * s->classes + c] = count;
		if (take_from(s, d, after_taking(rest, c, count), c + 1))
			return true;
		s->free[c] += count;
	}
	s->counts[d * s->classes + c] = 0;
	return false;
}

static bool flow_meets(const struct search *s, size_t d)
{
	const struct demand *demand = &s->problem->demands[d];

	for (size_t need = 0; need < MAX_NEEDS; need++) {
		int64_t lacking = demand->ways->needs.of[need];

		for (size_t c = 0; c < s->classes && lacking > 0; c++)
			lacking -= s->counts[d * s->classes + c] * demand->ways->gives[c].of[need];
		if (lacking > 0)
			return false;
	}
	return demand->way_count == 1;
}

/* Searches only a demand that the flow has failed to meet. */
static bool place_next(struct search *s)
{
	size_t d = 0;

	if (!flow_exists(s))
		return false;
	while (d < s->demands && (s->placed[d] || flow_meets(s, d)))
		d++;
	if (d == s->demands)
		return true;

	const struct demand *demand = &s->problem->demands[d];
	s->placed[d] = true;
	for (size_t c = 0; c < s->classes; c++)
		s->counts[d * s->classes + c] = 0;
	for (s->ways[d] = 0; s->ways[d] < demand->way_count; s->ways[d]++)
		if (take_from(s, d, demand->ways[s->ways[d]], 0))
			return true;
	s->ways[d] = 0;
	s->placed[d] = false;
	return false;
}

/* Whether nodes like these could meet the rest of the way, were there enough of them. */
static bool keeps_pace(const struct way *rest, size_t c)
{
	for (size_t need = 0; need < MAX_NEEDS; need++) {
		int64_t lacking = rest->needs.of[need], gives = rest->gives[c].of[need];

		if (lacking > 0 && (!gives || rc_divide_up(lacking, gives) > rest->max_nodes))
			return false;
	}
	return rest->gives[c].of[0] && rest->max_nodes > 0;
}

/*
 * The class that wastes least of the first need, or s->classes.  A node is worth the most that it
 * gives any demand, and a remainder smaller than every node wastes the difference.
 */
static size_t best_class(const struct search *s, const struct way *rest)
{
	int64_t lacking = rc_max(0, rest->needs.of[0]), smallest = INT64_MAX, least = INT64_MAX;
	size_t best = s->classes;

	for (size_t c = 0; c < s->classes; c++)
		if (s->spare[c] && rest->gives[c].of[0])
			smallest = rc_min(smallest, rest->gives[c].of[0]);
	for (size_t c = 0; c < s->classes; c++) {
		if (!s->spare[c] || !keeps_pace(rest, c))
			continue;

		int64_t used = rc_min(lacking, rest->gives[c].of[0]), left = lacking - used;
		int64_t waste = s->worth[c] - used + (left ? rc_max(0, smallest - left) : 0);
		if (waste < least || (waste == least && used > rest->gives[best].of[0])) {
			least = waste;
			best = c;
		}
	}
	return best;
}

static bool is_met(const struct way *rest)
{
	for (size_t need = 0; need < MAX_NEEDS; need++)
		if (rest->needs.of[need] > 0)
			return false;
	return !rest->min_nodes && rest->max_nodes >= 0;
}

/* Takes spare nodes, the last two one at a time so that they fit closely; or else takes none. */
static bool fit_way(struct search *s, size_t d, struct way rest)
{
	int64_t *mine = &s->counts[d * s->classes];
	size_t c;

	while (!is_met(&rest) && spend(s, 4 * s->classes) &&
	       (c = best_class(s, &rest)) < s->classes) {
		int64_t count = rc_min(s->spare[c], rc_max(1, useful_nodes(&rest, c) - 2));

		s->spare[c] -= count;
		mine[c] += count;
		rest = after_taking(rest, c, count);
	}
	for (c = 0; c < s->classes && !is_met(&rest); c++) {
		s->spare[c] += mine[c];
		mine[c] = 0;
	}
	return is_met(&rest);
}

/* Demands with the fewest nodes to choose from come first, and of those the smallest. */
struct turn {
	int64_t choices, size;
	size_t demand;
};

static int compare_turns(const void *left, const void *right)
{
	const struct turn *a = left, *b = right;

	if (a->choices != b->choices)
		return a->choices < b->choices ? -1 : 1;
	if (a->size != b->size)
		return a->size < b->size ? -1 : 1;
	return a->demand < b->demand ? -1 : 1;
}

static struct turn weigh(struct search *s, size_t d)
{
	const struct demand *demand = &s->problem->demands[d];
	struct turn turn = { .demand = d };

	for (size_t w = 0; w < demand->way_count; w++) {
		const struct way *way = &demand->ways[w];

		turn.size = rc_max(turn.size, way->needs.of[0]);
		for (size_t c = 0; c < s->classes; c++) {
			s->worth[c] = rc_max(s->worth[c], way->gives[c].of[0]);
			turn.choices += keeps_pace(way, c) ? s->free[c] : 0;
		}
	}
	return turn;
}

/* Failure proves nothing, and leaves the search to start afresh. */
static bool fit_greedily(struct search *s, struct rc_arena *arena)
{
	struct turn *turns = rc_alloc(arena, s->demands, sizeof *turns);

	for (size_t d = 0; d < s->demands; d++)
		turns[d] = weigh(s, d);
	qsort(turns, s->demands, sizeof *turns, compare_turns);
	for (size_t c = 0; c < s->classes; c++)
		s->spare[c] = s->free[c];
	for (size_t t = 0; t < s->demands; t++) {
		size_t d = turns[t].demand, *w = &s->ways[d];
		const struct demand *demand = &s->problem->demands[d];

		while (*w < demand->way_count && !fit_way(s, d, demand->ways[*w]))
			++*w;
		if (*w == demand->way_count) {
			memset(s->ways, 0, s->demands * sizeof *s->ways);
			return false;
		}
	}
	return true;
}

/*
 * The flow counts nodes alone, so it cannot see that all demands together need more than there is.
 */
static bool has_enough(const struct search *s, struct rc_arena *arena)
{
	int64_t *most = rc_alloc(arena, s->classes, sizeof *most), needed = 0, total = 0;

	for (size_t d = 0; d < s->demands; d++) {
		const struct demand *demand = &s->problem->demands[d];
		int64_t least = RC_ENDLESS;

		for (const struct way *w = demand->ways; w < demand->ways + demand->way_count;
		     w++) {
			least = rc_min(least, w->needs.of[0]);
			for (size_t c = 0; c < s->classes; c++)
				most[c] = rc_max(most[c], w->gives[c].of[0]);
		}
		needed = rc_plus(needed, rc_max(0, least));
	}
	for (size_t c = 0; c < s->classes; c++)
		total = rc_plus(total, rc_times(s->free[c], most[c]));
	return needed <= total;
}

enum answer solve(struct rc_arena *arena, const struct problem *problem, long *budget,
		  struct solution *solution)
{
	size_t classes = problem->class_count, demands = problem->demand_count;
	struct search s = {
		problem,
		classes,
		demands,
		.free = rc_alloc(arena, classes, sizeof *s.free),
		.placed = rc_alloc(arena, demands, sizeof *s.placed),
		.ways = rc_alloc(arena, demands, sizeof *s.ways),
		.counts = rc_alloc(arena, demands * classes, sizeof *s.counts),
		.spare = rc_alloc(arena, classes, sizeof *s.spare),
		.worth = rc_alloc(arena, classes, sizeof *s.worth),
		.suits = rc_alloc(arena, demands * classes, sizeof *s.suits),
		.seen = rc_alloc(arena, demands, sizeof *s.seen),
	};

	s.budget = budget;
	for (size_t c = 0; c < classes; c++)
		s.free[c] = problem->sizes[c];
	*solution = (struct solution){ s.ways, s.counts };
	if (spend(&s, demands * classes) && has_enough(&s, arena) &&
	    ((demands > FEW_DEMANDS && fit_greedily(&s, arena)) || place_next(&s)))
		return FITS;
	return *budget < 0 ? OUT_OF_BUDGET : CANNOT_FIT;
}
