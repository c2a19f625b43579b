/* Whether a host is among a list of names and patterns. */
#include <fnmatch.h>

#include "rc-policy/policy.h"

enum { MAX_HOST_BYTES = 256, NAMED = 8 };

struct host_test host_test_of(struct rc_arena *arena, const struct rc_list *nodes)
{
	struct host_test test = { 0 };

	for (size_t i = 0; i < nodes->len; i++) {
		const char *name = nodes->items[i].text;

		if (is_pattern(name)) {
			rc_list_add(arena, &test.patterns, name, 0);
			continue;
		}
		rc_map_add(arena, &test.names, name);
		rc_map_add(arena, &test.shortened, rc_copy(arena, name, strcspn(name, ".")));
	}
	return test;
}

bool has_host(const struct host_test *test, const char *host)
{
	char short_name[MAX_HOST_BYTES] = "";
	size_t at;

	memcpy(short_name, host, (size_t)rc_min((int64_t)strcspn(host, "."), MAX_HOST_BYTES - 1));
	for (size_t i = 0; i < test->patterns.len; i++)
		if (fnmatch(test->patterns.items[i].text, host, FNM_CASEFOLD) == 0 ||
		    fnmatch(test->patterns.items[i].text, short_name, FNM_CASEFOLD) == 0)
			return true;
	return rc_map_find(&test->names, host, &at) || rc_map_find(&test->shortened, host, &at) ||
	       rc_map_find(&test->names, short_name, &at);
}

const char *host_in(struct rc_arena *arena, const struct rc_host_range *range, int64_t number)
{
	return rc_format(arena, "%s%.*" PRId64 "%s", range->prefix, range->digits, number,
			 range->suffix);
}

static bool matches_any(const char *pattern, const struct rc_list *hosts)
{
	struct host_test test = { .patterns = { &(struct rc_item){ pattern }, 1 } };

	for (size_t i = 0; i < hosts->len; i++)
		if (has_host(&test, hosts->items[i].text))
			return true;
	return false;
}

const char *some_of(struct rc_arena *arena, const struct rc_list *names)
{
	const char *text = NULL;

	for (size_t i = 0; i < names->len && i < NAMED; i++)
		text = i ? rc_format(arena, "%s, %s", text, names->items[i].text)
			 : names->items[i].text;
	return names->len > NAMED ? rc_format(arena, "%s and %zu more", text, names->len - NAMED)
				  : text;
}

const char *missing_nodes(struct rc_arena *arena, const struct rc_list *nodes,
			  const struct rc_list *hosts)
{
	struct host_test test = nodes->len ? host_test_of(arena, hosts) : (struct host_test){ 0 };
	struct rc_list missing = { 0 };

	for (size_t i = 0; i < nodes->len; i++) {
		const char *name = nodes->items[i].text;

		if (is_pattern(name) ? !matches_any(name, hosts) : !has_host(&test, name))
			rc_list_add(arena, &missing, name, 0);
	}
	return some_of(arena, &missing);
}
