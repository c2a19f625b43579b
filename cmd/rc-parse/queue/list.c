/*
 * Gathers the rows of a list by job.  Nothing is written until the whole list has been read, as a
 * part of a queue would pass for a healthier one.
 */
#include <stdio.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/queue/queue.h"
#include "rc-parse/scontrol/text.h"

enum { FIRST_FEDERATED_ID = 1 << 26 };

/* Slurm passes on any bytes in a user's text, and JSON has only UTF-8. */
static char *put_value(char *to, enum key key, const char *text)
{
	size_t len = strlen(text);

	*to++ = (char)(key + 1);
	memcpy(to, text, len + 1);
	for (size_t at = 0; (at += rc_utf8_span(to + at, len - at)) < len;)
		to[at] = '?';
	return to + len + 1;
}

static struct packed *pack(struct rc_arena *arena, const struct row *row)
{
	size_t bytes = sizeof(struct packed) + 1;

	for (enum key key = 0; key < KEY_COUNT; key++)
		bytes += row->at[key] ? strlen(row->at[key]) + 2 : 0;

	struct packed *packed = rc_alloc(arena, 1, bytes);
	char *to = packed->values;
	for (enum key key = 0; key < KEY_COUNT; key++)
		if (row->at[key])
			to = put_value(to, key, row->at[key]);
	return packed;
}

struct row unpack(const struct packed *packed)
{
	struct row row = { 0 };

	for (const char *at = packed->values; *at; at += strlen(at) + 1)
		row.at[*at - 1] = at + 1;
	return row;
}

int64_t leader_of(const struct row *row)
{
	return count_in(row->at[count_in(row->at[WHOLE_ID])   ? WHOLE_ID
				: count_in(row->at[ARRAY_ID]) ? ARRAY_ID
							      : ID]);
}

/* Dates of one form sort as their texts do, and to read one is slow. */
static void note_date(struct list *list, const char *text)
{
	int64_t date = text && strcmp(text, list->latest) > 0 ? date_in(text) : 0;

	if (date > list->date) {
		list->date = date;
		snprintf(list->latest, sizeof list->latest, "%s", text);
	}
}

bool add_row(struct list *list, const struct row *row, long line, struct rc_error *err)
{
	const char *id = rc_format(&list->run->arena, "%" PRId64, leader_of(row));
	size_t at = list->ids.len;

	if (!row->at[DOUBT] && (!leader_of(row) || !row->at[STATE]))
		return rc_fail(err, "this job lacks its number or its state");
	if (!at && row->at[SUBMITTED] && !date_in(row->at[SUBMITTED]))
		rc_warn(list->run, (struct rc_place){ 0 }, NULL,
			RC_QUOTED " is not a date, so dates are left out (unset SLURM_TIME_FORMAT)",
			row->at[SUBMITTED]);
	if (!rc_map_find(&list->ids, id, &at)) {
		list->jobs = rc_grow(&list->arena, list->jobs, at, sizeof *list->jobs);
		list->jobs[at].line = line;
		if (!count_in(row->at[ARRAY_ID]) && leader_of(row) < FIRST_FEDERATED_ID)
			list->jobs[at].number = leader_of(row);
		rc_map_add(&list->arena, &list->ids, rc_copy(&list->arena, id, strlen(id)));
	}

	struct listed *job = &list->jobs[at];
	job->last = *(job->last ? &job->last->next : &job->first) = pack(&list->arena, row);
	if (!row->at[DOUBT] && !list->history) {
		note_date(list, row->at[SUBMITTED]);
		note_date(list, row->at[CONSIDERED]);
	}
	return true;
}

/*
 * Slurm lists its jobs by rising number, until the numbers start again.  One that does not fit
 * between its neighbours may be a text of the job before it, and have that job's last values.
 */
static void find_strays(struct list *list, const char *file)
{
	struct listed *before = NULL, *last = NULL;
	bool told = false;

	for (size_t i = 0; i < list->ids.len; i++) {
		struct listed *job = &list->jobs[i];

		if (!job->number)
			continue;
		if (before && before->number < job->number &&
		    (last->number < before->number || last->number > job->number))
			last->is_stray = last[-1].is_stray = true;
		if (last && last->number > job->number && !told) {
			rc_warn(list->run, (struct rc_place){ file, job->line }, NULL,
				"job %" PRId64 " follows job %" PRId64
				": unless the numbers have started "
				"again, a user's text has added a job (use scontrol --json)",
				job->number, last->number);
			told = true;
		}
		before = last;
		last = job;
	}
}

/* Slurm's JSON begins with the jobs or, before 23.11, with its version and then the jobs. */
static bool is_slurm_json(const char *text)
{
	const char *key = *(text = rc_skip_spaces(text)) == '{' ? rc_skip_spaces(text + 1) : "";
	const char *rest = rc_after(key, "\"jobs\"");

	if (rc_after(key, "\"meta\""))
		return strstr(key, "\"Slurm\"") && strstr(key, "\"jobs\"");
	return rest && (strstr(rest, "\"job_id\"") || strstr(rest, "\"data_parser\""));
}

bool is_job_list(struct rc_input *in)
{
	const char *key = strchr(in->window, '"');

	/* Any other JSON may be a stream that is waited for. */
	if (rc_input_peek(in) == '[' ||
	    (rc_input_peek(in) == '{' &&
	     !(key && (rc_after(key, "\"jobs\"") || rc_after(key, "\"meta\"")))))
		return false;
	rc_input_fill(in, RC_MIB);
	if (rc_input_peek(in) == '{')
		return is_slurm_json(in->window);

	const char *line = first_dump_line(in);
	bool has_owners = begins_job(line) && strstr(in->window, "GroupId=");

	return is_sacct_heading(line) || ((has_owners || rc_after(line, "No jobs in the system")) &&
					  !ends_in_cluster(in->window));
}

bool read_job_list(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	static bool (*const readers[])(struct rc_input *, struct list *,
				       struct rc_error *) = { read_scontrol_rows, read_json_rows,
							      read_sacct_rows };
	struct list list = { in->run };
	enum form form = rc_input_peek(in) == '{'                ? SLURM_JSON
			 : is_sacct_heading(first_dump_line(in)) ? SACCT_TABLE
								 : SCONTROL_TEXT;

	learn_words(form, &list.words);

	bool ok = readers[form](in, &list, err);
	if (ok && form == SCONTROL_TEXT)
		find_strays(&list, in->place.file);
	ok = ok && write_jobs(&list, in->place.file, sink, err);
	rc_arena_free(&list.arena);
	return ok;
}
