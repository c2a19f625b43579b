#include "rc-to-classad/settings.h"

void put_setting(struct rc_arena *arena, struct settings *settings, struct setting setting)
{
	size_t position = rc_map_add(arena, &settings->commands, setting.command);

	if (position == settings->len)
		settings->items = rc_grow(arena, settings->items, settings->len++, sizeof setting);
	settings->items[position] = setting;
}

const struct setting *find_setting(const struct settings *settings, const char *command)
{
	size_t at;

	return rc_map_find(&settings->commands, command, &at) ? &settings->items[at] : NULL;
}
