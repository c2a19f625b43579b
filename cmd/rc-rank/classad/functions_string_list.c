/* Functions on lists that are written as one string: "alice, bob". */
#include <float.h>
#include <stdlib.h>
#include <strings.h>

#include "core/text.h"
#include "rc-rank/classad/functions.h"

struct rc_list items_of(struct evaluation *ev, const char *text, const char *separators)
{
	struct rc_list items = { 0 };

	for (size_t work = 4 + strlen(separators) / 16; *text && charge(ev, work);) {
		size_t len = strcspn(text, separators);
		const char *item = rc_trimmed(ev->arena, text, len);

		if (*item)
			rc_list_add(ev->arena, &items, item, 0);
		text += len + (text[len] != '\0');
	}
	return items;
}

static bool contains(const struct call *call, struct rc_list items, const char *item, bool any_case)
{
	for (size_t i = 0; i < items.len && charge(call->ev, 1); i++)
		if ((any_case ? strcasecmp : strcmp)(items.items[i].text, item) == 0)
			return true;
	return false;
}

enum { ANY_CASE = 1, SUBSET = 2 };

/* One undefined argument counts as empty. */
static struct value membership(const struct call *call)
{
	const char *sought = string_or(call, 0, ""), *separators = string_or(call, 2, ", \t\r\n");

	for (size_t i = 0; i < call->count; i++)
		if (call->args[i].type != STRING && call->args[i].type != UNDEFINED)
			return error_value();
	if (call->args[0].type == UNDEFINED && call->args[1].type == UNDEFINED)
		return undefined_value();

	struct rc_list items = items_of(call->ev, string_or(call, 1, ""), separators);
	if (!(call->variant & SUBSET))
		return boolean_value(contains(call, items, sought, call->variant & ANY_CASE));

	struct rc_list subset = items_of(call->ev, sought, separators);
	for (size_t i = 0; i < subset.len; i++)
		if (!contains(call, items, subset.items[i].text, call->variant & ANY_CASE))
			return boolean_value(false);
	return boolean_value(subset.len || !*sought);
}

/* Alone among these, it does not trim the items. */
static struct value intersect(const struct call *call)
{
	const char *separators = *string_or(call, 2, "") ? call->args[2].string : ", ";

	if (!charge(call->ev, (strlen(call->args[0].string) + strlen(call->args[1].string)) *
				      (1 + strlen(separators) / 16)))
		return error_value();

	struct rc_list a = rc_split(call->ev->arena, call->args[0].string, separators);
	struct rc_list b = rc_split(call->ev->arena, call->args[1].string, separators);

	for (size_t i = 0; i < a.len; i++)
		if (contains(call, b, a.items[i].text, false))
			return boolean_value(true);
	return boolean_value(false);
}

static struct value count_items(const struct call *call)
{
	return integer_value(
		(int64_t)items_of(call->ev, call->args[0].string, string_or(call, 1, ", ")).len);
}

/* Variants as for sum().  HTCondor starts a maximum from FLT_MIN, which is above 0. */
static struct value summarize(const struct call *call)
{
	struct rc_list items = items_of(call->ev, call->args[0].string, string_or(call, 1, ", "));
	enum kind op = (enum kind)call->variant;
	double result = op == LESS ? FLT_MAX : op == GREATER ? FLT_MIN : 0;
	bool whole = true;

	if (!items.len)
		return op >= ADD ? real_value(0) : undefined_value();
	for (size_t i = 0; i < items.len; i++) {
		const char *item = items.items[i].text;
		char *end;
		double number = strtod(item, &end);

		if (end == item)
			return error_value();
		whole &= !item[strspn(item, "+-" RC_DIGITS)];
		if (op >= ADD)
			result += number;
		else if (op == LESS ? number < result : number > result)
			result = number;
	}
	if (op == DIVIDE)
		result /= (double)items.len;
	return whole ? integer_value(truncated(result)) : real_value(result);
}

const struct function string_list_functions[] = {
	{ "stringListMember", "..|.", membership },
	{ "stringListIMember", "..|.", membership, ANY_CASE },
	{ "stringListSubsetMatch", "..|.", membership, SUBSET },
	{ "stringListISubsetMatch", "..|.", membership, SUBSET | ANY_CASE },
	{ "stringListsIntersect", "ss|s", intersect, 0, ERROR_FIRST },
	{ "stringListSize", "s|s", count_items },
	{ "stringListSum", "s|s", summarize, ADD },
	{ "stringListAvg", "s|s", summarize, DIVIDE },
	{ "stringListMin", "s|s", summarize, LESS },
	{ "stringListMax", "s|s", summarize, GREATER },
	{ NULL },
};
