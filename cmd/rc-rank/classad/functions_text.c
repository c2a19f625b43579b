/* Functions on strings. */
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-rank/classad/functions.h"

struct value kept_string(struct evaluation *ev, struct rc_buf *text)
{
	charge(ev, text->len);
	return string_value(rc_buf_keep(ev->arena, text));
}

struct value to_string(struct evaluation *ev, struct value value)
{
	struct rc_buf text = { 0 };

	if (value.type == STRING || is_exceptional(value))
		return value;
	if (!ev->failed && !ev->broken)
		rc_print_value(&text, value, NEW_SYNTAX);
	return kept_string(ev, &text);
}

static struct value string(const struct call *call)
{
	return call->args[0];
}

/* Passes over undefined parts if there is a separator, and puts none before the first text. */
static struct value concatenate(const struct call *call, const struct node *const *parts,
				size_t count, const struct value *separator)
{
	struct value result =
		separator && separator->type == UNDEFINED ? *separator : string_value("");
	struct rc_buf text = { 0 };
	bool any = false;

	for (size_t i = 0; i < count; i++) {
		struct value part = to_string(call->ev, eval(call->ev, parts[i], call->scope));

		if (part.type != STRING)
			result = part;
		if (part.type == UNDEFINED && separator)
			continue;
		if (part.type != STRING || !charge(call->ev, strlen(part.string))) {
			any = false;
			break;
		}
		if (text.len && separator && separator->type == STRING &&
		    charge(call->ev, strlen(separator->string)))
			rc_put(&text, separator->string);
		rc_put(&text, part.string);
		any = true;
	}

	struct value joined = kept_string(call->ev, &text);
	return any ? joined : result;
}

static struct value strcat_all(const struct call *call)
{
	return concatenate(call, call->node->kids, call->count, NULL);
}

/* join(list), join(separator, list) or join(separator, part...) */
static struct value join(const struct call *call)
{
	const struct node *const *kids = call->node->kids;
	struct value last = undefined_value(), separator = string_value("");

	if (!call->count)
		return separator;
	if (call->count <= 2)
		last = eval(call->ev, kids[call->count - 1], call->scope);
	if (call->count > 1 || last.type != LIST)
		separator = to_string(call->ev, eval(call->ev, kids[0], call->scope));
	if (separator.type == ERROR)
		return separator;
	return last.type == LIST ? concatenate(call, last.list->kids, last.list->count, &separator)
				 : concatenate(call, kids + 1, call->count - 1, &separator);
}

static struct value change_case(const struct call *call)
{
	char *text = rc_format(call->ev->arena, "%s", call->args[0].string);

	for (char *c = text; *c; c++)
		*c = (char)(call->variant ? toupper : tolower)((unsigned char)*c);
	return string_value(text);
}

/* Negative numbers count from the end. */
static struct value substring(const struct call *call)
{
	int64_t len = (int64_t)strlen(call->args[0].string), start = (int32_t)call->args[1].integer;
	int64_t length = call->count > 2 ? (int32_t)call->args[2].integer : len;

	start = start < 0 ? rc_max(0, len + start) : rc_min(start, len);
	length = length < 0 ? rc_max(0, len - start + length) : rc_min(length, len - start);
	return string_value(rc_copy(call->ev->arena, call->args[0].string + start, (size_t)length));
}

static struct value compare(const struct call *call)
{
	int order =
		(call->variant ? strcasecmp : strcmp)(call->args[0].string, call->args[1].string);

	return integer_value((order > 0) - (order < 0));
}

/* Zeros that are followed by another digit. */
static long leading_zeros(const char *number)
{
	size_t zeros = strspn(number, "0");

	return (long)zeros - (zeros && !rc_is_digit(number[zeros]));
}

/* Numbers within the texts compare as numbers; one with leading zeros is a fraction. */
static long version_order(const char *a, const char *b)
{
	size_t differ = 0, start;

	while (a[differ] && a[differ] == b[differ])
		differ++;
	for (start = differ; start && rc_is_digit(a[start - 1]);)
		start--;

	long by_letter = (signed char)a[differ] - (signed char)b[differ];
	if (!rc_is_digit(a[start]) || !rc_is_digit(b[start]) || !by_letter)
		return by_letter;

	long zeros_a = leading_zeros(a + start), zeros_b = leading_zeros(b + start);
	long longer = (long)strspn(a + start, RC_DIGITS) - (long)strspn(b + start, RC_DIGITS);
	if (zeros_a != zeros_b)
		return zeros_b - zeros_a;
	return !zeros_a && longer ? longer : by_letter;
}

