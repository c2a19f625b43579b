/*
 * Cuts a stream into records before libjq sees them.  That keeps a long array within the memory of
 * one record, lets a run go on after a bad one, and keeps from libjq the bytes it mishandles.
 */
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "json/text.h"

_Static_assert(RC_MAX_JSON_DEPTH <= 64, "struct scan has a bit for each depth");

struct scan {
	struct rc_json_frame *frame;
	size_t at;
	int depth;
	uint64_t arrays; /* a bit for each depth that "[" opened, the innermost lowest */
	char last;       /* the last byte outside strings that was not white space */
	bool in_string, escaped, has_escapes, beyond_ascii;
	size_t line_record; /* the last "{" that began a line, and the depth before it */
	int line_record_depth;
	size_t string_start, string_end; /* the quotes of the last string */
	uint64_t key_hashes;             /* a bit for each one seen */
};

static void find_fault(struct rc_json_frame *frame, size_t at, const char *fault)
{
	if (!frame->fault) {
		frame->fault = fault;
		frame->fault_at = at;
	}
}

/* A line cut off after a colon has swallowed the next record as its value: give that back. */
static bool end_unclosed(struct scan *scan)
{
	bool swallowed =
		scan->line_record && scan->last == '}' && scan->depth == scan->line_record_depth;

	scan->frame->len = swallowed ? scan->line_record : scan->at;
	find_fault(scan->frame, 0, "the record that begins here is not closed");
	return true;
}

static bool value_is_due(const struct scan *scan)
{
	return scan->last == ':' || scan->last == '[' || (scan->last == ',' && scan->arrays & 1);
}

static void step_in_string(struct scan *scan, unsigned char c)
{
	if (c == '\n') {
		find_fault(scan->frame, scan->at, "a string is not closed on its line");
		scan->in_string = false;
	} else if (c < ' ') {
		find_fault(scan->frame, scan->at,
			   "a control character in a string must be escaped");
	} else if (c == '"' && !scan->escaped) {
		scan->in_string = false;
		scan->string_end = scan->at;
	}
	scan->escaped = c == '\\' && !scan->escaped;
	scan->has_escapes |= scan->escaped;
	scan->beyond_ascii |= c >= 0x80;
}

/* Asking libjq for the number of keys is slow, so keys that plainly differ are told apart here. */
static void count_key(struct scan *scan, const char *text)
{
	size_t start = scan->string_start, end = scan->string_end;
	size_t hash =
		end > start ? 5 * (end - start) + (size_t)(text[start + 1] + 3 * text[end - 1]) : 0;
	uint64_t bit = UINT64_C(1) << hash % 64;

	scan->frame->keys++;
	scan->frame->alike_keys |= scan->has_escapes || scan->key_hashes & bit;
	scan->key_hashes |= bit;
}

/* Takes a byte outside strings.  True when the record has ended, well or not. */
static bool step(struct scan *scan, const char *text)
{
	char c = text[scan->at];

	if (c == ' ' || c == '\n' || c == '\t' || c == '\r')
		return false;
	if (c == '{' && scan->depth) {
		scan->frame->nested = true;
		if (text[scan->at - 1] == '\n') {
			if (!value_is_due(scan))
				return end_unclosed(scan);
			scan->line_record = scan->at;
			scan->line_record_depth = scan->depth;
		}
	}
	scan->last = c;
	if (c == '"') {
		scan->in_string = true;
		scan->string_start = scan->at;
	} else if (c == ':') {
		count_key(scan, text);
	} else if (c == '{' || c == '[') {
		scan->arrays = scan->arrays << 1 | (c == '[');
		scan->depth++;
	} else if (c == '}' || c == ']') {
		scan->frame->len = scan->at + 1;
		scan->arrays >>= 1;
		return --scan->depth == 0;
	} else if ((unsigned char)c < ' ') { /* NUL cuts a number short; 0x1E aborts libjq 1.6 */
		find_fault(scan->frame, scan->at, c ? "a stray control character" : "a NUL byte");
	} else if (c & 0x80) {
		find_fault(scan->frame, scan->at,
			   "a character outside ASCII (a curly quote or no-break space?)");
	}
	return false;
}

/* Passes most bytes that would change nothing.  The NUL after the window stops it. */
static void skip_plain(struct scan *scan, const char *text)
{
	const unsigned char *c = (const unsigned char *)text + scan->at;

	if (scan->in_string && !scan->escaped)
		while (*c > '"' && *c < 0x80 && *c != '\\')
			c++;
	else if (rc_is_digit(scan->last))
		while (rc_is_digit((char)*c))
			c++;
	scan->at = (size_t)((const char *)c - text);
}

/* libjq keeps \u0000 inside a C string, and turns half a surrogate pair into U+FFFD. */
static void check_escapes(struct rc_json_frame *frame, const char *text)
{
	size_t low_half_due = 0;

	for (size_t at = 0; at + 5 < frame->len; at++) {
		if (text[at] != '\\' || text[++at] != 'u')
			continue;

		char hex[5] = { text[at + 1], text[at + 2], text[at + 3], text[at + 4] };
		long code = strtol(hex, NULL, 16);
		if (strcmp(hex, "0000") == 0)
			find_fault(frame, at, "a string holds a NUL (\\u0000)");
		else if (code >= 0xD800 && code < 0xDC00)
			low_half_due = at + 6;
		else if (code >= 0xDC00 && code <= 0xDFFF && at != low_half_due)
			find_fault(frame, at, "a string holds half of a surrogate pair");
	}
}

bool rc_json_frame(struct rc_input *in, int max_mib, struct rc_json_frame *frame,
		   struct rc_error *err)
{
	struct scan scan = { .frame = frame };

	*frame = (struct rc_json_frame){ 0 };
	for (bool ended = false; !ended; scan.at++) {
		skip_plain(&scan, in->window);
		if (scan.at >= (size_t)max_mib * RC_MIB)
			return rc_fail(err, "a record is larger than %d MiB", max_mib);
		if (scan.depth == RC_MAX_JSON_DEPTH)
			return rc_fail(err, "a record is nested %d deep", RC_MAX_JSON_DEPTH);
		if (scan.at == in->len && !rc_input_more(in))
			ended = end_unclosed(&scan);
		else if (scan.in_string)
			step_in_string(&scan, (unsigned char)in->window[scan.at]);
		else
			ended = step(&scan, in->window);
	}
	if (scan.has_escapes)
		check_escapes(frame, in->window);

	size_t valid = scan.beyond_ascii ? rc_utf8_span(in->window, frame->len) : frame->len;
	if (valid < frame->len)
		find_fault(frame, valid, "a string is not UTF-8 (try iconv -f latin1 -t UTF-8)");
	return rc_input_sound(in, err);
}
