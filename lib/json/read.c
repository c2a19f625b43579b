/* The one JSON reader: stream = (record | "[" [record ("," record)*] "]")* */
#include <stdlib.h>

#include "core/text.h"
#include "json/text.h"

enum position { BETWEEN, ARRAY_OPENED, AFTER_ITEM, AFTER_COMMA };

struct reader {
	struct rc_input *in;
	int max_mib;
	jv_parser *parser;
	enum position position;
	rc_json_fn *use;
	void *data;
};

static bool at_offset(const struct rc_input *in, size_t offset, struct rc_error *err)
{
	err->place = in->place;
	err->place.line += rc_count_lines(in->window, offset);
	return false;
}

static jv parse(struct reader *reader, size_t len)
{
	jv_parser_set_buf(reader->parser, reader->in->window, (int)len, 1);

	jv value = jv_parser_next(reader->parser);
	if (!jv_is_valid(value)) { /* a parser is not to be trusted after an error */
		jv_parser_free(reader->parser);
		reader->parser = jv_parser_new(0);
	}
	return value;
}

/* Call after parse has failed.  The new parser fails too, counting lines from this record. */
static bool syntax_error(struct reader *reader, size_t len, struct rc_error *err)
{
	static const char position[] = " at line ", column[] = ", column 0";
	jv message = jv_invalid_get_msg(parse(reader, len));
	const char *text = rc_json_is(message, JV_KIND_STRING) ? jv_string_value(message) : "";
	const char *where = strstr(text, position);

	rc_error_set(err, "not valid JSON: %.*s",
		     (int)(where ? (size_t)(where - text) : strlen(text)), text);
	err->place = reader->in->place;
	if (where) /* column 0 stands for the newline that ended the line before */
		err->place.line += strtol(where + strlen(position), NULL, 10) - 1 -
				   (strstr(where, column) != NULL);
	jv_free(message);
	return false;
}

/* The depth is bounded by the frame. */
static size_t count_keys(jv value)
{
	size_t keys = 0;

	for (struct rc_json_member m = { .object = value }; rc_json_next(&m);)
		keys += 1 + count_keys(m.value);
	for (int i = 0; rc_json_is(value, JV_KIND_ARRAY) && i < rc_json_length(value); i++)
		keys += count_keys(rc_json_item(value, i));
	return keys;
}

/* libjq lets the last of two equal keys win in silence, which leaves fewer keys than colons. */
static bool keys_are_distinct(const struct rc_input *in, const struct rc_json_frame *frame,
			      jv record, struct rc_error *err)
{
	if (!frame->alike_keys)
		return true;

	size_t keys = frame->nested ? count_keys(record) : (size_t)rc_json_length(record);
	int len;
	const char *key = keys == frame->keys ? NULL : rc_json_repeated_key(in->window, &len);

	if (!key)
		return true;
	rc_error_set(err, "%.*s is given twice", len < 80 ? len : 80, key);
	return at_offset(in, (size_t)(key - in->window), err);
}

/* In {"ram":1},"vcpus":4} the first part must not be taken for the whole request. */
static bool ends_cleanly(const struct reader *reader, struct rc_json_frame *frame,
			 struct rc_error *err)
{
	const char *end = reader->in->window + frame->len;

	if (*end == '\n')
		return true;

	const char *next = end + strspn(end, " \t\r");
	if (strchr(reader->position == BETWEEN ? "\n{[" : "\n,]", *next) || rc_after(next, RC_BOM))
		return true;
	rc_error_set(err, "not valid JSON: \"%c\" follows the end of the record%s", *next,
		     *next == ',' ? " (write one record a line, or put them in [ ])" : "");
	frame->len += strcspn(end, "\n");
	return at_offset(reader->in, frame->len, err);
}

static bool use_record(struct reader *reader, struct rc_json_frame *frame, struct rc_error *err)
{
	struct rc_input *in = reader->in;

	if (frame->fault) {
		rc_error_set(err, "not valid JSON: %s", frame->fault);
		return at_offset(in, frame->fault_at, err);
	}

	jv record = parse(reader, frame->len);
	struct rc_json_record found = { record, in->place, frame->nested ? 0 : frame->keys };
	bool ok = jv_is_valid(record) || syntax_error(reader, frame->len, err);
	ok = ok && ends_cleanly(reader, frame, err) && keys_are_distinct(in, frame, record, err);
	if (ok && !reader->use(&found, reader->data, err))
		ok = at_offset(in, (size_t)(rc_json_locate(in->window, err->field) - in->window),
			       err);
	jv_free(record);
	return ok;
}

