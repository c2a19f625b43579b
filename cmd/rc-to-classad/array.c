/* A Slurm job array as a queue statement.  array = range ("," range)* ["%" most at once] */
#include <inttypes.h>
#include <stdlib.h>

#include "core/units.h"
#include "rc-to-classad/job.h"

#define INDEX "SLURM_ARRAY_TASK_ID"

/* One range of any length needs no list; several are written out. */
enum { MAX_LISTED = 10000 };

struct range {
	int64_t first, step, count;
};

/* range = index ["-" index [":" step]].  Its end, or NULL. */
static const char *scan_range(const char *text, struct range *range)
{
	int64_t last;

	range->step = 1;
	if (!(text = rc_scan_digits(text, &range->first)))
		return NULL;
	last = range->first;
	if (*text == '-' && (text = rc_scan_digits(text + 1, &last)) && *text == ':')
		text = rc_scan_digits(text + 1, &range->step);
	if (!text || last < range->first || last >= INT32_MAX || range->step < 1)
		return NULL;
	range->count = (last - range->first) / range->step + 1;
	return text;
}

static int compare(const void *a, const void *b)
{
	int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;

	return (x > y) - (x < y);
}

static bool list_indices(struct rc_arena *arena, const char *text, const char **statement,
			 struct rc_error *err)
{
	int64_t *indices = rc_alloc(arena, MAX_LISTED, sizeof *indices);
	size_t count = 0;
	struct range range;
	struct rc_buf list = { 0 };

	for (; (text = scan_range(text, &range)); text += *text == ',') {
		if (range.count > (int64_t)(MAX_LISTED - count))
			return rc_refuse(err, "several ranges may hold at most %d indices",
					 MAX_LISTED);
		for (int64_t i = 0; i < range.count; i++)
			indices[count++] = range.first + i * range.step;
	}
	qsort(indices, count, sizeof *indices, compare);
	for (size_t i = 0; i < count; i++)
		if (i == 0 || indices[i] != indices[i - 1])
			rc_put_format(&list, "%s%" PRId64, i ? " " : "", indices[i]);
	*statement = rc_format(arena, "queue " INDEX " in (%.*s)", (int)list.len, list.data);
	rc_buf_free(&list);
	return true;
}

bool queue_array(const struct job *job, struct rc_list *lines, struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	const char *array = rc_text(job->parts, RC_ARRAY), *start = array + (*array == '['),
		   *statement;
	struct range range, next;
	const char *end = scan_range(start, &range);
	bool several = end && *end == ',';
	int64_t at_once = 0;

	while (end && *end == ',')
		end = scan_range(end + 1, &next);
	if (end && *array == '[' && *end == ']')
		end++;
	if (end && *end == '%')
		end = rc_scan_digits(end + 1, &at_once);
	if (!end || *end)
		return rc_refuse(err, RC_QUOTED " is not a list of indices, such as 1-9:2,20%%4",
				 array);
	if (several && !list_indices(arena, start, &statement, err))
		return false;
	if (!several) {
		rc_list_add(arena, lines,
			    rc_format(arena, INDEX " = %" PRId64 " + %" PRId64 " * $(Step)",
				      range.first, range.step),
			    0);
		statement = rc_format(arena, "queue %" PRId64, range.count);
	}
	if (at_once)
		rc_lose(job->run, job->place, "array",
			"the limit of %" PRId64 " at a time is not carried over "
			"(where the pool allows it, max_materialize comes close)",
			at_once);
	if (extra_value(job, 0, "environment") || extra_value(job, 0, "env"))
		rc_lose(job->run, job->place, "array",
			"add " INDEX "=$INT(" INDEX ") to your environment line");
	else
		rc_list_add(arena, lines, "environment = \"" INDEX "=$INT(" INDEX ")\"", 0);
	rc_list_add(arena, lines, statement, 0);
	return true;
}
