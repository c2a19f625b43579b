/*
 * Keeps the components of a job that stalls off each other's nodes.  Take a placement that fits.
 * If each component excludes the nodes that it gives the others, the planner cannot miss it; then
 * every exclusion that the planner can do without is dropped.
 */
#include <stdlib.h>

#include "rc-check-hetjob/fix.h"

/* Nodes of one segment that the placement gives to one component. */
struct plot {
	struct rc_span span; /* first, for rc_compare_spans */
	size_t segment, owner;
};

struct repair {
	struct job job; /* a copy, which holds the placement */
	struct rc_request *original;
	struct effort *effort;
	struct rc_array plots; /* the placement, in the order of the nodes */
	bool *shuns;           /* component x component: the first excludes the second's nodes */
	bool use_min_nodes;
};

static struct rc_array plots_of(const struct job *job)
{
	struct plot *plots = NULL;
	size_t count = 0;

	for (size_t owner = 0; owner < job->count; owner++) {
		struct rc_spans nodes = job->components[owner].nodes;

		for (size_t s = 0, i = 0; s < job->segment_count && i < nodes.len;) {
			struct rc_span both = rc_overlap_of(nodes.items[i], job->segments[s].span);

			if (both.first < both.end) {
				plots = rc_grow(job->arena, plots, count, sizeof *plots);
				plots[count++] = (struct plot){ both, s, owner };
			}
			if (job->segments[s].span.end < nodes.items[i].end)
				s++;
			else
				i++;
		}
	}
	if (count)
		qsort(plots, count, sizeof *plots, rc_compare_spans);
	return (struct rc_array){ plots, count };
}

/* The nodes that a component is to exclude, without those that it could not use anyway. */
static struct rc_spans shunned_nodes(const struct repair *r, struct rc_arena *arena, size_t part)
{
	struct rc_spans nodes = { 0 };

	rc_each (const struct plot, plot, r->plots)
		if (r->shuns[part * r->job.count + plot->owner] &&
		    suits(&r->job.components[part], plot->segment))
			join_span(arena, &nodes, plot->span);
	return nodes;
}

static void restrict_part(const struct repair *r, struct rc_arena *arena, size_t part,
			  struct rc_request *request)
{
	const char *own = rc_text(request, RC_EXCLUDE);
	struct rc_spans nodes = shunned_nodes(r, arena, part);

	if (nodes.len)
		rc_set_text(request, RC_EXCLUDE,
			    rc_format(arena, "%s%s%s", own ? own : "", own ? "," : "",
				      node_names(r->job.view, arena, nodes)));
	if (r->use_min_nodes && rc_has(request, RC_MAX_NODES))
		rc_set_flag(request, RC_USE_MIN_NODES);
}

static struct rc_request *build(const struct repair *r, struct rc_arena *arena)
{
	struct rc_request *request = copy_request(arena, r->original);

	for (size_t part = 0; part < r->job.count; part++)
		restrict_part(r, arena, part, part_of(request, part));
	return request;
}

static bool starts(const struct repair *r)
{
	struct rc_run run = { .log_fd = -1 };
	bool started = r->effort->steps > 0 &&
		       try_request(r->effort, &run, build(r, &run.arena)).verdict <= UNCHECKED;

	rc_arena_free(&run.arena);
	return started;
}

/* Most often the planner takes the components in order, and none need shun those before it. */
static bool shun_enough(struct repair *r)
{
	size_t count = r->job.count;

	r->plots = plots_of(&r->job);
	for (int attempt = 0; attempt < 3; attempt++) {
		for (size_t part = 0; part < count; part++)
			for (size_t other = 0; other < count; other++)
				r->shuns[part * count + other] =
					attempt ? part != other : part < other;
		r->use_min_nodes = attempt == 2;
		if (starts(r))
			return true;
	}
	return false;
}

static bool solver_places(struct job *job)
{
	return place_exactly(job, NOW) == FITS;
}

/* The solver misses no placement, but of a network it knows only the top branches. */
static bool find_repair(struct repair *r)
{
	static bool (*const placers[])(struct job *) = { solver_places, plan_in_any_order };
	struct job *job = &r->job;
	size_t bytes = job->count * sizeof *job->components;

	job->components = memcpy(rc_alloc(job->arena, bytes, 1), job->components, bytes);
	r->shuns = rc_alloc(job->arena, job->count * job->count, sizeof *r->shuns);
	for (size_t i = 0; i < RC_LENGTH(placers) && r->effort->steps > 0; i++) {
		long allowed = job->budget = r->effort->steps / 2 + 1;
		bool placed = placers[job->networks ? RC_LENGTH(placers) - 1 - i : i](job);

		r->effort->steps -= allowed - job->budget;
		if (placed && shun_enough(r))
			return true;
	}
	return false;
}

/* Tries to do without some exclusions: all at once, or else each half. */
static void loosen(struct repair *r, bool *shuns, size_t count)
{
	if (!memchr(shuns, true, count) || r->effort->steps <= 0)
		return;

	bool *saved =
		memcpy(rc_alloc(r->job.arena, count, sizeof *saved), shuns, count * sizeof *saved);
	memset(shuns, 0, count * sizeof *shuns);
	if (starts(r))
		return;
	memcpy(shuns, saved, count * sizeof *shuns);
	if (count > 1) {
		loosen(r, shuns + count / 2, count - count / 2);
		loosen(r, shuns, count / 2);
	}
}

bool can_separate(const struct job *job, struct rc_request *request, struct effort *effort)
{
	return find_repair(&(struct repair){ *job, request, effort });
}

struct rc_request *separate(const struct job *job, struct rc_request *request)
{
	/* A repair is worth more work than a shorter one. */
	struct effort effort = { job->asker, 5 * STEPS_A_MOMENT };
	struct repair r = { *job, request, &effort };

	if (!find_repair(&r))
		return NULL;
	effort.steps = STEPS_A_MOMENT / 2;
	loosen(&r, r.shuns, job->count * job->count);
	return build(&r, job->arena);
}
