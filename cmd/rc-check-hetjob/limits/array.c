/* How many jobs a submission makes, and the cluster's bounds on that. */
#include "core/text.h"
#include "rc-check-hetjob/limits/limits.h"

/* Slurm's default MaxArraySize, and the most that a site can set. */
enum { USUAL_ARRAY_SIZE = 1001, LARGEST_ARRAY_SIZE = 4000001 };

struct indexes {
	int64_t first, last, step;
};

static const char *scan_index(const char *text, int64_t *index)
{
	text = rc_scan_digits(text, index);
	return text && *text == ']' ? text + 1 : text;
}

/* indexes = ["["] index ["-" index [":" step]] ["]"] ["%" anything] */
static bool parse_indexes(const char *text, struct indexes *range)
{
	text = scan_index(text + (*text == '['), &range->first);
	range->last = range->first;
	range->step = 1;
	if (text && *text == '-' && (text = scan_index(text + 1, &range->last)) && *text == ':')
		text = scan_index(text + 1, &range->step);
	return text && (!*text || *text == '%') && range->step && range->first <= range->last;
}

static bool check_indexes(struct job *job, const char *text, struct indexes *range)
{
	int64_t size = job->view->config->max_array_size;
	bool known = size != RC_UNSET;

	if (!parse_indexes(text, range))
		return find(
			job, REJECTED,
			"the job's array has %.80s, which is not a range of indexes such as 1-10 or 0-20:2",
			text);

	int64_t top = rc_max(range->last, range->step > 1 ? range->step : 0);
	size = known ? rc_min(size, LARGEST_ARRAY_SIZE) : LARGEST_ARRAY_SIZE;
	if (top >= size)
		return find(job, REJECTED,
			    "the job's array has %s %" PRId64 ", and that must be below %" PRId64
			    " (MaxArraySize)",
			    top == range->last ? "index" : "step", top, size);
	if (!known && top >= USUAL_ARRAY_SIZE)
		find(job, UNCHECKED,
		     "the job's array has index %" PRId64
		     ", and the record does not say how high an index may be (MaxArraySize)",
		     top);
	return true;
}

/* An index that is named twice makes one task. */
static bool count_tasks(struct job *job, struct component *c, struct rc_list texts)
{
	struct indexes *ranges = rc_alloc(job->arena, texts.len, sizeof *ranges);
	int64_t top = 0;

	for (size_t i = 0; i < texts.len; i++) {
		if (!check_indexes(job, texts.items[i].text, &ranges[i]))
			return false;
		top = rc_max(top, ranges[i].last);
	}

	bool *seen = rc_alloc(job->arena, (size_t)top + 1, sizeof *seen);
	for (const struct indexes *r = ranges; r < ranges + texts.len; r++) {
		if ((job->budget -= (r->last - r->first) / r->step) <= 0)
			return find(job, UNKNOWN, TOO_LARGE);
		for (int64_t index = r->first; index <= r->last; index += r->step) {
			c->array_tasks += !seen[index];
			seen[index] = true;
		}
	}
	return true;
}

static int64_t max_array_tasks(const struct rc_config *config)
{
	int64_t most = RC_ENDLESS;

	for (size_t i = 0; i < config->scheduler_options.len; i++) {
		const char *value = rc_after_any_case(config->scheduler_options.items[i].text,
						      "max_array_tasks=");

		if (value)
			rc_scan_digits(value, &most);
	}
	return most;
}

bool check_array(struct job *job)
{
	const struct rc_config *config = job->view->config;
	struct component *c = job->components;
	const char *text = rc_text(&c->request, RC_ARRAY);

	if (text && !count_tasks(job, c, rc_split(job->arena, text, ",")))
		return false;
	if (c->array_tasks > max_array_tasks(config))
		return find(job, REJECTED,
			    "the job's array has %" PRId64 " tasks, and the cluster allows %" PRId64
			    " (max_array_tasks)",
			    c->array_tasks, max_array_tasks(config));

	int64_t jobs = stated_or(c->array_tasks, (int64_t)job->count),
		room = config->max_jobs - (job->asker->release <= USUAL_RELEASE);
	return config->max_jobs <= 0 || jobs <= room ||
	       find(job, REJECTED,
		    "the job counts as %" PRId64 " jobs, and the cluster takes %" PRId64
		    " (MaxJobCount)",
		    jobs, room);
}