/* The variant is the operator, or SUBTRACT for the order itself. */
static struct value compare_versions(const struct call *call)
{
	/* Unlike all others, these names must be written in their own case. */
	if (call->variant != SUBTRACT && strcmp(call->node->name, call->node->function->name) != 0)
		return error_value();
	return rc_apply_binary(
		(enum kind)call->variant,
		integer_value(version_order(call->args[0].string, call->args[1].string)),
		integer_value(0));
}

static struct value version_in_range(const struct call *call)
{
	const char *texts[3];

	if (call->args[1].type == UNDEFINED || call->args[2].type == UNDEFINED)
		return undefined_value();
	for (size_t i = 0; i < RC_LENGTH(texts); i++) {
		if (is_exceptional(call->args[i]))
			return error_value();
		texts[i] = to_string(call->ev, call->args[i]).string;
	}
	return boolean_value(version_order(texts[1], texts[0]) <= 0 &&
			     version_order(texts[0], texts[2]) <= 0);
}

static void append_text(const struct call *call, struct node *list, const char *text, size_t len)
{
	append(call->ev, list, string_value(rc_copy(call->ev->arena, text, len)));
}

/* The variant says whether a name without "@" is the second part. */
static struct value split_at(const struct call *call)
{
	const char *text = call->args[0].string, *at = strchr(text, '@');
	size_t first = at ? (size_t)(at - text) : call->variant ? 0 : strlen(text);
	struct node *list = new_list(call->ev);

	append_text(call, list, text, first);
	append(call->ev, list, string_value(text + first + (at != NULL)));
	return list_value(call->ev, list, call->scope);
}

/* An item is empty only before a separator that repeats the last one other than a space. */
static struct value split(const struct call *call)
{
	const char *text = call->args[0].string, *separators = string_or(call, 1, ", \t");
	size_t work = 8 + strlen(separators) / 16;
	struct node *list = new_list(call->ev);

	for (char last = '\0'; *text && charge(call->ev, work);) {
		size_t len = strcspn(text, separators);

		if (len || *text == last)
			append_text(call, list, text, len);
		text += len;
		if (!rc_is_space(*text))
			last = *text;
		text += *text != '\0';
	}
	return list_value(call->ev, list, call->scope);
}

static struct value interval(const struct call *call)
{
	struct value whole = rc_to_integer(call->args[0]);

	if (whole.type != INTEGER)
		return error_value();

	int all = (int32_t)whole.integer;
	int days = all / 86400, hours = all / 3600 % 24, minutes = all / 60 % 60,
	    seconds = all % 60;
	struct rc_arena *arena = call->ev->arena;
	if (days)
		return string_value(rc_format(arena, "%d+%02d:%02d:%02d", days, abs(hours),
					      abs(minutes), abs(seconds)));
	if (hours)
		return string_value(
			rc_format(arena, "%d:%02d:%02d", hours, abs(minutes), abs(seconds)));
	return string_value(minutes ? rc_format(arena, "%d:%02d", minutes, abs(seconds))
				    : rc_format(arena, "%d", seconds));
}

const struct function text_functions[] = {
	{ "interval", ".", interval },
	{ "string", "t", string, 0, UNDEFINED_FIRST },
	{ "strcat", NULL, strcat_all },
	{ "join", NULL, join },
	{ "toLower", "t", change_case, false, UNDEFINED_FIRST },
	{ "toUpper", "t", change_case, true, UNDEFINED_FIRST },
	{ "substr", "si|i", substring, 0, UNDEFINED_FIRST },
	{ "strcmp", "tt", compare, false, UNDEFINED_FIRST },
	{ "stricmp", "tt", compare, true, UNDEFINED_FIRST },
	{ "versioncmp", "tt", compare_versions, SUBTRACT, UNDEFINED_FIRST },
	{ "versionLT", "tt", compare_versions, LESS, UNDEFINED_FIRST },
	{ "versionLE", "tt", compare_versions, AT_MOST, UNDEFINED_FIRST },
	{ "versionEQ", "tt", compare_versions, EQUAL, UNDEFINED_FIRST },
	{ "versionGE", "tt", compare_versions, AT_LEAST, UNDEFINED_FIRST },
	{ "versionGT", "tt", compare_versions, GREATER, UNDEFINED_FIRST },
	{ "version_in_range", "...", version_in_range },
	{ "split", "s|s", split },
	{ "splitUserName", "s", split_at, false },
	{ "splitSlotName", "s", split_at, true },
	{ NULL },
};
