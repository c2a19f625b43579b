/* "Name = expression" lines, with a blank one after each ad.  Only the names are looked at here. */
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-rank/classad/ads.h"
#include "json/json.h"

enum { WORTH_KNOWING = 24, KNOWN_COUNT = 1024, KNOWN_BYTES = 1 << 20 };

/* Slots share their long expressions, such as Start, so those are parsed once for a file. */
struct known {
	struct rc_arena arena;
	const struct node *nodes[KNOWN_COUNT]; /* by the length of the text */
	struct slice texts[KNOWN_COUNT];
};

/* An ad at the front of the input's window, into which its attributes point. */
struct scan {
	struct attribute *attributes;
	size_t count, capacity;
	size_t bytes;
	uint32_t lines;
	bool whole;
	bool closed;             /* by a line of its own, rather than by the end of the file */
	struct slice closing;    /* that line */
	struct rc_buf last_text; /* of the last attribute of the ad before */
	struct known known;
};

static const struct node *recall(const struct known *known, struct slice text)
{
	size_t i = text.len % KNOWN_COUNT;

	return known->texts[i].at && known->texts[i].len == text.len &&
			       memcmp(known->texts[i].at, text.at, text.len) == 0
		       ? known->nodes[i]
		       : NULL;
}

/* Only what was used is worth it, and plain values and lists differ from slot to slot. */
static void remember(struct known *known, const struct attribute *attribute)
{
	const struct node *node = attribute->node;
	struct slice text = attribute->text;
	size_t i = text.len % KNOWN_COUNT;
	struct rc_error err;
	const char *fault;

	if (known->nodes[i] || node->kind == LITERAL || node->kind == NEW_LIST ||
	    text.len > KNOWN_BYTES / 64 || known->arena.bytes > KNOWN_BYTES)
		return;
	known->texts[i] = (struct slice){ rc_copy(&known->arena, text.at, text.len), text.len };
	known->nodes[i] = parse(&known->arena, known->texts[i], OLD_SYNTAX, &fault, &err);
}

static inline struct slice trimmed(const char *start, const char *end)
{
	while (start < end && rc_is_space(*start))
		start++;
	while (end > start && rc_is_space(end[-1]))
		end--;
	return (struct slice){ start, (size_t)(end - start) };
}

/* Only its ends are looked at, which is quick, and is where a stray character would be. */
static inline bool is_name(struct slice name)
{
	return name.len && (unsigned char)(name.at[0] - 'A') <= 'z' - 'A' &&
	       !(name.at[name.len - 1] & 0x80);
}

static bool not_an_attribute(struct slice line, struct rc_error *err)
{
	if (*line.at == '+' || rc_after_any_case(line.at, "queue"))
		return rc_fail(
			err,
			"this is a submit file, not an ad (give the output of condor_submit -dry-run - FILE)");
	return rc_fail(err, "\"%.*s\" is not of the form Name = value (%s)",
		       (int)rc_min(60, (int64_t)line.len), line.at,
		       memmem(line.at, line.len, RC_NO_BREAK_SPACE, 2)
			       ? "it holds a no-break space"
			       : "give -long or -json to condor_status and condor_q");
}

#define ECHO "** Proc "
#define EMPTY_QUEUE "All queues are empty"

static bool says(struct slice line, const char *phrase)
{
	return memmem(line.at, line.len, phrase, strlen(phrase));
}

/* What the tools say between ads.  A dry run puts a dot after each job. */
static bool is_prose(struct slice line)
{
	return says(line, "Dry-Run job(s)") || says(line, " job(s) dry-run to cluster ") ||
	       says(line, ECHO) || says(line, EMPTY_QUEUE) || strspn(line.at, ".") >= line.len;
}

static bool take_line(struct scan *scan, struct slice line, struct rc_error *err)
{
	/* condor_q heads its ads with "-- Schedd: ...". */
	if (*line.at == '#' || (*line.at == '-' && line.at[1] == '-'))
		return true;
	if (*line.at == *RC_BOM && rc_after(line.at, RC_BOM))
		line = trimmed(line.at + strlen(RC_BOM), line.at + line.len);

	const char *equals = memchr(line.at, '=', line.len);
	struct slice name = trimmed(line.at, equals ? equals : line.at);
	if (!is_name(name))
		return not_an_attribute(line, err);
	if (scan->count == scan->capacity) {
		scan->capacity = 2 * scan->capacity + 256;
		scan->attributes =
			rc_realloc(scan->attributes, scan->capacity * sizeof *scan->attributes);
	}
	scan->attributes[scan->count++] =
		(struct attribute){ name, trimmed(equals + 1, line.at + line.len),
				    .line = scan->lines };
	return true;
}

