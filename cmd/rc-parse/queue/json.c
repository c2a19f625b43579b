/*
 * The JSON of scontrol, squeue and sacct.  A large queue is a gigabyte of it, of which a fifth
 * matters, and libjq would take a minute.  So this walks the text, a job at a time, and leaves to
 * libjq only the strings that have escapes, and the rare values that are needed whole.
 */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/dialect.h"
#include "rc-parse/queue/queue.h"

enum { OLDEST_RELEASE = 2205, NEWEST_RELEASE = 2605, BLIND_PARSER = 45 };

/* Each skip_ and take_ function returns the end of what it has read, or NULL if that has none. */
static inline const char *skip_blanks(const char *text)
{
	while (*text && (unsigned char)*text <= ' ')
		text++;
	return text;
}

static inline const char *skip_string(const char *text)
{
	for (text++; *text != '"'; text++)
		if (!*text || (*text == '\\' && !*++text))
			return NULL;
	return text + 1;
}

/* The pieces are a few bytes long, too short for strspn to pay. */
static inline const char *skip_word(const char *text)
{
	const char *end = text;

	while (*end > ',' && *end != ']' && *end != '}')
		end++;
	while (*end == '+' || rc_is_digit(*end))
		end++;
	return end > text && *end ? end : NULL;
}

static const char *skip_value(const char *text)
{
	size_t depth = 0;

	if (*text != '{' && *text != '[')
		return *text == '"' ? skip_string(text) : skip_word(text);
	do {
		text += strcspn(text, "\"{}[]");
		if (*text == '"')
			text = skip_string(text);
		else if (!*text)
			return NULL;
		else if (strchr("{[", *text++))
			depth++;
		else
			depth--;
	} while (text && depth);
	return text;
}

/* for (struct cursor c = { object or array }; advance(&c);) c.at = the end of the value at c.at; */
struct cursor {
	const char *at; /* NULL after a fault */
	const char *key;
	size_t key_len;
	char close;
};

static bool advance(struct cursor *c)
{
	const char *text = c->at ? skip_blanks(c->at) : "";
	bool opens = !c->close;

	if (opens)
		c->close = *text == '{' ? '}' : ']';
	c->at = NULL;
	if (opens ? *text != '{' && *text != '[' : *text != ',' && *text != c->close)
		return false;
	if (*text == c->close || (*(text = skip_blanks(text + 1)) == c->close && opens))
		return !(c->at = text + 1);
	if (c->close == '}') {
		c->key = text + 1;
		if (*text != '"' || !(text = skip_string(text)))
			return false;
		c->key_len = (size_t)(text - 1 - c->key);
		if (*(text = skip_blanks(text)) != ':')
			return false;
		text = skip_blanks(text + 1);
	}
	return (c->at = text);
}

static inline bool is_at(const struct cursor *c, const char *key)
{
	return c->key && c->key_len == strlen(key) && memcmp(c->key, key, c->key_len) == 0;
}

/* A string's text, or a number's or a truth's own.  NULL for what is null, false or empty. */
static const char *take_scalar(struct rc_arena *arena, const char *text, const char **value)
{
	const char *end = skip_value(text);
	size_t len = end ? (size_t)(end - text) : 0;

	*value = NULL;
	if (!end || *text == 'n' || *text == 'f' || (*text == '"' && len == 2))
		return end;
	if (*text != '"' || !memchr(text, '\\', len)) {
		*value = *text == '"' ? rc_copy(arena, text + 1, len - 2)
				      : rc_copy(arena, text, len);
		return end;
	}

	jv string = jv_parse_sized(text, (int)len);
	if (jv_is_valid(string))
		*value = rc_copy(arena, string_of(string), strlen(string_of(string)));
	jv_free(string);
	return *value ? end : NULL;
}

struct walk {
	struct list *list;
	struct rc_arena *arena;
	struct row row;
};

/* {"type":"gres","name":"gpu","count":2} as gres/gpu=2 */
static const char *take_tres(struct rc_arena *arena, const char *text, const char **value)
{
	const char *type = NULL, *name = NULL, *count = NULL, *other;
	struct cursor c = { text };

	while (advance(&c))
		c.at = take_scalar(arena, c.at,
				   is_at(&c, "type")    ? &type
				   : is_at(&c, "name")  ? &name
				   : is_at(&c, "count") ? &count
							: &other);
	*value = type && count ? rc_format(arena, "%s%s%s=%s", type, name ? "/" : "",
					   name ? name : "", count)
			       : NULL;
	return c.at;
}

