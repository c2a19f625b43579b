/* Operators and conversions.  Reals are doubles, as in the engines, whose results we must match. */
#include <math.h>
#include <stdlib.h>

#include "core/units.h"
#include "rc-parse/formula/operations.h"

#define OUT_OF_RANGE "divides by zero, or is too large"

struct value real_value(double real)
{
	return isfinite(real) ? (struct value){ REAL, .real = real } : unknown(OUT_OF_RANGE);
}

static struct value to_string(struct scope *scope, struct value value)
{
	if (value.kind == BOOLEAN)
		return string_value(value.integer ? "true" : "false");
	if (value.kind == INTEGER)
		return string_value(rc_format(scope->arena, "%" PRId64, value.integer));
	if (value.kind == REAL && scope->language == WDL)
		return string_value(rc_format(scope->arena, "%.6f", value.real));
	return value.kind == STRING || value.kind == NONE ? value : beyond_us(value, value);
}

struct value convert(struct scope *scope, struct value value, const char *type)
{
	bool wants_real = strcmp(type, "Float") == 0, wants_integer = strcmp(type, "Int") == 0;
	struct rc_decimal decimal;
	const char *end;
	int64_t integer;

	if (strcmp(type, "String") == 0)
		return to_string(scope, value);
	if (value.kind == NONE || !(wants_real || wants_integer))
		return value;
	if (wants_real && is_number(value))
		return real_value(real_of(value));
	if (value.kind == INTEGER)
		return whole(scope, value.integer);
	if (value.kind == STRING && (end = rc_scan_digits(value.text, &integer)) && !*end)
		return wants_real ? real_value((double)integer) : whole(scope, integer);
	if (value.kind == STRING && wants_real && (end = rc_scan_decimal(value.text, &decimal)) &&
	    !*end)
		return real_value(strtod(value.text, NULL));
	return beyond_us(value, value);
}

/* In JavaScript anything is true or false. */
static struct value as_condition(const struct scope *scope, struct value value)
{
	if (value.kind == BOOLEAN)
		return value;
	if (value.kind == UNKNOWN || scope->language == WDL)
		return beyond_us(value, value);
	return truth(value.kind == REAL     ? value.real != 0
		     : value.kind == STRING ? *value.text != '\0'
					    : value.kind != NONE);
}

struct value unary(struct scope *scope, char op, struct value a)
{
	if (op != '!')
		return is_number(a) ? binary(scope, op == '-' ? "-" : "+", whole(scope, 0), a)
				    : beyond_us(a, a);
	a = as_condition(scope, a);
	return a.kind == BOOLEAN ? truth(!a.integer) : a;
}

struct value choose(struct scope *scope, struct value condition, struct value a, struct value b)
{
	condition = as_condition(scope, condition);
	if (condition.kind != BOOLEAN)
		return condition;

	struct value chosen = condition.integer ? a : b, other = condition.integer ? b : a;
	if (chosen.kind == INTEGER && other.kind == REAL)
		return real_value(real_of(chosen));
	chosen.may_be_real |= other.kind == UNKNOWN || other.may_be_real;
	return chosen;
}

static struct value power(int64_t base, int64_t exponent)
{
	int64_t product = 1;

	if (exponent < 0 || exponent > 64)
		return unknown(NEEDS_ENGINE);
	while (exponent--)
		if (__builtin_mul_overflow(product, base, &product))
			return unknown(OUT_OF_RANGE);
	return (struct value){ INTEGER, .integer = product };
}

/* Engines round a negative quotient in different ways. */
static struct value integer_arithmetic(const char *op, struct value a, struct value b)
{
	struct value result = { INTEGER, .may_be_real = a.may_be_real || b.may_be_real };
	int64_t x = a.integer, y = b.integer;

	if (op[1]) {
		a = power(x, y);
		a.may_be_real = result.may_be_real;
		return a;
	}
	if (*op == '+'   ? __builtin_add_overflow(x, y, &result.integer)
	    : *op == '-' ? __builtin_sub_overflow(x, y, &result.integer)
	    : *op == '*' ? __builtin_mul_overflow(x, y, &result.integer)
			 : y == 0)
		return unknown(OUT_OF_RANGE);
	if (*op != '/' && *op != '%')
		return result;
	if (x < 0 || y < 0 || (*op == '/' && result.may_be_real && x % y))
		return unknown(NEEDS_ENGINE);
	result.integer = *op == '/' ? x / y : x % y;
	return result;
}

static double real_arithmetic(const char *op, double x, double y)
{
	switch (*op) {
	case '+':
		return x + y;
	case '-':
		return x - y;
	case '*':
		return op[1] ? pow(x, y) : x * y;
	case '/':
		return y != 0 ? x / y : NAN;
	default:
		return fmod(x, y);
	}
}

static struct value join(struct scope *scope, struct value a, struct value b)
{
	a = to_string(scope, a);
	b = to_string(scope, b);
	if (a.kind != STRING || b.kind != STRING ||
	    strlen(a.text) + strlen(b.text) > MAX_STRING_BYTES)
		return beyond_us(a, b);
	return string_value(rc_format(scope->arena, "%s%s", a.text, b.text));
}

static struct value compare(const char *op, struct value a, struct value b)
{
	bool is_equality = *op == '=' || *op == '!';
	int order;

	if (a.kind == b.kind && (a.kind == INTEGER || a.kind == BOOLEAN))
		order = (a.integer > b.integer) - (a.integer < b.integer);
	else if (is_number(a) && is_number(b))
		order = (real_of(a) > real_of(b)) - (real_of(a) < real_of(b));
	else if (is_equality && a.kind == STRING && b.kind == STRING)
		order = strcmp(a.text, b.text);
	else if (is_equality && a.kind != UNKNOWN && b.kind != UNKNOWN &&
		 (a.kind == NONE || b.kind == NONE))
		order = a.kind != b.kind;
	else
		return beyond_us(a, b);
	if (order == 0)
		return truth(*op != '!' && op[1] == '=');
	return truth(*op == '!' || *op == (order < 0 ? '<' : '>'));
}

struct value binary(struct scope *scope, const char *op, struct value a, struct value b)
{
	if (*op == '|' || *op == '&')
		return *op == '|' ? choose(scope, a, a, b) : choose(scope, a, b, a);
	if (strchr("=!<>", *op))
		return compare(op, a, b);
	if (a.kind == INTEGER && b.kind == INTEGER)
		return integer_arithmetic(op, a, b);
	if (is_number(a) && is_number(b))
		return real_value(real_arithmetic(op, real_of(a), real_of(b)));
	return *op == '+' && (a.kind == STRING || b.kind == STRING) ? join(scope, a, b)
								    : beyond_us(a, b);
}

/* The types of the parts are not known here, and a struct may leave out what is optional. */
struct value part_of(struct scope *scope, struct value all, struct value key)
{
	struct value name = all.kind == RECORD ? to_string(scope, key) : key;
	struct value part = beyond_us(all, key);

	if (all.kind == LIST && key.kind == INTEGER && (uint64_t)key.integer < all.len)
		part = all.items[key.integer];
	if (all.kind == RECORD && name.kind == STRING) {
		if (scope->language == WDL)
			part = (struct value){ NONE };
		for (size_t i = 0; i < all.len; i++)
			if (strcmp(all.items[i].key, name.text) == 0)
				part = all.items[i];
	}
	part.may_be_real = true;
	return part;
}
