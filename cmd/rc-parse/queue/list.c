/*
 * Joins rows into jobs.  Nothing is written until the whole list has been read, as a part of a
 * queue would pass for a healthier one.
 */
#include <stdio.h>
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "filter/action.h"
#include "rc-parse/queue/queue.h"
#include "rc-parse/scontrol/text.h"
#include "record/cluster_index.h"

enum { MAX_DOUBTS_TOLD = 10, FIRST_FEDERATED_ID = 1 << 26, MAX_MASK_BITS = 1 << 22 };

static const char twice[] =
	"it is listed twice, perhaps once in a user's text (use scontrol --json)";
static const char stray[] =
	"a job here is out of order, and so may be a user's text (use scontrol --json)";

/* A row, without room for what it lacks: each value follows a byte with its key, counted from 1. */
struct packed {
	struct packed *next;
	char values[];
};

/* The rows of one job, of all components of a heterogeneous one, or of all tasks of an array. */
struct listed {
	struct packed *first, *last;
	long line;
	int64_t number; /* 0 if it says nothing about the job's place in the list */
	bool is_stray;
};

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

static struct row unpack(const struct packed *packed)
{
	struct row row = { 0 };

	for (const char *at = packed->values; *at; at += strlen(at) + 1)
		row.at[*at - 1] = at + 1;
	return row;
}

static int64_t leader_of(const struct row *row)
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

/* Of "PENDING,REQUEUED" and "CANCELLED by 0". */
static const char *state_of(struct rc_arena *arena, const struct row *row)
{
	const char *state = row->at[STATE];

	return state ? rc_copy(arena, state, strcspn(state, ", ")) : NULL;
}

static bool waits(struct rc_arena *arena, const struct row *row)
{
	return rc_is_waiting(&(struct rc_queued){ .state = state_of(arena, row) });
}

static bool is_held(struct rc_arena *arena, const struct row *row)
{
	return row->at[PRIORITY] && !count_in(row->at[PRIORITY]) && waits(arena, row);
}

/* One job on its way to the sink. */
struct draft {
	struct list *list;
	const struct listed *listed;
	struct rc_arena *arena;
	struct rc_request request;
	struct rc_queued job;
};

static void describe(struct draft *d, const struct row *row)
{
	const char *const *at = row->at;
	bool is_later = at[ELIGIBLE] && strcmp(at[ELIGIBLE], d->list->latest) > 0;
	int64_t eligible = is_later ? date_in(at[ELIGIBLE]) : 0;

	d->job = (struct rc_queued){
		.id = rc_format(d->arena, "%" PRId64, leader_of(row)),
		.user = at[USER] ? at[USER] : "(unknown)",
		.state = state_of(d->arena, row),
		.submitted = date_in(at[SUBMITTED]),
		.history = d->list->history,
	};
	if (d->list->history || !rc_is_waiting(&d->job))
		return;
	d->job.reason = at[REASON];
	d->job.priority = rc_min(count_in(at[PRIORITY]), UINT32_MAX);
	d->job.listed = d->list->date;
	d->job.begin = eligible > d->list->date ? eligible : 0;
	d->job.dependency = at[DEPENDENCY];
	d->job.comment = at[COMMENT] ? strstr(at[COMMENT], RC_HOLD_MARK) : NULL;
}

/* One job that cannot be read must not hide the others, so it is only marked. */
static void add_part(struct draft *d, const struct row *row, struct rc_request *part)
{
	const char *planned = row->at[PLANNED];
	struct rc_error err;

	if (!read_shape(d->arena, row, d->list->history, part, &err)) {
		*part = (struct rc_request){ 0 };
		d->job.doubt = rc_format(d->arena, "its record is not understood: %s", err.text);
	}
	/* A job that Slurm finds too small is so, whether it is exclusive or not. */
	if (d->list->hides_exclusive && !(row->at[REASON] && rc_after(row->at[REASON], "QOSMin")))
		rc_note_loss(d->arena, part, RC_EXCLUSIVE_HIDDEN);
	if (!row->at[USER])
		d->job.doubt = "its record names no user";
	if (row->at[DOUBT])
		d->job.doubt = row->at[DOUBT];
	if (planned && rc_is_waiting(&d->job))
		d->job.planned = d->job.planned
					 ? rc_format(d->arena, "%s,%s", d->job.planned, planned)
					 : planned;
	if (!d->list->history && is_held(d->arena, row))
		rc_set_flag(&d->request, RC_HOLD);
}

