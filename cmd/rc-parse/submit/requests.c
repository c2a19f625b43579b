/*
 * Two jobs make the same request if they agree in their fields and in the lines that bear on
 * matchmaking.  Of their other lines, such as an output file each, it keeps those that they share,
 * and the rest job by job.
 */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/submit/submit.h"

enum { MAX_DISTINCT = 20000, MAX_HELD_BYTES = 16 << 20, MAX_WRITTEN_BYTES = 2 << 20 };

/* A batch has one name, its first job's, so the name tells no requests apart. */
static bool make_key(const struct rc_request *request, struct rc_buf *key, struct rc_error *err)
{
	struct rc_request fields = *request;
	struct rc_list lines = rc_extra(request, RC_CONDOR);

	rc_clear(&fields, RC_NAME);
	rc_own_extra(&fields, RC_CONDOR)->len = 0;

	bool ok = rc_request_write(key, &fields, err);
	for (size_t i = 0; i < lines.len; i++)
		if (rc_bears_on_matchmaking(lines.items[i].text))
			rc_put_format(key, "%s\n", lines.items[i].text);
	rc_put_char(key, '\0');
	return ok;
}

/* Both lists are in the order of their macros.  Keeps the lines that the other has, or lacks. */
static void sift(struct rc_list *kept, struct rc_list other, bool shared)
{
	size_t len = 0, at = 0;

	for (size_t i = 0; i < kept->len; i++) {
		while (at < other.len && other.items[at].number < kept->items[i].number)
			at++;
		if (shared ==
		    (at < other.len && strcmp(other.items[at].text, kept->items[i].text) == 0))
			kept->items[len++] = kept->items[i];
	}
	kept->len = len;
}

static void keep_lines(struct distinct *distinct, struct batch *batch, const struct submit_job *job,
		       int64_t jobs)
{
	struct rc_arena *arena = &job->run->arena;

	for (; jobs > 0 && distinct->lines_bytes < MAX_HELD_BYTES; jobs--) {
		size_t before = arena->bytes;

		batch->lines =
			rc_grow(arena, batch->lines, (size_t)batch->listed, sizeof *batch->lines);

		struct rc_list *lines = &batch->lines[batch->listed++];
		for (const struct rc_item *line = job->lines.items;
		     line && line < job->lines.items + job->lines.len; line++)
			rc_list_add(arena, lines, rc_format(arena, "%s", line->text), line->number);
		distinct->lines_bytes += arena->bytes - before;
	}
}

static void join(struct batch *batch, const struct submit_job *job)
{
	struct rc_list *shared = rc_own_extra(&batch->request, RC_CONDOR);
	struct rc_list lines = rc_extra(&job->request, RC_CONDOR);
	size_t before = shared->len;

	sift(shared, lines, true);
	batch->rewritten |= shared->len < before || shared->len < lines.len;
	if (batch->executable &&
	    (!job->executable || strcmp(batch->executable, job->executable) != 0))
		batch->executable = NULL;
}

static bool find_batch(struct distinct *distinct, const struct submit_job *job, size_t *at,
		       struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	struct rc_buf key = { 0 };
	bool ok = make_key(&job->request, &key, err);

	*at = distinct->keys.len;
	if (ok && rc_map_find(&distinct->keys, key.data, at)) {
		join(&distinct->batches[*at], job);
	} else if (ok && *at == MAX_DISTINCT) {
		ok = rc_fail(err, "the file makes more than %d distinct requests", MAX_DISTINCT);
	} else if (ok) {
		rc_map_add(arena, &distinct->keys, rc_buf_keep(arena, &key));
		distinct->batches =
			rc_grow(arena, distinct->batches, *at, sizeof *distinct->batches);
		overlay(arena, &distinct->batches[*at].request, &job->request);
		if (job->executable)
			distinct->batches[*at].executable = rc_format(arena, "%s", job->executable);
	}
	rc_buf_free(&key);
	return ok;
}

bool add_distinct(struct distinct *distinct, const struct submit_job *job, int64_t jobs,
		  bool exact_lines, struct rc_error *err)
{
	size_t at;

	if (!find_batch(distinct, job, &at, err))
		return false;

	struct batch *batch = &distinct->batches[at];
	if (exact_lines && batch->listed == batch->jobs)
		keep_lines(distinct, batch, job, jobs);
	batch->jobs = rc_plus(batch->jobs, jobs);
	batch->at_once = job->at_once;
	batch->depends |= job->lines_depend;
	return true;
}

/* False if they are not all known, or too long for a record. */
static bool set_job_lines(struct rc_arena *arena, struct batch *batch)
{
	struct rc_list each = { 0 };
	struct rc_buf written = { 0 };

	for (int64_t job = 0; job < batch->listed && written.len <= MAX_WRITTEN_BYTES; job++) {
		struct rc_list *own = &batch->lines[job];
		struct rc_buf text = { 0 };

		sift(own, rc_extra(&batch->request, RC_CONDOR), false);
		for (size_t i = 0; i < own->len; i++)
			rc_put_format(&text, "%s%s", i ? "\n" : "", own->items[i].text);
		rc_list_add(arena, &each, rc_buf_keep(arena, &text), 0);
		rc_put_json_string(&written, each.items[job].text);
	}

	bool whole = batch->listed == batch->jobs && written.len <= MAX_WRITTEN_BYTES;
	if (whole)
		rc_set_list(arena, &batch->request, RC_JOB_LINES, each);
	rc_buf_free(&written);
	return whole;
}

void finish_batch(struct rc_arena *arena, struct batch *batch, const char *indices)
{
	struct rc_request *request = &batch->request;
	bool differ = batch->rewritten || (indices ? batch->depends & RC_ON_ITEM : batch->depends);

	if (!indices || !*indices)
		indices = batch->jobs > 1 ? rc_format(arena, "0-%" PRId64, batch->jobs - 1) : NULL;
	if (indices && batch->at_once)
		indices = rc_format(arena, "%s%%%" PRId64, indices, batch->at_once);
	rc_set_text(request, RC_ARRAY, indices);
	if (differ && !set_job_lines(arena, batch))
		rc_note_loss(
			arena, request,
			"queue: the lines that differ from job to job are too many to keep, or "
			"cannot be worked out");
	if (batch->jobs > 1 && !batch->executable)
		rc_note_loss(arena, request, "queue: the jobs run different executables");
}
