/* Settings in the order of their adding, found by their command in any case. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include "core/map.h"
#include "record/request.h"

enum type { NUMBER, STRING, EXPRESSION };

struct setting {
	const char *command;   /* "request_cpus", or "MY.Name" */
	const char *attribute; /* in the job ad */
	enum type type;
	const char *text;   /* a string is not quoted */
	const char *suffix; /* for a number in a submit file: "M" or "K" */
	const char *unset;  /* the value that undoes it in a later component, if there is one */
	enum rc_field field;
};

/* Zeroed, it is empty. */
struct settings {
	struct setting *items;
	size_t len;
	struct rc_map commands;
};

/* Takes the place of any setting with the same command. */
void put_setting(struct rc_arena *arena, struct settings *settings, struct setting setting);

/* NULL if there is none. */
const struct setting *find_setting(const struct settings *settings, const char *command);

/* for (const struct setting *s = NULL; next_setting(settings, &s);) ... */
static inline bool next_setting(const struct settings *settings, const struct setting **setting)
{
	*setting = *setting ? *setting + 1 : settings->items;
	return settings->len && *setting < settings->items + settings->len;
}

#endif