/* Stops after the first line that is blank or prose, or where the window ends. */
static bool scan_ad(struct scan *scan, const struct rc_input *in, struct rc_error *err)
{
	const char *at = in->window, *limit = at + in->len;

	scan->count = scan->lines = 0;
	for (scan->whole = false; !scan->whole; scan->lines++) {
		const char *end = strchrnul(at, '\n');
		struct rc_place place = { in->place.file, in->place.line + scan->lines };
		struct slice line = trimmed(at, end);

		if (end == limit && !in->ended)
			return true;
		if (end < limit && !*end)
			return rc_fail_at(err, place,
					  "the line holds a NUL byte, so this is not a text file");
		bool closes = !line.len || !take_line(scan, line, err);
		if (closes && line.len && !is_prose(line))
			return rc_at(err, place);
		scan->closed = closes && at < limit;
		scan->closing = closes ? line : slice_of("");
		scan->whole = closes || end == limit;
		at = end + (end < limit);
	}
	scan->bytes = (size_t)(at - in->window);
	return true;
}

static struct slice moved(struct slice slice, const char *from, const char *to)
{
	return (struct slice){ to + (slice.at - from), slice.len };
}

/* A listing that has only lost its last blank line ends as the ad before it does. */
static bool may_be_cut(struct scan *scan)
{
	const struct attribute *last = &scan->attributes[scan->count - 1];
	size_t len = (size_t)(last->text.at - last->name.at) + last->text.len;
	bool cut = !scan->closed && (!scan->last_text.data || scan->last_text.len != len ||
				     memcmp(scan->last_text.data, last->name.at, len) != 0);

	scan->last_text.len = 0;
	rc_put_bytes(&scan->last_text, last->name.at, len);
	return cut;
}

static bool hand_over(struct scan *scan, const struct rc_input *in, struct ad_reader *reader,
		      struct rc_error *err)
{
	bool keep = reader->keep && !reader->count++;
	struct rc_arena *arena = keep ? reader->keep : &in->run->arena;
	struct ad *ad = rc_alloc(arena, 1, sizeof *ad);

	*ad = (struct ad){ arena, in->place, scan->attributes, scan->count, scan->count };
	if (keep) {
		const char *copy = rc_copy(arena, in->window, scan->bytes);

		ad->attributes = rc_alloc(arena, scan->count, sizeof *ad->attributes);
		for (size_t i = 0; i < scan->count; i++) {
			ad->attributes[i] = scan->attributes[i];
			ad->attributes[i].name = moved(scan->attributes[i].name, in->window, copy);
			ad->attributes[i].text = moved(scan->attributes[i].text, in->window, copy);
		}
	} else {
		for (size_t i = 0; i < scan->count; i++)
			if (ad->attributes[i].text.len >= WORTH_KNOWING)
				ad->attributes[i].node =
					recall(&scan->known, ad->attributes[i].text);
	}
	rc_index_ad(ad);
	reader->may_be_cut = may_be_cut(scan);
	if (!reader->use(ad, reader->data, err))
		return false;
	for (size_t i = 0; i < scan->count; i++)
		if (scan->attributes[i].node && scan->attributes[i].text.len >= WORTH_KNOWING)
			remember(&scan->known, &scan->attributes[i]);
	return true;
}

static bool read_all(struct scan *scan, struct rc_input *in, struct ad_reader *reader,
		     struct rc_error *err)
{
	bool any = false;

	while ((in->len || !in->ended) && !in->run->stopped) {
		if (!scan_ad(scan, in, err))
			return false;
		if (!scan->whole) {
			if (in->len > RC_MAX_RECORD_MIB * RC_MIB)
				return rc_fail_at(err, in->place, "an ad is larger than %d MiB",
						  RC_MAX_RECORD_MIB);
			rc_input_more(in);
			continue;
		}
		if (!rc_input_sound(in, err) || (scan->count && !hand_over(scan, in, reader, err)))
			return err->place.file ? false : rc_at(err, in->place);
		any |= scan->count > 0 ||
		       (reader->takes_empty_queue && says(scan->closing, EMPTY_QUEUE));
		reader->is_echo = says(scan->closing, ECHO);
		rc_end_record(in->run);
		/* As rc_input_take, but the lines have been counted. */
		in->place.line += scan->lines;
		in->window += scan->bytes;
		in->len -= scan->bytes;
	}
	return rc_input_sound(in, err) && (any || rc_fail_at(err, rc_whole_file(in->place.file),
							     "the input is empty: it holds no ad"));
}

static bool read_long_ads(struct rc_input *in, struct ad_reader *reader, struct rc_error *err)
{
	const char *cr = strchr(in->window, '\r');
	struct scan scan = { 0 };

	if (cr && cr[1] && !strchr(in->window, '\n'))
		return rc_fail_at(err, rc_whole_file(in->place.file),
				  "the lines end in CR alone (try tr '\\r' '\\n')");

	bool ok = read_all(&scan, in, reader, err);

	free(scan.attributes);
	rc_buf_free(&scan.last_text);
	rc_arena_free(&scan.known.arena);
	return ok;
}

bool read_ads(struct rc_input *in, void *data, struct rc_error *err)
{
	char first = rc_input_peek(in);

	return (first == '[' || first == '{' ? read_json_ads : read_long_ads)(in, data, err);
}
