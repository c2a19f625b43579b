/* Puts the job to the solver, and its answer into nodes or into words. */
#include <inttypes.h>

#include "core/map.h"
#include "rc-check-hetjob/fit/network.h"

struct posed {
	struct job *job;
	enum view view;
	size_t *class_of; /* for each segment; SIZE_MAX for those that are not to be had */
	size_t *example;  /* a segment of each class */
	int64_t *sizes;
	size_t class_count;
	struct demand *demands;
	const struct variant ***owners; /* of each demand's ways */
};

/* With more branches to choose from, a variant is posed as if it could span them. */
enum { MAX_DOMAINS = 16 };

/* Ways times classes. */
enum { MAX_CELLS = 1000000 };

static const struct supply *gives_at(const struct posed *p, const struct variant *v, size_t s)
{
	static const struct supply nothing;
	const struct offer *offer = offer_at(v, p->view, s);

	return offer->on_paper ? &nothing : &offer->gives;
}

static size_t count_domains(const struct job *job, const struct component *c,
			    const struct variant *v)
{
	size_t count = 0;

	for (size_t i = 0; follows_network(job, c, v) && i < v->network->count; i++)
		count += is_domain(c, v, i);
	return count > MAX_DOMAINS ? 0 : count;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
	return hash ^ hash >> 29;
}

/* Segments are alike if they make every variant the same offer, in the same branches. */
static uint64_t *fingerprints(const struct posed *p)
{
	const struct job *job = p->job;
	uint64_t *prints = rc_alloc(job->arena, job->segment_count, sizeof *prints);

	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		for (const struct variant *v = c->variants; v < c->variants + c->variant_count;
		     v++) {
			size_t branches = count_domains(job, c, v) ? v->network->count : 0;

			for (size_t s = 0; s < job->segment_count; s++)
				prints[s] = mix(prints[s], v->offers[p->view].at[s] + 1);
			for (size_t i = 0; i < branches; i++)
				for (size_t s = 0, at = 0;
				     is_domain(c, v, i) &&
				     next_segment(&v->network->branches[i], &at, &s);
				     s++)
					prints[s] = mix(prints[s], i + 1);
		}
	}
	return prints;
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
	uint64_t *prints = fingerprints(p);
	struct rc_map classes = { 0 };

	p->class_of = rc_alloc(job->arena, count, sizeof *p->class_of);
	p->example = rc_alloc(job->arena, count, sizeof *p->example);
	p->sizes = rc_alloc(job->arena, count, sizeof *p->sizes);
	for (size_t s = 0; s < count; s++) {
		const char *key = rc_format(job->arena, "%" PRIx64, prints[s]);
		size_t c = p->class_count;

		p->class_of[s] = SIZE_MAX;
		if (is_spoken_for(job, s))
			continue;
		if (!rc_map_find(&classes, key, &c)) {
			rc_map_add(job->arena, &classes, key);
			p->example[p->class_count++] = s;
		}
		p->class_of[s] = c;
		p->sizes[c] += size_of(&job->segments[s]);
	}
}

/*
 * What is left to find within the branch, if there is one, once the component has the nodes that
 * it lists.  No way has room for -1 nodes.
 */
static struct way pose_way(const struct posed *p, const struct component *c,
			   const struct variant *v, const struct branch *branch)
{
	struct supply *gives = rc_alloc(p->job->arena, p->class_count, sizeof *gives);
	struct way way = { v->min_nodes, is_usable(v, p->view) ? v->max_nodes : -1, v->needs,
			   gives };

	for (size_t i = 0; i < p->class_count; i++)
		if (!branch || contains(branch->segments, (int64_t)p->example[i]))
			gives[i] = *gives_at(p, v, p->example[i]);
	for (size_t s = 0; c->listed.len && s < p->job->segment_count; s++) {
		const struct supply *own = gives_at(p, v, s);
		int64_t size = size_of(&p->job->segments[s]);

		if (!is_required(c, &p->job->segments[s]))
			continue;
		way.min_nodes = rc_max(0, way.min_nodes - size);
		way.max_nodes = own->of[0] && (!branch || contains(branch->segments, (int64_t)s))
					? way.max_nodes - size
					: -1;
		for (size_t need = 0; need < MAX_NEEDS; need++)
			way.needs.of[need] = rc_max(0, way.needs.of[need] - size * own->of[need]);
	}
	return way;
}

static bool pose_demand(struct posed *p, size_t d, size_t *cells)
{
	struct job *job = p->job;
	const struct component *c = &job->components[d];
	size_t most = c->variant_count * MAX_DOMAINS, count = 0;
	struct way *ways = rc_alloc(job->arena, most, sizeof *ways);

	p->owners[d] = rc_alloc(job->arena, most, sizeof(const struct variant *));
	for (const struct variant *v = c->variants; v < c->variants + c->variant_count; v++) {
		bool confined = count_domains(job, c, v);

		for (size_t i = 0; i < (confined ? v->network->count : 1); i++) {
			if (confined && !is_domain(c, v, i))
				continue;
			if ((*cells += p->class_count) > MAX_CELLS)
				return false;
			p->owners[d][count] = v;
			ways[count++] =
				pose_way(p, c, v, confined ? &v->network->branches[i] : NULL);
		}
	}
	p->demands[d] = (struct demand){ ways, count };
	return true;
}

static bool pose(struct posed *p)
{
	struct job *job = p->job;
	size_t cells = 0;

	find_classes(p);
	p->demands = rc_alloc(job->arena, job->count, sizeof *p->demands);
	p->owners = rc_alloc(job->arena, job->count, sizeof *p->owners);
	for (size_t d = 0; d < job->count; d++)
		if (!pose_demand(p, d, &cells))
			return false;
	return true;
}

/* The last components are served from the end of the cluster, where the planner comes last. */
static void hand_out(const struct posed *p, const struct solution *solution)
{
	struct job *job = p->job;
	int64_t *used = rc_alloc(job->arena, job->segment_count, sizeof *used);

	for (size_t d = job->count; d-- > 0;) {
		struct component *c = &job->components[d];

		c->chosen = p->owners[d][solution->ways[d]];
		c->given = (struct allocation){ 0 };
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

enum answer place_exactly(struct job *job, enum view view)
{
	struct posed p = { job, view };
	struct solution solution;
	size_t *members = rc_alloc(job->arena, job->count, sizeof *members);

	if (job->budget <= 0 || !pose(&p))
		return OUT_OF_BUDGET;

	enum answer answer = solve(
		job->arena, &(struct problem){ p.sizes, p.class_count, p.demands, job->count },
		&job->budget, &solution);
	if (answer == FITS)
		hand_out(&p, &solution);
	if (answer != CANNOT_FIT || view != EVER)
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
