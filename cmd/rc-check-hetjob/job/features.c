/*
 * --constraint and --prefer.  Slurm reads a&b|c from left to right.  [a|b] asks for nodes that are
 * all alike, and [a*2&b*1] for so many nodes of each kind.
 */
#include <stdlib.h>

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

/* Each of the scanners returns what follows its part, or NULL if that is not there. */
static const char *scan_name(const char *text)
{
	size_t len = strcspn(text, OPERATORS);

	return len ? text + len : NULL;
}

static bool is_joint(char c)
{
	return c == '&' || c == ',' || c == '|';
}

/* group = name | "(" name (joint name)* ")" */
static const char *scan_group(const char *text)
{
	if (*text != '(')
		return scan_name(text);
	do
		text = scan_name(text + 1);
	while (text && is_joint(*text));
	return text && *text == ')' ? text + 1 : NULL;
}

/* count = "*" number, which is above 0 */
static const char *scan_count(const char *text)
{
	return *text == '*' && strtol(text + 1, NULL, 10) > 0 ? scan_name(text + 1) : NULL;
}

/* bracket = "[" group ("|" group)* "]" | "[" group count (("&" | ",") group count)* "]" */
static const char *scan_bracket(const char *text)
{
	const char *first = scan_group(text + 1);
	bool counts = first && *first == '*';

	do {
		text = scan_group(text + 1);
		text = text && counts ? scan_count(text) : text;
	} while (text && is_joint(*text) && (*text == '|') != counts);
	return text && *text == ']' ? text + 1 : NULL;
}

/* constraint = (name count | item (joint item)*) [joint];  item = group | bracket, but only one */
static bool is_well_formed(const char *text)
{
	const char *name_end = scan_name(text), *open = strchr(text, '[');

	if (name_end && *name_end == '*')
		return (text = scan_count(name_end)) && !text[is_joint(*text)];
	while (text && *text) {
		text = text == open ? scan_bracket(text) : scan_group(text);
		if (text && *text)
			text = is_joint(*text) ? text + 1 : NULL;
	}
	return text;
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

/*
 * Slurm finds the nodes for each count as if they were the whole job, but with a CPU for each node
 * and not for each task.  Since 24.11 it then fails to lay out the tasks, every time that it tries.
 */
static void check_tasks_on(const struct job *job, const struct component *c, struct variant *v,
			   const struct rc_item *counted)
{
	int64_t tasks = rc_number(&c->request, RC_TASKS);

	if (job->asker->release >= 2411 && !v->tasks_per_node && !v->whole_nodes &&
	    !v->cpus_per_gpu && !rc_has(&c->request, RC_OVERCOMMIT) &&
	    rc_times(tasks, v->task_cpus) > rc_times(counted->number, v->node_cpus))
		bar(job, v, ACCEPTS_IF_IT_FITS,
		    "has %" PRId64 " tasks, and Slurm never starts a job with more tasks than the "
		    "count in %.80s*%" PRId64
		    " (give --nodes and --ntasks-per-node instead of --ntasks)",
		    tasks, counted->text, counted->number);
}

/* The job then has no more nodes than it must, even if it gave a range. */
static void add_counted(struct job *job, struct component *c, struct variant v, const char *text)
{
	struct rc_list terms = split_outside(job->arena, text, "&,|");
	int64_t nodes = 0;

	for (size_t i = 0; i < terms.len && *terms.items[i].text; i++) {
		const char *term = terms.items[i].text, *star = strchr(term, '*');
		int64_t count = rc_min(strtol(star + 1, NULL, 10), INT32_MAX);

		rc_list_add(job->arena, &v.counted,
			    rc_copy(job->arena, term, (size_t)(star - term)), count);
		check_tasks_on(job, c, &v, &v.counted.items[i]);
		nodes += count;
	}
	if (v.firm_max_nodes && nodes > v.firm_max_nodes)
		bar(job, &v, REJECTS,
		    "needs %" PRId64
		    " nodes for the counts in its features, but asks for at most %" PRId64
		    " (raise --nodes)",
		    nodes, v.firm_max_nodes);
	v.wanted_nodes = v.min_nodes = rc_max(v.min_nodes, nodes);
	v.max_nodes = rc_max(v.max_nodes, nodes);
	add_variant(job, c, v);
}

static void add_alternatives(struct job *job, struct component *c, struct variant v,
			     const char *text)
{
	struct rc_list alternatives = split_outside(job->arena, text, "|");
	const char *common = v.features;

	for (size_t i = 0; i < alternatives.len; i++) {
		v.features = rc_format(job->arena, "(%s)&(%s)", common, alternatives.items[i].text);
		add_variant(job, c, v);
	}
}

static bool check_features(struct job *job, const struct component *c, const struct variant *v)
{
	if (strlen(v->features) > MAX_LENGTH)
		return find(job, UNKNOWN, "the features of %s are too long to be checked",
			    called(job, c));
	if (!is_well_formed(v->features))
		return find(
			job, REJECTED,
			"%s has features %.100s, which Slurm cannot read (write them like a&(b|c), "
			"[a|b], a*2 or [a*2&b*1])",
			called(job, c), v->features);
	return (v->preferred && ignores_wishes(job)) || check_known(job, c, v->features);
}

/* Takes the variant with its features as they were written. */
static bool add_with_features(struct job *job, struct component *c, struct variant v)
{
	const char *text = v.features, *inside = text;

	if (text && !check_features(job, c, &v))
		return false;
	if (!text || !strpbrk(text, "[*")) {
		add_variant(job, c, v);
		return true;
	}

	const char *open = strchr(text, '['), *close = strchr(text, ']');
	v.features = "";
	if (open) {
		v.features = rc_format(job->arena, "%.*s%s", (int)(open - text), text, close + 1);
		inside = rc_copy(job->arena, open + 1, (size_t)(close - open - 1));
	}
	if (strchr(inside, '*'))
		add_counted(job, c, v, inside);
	else
		add_alternatives(job, c, v, inside);
	return true;
}

/* The preferred features do not add to the constraint: they are tried in its place. */
bool add_feature_variants(struct job *job, struct component *c, struct variant v)
{
	struct variant wished = v;

	wished.preferred = true;
	wished.features = rc_text(&c->request, RC_PREFERRED_FEATURES);
	v.features = rc_text(&c->request, RC_FEATURES);
	return (!has_wish(c) || add_with_features(job, c, wished)) && add_with_features(job, c, v);
}