static bool read_record(struct reader *reader, struct rc_error *err)
{
	struct rc_input *in = reader->in;
	struct rc_json_frame frame;

	if (!rc_json_frame(in, reader->max_mib, &frame, err))
		return rc_at(err, in->place);
	if (!in->run->stopped && !use_record(reader, &frame, err))
		rc_report(in->run, err->refusal ? RC_REFUSED : RC_BAD_INPUT, err);
	rc_end_record(in->run);
	rc_input_take(in, frame.len + (in->window[frame.len] == '\n'));
	if (reader->position != BETWEEN)
		reader->position = AFTER_ITEM;
	return true;
}

/* Skips white space, and the byte-order marks of files that were put together with cat. */
static bool skip_blanks(struct rc_input *in)
{
	while (*in->window != '{') {
		rc_input_take(in, strspn(in->window, RC_SPACES));
		if (rc_after(in->window, RC_BOM))
			rc_input_take(in, strlen(RC_BOM));
		else if (in->len >= strlen(RC_BOM) || (in->len && *in->window != *RC_BOM))
			return true;
		else if (!rc_input_more(in))
			return in->len > 0;
	}
	return true;
}

static void skip_line(struct rc_input *in)
{
	const char *end;

	while (!(end = memchr(in->window, '\n', in->len))) {
		rc_input_take(in, in->len);
		if (!rc_input_more(in))
			return;
	}
	rc_input_take(in, (size_t)(end - in->window));
}

/* Takes the "[", "," or "]" of an array of records, if that is what stands here and is due. */
static bool take_punctuation(struct reader *reader)
{
	char c = *reader->in->window;

	if (c == '[' && reader->position == BETWEEN)
		reader->position = ARRAY_OPENED;
	else if (c == ',' && reader->position == AFTER_ITEM)
		reader->position = AFTER_COMMA;
	else if (c == ']' && (reader->position == AFTER_ITEM || reader->position == ARRAY_OPENED))
		reader->position = BETWEEN;
	else
		return false;
	rc_input_take(reader->in, 1);
	return true;
}

static bool unexpected(const struct reader *reader, struct rc_error *err)
{
	const char *text = reader->in->window;
	size_t len = strcspn(text, "\r\n");

	rc_error_set(err, "expected %s, not \"%.*s\"",
		     reader->position == AFTER_ITEM ? "\",\" or \"]\"" : "a JSON object",
		     *text ? (len < 40 ? (int)len : 40) : 4, *text ? text : "\\x00");
	return rc_at(err, reader->in->place);
}

static bool read_stream(struct reader *reader, struct rc_error *err)
{
	struct rc_input *in = reader->in;
	bool empty = true, had_list = false;

	while (!in->run->stopped && skip_blanks(in)) {
		if (take_punctuation(reader)) {
			had_list = true;
			continue;
		}
		empty = false;
		if (*in->window == '{' && reader->position != AFTER_ITEM) {
			if (!read_record(reader, err))
				return false;
			continue;
		}
		unexpected(reader, err);
		/* Within an array, lines say nothing about where records begin. */
		if (reader->position != BETWEEN || !in->run->keep_going)
			return false;
		rc_report(in->run, RC_BAD_INPUT, err);
		skip_line(in);
	}
	if (!rc_input_sound(in, err))
		return false;
	if (empty && had_list && reader->position == BETWEEN && in->run->on_empty_list) {
		rc_put(&in->run->out, in->run->on_empty_list);
		return true;
	}
	if (reader->position != BETWEEN)
		rc_error_set(err, "not valid JSON: the list of records is not closed");
	else if (empty && !in->run->may_be_empty)
		rc_error_set(err, "the input is empty: it holds no record");
	else
		return true;
	return rc_at(err, rc_whole_file(in->place.file));
}

bool rc_each_json(struct rc_input *in, int max_mib, rc_json_fn *use, void *data,
		  struct rc_error *err)
{
	struct reader reader = { in, max_mib, jv_parser_new(0), BETWEEN, use, data };
	bool ok = read_stream(&reader, err);
	jv_parser_free(reader.parser);
	return ok;
}
