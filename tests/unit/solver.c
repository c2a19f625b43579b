/* The solver against a brute force that knows only single nodes: no classes, bounds or flows. */
#include <limits.h>
#include <stdio.h>

#include "rc-check-hetjob/solver/solver.h"

enum { INSTANCES = 20000, NODES = 7, CLASSES = 4, DEMANDS = 4, WAYS = 2, NEEDS = 3 };
enum { MANY_DEMANDS = 16 };

struct instance {
	struct problem problem;
	int64_t sizes[CLASSES];
	struct demand demands[MANY_DEMANDS];
	struct way ways[DEMANDS][WAYS];
	struct supply gives[DEMANDS][WAYS][CLASSES];
	size_t class_of[NODES], node_count;
};

/* Not rand(), so that an instance has the same number on every system. */
static int64_t draw(int64_t low, int64_t high)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005U + 1442695040888963407U;
	return low + (int64_t)(state >> 33) % (high - low + 1);
}

static struct way draw_way(struct supply *gives)
{
	struct way way = { .min_nodes = draw(0, 2), .gives = gives };

	way.max_nodes = draw(0, 1) ? NODES : way.min_nodes + draw(0, 2);
	for (int64_t i = draw(0, NEEDS - 1); i >= 0; i--) {
		size_t need = (size_t)(i ? draw(1, MAX_NEEDS - 1) : 0);

		way.needs.of[need] = draw(0, 6);
		for (size_t c = 0; c < CLASSES; c++)
			gives[c].of[need] = draw(0, 4);
	}
	return way;
}

static void draw_instance(struct instance *in)
{
	size_t classes = (size_t)draw(1, CLASSES), demands = (size_t)draw(1, DEMANDS);

	*in = (struct instance){ .problem = { in->sizes, classes, in->demands, demands } };
	in->node_count = (size_t)(draw(0, 1) ? NODES : draw(1, NODES));
	for (size_t n = 0; n < in->node_count; n++) {
		in->class_of[n] = (size_t)draw(0, (int64_t)classes - 1);
		in->sizes[in->class_of[n]]++;
	}
	for (size_t d = 0; d < demands; d++) {
		in->demands[d] = (struct demand){ in->ways[d], (size_t)draw(1, WAYS) };
		for (size_t w = 0; w < WAYS; w++)
			in->ways[d][w] = draw_way(in->gives[d][w]);
	}
}

/* Demands for nothing change no answer, but make the solver try its best fit first. */
static void pad_instance(struct instance *in)
{
	static const struct supply nothing[CLASSES];
	static const struct way no_nodes = { .gives = nothing };

	while (in->problem.demand_count < MANY_DEMANDS)
		in->demands[in->problem.demand_count++] = (struct demand){ &no_nodes, 1 };
}

/* A set of nodes has a bit for each. */
static bool meets(const struct instance *in, const struct way *way, unsigned set)
{
	struct supply sum = { { 0 } };
	int64_t nodes = 0;

	for (size_t n = 0; n < in->node_count; n++) {
		const struct supply *gives = &way->gives[in->class_of[n]];

		if (!(set >> n & 1))
			continue;
		if (!gives->of[0])
			return false;
		nodes++;
		for (size_t need = 0; need < MAX_NEEDS; need++)
			sum.of[need] += gives->of[need];
	}
	for (size_t need = 0; need < MAX_NEEDS; need++)
		if (sum.of[need] < way->needs.of[need])
			return false;
	return nodes >= way->min_nodes && nodes <= way->max_nodes;
}

/* Gives each demand in turn every subset of the nodes that those before it have left. */
static bool brute_force(const struct instance *in, size_t d, unsigned left)
{
	if (d == in->problem.demand_count)
		return true;
	for (unsigned set = left;; set = (set - 1) & left) {
		bool met = false;

		for (size_t w = 0; w < in->demands[d].way_count && !met; w++)
			met = meets(in, &in->ways[d][w], set);
		if (met && brute_force(in, d + 1, left & ~set))
			return true;
		if (!set)
			return false;
	}
}

static bool is_valid(const struct instance *in, const struct solution *solution)
{
	unsigned taken = 0;

	for (size_t d = 0; d < in->problem.demand_count; d++) {
		unsigned before = taken;

		for (size_t c = 0; c < in->problem.class_count; c++) {
			int64_t count = solution->counts[d * in->problem.class_count + c];

			for (size_t n = 0; n < in->node_count && count > 0; n++) {
				if (in->class_of[n] == c && !(taken >> n & 1)) {
					taken |= 1U << n;
					count--;
				}
			}
			if (count)
				return false;
		}
		if (solution->ways[d] >= in->demands[d].way_count ||
		    !meets(in, &in->demands[d].ways[solution->ways[d]], taken & ~before))
			return false;
	}
	return true;
}

int main(void)
{
	int failures = 0, fitting = 0;

	for (int i = 0; i < INSTANCES; i++) {
		struct rc_arena arena = { 0 };
		struct instance in;
		struct solution solution;
		long budget = LONG_MAX;

		draw_instance(&in);

		bool fits = brute_force(&in, 0, (1U << in.node_count) - 1);
		if (i % 2)
			pad_instance(&in);

		enum answer answer = solve(&arena, &in.problem, &budget, &solution);

		if (answer != (fits ? FITS : CANNOT_FIT)) {
			printf("instance %d %s, but the solver disagrees\n", i,
			       fits ? "fits" : "cannot fit");
			failures++;
		} else if (fits && !is_valid(&in, &solution)) {
			printf("instance %d: the solution is not valid\n", i);
			failures++;
		}
		fitting += fits;
		rc_arena_free(&arena);
	}
	/* Agreement means little if nearly all instances have the same answer. */
	printf("%d of %d instances fit\n", fitting, INSTANCES);
	return failures > 0 || fitting < INSTANCES / 4 || fitting > INSTANCES * 3 / 4;
}
