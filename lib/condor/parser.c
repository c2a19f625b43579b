/* Recursive descent.  The first fault jumps back to parse. */
#include <setjmp.h>
#include <strings.h>

#include "condor/lexer.h"
#include "core/text.h"

/* The height bounds every walk over a tree.  A chain of 4000 "||" is within it. */
enum { MAX_NESTING = 1000, MAX_HEIGHT = 5000, MAX_NODES = 250000 };

struct parser {
	struct lexer lexer;
	const char *taken; /* the end of the last token that was */
	int nesting;
	long nodes;
	rc_function_finder *find_function;
	const char **fault;
	struct rc_error *err;
	jmp_buf escape;
};

static struct node *expression(struct parser *p);

static _Noreturn void fail(struct parser *p, const char *problem)
{
	const struct token *token = &p->lexer.token;
	size_t left = (size_t)(p->lexer.end - token->source.at);

	if (token->kind == T_BAD)
		problem = token->value.string;
	if (left)
		rc_error_set(p->err, "%s, at \"%.*s\"", problem, left < 30 ? (int)left : 30,
			     token->source.at);
	else
		rc_error_set(p->err, "%s, at the end", problem);
	*p->fault = token->source.at;
	longjmp(p->escape, 1);
}

static struct token take(struct parser *p)
{
	struct token token = p->lexer.token;

	p->taken = token.source.at + token.source.len;
	rc_next_token(&p->lexer);
	return token;
}

static bool accept(struct parser *p, char punctuation)
{
	if (p->lexer.token.kind != T_PUNCTUATION || *p->lexer.token.source.at != punctuation)
		return false;
	take(p);
	return true;
}

static void expect(struct parser *p, char punctuation)
{
	if (!accept(p, punctuation))
		fail(p, rc_format(p->lexer.arena, "expected \"%c\"", punctuation));
}

static const char *name(struct parser *p)
{
	if (p->lexer.token.kind != T_NAME)
		fail(p, "expected a name");
	return take(p).value.string;
}

static void rise_above(struct parser *p, struct node *node, const struct node *kid)
{
	if (kid->height >= node->height && (node->height = kid->height + 1) > MAX_HEIGHT)
		fail(p, "the expression is too long a chain");
}

static void adopt(struct parser *p, struct node *node, const struct node *kid)
{
	node->kids = rc_grow(p->lexer.arena, node->kids, node->count, sizeof(struct node *));
	node->kids[node->count++] = kid;
	rise_above(p, node, kid);
}

/* A node begins with its first kid, if it has one already, and else with the next token. */
static struct node *begin(struct parser *p, enum kind kind, const struct node *first)
{
	struct node *node = rc_alloc(p->lexer.arena, 1, sizeof *node);

	if (++p->nodes > MAX_NODES)
		fail(p, "the expression is too large");
	node->kind = kind;
	node->source.at = first ? first->source.at : p->lexer.token.source.at;
	if (first)
		adopt(p, node, first);
	return node;
}

static struct node *finish(const struct parser *p, struct node *node)
{
	node->source.len = (size_t)(p->taken - node->source.at);
	return node;
}

/* Adds what a rule reads to the node. */
static void descend(struct parser *p, struct node *node, struct node *(*rule)(struct parser *))
{
	if (++p->nesting > MAX_NESTING)
		fail(p, "the expression is nested too deeply");
	adopt(p, node, rule(p));
	p->nesting--;
}

/* items = [expression ("," expression)*] close;  arguments may also be parted by ";" */
static void items(struct parser *p, struct node *node, char close)
{
	if (accept(p, close))
		return;
	do
		descend(p, node, expression);
	while (accept(p, ',') || (close == ')' && accept(p, ';')));
	expect(p, close);
}

/* attributes = ([name "=" expression] (";" | "]"))* */
static void attributes(struct parser *p, struct node *node)
{
	node->ad = rc_alloc(p->lexer.arena, 1, sizeof *node->ad);
	node->ad->arena = p->lexer.arena;
	while (!accept(p, ']')) {
		if (accept(p, ';'))
			continue;

		struct slice key = slice_of(name(p));
		expect(p, '=');
		descend(p, node, expression);
		rc_add_attribute(node->ad, key)->node = node->kids[node->count - 1];
		if (accept(p, ']'))
			break;
		expect(p, ';');
	}
	rc_index_ad(node->ad);
}

