/*
 * Two jobs make the same request if they agree in their fields and in the lines that bear on
 * matchmaking.  Of their other lines, such as an output file each, it keeps those that they share.
 */
#include "core/text.h"
#include "rc-parse/submit/submit.h"

bool bears_on_matchmaking(const char *line)
{
	static const char *const beginnings[] = { "+",           "require",    "request",
						  "rank",        "gpus_",      "universe",
						  "concurrency", "accounting", "container",
						  "docker" };

	for (size_t i = 0; i < RC_LENGTH(beginnings); i++)
		if (rc_after_any_case(line, beginnings[i]))
			return true;
	return false;
}

/* A batch has one name, its first job's, so the name tells no requests apart. */
static bool make_key(const struct rc_request *request, struct rc_buf *key, struct rc_error *err)
{
	struct rc_request fields = *request;
	struct rc_list lines = rc_extra(request, RC_CONDOR);

	rc_clear(&fields, RC_NAME);
	rc_own_extra(&fields, RC_CONDOR)->len = 0;

	bool ok = rc_request_write(key, &fields, err);
	for (size_t i = 0; i < lines.len; i++)
		if (bears_on_matchmaking(lines.items[i].text))
			rc_put_format(key, "%s\n", lines.items[i].text);
	rc_put_char(key, '\0');
	return ok;
}

/* Both lists are in the order of their macros. */
static void keep_shared(struct rc_list *kept, struct rc_list other)
{
	size_t len = 0, at = 0;

	for (size_t i = 0; i < kept->len; i++) {
		while (at < other.len && other.items[at].number < kept->items[i].number)
			at++;
		if (at < other.len && strcmp(other.items[at].text, kept->items[i].text) == 0)
			kept->items[len++] = kept->items[i];
	}
	kept->len = len;
}

bool add_distinct(struct distinct *distinct, struct rc_arena *arena,
		  const struct rc_request *request, struct rc_error *err)
{
	struct rc_buf key = { 0 };
	bool ok = make_key(request, &key, err);
	size_t at = distinct->keys.len;

	if (ok && rc_map_find(&distinct->keys, key.data, &at)) {
		keep_shared(rc_own_extra(&distinct->requests[at], RC_CONDOR),
			    rc_extra(request, RC_CONDOR));
	} else if (ok && at == RC_MAX_LIST) {
		ok = rc_fail(err, "the file makes more than %d distinct requests", RC_MAX_LIST);
	} else if (ok) {
		rc_map_add(arena, &distinct->keys, rc_buf_keep(arena, &key));
		distinct->requests = rc_grow(arena, distinct->requests, at, sizeof *request);
		overlay(arena, &distinct->requests[at], request);
	}
	rc_buf_free(&key);
	return ok;
}
