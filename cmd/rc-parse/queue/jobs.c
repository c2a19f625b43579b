/* Joins the rows of each job, of a heterogeneous job or of an array, into one request. */
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "filter/action.h"
#include "rc-parse/queue/queue.h"
#include "rc-parse/scontrol/text.h"
#include "record/cluster_index.h"

enum { MAX_DOUBTS_TOLD = 10, MAX_MASK_BITS = 1 << 22 };

static const char twice[] =
	"it is listed twice, perhaps once in a user's text (use scontrol --json)";
static const char stray[] =
	"a job here is out of order, and so may be a user's text (use scontrol --json)";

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

/* Returns whether some component is missing. */
static bool join_components(struct draft *d)
{
	const struct packed *rows[RC_MAX_COMPONENTS] = { 0 };
	size_t count = 0, expected = 0;
	bool repeats = false;

	for (const struct packed *p = d->listed->first; p; p = p->next) {
		struct row row = unpack(p);
		int64_t offset = rc_min(count_in(row.at[OFFSET]), RC_MAX_COMPONENTS - 1);

		if (!expected && row.at[COMPONENT_IDS])
			expected = (size_t)rc_max(0, count_ids(row.at[COMPONENT_IDS]));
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
bool write_jobs(struct list *list, const char *file, struct sink *sink, struct rc_error *err)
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
