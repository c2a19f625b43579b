/* Functions on regular expressions, through PCRE2 as in HTCondor. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "core/text.h"
#include "rc-rank/classad/functions.h"

enum { WORK_PER_TRY = 20 };

struct pattern {
	struct evaluation *ev;
	pcre2_code *code;
	pcre2_match_data *groups;
	pcre2_match_context *context;
};

/* PCRE2 takes its memory from the arena, which bounds it and leaves nothing to free. */
static void *allocate(size_t bytes, void *ev)
{
	return charge(ev, bytes / 64) ? rc_alloc(((struct evaluation *)ev)->arena, bytes, 1) : NULL;
}

static void release(void *memory, void *ev)
{
	(void)memory;
	(void)ev;
}

/* Called before each item of a pattern is tried, which may scan all the rest of the text. */
static int count_step(pcre2_callout_block *block, void *ev)
{
	size_t rest = block->subject_length - block->current_position;

	return charge(ev, 1 + rest / 64) ? 0 : PCRE2_ERROR_CALLOUT;
}

static bool compile(struct pattern *pattern, const struct call *call, const char *letters)
{
	uint32_t options = PCRE2_AUTO_CALLOUT | (strchr(letters, 'i') ? PCRE2_CASELESS : 0) |
			   (strchr(letters, 'm') ? PCRE2_MULTILINE : 0) |
			   (strchr(letters, 's') ? PCRE2_DOTALL : 0) |
			   (strchr(letters, 'x') ? PCRE2_EXTENDED : 0);
	pcre2_general_context *memory = pcre2_general_context_create(allocate, release, call->ev);
	pcre2_compile_context *context = memory ? pcre2_compile_context_create(memory) : NULL;
	int error;
	PCRE2_SIZE offset;

	*pattern = (struct pattern){ call->ev };
	if (!context ||
	    !(pattern->code = pcre2_compile((PCRE2_SPTR)call->args[0].string, PCRE2_ZERO_TERMINATED,
					    options, &error, &offset, context)) ||
	    !(pattern->groups = pcre2_match_data_create_from_pattern(pattern->code, memory)) ||
	    !(pattern->context = pcre2_match_context_create(memory)))
		return false;
	pcre2_set_callout(pattern->context, count_step, call->ev);
	return true;
}

/* The number of groups that were set, with the whole match as one; or else a PCRE2 error. */
static int search(const struct pattern *pattern, struct slice text, size_t start, uint32_t options)
{
	if (!charge(pattern->ev, WORK_PER_TRY))
		return PCRE2_ERROR_CALLOUT;
	return pcre2_match(pattern->code, (PCRE2_SPTR)text.at, text.len, start, options,
			   pattern->groups, pattern->context);
}

static struct value matches(const struct pattern *pattern, const char *text)
{
	int found = search(pattern, slice_of(text), 0, 0);

	return found < PCRE2_ERROR_NOMATCH ? error_value() : boolean_value(found >= 0);
}

static struct value regexp(const struct call *call)
{
	struct pattern pattern;

	return compile(&pattern, call, string_or(call, 2, ""))
		       ? matches(&pattern, call->args[1].string)
		       : error_value();
}

/* A pattern that does not compile matches nothing here. */
static struct value regexp_member(const struct call *call)
{
	struct pattern pattern;
	bool compiled = compile(&pattern, call, string_or(call, 2, ""));
	struct value result = boolean_value(false);

	for (size_t i = 0; i < call->args[1].list->count; i++) {
		struct value item = item_of(call, call->args[1], i);

		if (item.type == UNDEFINED)
			result = item;
		else if (item.type != STRING)
			return error_value();
		else if (compiled && is_true(matches(&pattern, item.string)))
			return boolean_value(true);
	}
	return result;
}

static struct value string_list_regexp_member(const struct call *call)
{
	struct rc_list items = items_of(call->ev, call->args[1].string, string_or(call, 2, ", "));
	struct pattern pattern;

	if (!compile(&pattern, call,
		     rc_lower(rc_format(call->ev->arena, "%s", string_or(call, 3, "")))))
		return error_value();
	for (size_t i = 0; i < items.len; i++)
		if (is_true(matches(&pattern, items.items[i].text)))
			return boolean_value(true);
	return items.len ? boolean_value(false) : undefined_value();
}

/* False if it names a group past the last that was set. */
static bool put_replacement(struct rc_buf *out, const struct call *call, const PCRE2_SIZE *spans,
			    int groups)
{
	for (const char *c = call->args[2].string; *c && charge(call->ev, 1); c++) {
		if (*c != '\\' || !rc_is_digit(c[1])) {
			rc_put_char(out, *c);
			continue;
		}

		int group = *++c - '0';
		if (group >= groups)
			return false;

		const PCRE2_SIZE *span = spans + 2 * (size_t)group;
		if (span[1] > span[0] && charge(call->ev, span[1] - span[0]))
			rc_put_bytes(out, call->args[1].string + span[0], span[1] - span[0]);
	}
	return true;
}

enum { KEEP_THE_REST = 1, EVERY_MATCH = 2 };

static bool put_substituted(struct rc_buf *out, const struct call *call,
			    const struct pattern *pattern, int how)
{
	const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(pattern->groups);
	struct slice text = slice_of(call->args[1].string);
	size_t at = 0;
	bool after_empty = false;

	do {
		int found = search(pattern, text, at,
				   after_empty ? PCRE2_NOTEMPTY_ATSTART | PCRE2_ANCHORED : 0);

		if (found == PCRE2_ERROR_NOMATCH && after_empty) {
			/* HTCondor steps past the end of the text, which PCRE2 refuses. */
			if (at == text.len)
				return false;
			rc_put_char(out, text.at[at++]);
			after_empty = false;
			continue;
		}
		if (found == PCRE2_ERROR_NOMATCH)
			break;
		if (found < 0 || spans[0] < at)
			return false;
		if (how & KEEP_THE_REST)
			rc_put_bytes(out, text.at + at, spans[0] - at);
		if (!put_replacement(out, call, spans, found))
			return false;
		at = spans[1];
		after_empty = spans[0] == spans[1];
	} while (how & EVERY_MATCH);
	if (how & KEEP_THE_REST)
		rc_put(out, text.at + at);
	return true;
}

static struct value substitute(const struct call *call)
{
	const char *letters = string_or(call, 3, "");
	int how = call->variant | (strchr(letters, 'f') ? KEEP_THE_REST : 0) |
		  (strchr(letters, 'g') ? EVERY_MATCH : 0);
	struct pattern pattern;
	struct rc_buf out = { 0 };
	bool ok = compile(&pattern, call, letters) && put_substituted(&out, call, &pattern, how);
	struct value result = kept_string(call->ev, &out);

	return ok ? result : error_value();
}

const struct function pattern_functions[] = {
	{ "regexp", "ss|s", regexp, 0, ERROR_FIRST },
	{ "regexpMember", "sl|s", regexp_member, 0, ERROR_FIRST },
	{ "stringList_regexpMember", "ss|ss", string_list_regexp_member },
	{ "regexps", "sss|s", substitute, 0, ERROR_FIRST },
	{ "replace", "sss|s", substitute, KEEP_THE_REST, ERROR_FIRST },
	{ "replaceAll", "sss|s", substitute, KEEP_THE_REST | EVERY_MATCH, ERROR_FIRST },
	{ NULL },
};
