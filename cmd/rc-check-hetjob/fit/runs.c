/* On a flat cluster, Slurm picks from runs of neighbouring usable nodes of one weight. */
#include "rc-check-hetjob/fit/pick.h"

/* Segments from first up to end. */
struct run {
	size_t first, end;
	size_t anchor; /* its first required segment, or the number of segments */
	int64_t weight;
	struct heap heap;
};

static bool is_contiguous(const struct pick *p)
{
	return rc_has(&p->c->request, RC_CONTIGUOUS);
}

static bool next_run(const struct pick *p, struct run *run)
{
	const struct segment *segments = p->job->segments;
	size_t s = run->end, count = p->job->segment_count;

	while (s < count && !free_nodes(p, s) && !is_required(p->c, &segments[s]))
		s++;
	*run = (struct run){ s, s, count };
	for (; s < count; run->end = ++s) {
		bool required = is_required(p->c, &segments[s]);

		if (!required && (!free_nodes(p, s) ||
				  (s > run->first && p->free[s].first > segments[s].span.first)))
			break;
		if (run->heap.nodes && weight_of(p, s) != run->weight && !is_contiguous(p))
			break;
		run->anchor = required && run->anchor == count ? s : run->anchor;
		if (required)
			continue;
		run->weight = weight_of(p, s);
		add_to_heap(p, &run->heap, s);
		if (p->free[s].end < segments[s].span.end) {
			run->end = s + 1;
			break;
		}
	}
	return run->first < count;
}

/* The lowest weight; then the fewest CPUs that suffice, or else the most. */
static bool is_better(const struct pick *p, const struct run *run, const struct run *best)
{
	size_t none = p->job->segment_count;
	bool enough = suffices(p, &run->heap);

	if (is_contiguous(p) && (!enough || (p->lot_count && run->anchor == none)))
		return false;
	if (!best->heap.nodes || (best->anchor == none && run->anchor != none) ||
	    run->weight < best->weight)
		return true;
	if (run->weight > best->weight)
		return false;
	if (enough)
		return !suffices(p, &best->heap) || run->heap.total.of[0] < best->heap.total.of[0];
	return run->heap.total.of[0] > best->heap.total.of[0];
}

/* Outwards from the required nodes; or the smallest node that does alone; or from the front. */
static void use_run(struct pick *p, const struct run *run)
{
	size_t smallest = run->end;

	if (run->anchor < run->end) {
		for (size_t s = run->anchor; s < run->end; s++)
			fill(p, s, false, false);
		for (size_t s = run->anchor; s-- > run->first;)
			fill(p, s, true, false);
		return;
	}
	for (size_t s = run->first; s < run->end && p->wanted <= 1; s++)
		if (covers(&offered(p, s)->gives, &p->lacking) &&
		    (smallest == run->end ||
		     offered(p, s)->gives.of[0] < offered(p, smallest)->gives.of[0]))
			smallest = s;
	for (size_t s = run->first; s < run->end; s++)
		if (smallest == run->end || s == smallest)
			fill(p, s, false, true);
}

void pick_runs(struct pick *p)
{
	while (!is_done(p) && (p->job->budget -= (long)p->job->segment_count) > 0) {
		struct run best = { 0 }, run = { 0 };

		while (next_run(p, &run))
			if (run.heap.nodes && is_better(p, &run, &best))
				best = run;
		if (!best.heap.nodes)
			return;
		use_run(p, &best);
		if (is_contiguous(p))
			return;
		for (size_t s = best.first; s < best.end; s++)
			p->barred[s] = true;
	}
}
