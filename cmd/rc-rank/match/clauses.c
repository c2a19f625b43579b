/* Finds the smallest part of a Requirements expression that makes it fail. */
#include "rc-rank/match/match.h"

enum { MAX_STEPS = 200, CLAUSE_BYTES = 160 };

const struct node *asserted(const struct node *node)
{
	const struct node *right = node->kind == IS ? node->kids[1] : NULL;

	return right && right->kind == LITERAL && right->value.type == BOOLEAN &&
			       is_true(right->value)
		       ? rc_without_parentheses(node->kids[0])
		       : NULL;
}

/* Of alternatives that all fail, the only one that looks at the job is the one that matters. */
static const struct node *relevant_alternative(struct evaluation *ev, const struct node *node,
					       const struct scope *scope)
{
	bool uses_job[2];

	for (size_t i = 0; i < RC_LENGTH(uses_job); i++) {
		evaluate(ev, node->kids[i], scope);
		uses_job[i] = ev->used_job;
	}
	return scope->ad == ev->job || uses_job[0] == uses_job[1] ? NULL : node->kids[uses_job[1]];
}

/* A long chain leans to the left, and is walked down once so as to cost no more than its length. */
static const struct node *first_failing(struct evaluation *ev, const struct node *chain,
					const struct scope *scope)
{
	const struct node *failing = NULL;

	for (; chain->kind == AND; chain = chain->kids[0])
		if (!is_true(evaluate(ev, chain->kids[1], scope)))
			failing = chain->kids[1];
	return is_true(evaluate(ev, chain, scope)) ? failing : chain;
}

/* The part of a failing node that is to blame, or NULL if that is the whole. */
static const struct node *narrow(struct evaluation *ev, const struct node *node,
				 const struct scope **scope)
{
	if (node->kind == PARENTHESES)
		return node->kids[0];
	if (node->kind == AND)
		return first_failing(ev, node, *scope);
	if (node->kind == OR)
		return relevant_alternative(ev, node, *scope);
	if (asserted(node) && asserted(node)->kind <= AT_LEAST)
		return node->kids[0];

	const struct scope *home = *scope;
	const struct node *part = dereference(ev, node, &home);
	if (rc_is_conditional(node)) {
		struct value condition = evaluate(ev, node->kids[0], *scope);

		part = node->kids[!is_number(condition) ? 0 : is_true(condition) ? 1 : 2];
	}
	if (!part || part->kind == LITERAL || !part->source.len)
		return NULL;
	*scope = home;
	return part;
}

const struct node *narrowest_failure(struct evaluation *ev, const struct node *clause,
				     const struct scope **scope)
{
	const struct node *part;

	for (int step = 0; step < MAX_STEPS && (part = narrow(ev, clause, scope)); step++)
		clause = part;
	return clause;
}

const char *failing_clause(struct evaluation *ev, const struct scope *side)
{
	const struct node *clause = attribute_node(ev, side->ad, "Requirements");

	if (!clause)
		return "Requirements are missing";
	evaluate(ev, clause, side);
	if (ev->failed)
		return "Requirements refer to themselves in a circle";
	clause = narrowest_failure(ev, clause, &side);
	return rc_format(ev->arena, "%s is %s",
			 clause->kind == LITERAL ? "Requirements expression"
						 : brief(ev->arena, clause->source, CLAUSE_BYTES),
			 describe_value(ev, evaluate(ev, clause, side)));
}
