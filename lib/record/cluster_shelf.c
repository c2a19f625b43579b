#include "record/cluster_shelf.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "core/text.h"
#include "core/units.h"

enum { WORTH_SHELVING_BYTES = 65536 };

#define BEGINS(text, array) (strncmp(text, array, sizeof(array) - 1) == 0)

/* A JSON value as it is written, with any quotes. */
struct piece {
	const char *at;
	size_t len;
};

struct rc_shelved {
	const char *at;
	uint16_t user_at, user_len; /* 0 for an account's own row */
	bool taken;
};

struct row {
	struct piece whole, account, user, parent;
};

/* Each of these returns the end of what begins there, or NULL if the line ends first. */
static const char *skip_string(const char *at)
{
	for (at++; *at != '"'; at++)
		if ((unsigned char)*(at += *at == '\\') < ' ')
			return NULL;
	return at + 1;
}

static const char *skip_value(const char *at)
{
	for (long depth = 0; at && (unsigned char)*at >= ' ';) {
		if (!depth && (*at == ',' || *at == '}' || *at == ']'))
			return at;
		depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
		at = *at == '"' ? skip_string(at) : at + 1;
	}
	return NULL;
}

/* member = key ":" value, without white space.  Returns its end, or NULL. */
static const char *scan_member(const char *at, struct piece *key, struct piece *value)
{
	const char *colon = *at == '"' ? skip_string(at) : NULL;
	const char *end = colon && *colon == ':' ? skip_value(colon + 1) : NULL;

	if (end) {
		*key = (struct piece){ at, (size_t)(colon - at) };
		*value = (struct piece){ colon + 1, (size_t)(end - colon - 1) };
	}
	return end;
}

static bool is(struct piece piece, const char *text)
{
	return piece.len == strlen(text) && strncasecmp(piece.at, text, piece.len) == 0;
}

/* Whether it is a string that has no other spelling, so that its text can stand for it. */
static bool is_plain(struct piece name)
{
	if (name.len < 3 || *name.at != '"' || name.at[1] == ' ' || name.at[name.len - 2] == ' ' ||
	    name.at[name.len - 1] != '"')
		return false;
	for (size_t i = 1; i < name.len; i++)
		if (name.at[i] == '\\' && name.at[++i] != '\\')
			return false;
	return true;
}

static const char *scan_row(const char *at, struct row *row)
{
	struct piece key, value;

	*row = (struct row){ { at } };
	if (*at != '{')
		return NULL;
	do {
		if (!(at = scan_member(at + 1, &key, &value)) || !is_plain(key))
			return NULL;

		struct piece *name = is(key, "\"account\"")  ? &row->account
				     : is(key, "\"user\"")   ? &row->user
				     : is(key, "\"parent\"") ? &row->parent
							     : NULL;
		if (name && (name->len || !is_plain(value)))
			return NULL;
		if (name)
			*name = value;
	} while (*at == ',');
	row->whole.len = (size_t)(at + 1 - row->whole.at);
	return *at == '}' && row->account.len ? at + 1 : NULL;
}

/*
 * Most rows are a user's, and begin as we write them.  Such a row ends where the next begins, which
 * is found far sooner than its last bracket.  A quote within a string would have a backslash before
 * it, so no name can pass for that beginning.  NULL for any other row, and for the last.
 */
static const char *skim_row(const char *at, struct row *row)
{
	static const char first[] = "{\"account\":\"", second[] = ",\"user\":\"";
	const char *user = BEGINS(at, first) ? skip_string(at + sizeof first - 2) : NULL;
	const char *end =
		user && BEGINS(user, second) ? skip_string(user += sizeof second - 2) : NULL;

	if (!end || !is_plain(row->user = (struct piece){ user, (size_t)(end - user) }))
		return NULL;
	while ((end = strchr(end + 1, '{')) && end[-1] == ':')
		continue;
	return end && end[-1] == ',' && end[-2] == '}' && BEGINS(end, first) ? end - 1 : NULL;
}

static const char *text_of(struct rc_shelf *shelf, struct piece piece)
{
	return rc_copy(&shelf->arena, piece.at, piece.len);
}

/* False if the account has a row already. */
static bool add_account(struct rc_shelf *shelf, struct piece name)
{
	size_t known = shelf->accounts.len;

	if (rc_map_add(&shelf->arena, &shelf->accounts, text_of(shelf, name)) < known)
		return false;
	shelf->account_rows = rc_grow(&shelf->arena, shelf->account_rows, known, sizeof known);
	shelf->account_rows[known] = shelf->count;
	return true;
}

/* From the array's "[" to its "]"; or NULL if anything is unusual, and so left to libjq. */
static const char *scan_rows(struct rc_shelf *shelf, const char *at, size_t len)
{
	shelf->rows =
		rc_realloc(NULL, (len / sizeof "{\"account\":\"a\"}" + 1) * sizeof *shelf->rows);
	do {
		const char *start = at + 1;
		struct row row = { 0 };

		if (!(at = skim_row(start, &row)) && !(at = scan_row(start, &row)))
			return NULL;
		if (at - start > UINT16_MAX || (!row.user.len && !add_account(shelf, row.account)))
			return NULL;
		shelf->rows[shelf->count++] =
			(struct rc_shelved){ start,
					     row.user.len ? (uint16_t)(row.user.at - start) : 0,
					     (uint16_t)row.user.len };
	} while (*at == ',');
	return *at == ']' ? at : NULL;
}

