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
static bool make_key(const struct rc_request *request, jv *key, struct rc_error *err)
{
	struct rc_request fields = *request;
	const struct rc_list *lines = &request->extra[RC_CONDOR];
	struct rc_buf text = { 0 };

	rc_clear(&fields, RC_NAME);
	fields.extra[RC_CONDOR].len = 0;

	bool ok = rc_request_write(&text, &fields, err);
	for (size_t i = 0; i < lines->len; i++)
		if (bears_on_matchmaking(lines->items[i].text))
			rc_put_format(&text, "%s\n", lines->items[i].text);
	if (ok)
		*key = jv_string_sized(text.data, (int)text.len);
	rc_buf_free(&text);
	return ok;
}

/* Both lists are in the order of their macros. */
static void keep_shared(struct rc_list *kept, const struct rc_list *other)
{
	size_t len = 0, at = 0;

	for (size_t i = 0; i < kept->len; i++) {
		while (at < other->len && other->items[at].number < kept->items[i].number)
			at++;
		if (at < other->len && strcmp(other->items[at].text, kept->items[i].text) == 0)
			kept->items[len++] = kept->items[i];
	}
	kept->len = len;
}

bool add_distinct(struct distinct *distinct, struct rc_arena *arena,
		  const struct rc_request *request, struct rc_error *err)
{
	jv key;

	if (!make_key(request, &key, err))
		return false;

	jv position = jv_object_get(jv_copy(distinct->positions), jv_copy(key));
	bool known = jv_is_valid(position), room = distinct->count < RC_MAX_LIST;
	if (known) {
		keep_shared(&distinct->requests[(size_t)jv_number_value(position)].extra[RC_CONDOR],
			    &request->extra[RC_CONDOR]);
	} else if (room) {
		distinct->positions = jv_object_set(distinct->positions, jv_copy(key),
						    jv_number((double)distinct->count));
		distinct->requests =
			rc_grow(arena, distinct->requests, distinct->count, sizeof *request);
		overlay(arena, &distinct->requests[distinct->count++], request);
	}
	jv_free(position);
	jv_free(key);
	return known || room ||
	       rc_fail(err, "the file makes more than %d distinct requests", RC_MAX_LIST);
}
