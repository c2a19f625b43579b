/* The functions that amounts are computed with. */
#include <math.h>

#include "rc-parse/formula/operations.h"

static double round_half_up(double x)
{
	return floor(x) + (x - floor(x) >= 0.5);
}

static struct value rounded(struct scope *scope, struct value a, double (*rounding)(double))
{
	if (a.kind == INTEGER)
		return whole(scope, a.integer);
	if (a.kind != REAL || fabs(a.real) >= 0x1p63)
		return beyond_us(a, a);
	return whole(scope, (int64_t)rounding(a.real));
}

static struct value extreme(struct scope *scope, const char *op, struct value arguments)
{
	struct value best = arguments.items[0];

	for (size_t i = 0; i < arguments.len; i++) {
		struct value next = arguments.items[i];

		if (!is_number(next))
			return beyond_us(next, next);
		best = choose(scope, binary(scope, op, next, best), next, best);
	}
	return best;
}

static struct value least(struct scope *scope, struct value arguments)
{
	return extreme(scope, "<", arguments);
}

static struct value most(struct scope *scope, struct value arguments)
{
	return extreme(scope, ">", arguments);
}

static struct value raised(struct scope *scope, struct value arguments)
{
	return binary(scope, "**", arguments.items[0], arguments.items[1]);
}

/* Below 1, parseInt may see an exponent. */
static struct value parse_int(struct scope *scope, struct value arguments)
{
	struct value a = arguments.items[0];

	return a.kind == REAL && a.real >= 1 ? rounded(scope, a, floor) : convert(scope, a, "Int");
}

/* An item that is left out may be of a type that makes all the others reals. */
static struct value select_first(struct scope *scope, struct value arguments)
{
	struct value list = arguments.items[0];
	struct value first = arguments.len > 1 ? arguments.items[1] : unknown(NEEDS_ENGINE);

	if (list.kind != LIST)
		return beyond_us(list, list);
	for (size_t i = list.len; i--;) {
		struct value item = list.items[i];

		first = i + 1 == list.len && arguments.len == 1 && item.kind != NONE
				? item
				: choose(scope, truth(item.kind != NONE), item, first);
	}
	return first;
}

static struct value defined(struct scope *scope, struct value arguments)
{
	return binary(scope, "!=", arguments.items[0], (struct value){ NONE });
}

static struct value length(struct scope *scope, struct value arguments)
{
	struct value list = arguments.items[0];

	return list.kind == LIST ? whole(scope, (int64_t)list.len) : beyond_us(list, list);
}

static const struct function {
	const char *names[2]; /* by language */
	size_t fewest, most;  /* arguments */
	struct value (*apply)(struct scope *scope, struct value arguments);
	double (*rounding)(double);
} functions[] = {
	{ { "ceil", "Math.ceil" }, 1, 1, .rounding = ceil },
	{ { "floor", "Math.floor" }, 1, 1, .rounding = floor },
	{ { "round", "Math.round" }, 1, 1, .rounding = round_half_up },
	{ { "min", "Math.min" }, 1, MAX_ITEMS, least },
	{ { "max", "Math.max" }, 1, MAX_ITEMS, most },
	{ { "", "Math.pow" }, 2, 2, raised },
	{ { "", "parseInt" }, 1, 1, parse_int },
	{ { "select_first", "" }, 1, 2, select_first },
	{ { "defined", "" }, 1, 1, defined },
	{ { "length", "" }, 1, 1, length },
};

struct value call(struct scope *scope, const char *function, struct value arguments)
{
	if (arguments.kind != LIST)
		return arguments;
	if (scope->language == WDL && strcmp(function, "size") == 0)
		return unknown("depends on the size of the input files");
	for (const struct function *f = functions; f < functions + RC_LENGTH(functions); f++)
		if (strcmp(function, f->names[scope->language]) == 0 &&
		    arguments.len >= f->fewest && arguments.len <= f->most)
			return f->apply ? f->apply(scope, arguments)
					: rounded(scope, arguments.items[0], f->rounding);
	for (size_t i = 0; i < arguments.len; i++)
		if (arguments.items[i].kind == UNKNOWN)
			return arguments.items[i];
	return unknown(NEEDS_ENGINE);
}
