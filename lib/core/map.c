#include "core/map.h"

#include <string.h>
#include <strings.h>

/* The slot that holds the name, or else the empty one that would. */
static struct rc_item *slot_of(const struct rc_map *map, const char *name)
{
	uint32_t hash = 2166136261U; /* FNV-1a */

	for (const char *c = name; *c; c++)
		hash = (hash ^ (unsigned char)(map->exact ? *c : *c | 0x20)) * 16777619U;
	for (hash ^= hash >> 16;; hash++) {
		struct rc_item *slot = &map->slots[hash & (map->capacity - 1)];

		if (!slot->text || (map->exact ? strcmp : strcasecmp)(slot->text, name) == 0)
			return slot;
	}
}

static void widen(struct rc_arena *arena, struct rc_map *map)
{
	struct rc_map old = *map;

	map->capacity = old.capacity ? 2 * old.capacity : 32;
	map->slots = rc_alloc(arena, map->capacity, sizeof *map->slots);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].text)
			*slot_of(map, old.slots[i].text) = old.slots[i];
}

bool rc_map_find(const struct rc_map *map, const char *name, size_t *position)
{
	const struct rc_item *slot = map->len ? slot_of(map, name) : NULL;

	if (!slot || !slot->text)
		return false;
	*position = (size_t)slot->number;
	return true;
}

size_t rc_map_add(struct rc_arena *arena, struct rc_map *map, const char *name)
{
	if (2 * map->len >= map->capacity)
		widen(arena, map);

	struct rc_item *slot = slot_of(map, name);
	if (!slot->text)
		*slot = (struct rc_item){ name, (int64_t)map->len++ };
	return (size_t)slot->number;
}
