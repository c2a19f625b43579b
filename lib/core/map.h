/*
 * A table of names.  It numbers them from 0 in the order of their adding, so that its user can keep
 * what goes with each in a plain array.  A zeroed map is empty, and takes names in any case.
 */
#ifndef RC_MAP_H
#define RC_MAP_H

#include "core/alloc.h"

struct rc_map {
	bool exact; /* names that differ only in case are different */
	size_t len, capacity;
	struct rc_item *slots;
};

/* Leaves *position alone if the name is not there. */
bool rc_map_find(const struct rc_map *map, const char *name, size_t *position);

/* The name's position, which for a new one is the length before.  The name is not copied. */
size_t rc_map_add(struct rc_arena *arena, struct rc_map *map, const char *name);

#endif
