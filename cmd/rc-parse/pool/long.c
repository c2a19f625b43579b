/* "Name = expression" lines, with a blank one after each ad.  Each ad is made what -json gives. */
#include "condor/expression.h"
#include "condor/macro_file.h"
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/pool/pool.h"

enum { FIRST_AD_BYTES = 1 << 20, LONGEST_VALUE = 4096, MAX_AD_LINES = 65536 };

static const struct function *no_function(const char *name)
{
	(void)name;
	return NULL;
}

/* Null for an expression, which the survey does not evaluate. */
static jv value_of(struct rc_arena *arena, struct slice text)
{
	const char *fault;
	struct rc_error err;
	const struct node *node =
		text.len > LONGEST_VALUE
			? NULL
			: rc_parse_expression(arena, text, OLD_SYNTAX, no_function, &fault, &err);

	if (!node || node->kind != LITERAL)
		return jv_null();
	if (node->value.type == STRING)
		return jv_string(node->value.string);
	if (node->value.type == BOOLEAN)
		return jv_bool((int)node->value.integer);
	return is_number(node->value) ? jv_number(as_real(node->value)) : jv_null();
}

/* condor_q heads its ads with "-- Schedd: ...". */
static bool add_attribute(struct rc_arena *arena, const char *line, jv *ad, struct rc_error *err)
{
	size_t len = rc_attribute_length(line);
	const char *equals = rc_skip_spaces(line + len);

	if (*line == '#' || rc_after(line, "--"))
		return true;
	if (!len || *equals != '=')
		return rc_fail(err, RC_QUOTED " is not of the form Name = value%s", line,
			       strstr(line, RC_NO_BREAK_SPACE) ? " (it holds a no-break space)"
							       : "");
	*ad = jv_object_set(*ad, jv_string_sized(line, (int)len),
			    value_of(arena, slice_of(equals + 1)));
	return true;
}

/* The line is trimmed, and empty at the end of the input. */
static bool take_line(struct rc_input *in, const char **line, struct rc_error *err)
{
	size_t len;

	if (!rc_input_line(in, RC_MAX_RECORD_MIB, &len, err))
		return false;
	*line = rc_trimmed(&in->run->arena, in->window, len);
	rc_input_take(in, len);
	return true;
}

static bool read_ad(struct rc_input *in, struct sink *sink, jv *ad, struct rc_error *err)
{
	struct rc_place start = in->place;
	const char *line;

	do {
		struct rc_place place = in->place;

		if (place.line - start.line > MAX_AD_LINES ||
		    in->run->arena.bytes > RC_MAX_FILE_MIB * RC_MIB)
			return rc_fail_at(
				err, start,
				"this ad has more than %d lines, or takes more than %d MiB",
				MAX_AD_LINES, RC_MAX_FILE_MIB);
		if (!take_line(in, &line, err) ||
		    (*line && !add_attribute(&in->run->arena, line, ad, err)))
			return rc_at(err, place);
	} while (*line);
	return !rc_json_length(*ad) || read_condor_ad(sink, *ad, err) || rc_at(err, start);
}

bool read_long_ads(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	bool ok = true;

	while (ok && (in->len || rc_input_more(in))) {
		jv ad = jv_object();

		ok = read_ad(in, sink, &ad, err);
		jv_free(ad);
		rc_end_record(in->run);
	}
	return ok && rc_input_sound(in, err) &&
	       (sink->survey || rc_fail_at(err, rc_whole_file(in->place.file), "it holds no ad"));
}

/* A submit file may set any of these names, but is unlikely to set all of one kind. */
bool is_long_ads(struct rc_input *in)
{
	enum { SLOT = 0x0F, JOB = 0x70 };
	unsigned seen = 0;

	rc_input_fill(in, FIRST_AD_BYTES);
	for (const char *line = in->window; *(line = rc_skip_spaces(line));
	     line += strcspn(line, "\n")) {
		char name[sizeof "ClusterId"] = "";
		size_t len = rc_attribute_length(line);
		int known =
			len < sizeof name && line[len + strspn(line + len, " \t")] == '='
				? rc_choice("Machine|Name|State|Cpus|ClusterId|ProcId|JobStatus",
					    memcpy(name, line, len))
				: -1;

		if (rc_after_keyword(line, "queue"))
			return false;
		seen |= known < 0 ? 0 : 1U << known;
	}
	return (seen & SLOT) == SLOT || (seen & JOB) == JOB;
}
