/* Functions on numbers, and the conversions to them. */
#include <math.h>
#include <stdlib.h>

#include "core/text.h"
#include "rc-rank/classad/functions.h"

/* A string counts as the number that it begins with. */
static bool to_real(struct value value, double *real)
{
	char *end;

	if (value.type == STRING) {
		*real = strtod(value.string, &end);
		return end != value.string;
	}
	*real = is_number(value) ? as_real(value) : 0;
	return is_number(value);
}

enum conversion { TO_REAL, TRUNCATE, FLOOR, CEILING, ROUND };

static struct value convert(const struct call *call)
{
	static double (*const round_by[])(double) = { NULL, trunc, floor, ceil, rint };
	double real;

	if (call->args[0].type == INTEGER && call->variant != TO_REAL)
		return call->args[0];
	if (!to_real(call->args[0], &real))
		return error_value();
	return call->variant == TO_REAL ? real_value(real)
					: integer_value(truncated(round_by[call->variant](real)));
}

static struct value to_boolean(const struct call *call)
{
	struct value value = call->args[0];

	if (value.type != STRING)
		return is_number(value) ? boolean_value(is_true(value)) : error_value();

	int word = rc_choice("false|true", value.string);
	return word < 0 ? undefined_value() : boolean_value(word);
}

static struct value power(const struct call *call)
{
	double base, exponent;

	if (!to_real(call->args[0], &base) || !to_real(call->args[1], &exponent))
		return error_value();
	/* HTCondor adds the half to negative powers too, so pow(-2, 3) is -7. */
	if (call->args[0].type == INTEGER && call->args[1].type == INTEGER && exponent >= 0)
		return integer_value(truncated(pow(base, exponent) + 0.5));
	return real_value(pow(base, exponent));
}

static struct value next_multiple(struct value amount, double real, struct value step, double size)
{
	if (fabs(size) <= 1e-8)
		return amount;
	if (amount.type != INTEGER || step.type != INTEGER)
		return real_value(ceil(real / size) * size);

	struct value sum =
		apply_binary(SUBTRACT, apply_binary(ADD, amount, step), integer_value(1));
	return apply_binary(MULTIPLY, apply_binary(DIVIDE, sum, step), step);
}

/* The first step of a list that is large enough, or else a multiple of the last. */
static struct value quantize(const struct call *call)
{
	struct value steps = call->args[1], step = steps;
	double amount, size = 0;

	if (!to_real(call->args[0], &amount) || (steps.type != LIST && !to_real(step, &size)))
		return error_value();
	for (size_t i = 0; steps.type == LIST && i < steps.list->count; i++) {
		if (!to_real(step = item_of(call, steps, i), &size))
			return error_value();
		if (size >= amount)
			return step;
	}
	return next_multiple(call->args[0], amount, step, size);
}

static struct value interval(const struct call *call)
{
	struct value whole = convert(call);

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

const struct function number_functions[] = {
	{ "int", ".", convert, TRUNCATE, UNDEFINED_FIRST },
	{ "real", ".", convert, TO_REAL, UNDEFINED_FIRST },
	{ "bool", ".", to_boolean, 0, UNDEFINED_FIRST },
	{ "floor", ".", convert, FLOOR },
	{ "ceiling", ".", convert, CEILING },
	{ "ceil", ".", convert, CEILING },
	{ "round", ".", convert, ROUND },
	{ "pow", "..", power },
	{ "quantize", "..", quantize },
	{ "interval", ".", interval, TRUNCATE },
	{ NULL },
};
