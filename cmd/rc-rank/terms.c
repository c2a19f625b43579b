/* Splits a rank at "+" and "-", and names the parts after the macros that they came from. */
#include "terms.h"

#include "text.h"

enum { LABEL_BYTES = 60 };

struct splitter {
	struct terms *terms;
	const struct setting *rank;
	enum level level;
};

/* The text that came from a macro, without the spaces around it. */
static struct slice text_of(const struct splitter *s, size_t origin)
{
	const char *start = s->rank->text + s->rank->origins.items[origin].start;
	const char *end = s->rank->text + s->rank->origins.items[origin].end;

	while (start < end && rc_is_space(*start))
		start++;
	while (end > start && rc_is_space(end[-1]))
		end--;
	return (struct slice){ start, (size_t)(end - start) };
}

static const char *macro_name(const struct splitter *s, size_t origin)
{
	return s->rank->origins.items[origin].macro->name;
}

static bool encloses(struct slice outer, struct slice inner)
{
	return outer.at <= inner.at && inner.at + inner.len <= outer.at + outer.len;
}

/* The outermost macro that the node is the whole of, give or take parentheses; or NULL. */
static const char *name_of(const struct splitter *s, const struct node *node)
{
	for (size_t i = s->rank->origins.len; i-- > 0;)
		if (encloses(node->source, text_of(s, i)) &&
		    encloses(text_of(s, i), without_parentheses(node)->source))
			return macro_name(s, i);
	return NULL;
}

static bool holds_macros(const struct splitter *s, const struct node *node)
{
	struct slice inside = without_parentheses(node)->source;

	for (size_t i = 0; i < s->rank->origins.len; i++)
		if (encloses(inside, text_of(s, i)) && text_of(s, i).len < inside.len)
			return true;
	return false;
}

/* The node as it was written: with $(NAME) for the macros in it, after that of any around it. */
static const char *spelling_of(const struct splitter *s, const struct node *node)
{
	struct rc_buf text = { 0 };
	struct slice rest = node->source;

	if (!rest.len)
		print_node(&text, node, OLD_SYNTAX);
	for (size_t i = 0; i < s->rank->origins.len && !text.len; i++)
		if (encloses(text_of(s, i), rest) &&
		    !rc_after_any_case(macro_name(s, i), "NEGOTIATOR_"))
			rc_put_format(&text, "%s: ", macro_name(s, i));
	while (rest.len && text.len <= LABEL_BYTES) {
		size_t i = s->rank->origins.len, len = 1;

		while (i > 0 && (text_of(s, i - 1).at != rest.at || !text_of(s, i - 1).len ||
				 !encloses(rest, text_of(s, i - 1))))
			i--;
		if (i--) {
			rc_put_format(&text, "$(%s)", macro_name(s, i));
			len = text_of(s, i).len;
		} else {
			rc_put_char(&text, *rest.at);
		}
		rest = (struct slice){ rest.at + len, rest.len - len };
	}
	return brief(s->terms->arena, slice_of(rc_buf_keep(s->terms->arena, &text)), LABEL_BYTES);
}

/* Expansion adds no parentheses, so 10 * $(A) multiplies only the first term of A = x + y. */
static const char *torn_macro(const struct splitter *s, struct slice term, bool subtracted)
{
	for (size_t i = 0; i < s->rank->origins.len; i++) {
		struct slice macro = text_of(s, i);

		if (macro.at >= term.at + term.len || term.at >= macro.at + macro.len ||
		    encloses(term, macro))
			continue;
		if (!encloses(macro, term) || (subtracted && macro.at == term.at))
			return macro_name(s, i);
	}
	return NULL;
}

static bool has_sum(const struct node *node)
{
	node = without_parentheses(node);
	if (is_conditional(node))
		return has_sum(node->kids[1]) || has_sum(node->kids[2]);
	return node->kind == ADD || node->kind == SUBTRACT;
}

