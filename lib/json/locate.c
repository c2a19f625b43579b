/* Finds things again in text that libjq has accepted, since its values carry no position. */
#include <stdlib.h>
#include <strings.h>

#include "core/text.h"
#include "json/text.h"

static const char *skip_string(const char *p)
{
	for (p++; *p != '"'; p++)
		p += *p == '\\';
	return p + 1;
}

/* From the "{", "[" or "," before an entry to its start; NULL at the container's end. */
static const char *entry_after(const char *p)
{
	if (*p == '}' || *p == ']')
		return NULL;
	p = rc_skip_spaces(p + 1);
	return *p == '}' || *p == ']' ? NULL : p;
}

/* From the start of a member or an item to the start of the next. */
static const char *next_entry(const char *p)
{
	for (int depth = 0; depth > 0 || !strchr(",]}", *p);) {
		depth += (*p == '{' || *p == '[') - (*p == '}' || *p == ']');
		p = *p == '"' ? skip_string(p) : p + 1;
	}
	return entry_after(p);
}

static const char *value_of(const char *member)
{
	return rc_skip_spaces(rc_skip_spaces(skip_string(member)) + 1);
}

/* path = key ("." key | "[" index "]")* */
const char *rc_json_locate(const char *object, const char *path)
{
	const char *found = object, *value = object;

	while (*path && *value == (*path == '[' ? '[' : '{')) {
		const char *entry = entry_after(value);
		size_t len = strcspn(path + 1, ".[") + 1;

		if (*path == '[')
			for (long index = strtol(path + 1, NULL, 10); entry && index > 0; index--)
				entry = next_entry(entry);
		else
			while (entry &&
			       (strncasecmp(entry + 1, path, len) != 0 || entry[len + 1] != '"'))
				entry = next_entry(entry);
		if (!entry)
			break;
		found = entry;
		value = *path == '[' ? entry : value_of(entry);
		path += len + (path[len] == '.');
	}
	return found;
}

const char *rc_json_repeated_key(const char *value, int *len)
{
	const char *repeat = NULL;
	bool is_object = *value == '{';

	if (!is_object && *value != '[')
		return NULL;

	jv seen = jv_object();
	for (const char *entry = entry_after(value); entry && !repeat; entry = next_entry(entry)) {
		if (is_object) {
			int before = rc_json_length(seen);

			*len = (int)(skip_string(entry) - entry);
			seen = jv_object_set(seen, jv_parse_sized(entry, *len), jv_null());
			repeat = rc_json_length(seen) == before ? entry : NULL;
		}
		if (!repeat)
			repeat = rc_json_repeated_key(is_object ? value_of(entry) : entry, len);
	}
	jv_free(seen);
	return repeat;
}
