#include "rc-to-classad/settings.h"

#include <strings.h>

#include "core/text.h"

/* The entry of the index that holds the command, or else the empty one that would. */
static size_t *entry_of(const struct settings *settings, const char *command)
{
	for (uint32_t hash = rc_hash_folded(command);; hash++) {
		size_t *entry = &settings->index[hash % settings->index_len];

		if (!*entry || strcasecmp(settings->items[*entry - 1].command, command) == 0)
			return entry;
	}
}

static void widen_index(struct rc_arena *arena, struct settings *settings)
{
	settings->index_len = 4 * settings->len + 31;
	settings->index = rc_alloc(arena, settings->index_len, sizeof *settings->index);
	for (size_t i = 0; i < settings->len; i++)
		*entry_of(settings, settings->items[i].command) = i + 1;
}

void put_setting(struct rc_arena *arena, struct settings *settings, struct setting setting)
{
	if (2 * settings->len >= settings->index_len)
		widen_index(arena, settings);

	size_t *entry = entry_of(settings, setting.command);
	if (!*entry) {
		settings->items = rc_grow(arena, settings->items, settings->len, sizeof setting);
		*entry = ++settings->len;
	}
	settings->items[*entry - 1] = setting;
}

const struct setting *find_setting(const struct settings *settings, const char *command)
{
	size_t position = settings->len ? *entry_of(settings, command) : 0;

	return position ? &settings->items[position - 1] : NULL;
}
