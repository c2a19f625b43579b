/* Expansion adds no parentheses, so 10 * $(A) multiplies only the x of A = x + y. */
#include "core/text.h"
#include "rc-rank/explain/study.h"

static const struct node *smallest_around(const struct node *node, struct slice text)
{
	for (size_t i = 0; i < node->count; i++)
		if (encloses(node->kids[i]->source, text))
			return smallest_around(node->kids[i], text);
	return node;
}

static char character_before(const char *start, const char *at)
{
	while (at > start && rc_is_space(at[-1]))
		at--;
	return *(at > start ? at - 1 : "");
}

/* In x + $(A) with A = y - z, or x && $(A) with A = y && z, the grouping makes no difference. */
static bool is_harmless(enum kind inner, enum kind outer, char before)
{
	if (inner == ADD || inner == SUBTRACT)
		return (outer == ADD || outer == SUBTRACT) && before == '+';
	return inner == outer && (inner == MULTIPLY || inner == AND || inner == OR) &&
	       before == *rc_operators[inner].text;
}

/* For a sum, the end of the text must also be the end of a term. */
static bool is_torn(struct study *study, const struct setting *rank, struct slice text)
{
	struct rc_error no_expression;
	const char *fault;
	const struct node *around = smallest_around(rank->node, text);

	if (around->source.len == text.len)
		return false;

	const struct node *alone = parse(study->arena, text, OLD_SYNTAX, &fault, &no_expression);
	return alone && (alone->kind < ELVIS || alone->kind == CONDITIONAL) &&
	       !(is_harmless(alone->kind, around->kind, character_before(rank->text, text.at)) &&
		 around->source.at + around->source.len == text.at + text.len);
}

void find_torn_macros(struct study *study, const struct setting *rank)
{
	struct rc_list told = { 0 };

	for (size_t i = 0; rank->node && i < rank->origins.len && told.len < 10; i++) {
		const char *name = rank->origins.items[i].macro->name;

		if (rc_list_find(&told, name) || !is_torn(study, rank, origin_text(rank, i)))
			continue;
		rc_list_add(study->arena, &told, name, 0);
		SAY(study, causes,
		    "$(%s) is expanded without parentheses, so an operator beside it takes only a part of it.",
		    name);
	}
}