/* The items, with commas between them. */
static const char *take_array(struct rc_arena *arena, const char *text, const char **value)
{
	struct rc_buf items = { 0 };
	struct cursor c = { text };

	while (advance(&c)) {
		c.at = (*c.at == '{' ? take_tres : take_scalar)(arena, c.at, value);
		if (*value && items.len)
			rc_put_char(&items, ',');
		if (*value)
			rc_put(&items, *value);
	}
	*value = rc_buf_keep_any(arena, &items);
	return c.at;
}

/* {"set":true,"infinite":false,"number":3} */
static const char *take_number(struct rc_arena *arena, const char *text, const char **value)
{
	const char *set = NULL, *infinite = NULL, *number = NULL;
	struct cursor c = { text };

	while (advance(&c)) {
		if (is_at(&c, "number"))
			number = c.at;
		else if (*c.at == 't')
			*(is_at(&c, "set") ? &set : &infinite) = c.at;
		c.at = skip_value(c.at);
	}
	*value = infinite ? "UNLIMITED" : NULL;
	if (c.at && set && number && !infinite)
		take_scalar(arena, number, value);
	return c.at;
}

static const char *take_value(struct rc_arena *arena, const char *text, const char **value)
{
	return (*text == '{'   ? take_number
		: *text == '[' ? take_array
			       : take_scalar)(arena, text, value);
}

/* sacct has its values in groups, such as time.limit. */
static bool is_group(const struct cursor *c)
{
	return is_at(c, "array") || is_at(c, "het") || is_at(c, "state") || is_at(c, "time") ||
	       is_at(c, "tres") || is_at(c, "required") || is_at(c, "reservation");
}

static const char *take_members(struct walk *walk, const char *text, const struct cursor *group)
{
	struct cursor c = { text };

	while (*text == '{' && advance(&c)) {
		const char *name = !group ? c.key
					  : rc_format(walk->arena, "%.*s.%.*s", (int)group->key_len,
						      group->key, (int)c.key_len, c.key);
		enum key key =
			key_named(&walk->list->words, name, group ? strlen(name) : c.key_len);

		if (key != KEY_COUNT)
			c.at = take_value(walk->arena, c.at, &walk->row.at[key]);
		else if (!group && *c.at == '{' && is_group(&c))
			c.at = take_members(walk, c.at, &c);
		else
			c.at = skip_value(c.at);
	}
	walk->list->history |= group && is_at(group, "tres");
	return *text == '{' ? c.at : NULL;
}

/* Widens the window to twice its size, as what it begins with has no end in it. */
static bool widen(struct rc_input *in, struct rc_error *err)
{
	size_t before = in->len;

	while (in->len <= 2 * before && in->len <= RC_MAX_FILE_MIB * RC_MIB && rc_input_more(in))
		continue;
	if (in->len > before)
		return true;
	if (before > RC_MAX_FILE_MIB * RC_MIB)
		return rc_fail_at(err, in->place,
				  "this job is larger than %d MiB, or is not valid JSON",
				  RC_MAX_FILE_MIB);
	return rc_input_sound(in, err) &&
	       rc_fail_at(err, in->place, "the list is cut short here, or is not valid JSON");
}

static void take_up_to(struct rc_input *in, const char *end)
{
	rc_input_take(in, (size_t)(end - in->window));
}

/* Moves the window to the next value of the object or array.  c->at is NULL at its end. */
static bool step(struct rc_input *in, struct cursor *c, struct rc_error *err)
{
	for (;;) {
		struct cursor next = { in->window, .close = c->close };
		bool more = advance(&next);

		if (next.at && (!more || *next.at)) {
			take_up_to(in, next.at);
			*c = next;
			c->at = more ? c->at : NULL;
			return true;
		}
		if (!widen(in, err))
			return false;
	}
}

static bool read_jobs(struct rc_input *in, struct list *list, bool *shows_exclusive,
		      struct rc_error *err)
{
	struct cursor c = { 0 };
	bool ok;

	while ((ok = step(in, &c, err)) && c.at) {
		struct walk walk = { list, &list->run->arena };
		const char *end;

		while (!(end = take_members(&walk, in->window, NULL)))
			if (!widen(in, err))
				return false;
		*shows_exclusive |= walk.row.at[EXCLUSIVE] || walk.row.at[SHARING];
		if (!add_row(list, &walk.row, in->place.line, err))
			return rc_at(err, in->place);
		take_up_to(in, end);
		rc_end_record(list->run);
	}
	return ok;
}

