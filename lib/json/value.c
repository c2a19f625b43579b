/* Looking into parsed JSON.  libjq aborts on the wrong kind, so each accessor checks first. */
#include <math.h>
#include <strings.h>

#include "json/json.h"

/* Gives up our reference; the container keeps the value alive. */
static jv borrowed(jv value)
{
	jv_free(value);
	return value;
}

bool rc_json_next(struct rc_json_member *member)
{
	jv object = member->object;

	if (!member->key && !rc_json_is(object, JV_KIND_OBJECT))
		return false;
	if (member->key && member->left && !--member->left)
		return false;
	member->at = member->key ? jv_object_iter_next(object, member->at) : jv_object_iter(object);
	if (!jv_object_iter_valid(object, member->at))
		return false;
	member->key = jv_string_value(borrowed(jv_object_iter_key(object, member->at)));
	member->value = borrowed(jv_object_iter_value(object, member->at));
	return true;
}

static bool find(struct rc_json_member *member, const char *name)
{
	while (rc_json_next(member))
		if (strcasecmp(member->key, name) == 0)
			return true;
	return false;
}

jv rc_json_get(jv object, const char *name)
{
	struct rc_json_member member = { .object = object };

	return find(&member, name) ? member.value : jv_null();
}

bool rc_json_has(jv object, const char *name)
{
	return find(&(struct rc_json_member){ .object = object }, name);
}

int rc_json_length(jv container)
{
	if (rc_json_is(container, JV_KIND_OBJECT))
		return jv_object_length(jv_copy(container));
	return rc_json_is(container, JV_KIND_ARRAY) ? jv_array_length(jv_copy(container)) : 0;
}

jv rc_json_item(jv array, int index)
{
	if (!rc_json_is(array, JV_KIND_ARRAY) || index >= rc_json_length(array))
		return jv_null();
	return borrowed(jv_array_get(jv_copy(array), index));
}

bool rc_json_unexpected(jv value, const char *wanted, struct rc_error *err)
{
	static const char *const kinds[] = {
		[JV_KIND_NULL] = "null",    [JV_KIND_FALSE] = "false",
		[JV_KIND_TRUE] = "true",    [JV_KIND_NUMBER] = "a number",
		[JV_KIND_ARRAY] = "a list", [JV_KIND_OBJECT] = "an object",
	};

	if (rc_json_is(value, JV_KIND_STRING))
		return rc_fail(err, "expected %s, not " RC_QUOTED, wanted, jv_string_value(value));
	return rc_fail(err, "expected %s, not %s", wanted, kinds[jv_get_kind(value)]);
}

bool rc_json_flag(jv value, bool *flag, struct rc_error *err)
{
	const char *word = rc_json_is(value, JV_KIND_STRING) ? jv_string_value(value) : "";

	*flag = rc_json_is(value, JV_KIND_TRUE) || strcasecmp(word, "true") == 0;
	return *flag || rc_json_is(value, JV_KIND_FALSE) || strcasecmp(word, "false") == 0 ||
	       rc_json_unexpected(value, "true or false", err);
}

/* jv_is_integer means something else in each version of libjq, and never this. */
bool rc_json_whole(jv value, int64_t *number, struct rc_error *err)
{
	if (!rc_json_is(value, JV_KIND_NUMBER))
		return rc_json_unexpected(value, "a number", err);

	double real = jv_number_value(value);
	if (isnan(real))
		return rc_fail(err, "NaN is not a number");
	if (real < 0)
		return rc_fail(err, "%.15g is negative", real);
	if (real > (double)RC_JSON_MAX_EXACT)
		return rc_fail(err,
			       "%.15g is too large for an exact JSON number (put it in quotes)",
			       real);
	if (real != (double)(int64_t)real)
		return rc_fail(err, "%.15g is not a whole number", real);
	*number = (int64_t)real;
	return true;
}