/*
 * primary = literal | name ["(" items] | "." name
 *         | "(" expression ")" | "{" items | "[" attributes
 */
static struct node *primary(struct parser *p)
{
	struct node *node = begin(p, LITERAL, NULL);

	if (p->lexer.token.kind == T_LITERAL) {
		node->value = take(p).value;
	} else if (p->lexer.token.kind == T_NAME) {
		node->name = name(p);
		node->kind = accept(p, '(') ? CALL : NAME;
		if (node->kind == CALL) {
			node->function = p->find_function(node->name);
			items(p, node, ')');
		}
	} else if (accept(p, '.')) {
		node->kind = ROOT_NAME;
		node->name = name(p);
	} else if (accept(p, '(')) {
		node->kind = PARENTHESES;
		descend(p, node, expression);
		expect(p, ')');
	} else if (accept(p, '{')) {
		node->kind = NEW_LIST;
		items(p, node, '}');
	} else if (accept(p, '[')) {
		node->kind = NEW_AD;
		attributes(p, node);
	} else {
		fail(p, "expected a value");
	}
	return finish(p, node);
}

/* postfix = primary ("." name | "[" expression "]" | "?:" postfix)* */
static struct node *postfix(struct parser *p)
{
	for (struct node *node = primary(p);; finish(p, node)) {
		if (accept(p, '.')) {
			node = begin(p, SELECT, node);
			node->name = name(p);
		} else if (accept(p, '[')) {
			descend(p, node = begin(p, SUBSCRIPT, node), expression);
			expect(p, ']');
		} else if (p->lexer.token.kind == T_OPERATOR && p->lexer.token.op == ELVIS) {
			take(p);
			descend(p, node = begin(p, ELVIS, node), postfix);
		} else {
			return node;
		}
	}
}

/* unary = ("-" | "+" | "!" | "~") unary | postfix */
static struct node *unary(struct parser *p)
{
	enum kind op = p->lexer.token.op;

	op = op == ADD ? PLUS : op == SUBTRACT ? MINUS : op;
	if (p->lexer.token.kind != T_OPERATOR || op < NOT)
		return postfix(p);

	struct node *node = begin(p, op, NULL);
	take(p);
	descend(p, node, unary);
	return finish(p, node);
}

/* binary(n) = unary (operator binary(p + 1))*, where the operator has a precedence p >= n */
static struct node *binary(struct parser *p, int least)
{
	struct node *node = unary(p);

	while (p->lexer.token.kind == T_OPERATOR &&
	       rc_operators[p->lexer.token.op].precedence >= least) {
		node = begin(p, take(p).op, node);
		adopt(p, node, binary(p, rc_operators[node->kind].precedence + 1));
		finish(p, node);
	}
	return node;
}

/* expression = binary ["?" [expression] ":" expression] */
static struct node *expression(struct parser *p)
{
	struct node *node = binary(p, 1);

	if (!accept(p, '?'))
		return node;
	node = begin(p, accept(p, ':') ? ELVIS : CONDITIONAL, node);
	if (node->kind == CONDITIONAL) {
		descend(p, node, expression);
		expect(p, ':');
	}
	descend(p, node, expression);
	return finish(p, node);
}

const struct node *rc_parse_expression(struct rc_arena *arena, struct slice text,
				       enum syntax syntax, rc_function_finder *find_function,
				       const char **fault, struct rc_error *err)
{
	struct parser p = { { arena, text.at, text.at + text.len, syntax },
			    .find_function = find_function,
			    .fault = fault,
			    .err = err };

	if (setjmp(p.escape))
		return NULL;
	rc_next_token(&p.lexer);

	const struct node *node = expression(&p);
	/* HTCondor does not look past a conditional, so a stray ")" there does no harm. */
	if (p.lexer.token.kind != T_END && node->kind != CONDITIONAL)
		fail(&p, "expected an operator");
	return node;
}

const struct node *rc_literal(struct rc_arena *arena, struct value value)
{
	struct node *node = rc_alloc(arena, 1, sizeof *node);

	*node = (struct node){ LITERAL, .value = value };
	return node;
}

const struct node *rc_without_parentheses(const struct node *node)
{
	while (node->kind == PARENTHESES)
		node = node->kids[0];
	return node;
}

bool rc_is_conditional(const struct node *node)
{
	return node->kind == CONDITIONAL || (node->kind == CALL && node->count == 3 &&
					     strcasecmp(node->name, "ifThenElse") == 0);
}
