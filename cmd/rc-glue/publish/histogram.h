/* How many nodes have each amount, with so much memory beside it. */
#ifndef HISTOGRAM_H
#define HISTOGRAM_H

#include "core/alloc.h"

struct histogram {
	struct bar {
		int64_t amount, nodes, megabytes;
	} * bars;
	size_t len;
};

/* Leaves out an amount of 0. */
void add_bar(struct rc_arena *arena, struct histogram *histogram, struct bar bar);

/* Puts the largest amount first, and joins equal ones. */
void sort_bars(struct histogram *histogram);

/* "AMOUNT:NODES,..." or "AMOUNT:MEGABYTES:NODES,...", or NULL if there is no bar. */
const char *bars_text(struct rc_arena *arena, const struct histogram *histogram, bool with_memory);

#endif
