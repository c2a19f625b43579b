/* What a component's counts imply about its nodes, before any scheduler has placed it. */
#ifndef RC_SHAPE_H
#define RC_SHAPE_H

#include "record/request.h"

/* Throughout, 0 stands for a number that the request leaves to the scheduler. */
struct rc_shape {
	int64_t nodes;
	int64_t tasks;
	int64_t tasks_per_node; /* the most that a node can get */
	bool even;              /* every node gets just that many */
	int64_t task_cpus;
	int64_t node_cpus; /* the most, before any rounding to cores or whole nodes */
	int64_t node_gpus; /* the most */
	int64_t gpus;
};

/* Fails only on overflow. */
bool rc_shape_of(const struct rc_request *request, struct rc_shape *shape, struct rc_error *err);

/* Whether the component gets every CPU of its nodes. */
bool rc_takes_whole_nodes(const struct rc_request *request);

/* counts = step ("," step)*;  step = count ["-" count [":" stride]] */
bool rc_parse_node_counts(const char *text, int64_t *fewest, int64_t *most, struct rc_error *err);

#endif
