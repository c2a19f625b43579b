#include "rc-parse/scontrol/text.h"

#include "core/text.h"
#include "core/units.h"
#include "record/cluster.h"

enum { MAX_DUMP_MIB = 1024 };

#define MAX_RECORD_BYTES ((size_t)(RC_MAX_RECORD_MIB * RC_MIB))

/* The length of the blank at the text, or 0.  A lone 0xA0 is Latin-1's no-break space. */
static size_t blank_at(const char *text, bool after_ascii)
{
	if (!(*text & 0x80))
		return *text != '\n' && rc_is_space(*text);
	return rc_after(text, RC_NO_BREAK_SPACE) ? 2 : *text == '\xA0' && after_ascii;
}

static void put_tidy(struct rc_buf *out, const char *line, size_t len)
{
	char *start = rc_buf_room(out, len), *to = start;
	bool gap = false;

	for (size_t at = 0, blank; at < len; at += blank ? blank : 1) {
		for (; !gap && at + 1 < len && (signed char)line[at] > ' '; at++)
			*to++ = line[at];
		blank = blank_at(line + at, gap || !at || !(line[at - 1] & 0x80));
		if (gap && !blank && line[at] != '\n')
			*to++ = ' ';
		if (!(gap = blank > 0))
			*to++ = line[at];
	}
	*to = '\0';
	out->len += (size_t)(to - start);
}

bool dump_fill(struct dump *dump, struct rc_error *err)
{
	struct rc_buf *text = &dump->text;
	size_t left = dump->rest ? (size_t)(text->data + text->len - dump->rest) : 0, len;

	if (left > MAX_RECORD_BYTES || (dump->rest && dump->in->ended && !dump->in->len))
		return true;
	if (left)
		memmove(text->data, dump->rest, left);
	text->len = left;
	*rc_buf_room(text, 0) = '\0';
	while (text->len < 2 * MAX_RECORD_BYTES) {
		if (!rc_input_line(dump->in, RC_MAX_RECORD_MIB, &len, err))
			return false;
		if (!len)
			break;
		if ((dump->bytes += (int64_t)len) > MAX_DUMP_MIB * RC_MIB)
			return rc_fail_at(err, rc_whole_file(dump->place.file),
					  "the file is larger than %d MiB", MAX_DUMP_MIB);
		put_tidy(text, dump->in->window, len);
		rc_input_take(dump->in, len);
	}
	dump->rest = text->data;
	return true;
}

bool dump_take(struct dump *dump, const char *end, struct rc_error *err)
{
	size_t len = (size_t)(end - dump->rest);

	if (len > MAX_RECORD_BYTES)
		return rc_fail_at(err, dump->place, "a record is larger than %d MiB",
				  RC_MAX_RECORD_MIB);
	dump->place.line += rc_count_lines(dump->rest, len);
	dump->rest = end;
	return true;
}

const char *first_dump_line(struct rc_input *in)
{
	struct rc_buf line = { 0 };
	size_t start = strspn(in->window, RC_SPACES);
	size_t len = rc_input_line_length(in, start, RC_MAX_RECORD_MIB);

	put_tidy(&line, in->window + start, len);
	return rc_buf_keep(&in->run->arena, &line);
}

const char *next_line(const char *text)
{
	return *(text = strchrnul(text, '\n')) ? text + 1 : text;
}

bool has_column(const char *line, const char *name)
{
	for (const char *end; *line && *line != '\n'; line += *line == '|') {
		if ((end = rc_after(line, name)) && strchr("|\n", *end))
			return true;
		line += strcspn(line, "|\n");
	}
	return false;
}

int64_t count_ids(const char *text)
{
	for (int64_t count = 0;; text++) {
		int64_t first = 0, step = 1;

		text = rc_scan_digits(text, &first);

		int64_t last = first;
		if (text && *text == '-' && (text = rc_scan_digits(text + 1, &last)) &&
		    *text == ':')
			text = rc_scan_digits(text + 1, &step);
		if (!text || !strchr(",%", *text) || last < first || step < 1)
			return RC_UNSET;
		count = rc_sum_if_known(count, rc_sum_if_known((last - first) / step, 1));
		if (*text != ',')
			return count;
	}
}
