/*
 * --fix.  The solver has a placement.  If each component excludes the nodes that it gives the
 * others, the planner cannot miss it; then every exclusion that the planner can do without is
 * dropped.
 */
#include "rc-check-hetjob/checker.h"

enum { MAX_TRIALS = 300 };

struct repair {
	const struct job *job;
	struct rc_request *original, trial;
	bool *shuns; /* component x component: the first excludes the second's nodes */
	bool use_min_nodes;
	int trials;
	long budget;
};

/* The nodes that a component is to exclude, without those that it could not use anyway. */
static struct rc_spans shunned_nodes(const struct repair *r, struct rc_arena *arena, size_t part)
{
	const struct job *job = r->job;
	struct rc_spans theirs = { 0 }, nodes = { 0 };

	for (size_t other = 0; other < job->count; other++)
		for (size_t i = 0;
		     r->shuns[part * job->count + other] && i < job->components[other].nodes.len;
		     i++)
			rc_add_span(arena, &theirs, job->components[other].nodes.items[i]);
	rc_sort_spans(&theirs);
	for (size_t s = 0, i = 0; s < job->segment_count && i < theirs.len;) {
		if (suits(&job->components[part], s))
			rc_add_span(arena, &nodes,
				    rc_overlap_of(theirs.items[i], job->segments[s].span));
		if (job->segments[s].span.end < theirs.items[i].end)
			s++;
		else
			i++;
	}
	rc_sort_spans(&nodes);
	return nodes;
}

static void restrict_part(struct repair *r, struct rc_arena *arena, size_t part,
			  struct rc_request *request)
{
	const char *own = rc_text(request, RC_EXCLUDE);
	struct rc_spans nodes = shunned_nodes(r, arena, part);

	if (nodes.len)
		rc_set_text(request, RC_EXCLUDE,
			    rc_format(arena, "%s%s%s", own ? own : "", own ? "," : "",
				      node_names(r->job->view, arena, nodes)));
	if (r->use_min_nodes && rc_has(request, RC_MAX_NODES))
		rc_set_flag(request, RC_USE_MIN_NODES);
}

static void build(struct repair *r, struct rc_arena *arena)
{
	size_t count;
	const struct rc_request *parts = rc_parts(r->original, &count);

	r->trial = *r->original;
	if (count > 1)
		r->trial.components =
			memcpy(rc_alloc(arena, count, sizeof *parts), parts, count * sizeof *parts);
	for (size_t part = 0; part < count; part++)
		restrict_part(r, arena, part, &rc_parts(&r->trial, &count)[part]);
}

/* Each trial has a run of its own, so that its memory can be let go at once. */
static bool starts(struct repair *r)
{
	struct rc_run run = { .log_fd = -1 };
	struct job trial = { &run, &run.arena, r->job->asker, r->job->view, .budget = r->budget };

	if (++r->trials > MAX_TRIALS || r->budget <= 0)
		return false;
	build(r, &run.arena);
	judge(&trial, &r->trial);
	r->budget = trial.budget;
	rc_arena_free(&run.arena);
	return trial.verdict <= UNCHECKED;
}

/* Tries to do without some exclusions: all at once, or else each half. */
static void loosen(struct repair *r, bool *shuns, size_t count)
{
	if (!memchr(shuns, true, count) || r->trials >= MAX_TRIALS)
		return;

	bool *saved =
		memcpy(rc_alloc(r->job->arena, count, sizeof *saved), shuns, count * sizeof *saved);
	memset(shuns, 0, count * sizeof *shuns);
	if (starts(r))
		return;
	memcpy(shuns, saved, count * sizeof *shuns);
	if (count > 1) {
		loosen(r, shuns + count / 2, count - count / 2);
		loosen(r, shuns, count / 2);
	}
}

/* Nothing is changed in silence, so each edit is named. */
static void tell_edits(struct repair *r, struct job *job)
{
	size_t count;
	const struct rc_request *before = rc_parts(r->original, &count),
				*after = rc_parts(&r->trial, &count);

	for (size_t i = 0; i < count; i++) {
		const char *who = called(job, &job->components[i]),
			   *nodes = rc_text(&after[i], RC_EXCLUDE);

		if (nodes != rc_text(&before[i], RC_EXCLUDE))
			rc_list_add(job->arena, &job->edits,
				    rc_format(job->arena, "%s now excludes %.100s", who, nodes), 0);
		if (rc_has(&after[i], RC_USE_MIN_NODES) && !rc_has(&before[i], RC_USE_MIN_NODES))
			rc_list_add(job->arena, &job->edits,
				    rc_format(job->arena, "%s now takes its fewest nodes", who), 0);
	}
}

bool fix(struct job *job, struct rc_request *request)
{
	size_t count = job->count;
	struct repair r = { job, request,
			    .shuns = rc_alloc(job->arena, count * count, sizeof(bool)),
			    .budget = job->budget };

	if (place_exactly(job, NOW) != FITS)
		return false;
	for (size_t i = 0; i < count * count; i++)
		r.shuns[i] = i / count != i % count;
	if (!starts(&r)) {
		r.use_min_nodes = true;
		if (!starts(&r))
			return false;
	}
	loosen(&r, r.shuns, count * count);
	build(&r, job->arena);
	tell_edits(&r, job);
	*request = r.trial;
	return true;
}
