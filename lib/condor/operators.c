/* The operators on values.  An undefined or error operand is returned itself, to keep its cause. */
#include "condor/operators.h"

#include <math.h>
#include <strings.h>

/* Integers wrap round, which C defines only for unsigned ones. */
static struct value wrapped(uint64_t bits)
{
	return integer_value((int64_t)bits);
}

static struct value apply_unary(enum kind op, struct value a)
{
	if (is_exceptional(a))
		return a;
	if (op == NOT)
		return is_number(a) ? boolean_value(is_false(a)) : error_value();
	if (a.type == INTEGER && op != PLUS)
		return wrapped(op == MINUS ? -(uint64_t)a.integer : ~(uint64_t)a.integer);
	if (a.type == REAL && op == MINUS)
		return real_value(-a.real);
	return op == PLUS && (a.type == INTEGER || a.type == REAL) ? a : error_value();
}

static bool is_logical(struct value value)
{
	return is_number(value) || is_exceptional(value);
}

/* The decisive value is true for "||" and false for "&&". */
static struct value logic(bool decisive, struct value a, struct value b)
{
	if (is_number(a) && is_true(a) == decisive)
		return boolean_value(decisive);
	if (!is_logical(a) || !is_logical(b))
		return error_value();
	if (a.type == ERROR)
		return a;
	if (is_exceptional(b))
		return b.type == UNDEFINED && a.type == UNDEFINED && a.lacking ? a : b;
	return a.type == UNDEFINED && is_true(b) != decisive ? a : boolean_value(is_true(b));
}

static struct value identity(struct value a, struct value b, bool wanted)
{
	bool same = a.type == b.type;

	if (same && (a.type == LIST || a.type == AD))
		return error_value();
	if (same && a.type == STRING)
		same = strcmp(a.string, b.string) == 0;
	else if (same && a.type == REAL)
		same = a.real == b.real;
	else if (same && !is_exceptional(a))
		same = a.integer == b.integer;
	return boolean_value(same == wanted);
}

static struct value comparison(enum kind op, struct value a, struct value b)
{
	int order;

	if (a.type == STRING && b.type == STRING)
		order = strcasecmp(a.string, b.string);
	else if (!is_number(a) || !is_number(b))
		return error_value();
	else if (a.type != REAL && b.type != REAL)
		order = (a.integer > b.integer) - (a.integer < b.integer);
	else if (isnan(as_real(a)) || isnan(as_real(b)))
		return boolean_value(op == UNEQUAL);
	else
		order = (as_real(a) > as_real(b)) - (as_real(a) < as_real(b));
	if (order == 0)
		return boolean_value(op == EQUAL || op == AT_MOST || op == AT_LEAST);
	return boolean_value(op == UNEQUAL || (order < 0 ? op == LESS || op == AT_MOST
							 : op == GREATER || op == AT_LEAST));
}

/* A count past 63 or below 0 does what it does to HTCondor on x86-64. */
static struct value bitwise(enum kind op, int64_t a, int64_t b)
{
	uint64_t bits = (uint64_t)a, count = (uint64_t)b;

	if (op == BIT_OR || op == BIT_XOR || op == BIT_AND)
		return integer_value(op == BIT_OR ? a | b : op == BIT_XOR ? a ^ b : a & b);
	if (op == SHIFT_LEFT)
		return wrapped(bits << count % 64);
	if (a >= 0)
		return wrapped(bits >> count % 64);
	if (op == SHIFT_UNSIGNED)
		return wrapped(bits >> 1 >> (count - 1) % 64);
	return wrapped(~(~bits >> (b < 0 ? 0 : b > 63 ? 63 : b)));
}

static struct value integer_arithmetic(enum kind op, int64_t a, int64_t b)
{
	if (op == ADD || op == SUBTRACT)
		return wrapped(op == ADD ? (uint64_t)a + (uint64_t)b : (uint64_t)a - (uint64_t)b);
	if (op == MULTIPLY)
		return wrapped((uint64_t)a * (uint64_t)b);
	if (b == 0)
		return error_value();
	if (a == INT64_MIN && b == -1)
		return integer_value(op == DIVIDE ? INT64_MAX : 0);
	return integer_value(op == DIVIDE ? a / b : a % b);
}

/* Of the two infinities, HTCondor takes only the positive one for an error. */
static struct value real_arithmetic(enum kind op, double a, double b)
{
	double result = op == ADD ? a + b : op == SUBTRACT ? a - b : op == MULTIPLY ? a * b : a / b;

	return op == MODULO || result == HUGE_VAL ? error_value() : real_value(result);
}

struct value rc_apply_binary(enum kind op, struct value a, struct value b)
{
	if (op == OR || op == AND)
		return logic(op == OR, a, b);
	if (op == IS || op == ISNT)
		return identity(a, b, op == IS);
	if (a.type == ERROR || b.type == ERROR)
		return a.type == ERROR ? a : b;
	if (a.type == UNDEFINED || b.type == UNDEFINED)
		return a.type == UNDEFINED ? a : b;
	if (op >= EQUAL && op <= AT_LEAST)
		return comparison(op, a, b);
	if (op < ADD)
		return a.type == INTEGER && b.type == INTEGER ? bitwise(op, a.integer, b.integer)
							      : error_value();
	if (!is_number(a) || !is_number(b))
		return error_value();
	return a.type == REAL || b.type == REAL ? real_arithmetic(op, as_real(a), as_real(b))
						: integer_arithmetic(op, a.integer, b.integer);
}

bool rc_wraps(enum kind op, struct value a, struct value b)
{
	int64_t result;

	if (!is_number(a) || !is_number(b) || a.type == REAL || b.type == REAL)
		return false;
	if (op == SHIFT_LEFT)
		return a.integer &&
		       ((uint64_t)b.integer > 62 ||
			__builtin_mul_overflow(a.integer, INT64_C(1) << b.integer, &result));
	return (op == ADD && __builtin_add_overflow(a.integer, b.integer, &result)) ||
	       (op == SUBTRACT && __builtin_sub_overflow(a.integer, b.integer, &result)) ||
	       (op == MULTIPLY && __builtin_mul_overflow(a.integer, b.integer, &result));
}

struct value rc_choose(rc_walk *eval, struct evaluation *ev, const struct node *node,
		       const struct scope *scope)
{
	struct value condition = eval(ev, node->kids[0], scope);

	if (is_number(condition))
		return eval(ev, node->kids[is_true(condition) ? 1 : 2], scope);
	return is_exceptional(condition) ? condition : error_value();
}

struct value rc_operate(rc_walk *eval, struct evaluation *ev, const struct node *node,
			const struct scope *scope)
{
	struct value a = eval(ev, node->kids[0], scope);

	if (node->kind == PARENTHESES)
		return a;
	if (node->count == 1)
		return apply_unary(node->kind, a);
	if (node->kind == ELVIS)
		return a.type == UNDEFINED ? eval(ev, node->kids[1], scope) : a;
	if ((node->kind == OR && is_true(a)) || (node->kind == AND && is_false(a)))
		return boolean_value(node->kind == OR);
	return rc_apply_binary(node->kind, a, eval(ev, node->kids[1], scope));
}

struct value rc_subscript(rc_walk *eval, struct evaluation *ev, struct value from,
			  struct value index)
{
	if (is_exceptional(from) || is_exceptional(index))
		return rc_apply_binary(ADD, from, index);
	if (from.type != LIST || index.type != INTEGER ||
	    (uint32_t)index.integer >= from.list->count)
		return error_value();
	return eval(ev, from.list->kids[(uint32_t)index.integer], from.list->home);
}
