/* Splits a rank at "+" and "-", and names the parts after the macros that they came from. */
#include "rc-rank/match/terms.h"

#include "core/text.h"

enum { LABEL_BYTES = 60 };

struct splitter {
	struct terms *terms;
	const struct setting *rank;
	enum level level;
	struct ad *job;
};

struct slice origin_text(const struct setting *setting, size_t origin)
{
	const char *start = setting->text + setting->origins.items[origin].start;
	const char *end = setting->text + setting->origins.items[origin].end;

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

/* The outermost macro that the node is the whole of, give or take parentheses; or NULL. */
static const char *name_of(const struct splitter *s, const struct node *node)
{
	for (size_t i = s->rank->origins.len; i-- > 0;)
		if (encloses(node->source, origin_text(s->rank, i)) &&
		    encloses(origin_text(s->rank, i), rc_without_parentheses(node)->source))
			return macro_name(s, i);
	return NULL;
}

static bool holds_macros(const struct splitter *s, const struct node *node)
{
	struct slice inside = rc_without_parentheses(node)->source;

	for (size_t i = 0; i < s->rank->origins.len; i++)
		if (encloses(inside, origin_text(s->rank, i)) &&
		    origin_text(s->rank, i).len < inside.len)
			return true;
	return false;
}

/* The outermost, with the length of its text; or NULL. */
static const char *macro_that_begins(const struct splitter *s, struct slice text, size_t *len)
{
	for (size_t i = s->rank->origins.len; i-- > 0;) {
		struct slice macro = origin_text(s->rank, i);

		if (macro.at == text.at && macro.len && macro.len <= text.len) {
			*len = macro.len;
			return macro_name(s, i);
		}
	}
	return NULL;
}

/* The node as it was written: with $(NAME) for the macros in it, after that of any around it. */
static const char *spelling_of(const struct splitter *s, const struct node *node)
{
	struct rc_buf text = { 0 };
	struct slice rest = node->source;

	if (!rest.len)
		rc_print_node(&text, node, OLD_SYNTAX);
	for (size_t i = 0; i < s->rank->origins.len && !text.len; i++)
		if (encloses(origin_text(s->rank, i), rest) &&
		    !rc_after_any_case(macro_name(s, i), "NEGOTIATOR_"))
			rc_put_format(&text, "%s: ", macro_name(s, i));
	while (rest.len && text.len <= LABEL_BYTES) {
		size_t len = 1;
		const char *macro = macro_that_begins(s, rest, &len);

		if (macro)
			rc_put_format(&text, "$(%s)", macro);
		else
			rc_put_char(&text, *rest.at);
		rest = (struct slice){ rest.at + len, rest.len - len };
	}
	return brief(s->terms->arena, slice_of(rc_buf_keep(s->terms->arena, &text)), LABEL_BYTES);
}

/* A condition is the job's alone if it holds or fails without any attribute of a slot's. */
static bool is_for_the_job(const struct splitter *s, const struct node *condition)
{
	struct match match;

	begin_match(&match, s->terms->arena, rc_alloc(s->terms->arena, 1, sizeof(struct ad)),
		    s->job);
	return is_number(evaluate(&match.ev, condition,
				  s->level == JOB ? &match.job : &match.slot)) &&
	       !match.ev.missed_slot;
}

static bool has_sum(const struct splitter *s, const struct node *node)
{
	node = rc_without_parentheses(node);
	if (rc_is_conditional(node))
		return (has_sum(s, node->kids[1]) || has_sum(s, node->kids[2])) &&
		       is_for_the_job(s, node->kids[0]);
	return node->kind == ADD || node->kind == SUBTRACT;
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

static bool add_leaf(const struct splitter *s, struct leaf leaf)
{
	struct terms *terms = s->terms;
	const char *name = name_of(s, leaf.node);
	const char *label = name ? name : spelling_of(s, rc_without_parentheses(leaf.node));

	/* Room is left for each later rank as one term. */
	if (terms->count + RANK_COUNT - s->level > MAX_TERMS ||
	    terms->leaf_count + RANK_COUNT - s->level > MAX_LEAVES)
		return false;
	if ((leaf.term = term_for(s, label, &leaf)) == terms->count)
		terms->items[terms->count++] = (struct term){ label, s->level };
	terms->leaves[terms->leaf_count++] = leaf;
	terms->items[leaf.term].leaf_count++;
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
static bool split(const struct splitter *s, struct leaf leaf)
{
	const struct node *node = rc_without_parentheses(leaf.node);

	if (!has_sum(s, node) ||
	    (leaf.node != s->rank->node && name_of(s, leaf.node) && !holds_macros(s, node)))
		return add_leaf(s, leaf);
	if (rc_is_conditional(node))
		return split(s, in_branch(s, leaf, node, true)) &&
		       split(s, in_branch(s, leaf, node, false));

	bool minus = node->kind == SUBTRACT;
	return split(s, (struct leaf){ node->kids[0], leaf.sign, leaf.guard }) &&
	       split(s, (struct leaf){ node->kids[1], minus ? -leaf.sign : leaf.sign, leaf.guard });
}

/* "" if it is not defined. */
static const char *expanded(struct pool *pool, const char *name)
{
	struct setting setting;

	return expand_setting(pool->config, "NEGOTIATOR", name, &setting, &(struct rc_error){ 0 })
		       ? setting.text
		       : "";
}

static bool add_steering_term(struct terms *terms, const char *label, const char *text)
{
	const char *fault;
	const struct node *node =
		parse(terms->arena, slice_of(text), OLD_SYNTAX, &fault, &(struct rc_error){ 0 });

	if (!node || terms->count == MAX_TERMS || terms->leaf_count == MAX_LEAVES)
		return false;
	terms->leaves[terms->leaf_count++] = (struct leaf){ node, 1, .term = terms->count };
	terms->items[terms->count++] = (struct term){ label, STEERING, 1 };
	return true;
}

/* rc-policy multiplies its steering with the site's own rank, so there is no sum to split. */
static void split_steering(struct pool *pool, struct terms *terms)
{
	struct rc_arena *arena = terms->arena;
	const char *rank = pool->ranks[PRE_JOB].text;
	size_t first = terms->count;

	if (!rc_after(rank, rc_format(arena, "pow(2.0, %s * ", expanded(pool, "RC_STEP"))) ||
	    !add_steering_term(terms, "", expanded(pool, "RC_RANK")))
		return;
	terms->steering = first;
	terms->items[0].label = "steering, then the site's rank";

	bool more = add_steering_term(terms, "Steering's preference for free slots",
				      expanded(pool, "RC_FREE_SLOT"));
	for (size_t i = 1; more; i++)
		more = add_steering_term(
			terms, rc_format(arena, "Steering rule %zu", i),
			rc_format(arena, "%s * (%s ? 2 : -1)",
				  expanded(pool, rc_format(arena, "RC_STEER_%zu_NODES", i)),
				  expanded(pool, rc_format(arena, "RC_STEER_%zu_JOBS", i))));
}

struct terms *split_ranks(struct pool *pool)
{
	struct terms *terms = rc_alloc(&pool->arena, 1, sizeof *terms);

	terms->arena = &pool->arena;
	for (enum level level = 0; level < RANK_COUNT; level++) {
		const struct splitter s = { terms, &pool->ranks[level], level, pool->job };
		const struct leaf whole = { s.rank->node, 1 };
		size_t count = terms->count, leaf_count = terms->leaf_count;

		if (!whole.node || (whole.node->height < MAX_LEAVES && split(&s, whole)))
			continue;
		terms->count = count;
		terms->leaf_count = leaf_count;
		add_leaf(&s, whole);
	}
	split_steering(pool, terms);
	return terms;
}
