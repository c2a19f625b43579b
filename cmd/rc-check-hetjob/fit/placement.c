/* Puts the job to the solver, and its answer into nodes or into words. */
#include <inttypes.h>

#include "core/units.h"
#include "rc-check-hetjob/fit/fit.h"

struct posed {
	struct job *job;
	bool with_closed;
	size_t *class_of; /* for each segment; SIZE_MAX for those that are not to be had */
	size_t *example;  /* a segment of each class */
	int64_t *sizes;
	size_t class_count;
	struct demand *demands;
};

static bool is_open(const struct posed *p, size_t s)
{
	return p->with_closed || !p->job->segments[s].node->down;
}

static uint64_t fingerprint(const struct job *job, size_t s)
{
	uint64_t hash = 0;

	for (const struct component *c = job->components; c < job->components + job->count; c++)
		for (size_t i = 0; i < c->variant_count; i++)
			for (size_t need = 0; need < MAX_NEEDS; need++)
				hash = (hash ^ (uint64_t)c->variants[i].gives[s].of[need]) *
					       UINT64_C(0x100000001B3) +
				       1;
	return hash;
}

static bool are_alike(const struct job *job, size_t a, size_t b)
{
	for (const struct component *c = job->components; c < job->components + job->count; c++)
		for (size_t i = 0; i < c->variant_count; i++)
			if (memcmp(&c->variants[i].gives[a], &c->variants[i].gives[b],
				   sizeof(struct supply)) != 0)
				return false;
	return true;
}

static bool is_spoken_for(const struct job *job, size_t s)
{
	for (size_t i = 0; i < job->count; i++)
		if (is_required(&job->components[i], &job->segments[s]))
			return true;
	return false;
}

static void find_classes(struct posed *p)
{
	struct job *job = p->job;
	size_t count = job->segment_count;
	uint64_t *prints = rc_alloc(job->arena, count, sizeof *prints);

	p->class_of = rc_alloc(job->arena, count, sizeof *p->class_of);
	p->example = rc_alloc(job->arena, count, sizeof *p->example);
	p->sizes = rc_alloc(job->arena, count, sizeof *p->sizes);
	for (size_t s = 0; s < count; s++) {
		uint64_t print = fingerprint(job, s);
		size_t c = 0;

		p->class_of[s] = SIZE_MAX;
		if (!is_open(p, s) || is_spoken_for(job, s))
			continue;
		while (c < p->class_count &&
		       (prints[c] != print || !are_alike(job, s, p->example[c])))
			c++;
		if (c == p->class_count) {
			prints[p->class_count++] = print;
			p->example[c] = s;
		}
		p->class_of[s] = c;
		p->sizes[c] += size_of(&job->segments[s]);
	}
}

/* What is left to find once the component has the nodes that it lists.  No way has room for -1
 * nodes. */
static struct way pose_way(const struct posed *p, const struct component *c,
			   const struct variant *v)
{
	struct supply *gives = rc_alloc(p->job->arena, p->class_count, sizeof *gives);
	struct way way = { v->min_nodes, v->closed && !p->with_closed ? -1 : v->max_nodes, v->needs,
			   gives };

	for (size_t i = 0; i < p->class_count; i++)
		gives[i] = v->gives[p->example[i]];
	for (size_t s = 0; s < p->job->segment_count; s++) {
		int64_t size = size_of(&p->job->segments[s]);

		if (!is_required(c, &p->job->segments[s]))
			continue;
		way.min_nodes = rc_max(0, way.min_nodes - size);
		way.max_nodes = v->gives[s].of[0] && is_open(p, s) ? way.max_nodes - size : -1;
		for (size_t need = 0; need < MAX_NEEDS; need++)
			way.needs.of[need] =
				rc_max(0, way.needs.of[need] - size * v->gives[s].of[need]);
	}
	return way;
}

static void pose(struct posed *p)
{
	struct job *job = p->job;

	find_classes(p);
	p->demands = rc_alloc(job->arena, job->count, sizeof *p->demands);
	for (size_t d = 0; d < job->count; d++) {
		const struct component *c = &job->components[d];
		struct way *ways = rc_alloc(job->arena, c->variant_count, sizeof *ways);

		for (size_t i = 0; i < c->variant_count; i++)
			ways[i] = pose_way(p, c, &c->variants[i]);
		p->demands[d] = (struct demand){ ways, c->variant_count };
	}
}

/* The last components are served from the end of the cluster, where the planner comes last. */
static void hand_out(const struct posed *p, const struct solution *solution)
{
	struct job *job = p->job;
	int64_t *used = rc_alloc(job->arena, job->segment_count, sizeof *used);

	for (size_t d = job->count; d-- > 0;) {
		struct component *c = &job->components[d];

		c->chosen = &c->variants[solution->ways[d]];
		c->nodes = (struct rc_spans){ 0 };
		for (size_t s = job->segment_count; s-- > 0;) {
			struct rc_span span = job->segments[s].span;

			if (is_required(c, &job->segments[s]))
				rc_add_span(job->arena, &c->nodes, span);
			if (p->class_of[s] == SIZE_MAX)
				continue;

			int64_t *due = &solution->counts[d * p->class_count + p->class_of[s]];
			int64_t count = rc_min(*due, span.end - span.first - used[s]);
			rc_add_span(
				job->arena, &c->nodes,
				(struct rc_span){ span.end - used[s] - count, span.end - used[s] });
			used[s] += count;
			*due -= count;
		}
		rc_sort_spans(&c->nodes);
	}
}

/* Drops every component without which the rest still do not fit.  Returns how many remain. */
static size_t narrow(const struct posed *p, size_t *members)
{
	struct job *job = p->job;
	struct demand *demands = rc_alloc(job->arena, job->count, sizeof *demands);
	size_t count = job->count;
	struct solution ignored;

	for (size_t d = 0; d < count; d++)
		members[d] = d;
	for (size_t out = count; out-- > 0 && count > 1;) {
		struct rc_arena scratch = { 0 };

		for (size_t i = 0; i + 1 < count; i++)
			demands[i] = p->demands[members[i + (i >= out)]];
		if (solve(&scratch,
			  &(struct problem){ p->sizes, p->class_count, demands, count - 1 },
			  &job->budget, &ignored) == CANNOT_FIT)
			memmove(&members[out], &members[out + 1],
				(--count - out) * sizeof *members);
		rc_arena_free(&scratch);
	}
	return count;
}

enum answer place_exactly(struct job *job, bool with_closed)
{
	struct posed p = { job, with_closed };
	struct solution solution;
	size_t *members = rc_alloc(job->arena, job->count, sizeof *members);

	if (job->budget <= 0)
		return OUT_OF_BUDGET;
	pose(&p);

	enum answer answer = solve(
		job->arena, &(struct problem){ p.sizes, p.class_count, p.demands, job->count },
		&job->budget, &solution);
	if (answer == FITS)
		hand_out(&p, &solution);
	if (answer != CANNOT_FIT || !with_closed)
		return answer;
	/* One that does not fit alone is the smallest conflict. */
	for (size_t d = 0; d < job->count; d++) {
		if (solve(job->arena, &(struct problem){ p.sizes, p.class_count, &p.demands[d], 1 },
			  &job->budget, &solution) == CANNOT_FIT) {
			report_conflict(job, &d, 1);
			return answer;
		}
	}
	report_conflict(job, members, narrow(&p, members));
	return answer;
}
