#include "rc-parse/submit/arithmetic.h"

#include <stdlib.h>

#include "condor/commands.h"
#include "core/text.h"
#include "core/units.h"

enum { MAX_DEPTH = 200, MAX_DECIMALS = 18 };

/* After a problem, the text is taken to end, which unwinds every rule. */
struct parser {
	const char *at;
	const char *problem;
	int depth;
};

static const struct number unknown = { 0 };

static struct number stop(struct parser *p, const char *problem)
{
	if (!p->problem)
		p->problem = problem;
	p->at = "";
	return unknown;
}

static struct number bad_syntax(struct parser *p)
{
	return stop(p, "is neither an amount nor an expression");
}

static bool accept(struct parser *p, const char *token)
{
	const char *rest = rc_after_any_case(p->at = rc_skip_spaces(p->at), token);

	if (!rest || (rc_attribute_length(token) && rc_attribute_length(p->at) != strlen(token)))
		return false;
	p->at = rest;
	return true;
}

static void expect(struct parser *p, const char *token)
{
	if (!accept(p, token))
		bad_syntax(p);
}

static struct number fraction(struct parser *p, int64_t numerator, int64_t denominator, bool real)
{
	if (denominator == 0)
		return stop(p, "divides by zero");
	if (numerator == INT64_MIN || denominator == INT64_MIN)
		return stop(p, "is too large");

	int64_t divisor = llabs(denominator);
	for (int64_t rest = llabs(numerator); rest;) {
		int64_t next = divisor % rest;

		divisor = rest;
		rest = next;
	}
	divisor *= denominator < 0 ? -1 : 1;
	return (struct number){ true, real, numerator / divisor, denominator / divisor };
}

static struct number calculate(struct parser *p, char op, struct number a, struct number b)
{
	bool real = a.real || b.real, over = false;
	int64_t top, bottom, other;

	if (!a.known || !b.known || (op == '%' && real))
		return unknown;
	if (!real && (op == '/' || op == '%') && b.numerator) /* whole numbers truncate */
		return fraction(p,
				op == '/' ? a.numerator / b.numerator : a.numerator % b.numerator,
				1, false);
	if (op == '/' || op == '%')
		b = (struct number){ .numerator = b.denominator, .denominator = b.numerator };
	over |= __builtin_mul_overflow(a.denominator, b.denominator, &bottom);
	if (op == '+' || op == '-') {
		over |= __builtin_mul_overflow(a.numerator, b.denominator, &top);
		over |= __builtin_mul_overflow(b.numerator, a.denominator, &other);
		over |= op == '+' ? __builtin_add_overflow(top, other, &top)
				  : __builtin_sub_overflow(top, other, &top);
	} else {
		over |= __builtin_mul_overflow(a.numerator, b.numerator, &top);
	}
	if (over) /* a real may only have too many digits */
		return real ? unknown : stop(p, "is too large");
	return fraction(p, top, bottom, real);
}

/* In the old syntax of submit files, neither 010 nor 5. is a number. */
static struct number literal(struct parser *p, const struct rc_decimal *decimal, const char *end)
{
	bool real = end != p->at + decimal->whole_len;
	int64_t numerator, denominator = 1;
	long decimals = decimal->fraction_len - decimal->exponent;

	if (end[-1] == '.' || (!real && *p->at == '0' && decimal->whole_len > 1))
		return bad_syntax(p);
	p->at = end;
	if (decimals > MAX_DECIMALS)
		return unknown;
	for (; decimals > 0; decimals--)
		denominator *= 10;
	if (!rc_scale(decimal, denominator, RC_ROUND_DOWN, &numerator))
		return denominator > 1 ? unknown : stop(p, "is too large");
	return fraction(p, numerator, denominator, real);
}

static void skip_quoted(struct parser *p)
{
	char quote = *p->at++;

	for (; *p->at && *p->at != quote; p->at++)
		p->at += *p->at == '\\' && p->at[1] == quote && *rc_skip_spaces(p->at + 2);
	if (*p->at)
		p->at++;
	else
		bad_syntax(p);
}

static void name(struct parser *p)
{
	size_t len = rc_attribute_length(p->at = rc_skip_spaces(p->at));

	if (len)
		p->at += len;
	else if (*p->at == '\'')
		skip_quoted(p);
	else
		bad_syntax(p);
}

static struct number expression(struct parser *p);

