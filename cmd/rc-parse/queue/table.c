/* sacct -P, with its heading.  The steps of jobs are passed over. */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/queue/queue.h"
#include "rc-parse/scontrol/text.h"

#define COLUMNS                                                                                    \
	"JobID,User,Account,Partition,QOS,State,Submit,Timelimit,ReqTRES,AllocTRES,Reservation,"   \
	"Constraints"
#define FREE_TEXTS "JobName|Comment|Extra|SubmitLine|WorkDir|StdIn|StdOut|StdErr"

struct heading {
	enum key *keys;
	size_t count;
	const char *free_text;     /* a column that may hold anything, or NULL */
	size_t loose, loose_count; /* a column whose text may hold a bar, and how many there are */
};

bool is_sacct_heading(const char *line)
{
	line += *line == ' ';
	return line[strcspn(line, "|\n")] == '|' && has_column(line, "JobID");
}

static bool read_heading(struct list *list, const char *line, struct heading *heading,
			 struct rc_error *err)
{
	bool has[KEY_COUNT + 1] = { 0 };

	for (size_t len;; line += len + 1) {
		enum key key = key_named(&list->words, line, len = strcspn(line, "|\n"));
		const char *name = rc_copy(&list->arena, line, len);

		heading->keys = rc_grow(&list->arena, heading->keys, heading->count, sizeof key);
		has[heading->keys[heading->count] = key] = true;
		if (rc_choice(FREE_TEXTS, name) >= 0)
			heading->free_text = name;
		if (rc_choice(FREE_TEXTS "|Constraints", name) >= 0) {
			heading->loose = heading->count;
			heading->loose_count++;
		}
		heading->count++;
		if (line[len] != '|')
			break;
	}
	return (has[ID] && has[USER] && has[PARTITIONS] && has[STATE] && has[REQUESTED]) ||
	       rc_fail(err, "some columns are missing (use sacct -P --format=" COLUMNS ")");
}

/* id = number ["+" offset | "_" task | "_[" tasks "]"] */
static void unfold(struct rc_arena *arena, struct row *row)
{
	const char **at = row->at, *mark = at[ID] + strspn(at[ID], RC_DIGITS);

	at[ID] = rc_copy(arena, at[ID], (size_t)(mark - at[ID]));
	if (*mark == '+') {
		at[WHOLE_ID] = at[ID];
		at[OFFSET] = mark + 1;
	} else if (*mark == '_') {
		at[ARRAY_ID] = at[ID];
		if (mark[1] == '[')
			at[TASKS_LEFT] = rc_copy(arena, mark + 2, strcspn(mark + 2, "]"));
		else
			at[TASK] = mark + 1;
	}
}

static bool read_row(struct list *list, const struct heading *heading, const char *line,
		     long line_number, struct rc_error *err)
{
	struct rc_arena *arena = &list->run->arena;
	const char *end = strchrnul(line, '\n');
	struct row row = { 0 };
	size_t cells = 1;

	for (const char *c = line; c < end; c++)
		cells += *c == '|';
	if (!*end || cells < heading->count || (cells > heading->count && !heading->loose_count))
		return rc_fail(err, "this row is cut short, or a user's text has split it "
				    "(use sacct --json, or --format=" COLUMNS ")");
	if (cells > heading->count && heading->loose_count > 1)
		return rc_fail(err, "a user's text in this row has a \"|\" "
				    "(use sacct --json, or --format=" COLUMNS ")");
	for (size_t i = 0, len; i < heading->count; i++, line += len + 1) {
		len = strcspn(line, "|\n");
		for (; i == heading->loose && cells > heading->count; cells--)
			len += 1 + strcspn(line + len + 1, "|\n");
		if (len && heading->keys[i] != KEY_COUNT)
			row.at[heading->keys[i]] = rc_copy(arena, line, len);
	}
	if (row.at[ID] && strchr(row.at[ID], '.') && !strchr(row.at[ID], '['))
		return true;
	if (row.at[ID])
		unfold(arena, &row);
	return add_row(list, &row, line_number, err);
}

bool read_sacct_rows(struct rc_input *in, struct list *list, struct rc_error *err)
{
	struct dump dump = { in, in->place };
	struct heading heading = { 0 };
	bool ok;

	list->history = true;
	while ((ok = dump_fill(&dump, err)) && *dump.rest) {
		const char *line = dump.rest + (*dump.rest == ' '), *end = strchrnul(line, '\n');

		if (line < end)
			ok = (heading.count ? read_row(list, &heading, line, dump.place.line, err)
					    : read_heading(list, line, &heading, err)) ||
			     rc_at(err, dump.place);
		if (!ok || !(ok = dump_take(&dump, end + (*end == '\n'), err)))
			break;
		rc_end_record(list->run);
	}
	rc_buf_free(&dump.text);
	if (ok && heading.free_text)
		rc_warn(list->run, rc_whole_file(in->place.file), heading.free_text,
			"a user's text in this column can add rows that look like jobs "
			"(leave it out, or use sacct --json)");
	return ok &&
	       (list->ids.len ||
		rc_fail_at(
			err, rc_whole_file(in->place.file),
			"the table has no rows, which is also what sacct prints when its query fails (sacct --json tells the two apart)"));
}
