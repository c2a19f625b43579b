#include "rc-parse/dialect.h"

#include <stdlib.h>

#include "core/text.h"

bool has_any(jv object, const char *keys)
{
	for (struct rc_json_member m = { .object = object }; rc_json_next(&m);)
		if (rc_choice(keys, m.key) >= 0)
			return true;
	return false;
}

bool check_object(jv value, const char *keys, struct rc_error *err)
{
	uint32_t seen = 0;

	if (!rc_json_is(value, JV_KIND_OBJECT) && !rc_json_is(value, JV_KIND_NULL))
		return rc_json_unexpected(value, "an object", err);
	for (struct rc_json_member m = { .object = value }; keys && rc_json_next(&m);) {
		int key = rc_choice(keys, m.key);

		if (key < 0)
			return rc_fail_in(err, m.key, "unknown key (expected %s)", keys);
		if (seen >> key & 1)
			return rc_fail_in(err, m.key, "is given twice");
		seen |= UINT32_C(1) << key;
	}
	return true;
}

const char *string_of(jv value)
{
	return rc_json_is(value, JV_KIND_STRING) ? jv_string_value(value) : "";
}

bool number_text(struct rc_arena *arena, jv value, const char **text, struct rc_error *err)
{
	int64_t whole;

	if (rc_json_is(value, JV_KIND_STRING)) {
		*text = rc_trimmed(arena, string_of(value), strlen(string_of(value)));
		return **text != '-' || rc_fail(err, RC_QUOTED " is negative", *text);
	}

	double real = rc_json_is(value, JV_KIND_NUMBER) ? jv_number_value(value) : -1;
	if (!(real >= 0 && real <= (double)RC_JSON_MAX_EXACT))
		return rc_json_whole(value, &whole, err) && false; /* which says what is wrong */
	for (int digits = 15; digits <= 17; digits++)
		if (strtod(*text = rc_format(arena, "%.*g", digits, real + 0.0), NULL) == real)
			break;
	return true;
}

bool read_scaled(struct rc_arena *arena, jv value, int64_t factor, int64_t *amount,
		 struct rc_error *err)
{
	struct rc_decimal decimal;
	const char *text, *end;

	*amount = 0;
	if (rc_json_is(value, JV_KIND_NULL))
		return true;
	if (!number_text(arena, value, &text, err))
		return false;
	if (!(end = rc_scan_decimal(text, &decimal)) || *end)
		return rc_fail(
			err, RC_QUOTED " is %s", text,
			strpbrk(text, "$~")
				? "an expression, which only the workflow engine can work out"
				: "not a number");
	return rc_scale(&decimal, factor, RC_ROUND_UP, amount) ||
	       rc_fail(err, RC_QUOTED " is too large", text);
}

bool next_child(struct child *child)
{
	if (rc_json_is(child->container, JV_KIND_ARRAY)) {
		child->value = rc_json_item(child->container, child->count);
		return child->count++ < rc_json_length(child->container);
	}
	child->member.object = child->container;
	if (!rc_json_next(&child->member))
		return false;
	child->key = child->member.key;
	child->value = child->member.value;
	child->count++;
	return true;
}

bool blame_child(struct rc_error *err, const char *name, const struct child *child)
{
	return child->key ? rc_blame(err, "%s.%s", name, child->key)
			  : rc_blame(err, "%s[%d]", name, child->count - 1);
}

/* A quotation that was cut short may end in half a character, which JSON cannot hold. */
static const char *whole_characters(char *text)
{
	for (char *at = text; *(at += rc_utf8_span(at, strlen(at)));)
		*at = '.';
	return text;
}

void lose(struct rc_run *run, struct rc_request *request, const char *key, const char *why)
{
	const char *name = rc_text(request, RC_NAME);
	char *subject =
		rc_format(&run->arena, "%.200s%s%s", name ? name : "", name ? "." : "", key);

	rc_warn_of_loss(run, request, whole_characters(subject),
			whole_characters(rc_format(&run->arena, "%s", why)));
}