/* The "[" of the associations, or NULL. */
static const char *find_rows(const char *at)
{
	struct piece key, value;

	do {
		const char *rows = rc_after(at + 1, "\"associations\":[");

		if (rows)
			return rows - 1;
	} while ((at = scan_member(at + 1, &key, &value)) && *at == ',');
	return NULL;
}

static bool begins_as_ours(struct rc_input *in)
{
	static const char *const beginnings[] = {
		"{\"config\":{", "{\"nodes\":[{", "{\"partitions\":[{",
		"{\"pools\":[",  "{\"qos\":[",    "{\"associations\":[",
	};

	for (size_t i = 0; i < RC_LENGTH(beginnings); i++)
		if (rc_after(in->window, beginnings[i]))
			return true;
	return false;
}

/* Faulting in the small pages of a large record takes twice as long as all else in a check. */
static void make_room(struct rc_input *in)
{
	enum { HUGE_PAGE_BYTES = 2 << 20 };
	size_t offset = (size_t)(in->window - in->buf.data);
	struct stat file;

	if (fstat(in->fd, &file) != 0 || file.st_size < HUGE_PAGE_BYTES ||
	    file.st_size > RC_MAX_ASSOCIATIONS_MIB * RC_MIB)
		return;

	char *room = rc_buf_room(&in->buf, (size_t)file.st_size + HUGE_PAGE_BYTES);
	in->window = in->buf.data + offset;
	madvise(room + (HUGE_PAGE_BYTES - (uintptr_t)room % HUGE_PAGE_BYTES), (size_t)file.st_size,
		MADV_HUGEPAGE);
}

bool rc_shelve(struct rc_shelf *shelf, struct rc_input *in)
{
	if (!begins_as_ours(in))
		return false;
	make_room(in);
	rc_input_line_length(in, 0, RC_MAX_ASSOCIATIONS_MIB);

	const char *open = in->len < WORTH_SHELVING_BYTES ? NULL : find_rows(in->window);
	const char *close = open ? scan_rows(shelf, open, in->len) : NULL;
	if (!close) {
		rc_shelf_free(shelf);
		return true;
	}

	/* The shelf keeps the input's buffer, and the input goes on with an empty array. */
	shelf->run = in->run;
	shelf->place = in->place;
	shelf->end = close;
	shelf->text = in->buf;
	in->buf = (struct rc_buf){ 0 };
	rc_put_bytes(&in->buf, in->window, (size_t)(open + 1 - in->window));
	rc_put_bytes(&in->buf, close, (size_t)(in->window + in->len - close));
	*rc_buf_room(&in->buf, 0) = '\0';
	in->window = in->buf.data;
	in->len = in->buf.len;
	return true;
}

static bool read_row(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	struct rc_shelf *shelf = data;

	return rc_cluster_read_item(shelf->cluster_arena, json->object, shelf->cluster,
				    RC_ASSOCIATION, err) ||
	       rc_blame(err, "associations");
}

/* In a run of their own, as the reader ends the record that its run is busy with. */
static void read_rows(struct rc_shelf *shelf, struct rc_buf *rows)
{
	struct rc_run own = { shelf->run->program, -1, shelf->run->log_fd, .may_be_empty = true };
	struct rc_error err;

	*rc_buf_room(rows, 0) = '\0';

	struct rc_input in = { &own, shelf->place, rows->data, rows->len, .ended = true };
	if (!rc_each_json(&in, RC_MAX_RECORD_MIB, read_row, shelf, &err) && !own.stopped)
		rc_report(&own, RC_BAD_INPUT, &err);
	rc_raise(shelf->run, own.status);
	shelf->run->stopped |= own.stopped;
	rc_buf_free(rows);
}

static void pick(struct rc_shelf *shelf, struct rc_shelved *row, struct rc_buf *rows)
{
	const char *end = row + 1 < shelf->rows + shelf->count ? row[1].at - 1 : shelf->end;

	if (!row->taken)
		rc_put_bytes(rows, row->at, (size_t)(end - row->at));
	row->taken = true;
}

static void pick_with_ancestors(struct rc_shelf *shelf, struct rc_shelved *row, struct rc_buf *rows)
{
	for (size_t at; !row->taken; row = &shelf->rows[shelf->account_rows[at]]) {
		struct row names;

		pick(shelf, row, rows);
		scan_row(row->at, &names);

		struct piece above = row->user_len ? names.account : names.parent;
		if (!above.len || !rc_map_find(&shelf->accounts, text_of(shelf, above), &at))
			return;
	}
}

void rc_take_for(struct rc_shelf *shelf, const char *user)
{
	struct rc_buf rows = { 0 }, name = { 0 };

	if (!shelf->count)
		return;
	rc_put_json_string(&name, user ? user : "");
	pick_with_ancestors(shelf, shelf->rows, &rows);
	for (struct rc_shelved *row = shelf->rows; user && row < shelf->rows + shelf->count; row++)
		if (row->user_len == name.len &&
		    strncasecmp(row->at + row->user_at, name.data, name.len) == 0)
			pick_with_ancestors(shelf, row, &rows);
	rc_buf_free(&name);
	read_rows(shelf, &rows);
}

void rc_take_all(struct rc_shelf *shelf)
{
	struct rc_buf rows = { 0 };

	for (size_t i = 0; i < shelf->count; i++)
		pick(shelf, &shelf->rows[i], &rows);
	if (rows.len)
		read_rows(shelf, &rows);
}

void rc_shelf_free(struct rc_shelf *shelf)
{
	free(shelf->rows);
	rc_buf_free(&shelf->text);
	rc_arena_free(&shelf->arena);
	*shelf = (struct rc_shelf){ 0 };
}