static bool hand_in(struct draft *d, struct sink *sink, struct rc_error *err)
{
	d->request.job = &d->job;
	if (d->listed->is_stray && !d->job.doubt)
		d->job.doubt = stray;
	if (d->job.doubt && ++d->list->doubts <= MAX_DOUBTS_TOLD)
		rc_warn(sink->run, d->request.place, NULL, "job %s: %s", d->job.id, d->job.doubt);
	return sink_take(sink, &d->request, err);
}

/* As in 4-6,9. */
static size_t count_ids(const char *ids)
{
	int64_t count = 0, first, last;

	while (ids && (ids = rc_scan_digits(ids, &first))) {
		last = first;
		if (*ids == '-')
			ids = rc_scan_digits(ids + 1, &last);
		count = rc_plus(count, rc_plus(rc_max(0, last - first), 1));
		ids = ids && *ids == ',' ? ids + 1 : NULL;
	}
	return (size_t)rc_min(count, RC_MAX_COMPONENTS + 1);
}

/* Returns whether some component is missing. */
static bool join_components(struct draft *d)
{
	const struct packed *rows[RC_MAX_COMPONENTS] = { 0 };
	size_t count = 0, expected = 0;
	bool repeats = false;

	for (const struct packed *p = d->listed->first; p; p = p->next) {
		struct row row = unpack(p);
		int64_t offset = rc_min(count_in(row.at[OFFSET]), RC_MAX_COMPONENTS - 1);

		expected = expected ? expected : count_ids(row.at[COMPONENT_IDS]);
		repeats |= rows[offset] != NULL;
		count += !rows[offset];
		rows[offset] = rows[offset] ? rows[offset] : p;
	}
	if (count > 1) {
		d->request.components = rc_alloc(d->arena, count, sizeof d->request);
		d->request.component_count = count;
	}
	for (size_t offset = 0, part = 0; part < count; offset++) {
		if (!rows[offset])
			continue;

		struct row row = unpack(rows[offset]);
		if (!part)
			describe(d, &row);
		add_part(d, &row, count > 1 ? &d->request.components[part] : &d->request);
		part++;
	}
	if (!d->list->history &&
	    (repeats || (expected && count > expected) || (!expected && count > 1)))
		d->job.doubt = twice;
	return count < expected && rc_is_waiting(&d->job);
}

/* sacct --json has the tasks as a mask, and every list cuts a long one short with "...". */
static void add_tasks_left(struct draft *d, const char *text, struct rc_spans *tasks)
{
	const char *mask = rc_after(text, "0x");
	int64_t len = mask ? (int64_t)strlen(mask) : 0;

	if (4 * len > MAX_MASK_BITS)
		d->job.doubt = "its array has more tasks than Slurm allows";
	for (int64_t i = 0; i < 4 * len && 4 * len <= MAX_MASK_BITS; i++)
		if (strtol((char[]){ mask[len - 1 - i / 4], 0 }, NULL, 16) >> i % 4 & 1)
			rc_add_span(d->arena, tasks, (struct rc_span){ i, i + 1 });
	if (strstr(text, "..."))
		rc_note_loss(
			d->arena, &d->request,
			"array: Slurm has cut the list of tasks short (set SLURM_BITSTR_LEN=0)");
}

static const char *tasks_text(struct draft *d, struct rc_spans tasks, const struct row *row)
{
	const char *left = row->at[TASKS_LEFT] && !rc_after(row->at[TASKS_LEFT], "0x")
				   ? row->at[TASKS_LEFT]
				   : "";
	const char *comma = strrchr(left, ',');
	size_t len = strstr(left, "...") && comma ? (size_t)(comma - left) : strcspn(left, "%.");
	int64_t throttle =
		count_in(row->at[THROTTLE] || !strchr(left, '%') ? row->at[THROTTLE]
								 : strchr(left, '%') + 1);
	struct rc_buf text = { 0 };

	rc_sort_spans(&tasks);
	for (const struct rc_span *s = tasks.items; s && s < tasks.items + tasks.len; s++) {
		rc_put_format(&text, "%s%" PRId64, text.len ? "," : "", s->first);
		if (s->end - s->first > 1)
			rc_put_format(&text, "-%" PRId64, s->end - 1);
	}
	rc_put_format(&text, "%s%.*s", text.len && len ? "," : "", (int)len, left);
	if (throttle && text.len)
		rc_put_format(&text, "%%%" PRId64, throttle);
	return rc_buf_keep(d->arena, &text);
}

