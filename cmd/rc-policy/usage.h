/* What the fullest node of a component must give, as far as the request says. */
#ifndef USAGE_H
#define USAGE_H

#include "rc-policy/policy.h"

struct span {
	int64_t least, most;
};

struct usage {
	const struct rc_request *request;
	struct span nodes;
	struct span tasks; /* on that node, over all placements */
};

/* Fails only on overflow. */
bool usage_of(const struct rc_request *request, struct usage *usage, struct rc_error *err);

/* The amounts in grains, if the node gets so many tasks. */
struct box amounts_for(const struct usage *usage, struct span tasks);

/* Why an amount is not fixed, and what to do about it. */
const char *why_open(const struct usage *usage, enum resource resource);

#endif