/* What stands beside the jobs. */
struct envelope {
	bool has_jobs, shows_exclusive, undated;
	const char *release, *parser, *error;
};

static const char *kept(struct list *list, jv value)
{
	return rc_format(&list->arena, "%.200s", string_of(value));
}

static void read_aside(struct list *list, const char *key, jv value, struct envelope *envelope)
{
	jv first = rc_json_item(value, 0), number = rc_json_get(value, "number");

	if (strcmp(key, "meta") == 0) {
		envelope->release = kept(list, rc_json_get(rc_json_get(value, "slurm"), "release"));
		envelope->parser =
			kept(list, rc_json_get(rc_json_get(value, "plugin"), "data_parser"));
	} else if (strcmp(key, "errors") == 0 && rc_json_length(value)) {
		envelope->error = kept(list, rc_json_get(first, "description"));
		if (!*envelope->error)
			envelope->error = kept(list, rc_json_get(first, "error"));
	} else if (strcmp(key, "last_update") == 0 && rc_json_is(number, JV_KIND_NUMBER)) {
		int64_t date = date_in(rc_format(&list->arena, "%.0f", jv_number_value(number)));

		list->date = rc_max(list->date, date);
		envelope->undated = !date;
	}
}

static bool read_member(struct rc_input *in, struct list *list, const struct cursor *c,
			struct envelope *envelope, struct rc_error *err)
{
	const char *key = rc_copy(&list->arena, c->key, c->key_len), *end;

	if (strcmp(key, "jobs") == 0 && *c->at == '[') {
		envelope->has_jobs = true;
		return read_jobs(in, list, &envelope->shows_exclusive, err);
	}
	while (!(end = skip_value(in->window)))
		if (!widen(in, err))
			return false;
	if (end - in->window <= RC_MIB && !memchr(in->window, 0x1E, (size_t)(end - in->window))) {
		jv value = jv_parse_sized(in->window, (int)(end - in->window));

		read_aside(list, key, value, envelope);
		jv_free(value);
	}
	take_up_to(in, end);
	return true;
}

static bool check_envelope(const struct envelope *envelope, size_t jobs, struct rc_error *err)
{
	const char *release = envelope->release, *dot = release ? strchr(release, '.') : NULL;
	int64_t number =
		dot ? rc_min(count_in(release), 99) * 100 + rc_min(count_in(dot + 1), 99) : 0;

	if (envelope->error)
		return rc_fail(err, "the query failed: %s", envelope->error);
	/* scontrol leaves no other sign of failure.  A single job has no date either. */
	if (envelope->undated && !jobs)
		return rc_fail(
			err, "the query failed: the controller did not answer, or has no such job");
	if (!envelope->has_jobs || !dot)
		return rc_fail(err,
			       "this JSON lacks the %s of a list from scontrol, squeue or sacct",
			       envelope->has_jobs ? "\"meta\" with the version" : "\"jobs\"");
	return (number >= OLDEST_RELEASE && number <= NEWEST_RELEASE) ||
	       rc_fail(err, "this list is from Slurm %s, and only 22.05 to 26.05 are known",
		       release);
}

bool read_json_rows(struct rc_input *in, struct list *list, struct rc_error *err)
{
	struct envelope envelope = { 0 };
	struct cursor c = { 0 };
	bool ok;

	while ((ok = step(in, &c, err)) && c.at && (ok = read_member(in, list, &c, &envelope, err)))
		continue;
	if (!ok)
		return false;
	if (rc_input_peek(in) || strlen(in->window) < in->len)
		return rc_fail_at(err, in->place,
				  "not valid JSON: more follows the end of the list");
	if (!check_envelope(&envelope, list->ids.len, err))
		return rc_at(err, rc_whole_file(in->place.file));

	const char *dot = strrchr(envelope.parser, '.');
	list->hides_exclusive =
		dot && count_in(dot + 1) >= BLIND_PARSER && !envelope.shows_exclusive;
	if (list->hides_exclusive && list->ids.len)
		rc_warn(list->run, rc_whole_file(in->place.file), NULL,
			"%s does not show which jobs are exclusive (use --json=v0.0.44)",
			envelope.parser);
	return rc_input_sound(in, err);
}