static bool are_alike(struct rc_arena *arena, const struct row *a, const struct row *b)
{
	for (enum key key = FIRST_ALIKE; key < KEY_COUNT; key++)
		if (a->at[key] && b->at[key] ? strcmp(a->at[key], b->at[key]) != 0
					     : a->at[key] != b->at[key])
			return false;
	return is_held(arena, a) == is_held(arena, b);
}

/* An array stands for its waiting tasks, if it has any, and most of those are in one row. */
static struct row spokesman(const struct draft *d)
{
	struct row best = unpack(d->listed->first);

	for (const struct packed *p = d->listed->first;
	     p && !(best.at[TASKS_LEFT] && waits(d->arena, &best)); p = p->next) {
		struct row row = unpack(p);

		if (waits(d->arena, &row) && (row.at[TASKS_LEFT] || !waits(d->arena, &best)))
			best = row;
	}
	return best;
}

/* A waiting task that has been changed or held by itself is a job of its own. */
static bool write_task(const struct draft *array, const struct row *row, struct sink *sink,
		       struct rc_error *err)
{
	struct rc_arena arena = { 0 };
	struct draft d = { array->list, array->listed, &arena,
			   .request.place = array->request.place };

	describe(&d, row);
	add_part(&d, row, &d.request);
	d.job.id = rc_format(&arena, "%s_%" PRId64, d.job.id, count_in(row->at[TASK]));

	bool ok = hand_in(&d, sink, err);
	rc_arena_free(&arena);
	return ok;
}

static bool write_array(struct draft *d, struct sink *sink, struct rc_error *err)
{
	struct row main = spokesman(d);
	struct rc_spans tasks = { 0 };
	size_t rests = 0; /* rows for the tasks that wait, of which an array has one */

	describe(d, &main);
	add_part(d, &main, &d->request);
	if (main.at[TASKS_LEFT])
		add_tasks_left(d, main.at[TASKS_LEFT], &tasks);
	for (const struct packed *p = d->listed->first; p; p = p->next) {
		struct row row = unpack(p);
		int64_t index = rc_min(count_in(row.at[TASK]), INT32_MAX);
		bool only_waiting = rc_is_waiting(&d->job) && !d->list->history;

		rests += row.at[TASKS_LEFT] && waits(d->arena, &row);
		if (!d->list->history && (!count_in(row.at[ARRAY_ID]) || rests > 1))
			d->job.doubt = twice;
		if (!row.at[TASK] || row.at[TASKS_LEFT] || (only_waiting && !waits(d->arena, &row)))
			continue;
		if (!only_waiting || are_alike(d->arena, &row, &main))
			rc_add_span(d->arena, &tasks, (struct rc_span){ index, index + 1 });
		else if (!write_task(d, &row, sink, err))
			return false;
	}
	rc_set_text(&d->request, RC_ARRAY, tasks_text(d, tasks, &main));
	return hand_in(d, sink, err);
}

static bool write_job(struct list *list, const struct listed *listed, struct rc_place place,
		      struct sink *sink, struct rc_error *err)
{
	struct draft d = { list, listed, &list->run->arena, .request.place = place };
	struct row first = unpack(listed->first);

	if (count_in(first.at[ARRAY_ID]))
		return write_array(&d, sink, err);
	if (join_components(&d)) {
		if (listed == list->jobs + list->ids.len - 1 && !d.job.doubt)
			return rc_fail_at(
				err, place,
				"job %s lacks some of its components: the list is cut short, "
				"or the query did not ask for job %s as a whole",
				d.job.id, d.job.id);
		d.job.doubt = "the list lacks some of its components";
	}
	return hand_in(&d, sink, err);
}

/* "[]" tells the next filter that there is no job, which an empty input would not. */
static bool write_jobs(struct list *list, const char *file, struct sink *sink, struct rc_error *err)
{
	struct rc_run *run = list->run;
	size_t start = run->out.len;
	bool ok = true;

	if (!list->ids.len)
		rc_put(&run->out, "[]\n");
	for (size_t i = 0; ok && i < list->ids.len; i++) {
		ok = write_job(list, &list->jobs[i], (struct rc_place){ file, list->jobs[i].line },
			       sink, err);
		rc_arena_free(&run->arena);
	}
	if (!ok)
		run->out.len = start;
	else if (list->doubts > MAX_DOUBTS_TOLD)
		rc_warn(run, rc_whole_file(file), NULL,
			"%ld more jobs are in doubt; the \"doubt\" of each says why",
			list->doubts - MAX_DOUBTS_TOLD);
	return ok;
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
	while (in->len < RC_MIB && rc_input_more(in))
		continue;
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