/* list = [expression ("," expression)*] */
static void list(struct parser *p, const char *close)
{
	if (accept(p, close))
		return;
	do
		expression(p);
	while (accept(p, ",") || accept(p, ";"));
	expect(p, close);
}

/* ad = (name "=" expression [";"])* */
static void ad(struct parser *p)
{
	while (!p->problem && !accept(p, "]")) {
		name(p);
		expect(p, "=");
		expression(p);
		accept(p, ";");
	}
}

/* primary = number | string | "(" expression ")" | "{" list "}" | "[" ad "]" | name ["(" list ")"]
 */
static struct number primary(struct parser *p)
{
	struct rc_decimal decimal;
	const char *end = rc_scan_decimal(p->at = rc_skip_spaces(p->at), &decimal);

	if (end)
		return literal(p, &decimal, end);
	if (accept(p, "(")) {
		struct number inner = expression(p);

		expect(p, ")");
		return inner;
	}
	if (*p->at == '"') {
		skip_quoted(p);
	} else if (accept(p, "{")) {
		list(p, "}");
	} else if (accept(p, "[")) {
		ad(p);
	} else {
		accept(p, ".");
		name(p);
		if (accept(p, "("))
			list(p, ")");
	}
	return unknown;
}

/* unary = ("-" | "+" | "!" | "~")* primary ("." name | "[" expression "]")* */
static struct number unary(struct parser *p)
{
	bool negated = false, plain = true;

	for (; *(p->at = rc_skip_spaces(p->at)) && strchr("-+!~", *p->at); p->at++) {
		negated ^= *p->at == '-';
		plain &= *p->at == '-' || *p->at == '+';
	}

	struct number value = primary(p);
	for (;; plain = false) {
		if (accept(p, "."))
			name(p);
		else if (accept(p, "["))
			list(p, "]");
		else
			break;
	}
	value.numerator *= negated ? -1 : 1;
	return plain ? value : unknown;
}

/* chain = operand (operator operand)* */
static struct number chain(struct parser *p, const char *operators,
			   struct number (*operand)(struct parser *))
{
	struct number value = operand(p);

	while (*(p->at = rc_skip_spaces(p->at)) && strchr(operators, *p->at)) {
		char op = *p->at++;

		value = calculate(p, op, value, operand(p));
	}
	return value;
}

static struct number product(struct parser *p)
{
	return chain(p, "*/%", unary);
}

/* No other operator is worked out, so their precedence is of no account. */
static bool accept_other_operator(struct parser *p)
{
	static const char *const operators[] = { "=?=", "=!=", ">>>", "==", "!=",   "<=",
						 ">=",  "<<",  ">>",  "&&", "||",   "<",
						 ">",   "&",   "|",   "^",  "isnt", "is" };

	for (size_t i = 0; i < RC_LENGTH(operators); i++)
		if (accept(p, operators[i]))
			return true;
	if (!accept(p, "?"))
		return false;
	if (!accept(p, ":")) {
		expression(p);
		expect(p, ":");
	}
	return true;
}

/* expression = sum ((operator | "?" [expression] ":") sum)*;  sum = product (("+" | "-") product)*
 */
static struct number expression(struct parser *p)
{
	if (++p->depth > MAX_DEPTH)
		return stop(p, "is nested too deeply");

	struct number value = chain(p, "+-", product);
	for (; accept_other_operator(p); value = unknown)
		chain(p, "+-", product);
	p->depth--;
	return value;
}

bool fold(const char *text, struct number *number, struct rc_error *err)
{
	struct parser p = { .at = text };

	*number = expression(&p);
	if (*rc_skip_spaces(p.at))
		bad_syntax(&p);
	return !p.problem || rc_fail(err, RC_QUOTED " %s", text, p.problem);
}

struct rc_macro_value fold_for_macro(struct rc_arena *arena, const char *text, struct rc_error *err)
{
	struct number number;

	if (!fold(text, &number, err))
		return (struct rc_macro_value){ RC_NOT_AN_EXPRESSION };
	if (!number.known)
		return (struct rc_macro_value){ RC_NOT_KNOWN };

	int64_t integer = number.numerator / number.denominator;
	double real = (double)number.numerator / (double)number.denominator;
	return (struct rc_macro_value){ RC_A_NUMBER, integer, real,
					number.real
						? rc_format(arena, "%.15E", real)
						: rc_format(arena, "%lld", (long long)integer) };
}
