/* --constraint.  Slurm reads a&b|c from left to right; [a|b] means all nodes alike, [a*2&b*1]
 * counts. */
#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/job/findings.h"

#define OPERATORS "&|,()[]*"

enum { MAX_LENGTH = 1000 };

/* expression = term (("&" | "," | "|") term)*;  term = name | "(" expression ")" | nothing */
static bool evaluate(const struct rc_nodes *node, const char **text)
{
	bool value = true;

	for (char op = '&';; op = *(*text)++) {
		size_t len = strcspn(*text, OPERATORS);
		bool term = len == 0;

		for (size_t i = 0; i < node->features.len; i++)
			term |= strncmp(node->features.items[i].text, *text, len) == 0 &&
				!node->features.items[i].text[len];
		*text += len;
		if (**text == '(') {
			++*text;
			term = evaluate(node, text);
			*text += **text == ')';
		}
		value = op == '|' ? value || term : value && term;
		if (!**text || !strchr("&|,", **text))
			return value;
	}
}

bool has_features(const struct rc_nodes *node, const char *expression)
{
	return evaluate(node, &expression);
}

/* The parts between the separators that stand outside parentheses. */
static struct rc_list split_outside(struct rc_arena *arena, const char *text,
				    const char *separators)
{
	struct rc_list parts = { 0 };
	const char *start = text;

	for (int depth = 0;; text++) {
		depth += (*text == '(') - (*text == ')');
		if (*text && (depth || !strchr(separators, *text)))
			continue;
		rc_list_add(arena, &parts, rc_copy(arena, start, (size_t)(text - start)), 0);
		if (!*text)
			return parts;
		start = text + 1;
	}
}

static bool check_known(struct job *job, const struct component *c, const char *constraint)
{
	struct rc_list names = rc_split(job->arena, constraint, "&|,()[]");

	for (size_t i = 0; i < names.len; i++) {
		const char *name =
			rc_copy(job->arena, names.items[i].text, strcspn(names.items[i].text, "*"));
		bool known = !*name;

		rc_each (const struct rc_nodes, node, job->view->cluster.nodes)
			known = known || rc_list_find(&node->features, name);
		if (!known)
			return find(job, REJECTED, "%s needs feature %.80s, which no node has",
				    called(job, c), name);
	}
	return true;
}

static void add_variant(struct job *job, struct component *c, struct variant variant)
{
	c->variants = rc_grow(job->arena, c->variants, c->variant_count, sizeof variant);
	c->variants[c->variant_count++] = variant;
}

/* Those with a count get nodes of their own; each node must have the others. */
static bool add_counted(struct job *job, struct component *c, struct variant v, const char *text)
{
	struct rc_list terms = split_outside(job->arena, text, "&,");
	int64_t nodes = 0;

	for (size_t i = 0; i < terms.len; i++) {
		const char *term = terms.items[i].text, *star = strchr(term, '*'), *end;
		int64_t count = 0;

		if (!star) {
			v.features = rc_format(job->arena, "(%s)&(%s)", v.features, term);
			continue;
		}
		if (!(end = rc_scan_digits(star + 1, &count)) || *end || count > INT32_MAX)
			return find(
				job, UNKNOWN,
				"the features of %s mix counts and alternatives, which is not modelled",
				called(job, c));
		rc_list_add(job->arena, &v.counted,
			    rc_copy(job->arena, term, (size_t)(star - term)), count);
		nodes += count;
	}
	if (nodes > v.max_nodes && v.has_max)
		bar(job, &v, REJECTS,
		    "counts %" PRId64 " nodes in its features, and allows itself %" PRId64, nodes,
		    v.max_nodes);
	v.min_nodes = rc_max(v.min_nodes, nodes);
	v.max_nodes = rc_max(v.max_nodes, nodes);
	v.wanted_nodes = rc_max(v.wanted_nodes, nodes);
	add_variant(job, c, v);
	return true;
}

static bool add_alternatives(struct job *job, struct component *c, struct variant v,
			     const char *text)
{
	const char *open = text ? strchr(text, '[') : NULL,
		   *close = open ? strchr(open, ']') : NULL;

	if (text && (strlen(text) > MAX_LENGTH || (open && (!close || strchr(open + 1, '[')))))
		return find(job, UNKNOWN, "the features of %s are too involved to be modelled",
			    called(job, c));
	if (text && !check_known(job, c, text))
		return false;
	if (text && !open && strchr(text, '*') && strpbrk(strchr(text, '*'), "&,"))
		return find(job, REJECTED,
			    "%s counts nodes in features %.100s, which needs brackets around them",
			    called(job, c), text);
	v.features = text;

	if (!text || (!open && !strchr(text, '*'))) {
		add_variant(job, c, v);
		return true;
	}

	const char *outside =
		open ? rc_format(job->arena, "%.*s%s", (int)(open - text), text, close + 1) : "";
	const char *inside =
		open ? rc_copy(job->arena, open + 1, (size_t)(close - open - 1)) : text;
	v.features = outside;
	if (strchr(inside, '*'))
		return add_counted(job, c, v, inside);

	struct rc_list alternatives = split_outside(job->arena, inside, "|");
	for (size_t i = 0; i < alternatives.len; i++) {
		v.features =
			rc_format(job->arena, "(%s)&(%s)", outside, alternatives.items[i].text);
		add_variant(job, c, v);
	}
	return true;
}

/* The preferred features do not add to the constraint: they are tried in its place. */
bool add_feature_variants(struct job *job, struct component *c, struct variant v)
{
	const char *preferred = rc_text(&c->request, RC_PREFERRED_FEATURES);
	struct variant first = v;

	first.preferred = true;
	return (!preferred || add_alternatives(job, c, first, preferred)) &&
	       add_alternatives(job, c, v, rc_text(&c->request, RC_FEATURES));
}
