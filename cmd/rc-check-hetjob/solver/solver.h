/*
 * Does any placement on disjoint nodes exist?  Exact, and ignorant of Slurm: there are classes of
 * like nodes, and demands that each take nodes until several sums are reached.
 */
#ifndef SOLVER_H
#define SOLVER_H

#include "core/alloc.h"

enum { MAX_NEEDS = 8 };

/* What one node gives a demand.  If it gives none of the first need, it does not suit. */
struct supply {
	int64_t of[MAX_NEEDS];
};

struct way {
	int64_t min_nodes, max_nodes;
	struct supply needs;
	const struct supply *gives; /* for each class */
};

/* Met in any one of its ways. */
struct demand {
	const struct way *ways;
	size_t way_count;
};

struct problem {
	const int64_t *sizes; /* of the classes */
	size_t class_count;
	const struct demand *demands;
	size_t demand_count;
};

enum answer { FITS, CANNOT_FIT, OUT_OF_BUDGET };

struct solution {
	size_t *ways;    /* for each demand */
	int64_t *counts; /* for each demand, the nodes that it takes of each class */
};

/* Takes its steps out of the budget, which several calls may share. */
enum answer solve(struct rc_arena *arena, const struct problem *problem, long *budget,
		  struct solution *solution);

/* A number of nodes that the way cannot do with less than, or -1 if these nodes cannot meet it. */
int64_t fewest_nodes(const struct way *way, const int64_t *sizes, size_t class_count);

#endif
