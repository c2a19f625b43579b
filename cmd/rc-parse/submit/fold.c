#include "rc-parse/submit/fold.h"

#include <math.h>

struct evaluation {
	bool unknown, too_large;
};

static rc_walk walk;

/* An integer that has wrapped round lies far from the real that the same operation gives. */
static struct value calculate(struct evaluation *ev, const struct node *node)
{
	struct value a = walk(ev, node->kids[0], NULL), b = walk(ev, node->kids[1], NULL);
	struct value result = rc_apply_binary(node->kind, a, b);

	if (result.type == INTEGER)
		ev->too_large |=
			fabs(as_real(rc_apply_binary(node->kind, real_value(as_real(a)), b)) -
			     as_real(result)) > 0x1p62;
	return result;
}

static struct value dispatch(struct evaluation *ev, const struct node *node)
{
	if (node->kind == LITERAL)
		return node->value;
	if (node->kind == NEW_LIST)
		return (struct value){ LIST, .list = node };
	if (node->kind >= ADD && node->kind <= MULTIPLY)
		return calculate(ev, node);
	if (node->kind <= PARENTHESES)
		return rc_operate(walk, ev, node, NULL);
	if (node->kind == CONDITIONAL)
		return rc_choose(walk, ev, node, NULL);
	if (node->kind == SUBSCRIPT)
		return rc_subscript(walk, ev, walk(ev, node->kids[0], NULL),
				    walk(ev, node->kids[1], NULL));
	if (node->kind == CALL && node->function)
		return rc_call(&(struct call){ walk, .ev = ev, .node = node });
	ev->unknown = true;
	return undefined_value();
}

/* Digits that are too many are read as 0, and a real that is too large becomes the least integer.
 */
static struct value walk(struct evaluation *ev, const struct node *node, const struct scope *scope)
{
	struct value value = dispatch(ev, node);

	(void)scope;
	if (value.type == INTEGER)
		ev->too_large |=
			value.integer == INT64_MIN || (node->kind == LITERAL && !value.integer &&
						       node->source.len > strlen("-0"));
	return value;
}

static const struct function *find_function(const char *name)
{
	return rc_find_function(rc_plain_functions, name);
}

const struct node *parse_expression(struct rc_arena *arena, const char *text, struct rc_error *err)
{
	const char *fault;
	const struct node *node =
		rc_parse_expression(arena, slice_of(text), OLD_SYNTAX, find_function, &fault, err);

	if (!node)
		rc_error_set(err, RC_QUOTED " is neither an amount nor an expression (%s)", text,
			     rc_format(arena, "%s", err->text));
	return node;
}

enum rc_outcome fold(struct rc_arena *arena, const char *text, struct value *value,
		     struct rc_error *err)
{
	struct evaluation ev = { 0 };
	const struct node *node = parse_expression(arena, text, err);

	if (!node)
		return RC_NOT_AN_EXPRESSION;
	*value = walk(&ev, node, NULL);
	if (!ev.too_large)
		return ev.unknown ? RC_NOT_KNOWN : RC_KNOWN;
	rc_error_set(err, RC_QUOTED " is too large", text);
	return RC_NOT_AN_EXPRESSION;
}