static bool is_zero(const struct node *node)
{
	node = without_parentheses(node);
	return node->kind == LITERAL && is_false(node->value);
}

static bool is_zeroed(const struct node *node)
{
	node = without_parentheses(node);
	if (is_conditional(node))
		return is_zeroed(node->kids[1]) || is_zeroed(node->kids[2]);
	return node->kind == MULTIPLY && (is_zero(node->kids[0]) || is_zero(node->kids[1]));
}

/* The same term in both branches of a conditional is one term. */
static size_t term_for(const struct splitter *s, const char *label, const struct leaf *leaf)
{
	const struct terms *terms = s->terms;

	for (size_t i = 0; leaf->guard && i < terms->leaf_count; i++) {
		const struct leaf *other = &terms->leaves[i];
		const struct term *term = &terms->items[other->term];

		if (other->guard && other->guard != leaf->guard && term->level == s->level &&
		    strcmp(term->label, label) == 0)
			return other->term;
	}
	return terms->count;
}

static bool add_leaf(const struct splitter *s, struct leaf leaf, bool subtracted)
{
	struct terms *terms = s->terms;
	const char *name = name_of(s, leaf.node);
	const char *label = name ? name : spelling_of(s, without_parentheses(leaf.node));

	/* Room is left for each later rank as one term. */
	if (terms->count + RANK_COUNT - s->level > MAX_TERMS ||
	    terms->leaf_count + RANK_COUNT - s->level > MAX_LEAVES)
		return false;
	if ((leaf.term = term_for(s, label, &leaf)) == terms->count)
		terms->items[terms->count++] =
			(struct term){ label, s->level,
				       .torn = torn_macro(s, leaf.node->source, subtracted) };
	terms->leaves[terms->leaf_count++] = leaf;

	struct term *term = &terms->items[leaf.term];
	term->conditional |= is_conditional(without_parentheses(leaf.node));
	term->zeroed |= is_zeroed(leaf.node);
	term->leaf_count++;
	return true;
}

static struct leaf in_branch(const struct splitter *s, struct leaf leaf, const struct node *choice,
			     bool wanted)
{
	struct guard *guard = rc_alloc(s->terms->arena, 1, sizeof *guard);

	*guard = (struct guard){ choice->kids[0], wanted, leaf.guard };
	return (struct leaf){ choice->kids[wanted ? 1 : 2], leaf.sign, guard };
}

/* False if there are too many terms.  A sum with a name of its own and none inside stays whole. */
static bool split(const struct splitter *s, struct leaf leaf, bool subtracted)
{
	const struct node *node = without_parentheses(leaf.node);

	if (!has_sum(node) ||
	    (leaf.node != s->rank->node && name_of(s, leaf.node) && !holds_macros(s, node)))
		return add_leaf(s, leaf, subtracted);
	if (is_conditional(node))
		return split(s, in_branch(s, leaf, node, true), false) &&
		       split(s, in_branch(s, leaf, node, false), false);

	bool minus = node->kind == SUBTRACT;
	return split(s, (struct leaf){ node->kids[0], leaf.sign, leaf.guard }, false) &&
	       split(s, (struct leaf){ node->kids[1], minus ? -leaf.sign : leaf.sign, leaf.guard },
		     minus);
}

struct terms *split_ranks(struct pool *pool)
{
	struct terms *terms = rc_alloc(&pool->arena, 1, sizeof *terms);

	terms->arena = &pool->arena;
	for (enum level level = 0; level < RANK_COUNT; level++) {
		const struct splitter s = { terms, &pool->ranks[level], level };
		const struct leaf whole = { s.rank->node, 1 };
		size_t count = terms->count, leaf_count = terms->leaf_count;

		if (!whole.node || (whole.node->height < MAX_LEAVES && split(&s, whole, false)))
			continue;
		terms->count = count;
		terms->leaf_count = leaf_count;
		add_leaf(&s, whole, false);
	}
	return terms;
}
