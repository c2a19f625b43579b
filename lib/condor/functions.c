/* Calling a function, and the functions on types and numbers. */
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "condor/operators.h"
#include "core/text.h"

static struct value has_type(const struct call *call)
{
	return boolean_value(call->args[0].type == (enum type)call->variant);
}

static struct value if_then_else(const struct call *call)
{
	return rc_choose(call->eval, call->ev, call->node, call->scope);
}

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

static struct value converted(struct value value, enum conversion conversion)
{
	static double (*const round_by[])(double) = { NULL, trunc, floor, ceil, rint };
	double real;

	if (value.type == INTEGER && conversion != TO_REAL)
		return value;
	if (!to_real(value, &real))
		return error_value();
	return conversion == TO_REAL ? real_value(real)
				     : integer_value(truncated(round_by[conversion](real)));
}

static struct value convert(const struct call *call)
{
	return converted(call->args[0], (enum conversion)call->variant);
}

struct value rc_to_integer(struct value value)
{
	return converted(value, TRUNCATE);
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

static struct value calculate(const struct call *call, enum kind op, struct value a, struct value b)
{
	if (call->wrapped && rc_wraps(op, a, b))
		*call->wrapped = true;
	return rc_apply_binary(op, a, b);
}

static struct value next_multiple(const struct call *call, double real, struct value step,
				  double size)
{
	struct value amount = call->args[0];

	if (fabs(size) <= 1e-8)
		return amount;
	if (amount.type != INTEGER || step.type != INTEGER)
		return real_value(ceil(real / size) * size);

	struct value sum =
		calculate(call, ADD, amount, calculate(call, SUBTRACT, step, integer_value(1)));
	return calculate(call, MULTIPLY, rc_apply_binary(DIVIDE, sum, step), step);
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
	return next_multiple(call, amount, step, size);
}

/* The variant is ADD for a sum, DIVIDE for a mean, and LESS or GREATER for an extreme. */
static struct value summarize(const struct call *call)
{
	enum kind op = (enum kind)call->variant;
	struct value result = op >= ADD ? integer_value(0) : undefined_value();
	size_t count = 0;
	bool any_real = false;

	for (size_t i = 0; i < call->args[0].list->count; i++) {
		struct value item = item_of(call, call->args[0], i);

		if (item.type == UNDEFINED && !count && op < ADD && !result.lacking)
			result = item;
		if (item.type == UNDEFINED)
			continue;
		if (!is_number(item))
			return item.type == ERROR ? item : error_value();
		any_real |= item.type == REAL;
		if (count++ && op >= ADD)
			result = calculate(call, ADD, result, item);
		else if (count == 1 || is_true(rc_apply_binary(op, item, result)))
			result = item;
	}
	if (count > 1 && result.type == BOOLEAN)
		result.type = INTEGER;
	if (any_real && is_number(result))
		result = real_value(as_real(result));
	return op == DIVIDE && count ? rc_apply_binary(DIVIDE, result, real_value((double)count))
				     : result;
}

const struct function rc_plain_functions[] = {
	{ "ifThenElse", "eee", if_then_else },
	{ "isUndefined", ".", has_type, UNDEFINED },
	{ "isError", ".", has_type, ERROR },
	{ "isBoolean", ".", has_type, BOOLEAN },
	{ "isInteger", ".", has_type, INTEGER },
	{ "isReal", ".", has_type, REAL },
	{ "isString", ".", has_type, STRING },
	{ "isList", ".", has_type, LIST },
	{ "isClassAd", ".", has_type, AD },
	{ "isAbsTime", ".", has_type, AD + 1 },
	{ "isRelTime", ".", has_type, AD + 1 },
	{ "int", ".", convert, TRUNCATE, UNDEFINED_FIRST },
	{ "real", ".", convert, TO_REAL, UNDEFINED_FIRST },
	{ "bool", ".", to_boolean, 0, UNDEFINED_FIRST },
	{ "floor", ".", convert, FLOOR },
	{ "ceiling", ".", convert, CEILING },
	{ "ceil", ".", convert, CEILING },
	{ "round", ".", convert, ROUND },
	{ "pow", "..", power },
	{ "quantize", "..", quantize },
	{ "sum", "l", summarize, ADD, UNDEFINED_FIRST },
	{ "avg", "l", summarize, DIVIDE, UNDEFINED_FIRST },
	{ "min", "l", summarize, LESS, UNDEFINED_FIRST },
	{ "max", "l", summarize, GREATER, UNDEFINED_FIRST },
	{ NULL },
};

const struct function *rc_find_function(const struct function *table, const char *name)
{
	for (; table->name; table++)
		if ((*table->name | 0x20) == (*name | 0x20) && strcasecmp(table->name, name) == 0)
			return table;
	return NULL;
}

static const struct value *argument_of_type(const struct call *call, enum type type)
{
	for (size_t i = 0; i < call->count; i++)
		if (call->args[i].type == type)
			return &call->args[i];
	return NULL;
}

static bool fits(char parameter, enum type type)
{
	return parameter == 'e' || parameter == '.' ||
	       type == (parameter == 'i'   ? INTEGER
			: parameter == 'l' ? LIST
					   : STRING);
}

/* Evaluates the arguments, and the function unless they decide the result. */
static struct value apply(struct call *call, const struct function *function)
{
	const char *parameter = function->parameters;
	const struct value *error, *undefined;
	size_t least = (size_t)(strchrnul(parameter, '|') - parameter);
	bool fitting = true;

	if (call->count < least || call->count > (parameter[least] ? strlen(parameter) - 1 : least))
		return error_value();
	for (size_t i = 0; i < call->count; i++, parameter++) {
		struct value *arg = &call->args[i];

		parameter += *parameter == '|';
		if (*parameter != 'e')
			*arg = call->eval(call->ev, call->node->kids[i], call->scope);
		if (*parameter == 't')
			*arg = call->to_string(call->ev, *arg);
		fitting &= fits(*parameter, arg->type);
	}
	if (function->propagation == ERROR_FIRST && (error = argument_of_type(call, ERROR)))
		return *error;
	if (function->propagation != NEITHER && (undefined = argument_of_type(call, UNDEFINED)))
		return *undefined;
	return fitting ? function->call(call) : error_value();
}

struct value rc_call(struct call *call)
{
	const struct function *function = call->node->function;

	call->variant = function->variant;
	call->count = call->node->count;

	struct value result = function->parameters ? apply(call, function) : function->call(call);
	for (size_t i = 0; i < MAX_PARAMETERS && is_exceptional(result) && !result.lacking; i++)
		if (is_exceptional(call->args[i]))
			result.lacking = call->args[i].lacking;
	return result;
}
