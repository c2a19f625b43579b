/* Cuts the cluster at each end of a group, a partition, a reservation, a leaf or a list. */
#include "rc-check-hetjob/fit/offer.h"

/* A bit for each node before which the cluster is cut, and one for its end. */
struct cuts {
	uint64_t *words;
	size_t count;
};

enum { WORD_BITS = 64 };

static void cut_before(struct cuts *cuts, int64_t node)
{
	uint64_t *word = &cuts->words[node / WORD_BITS], bit = UINT64_C(1) << node % WORD_BITS;

	cuts->count += !(*word & bit);
	*word |= bit;
}

/* There must be one after the node. */
static int64_t next_cut(const struct cuts *cuts, int64_t node)
{
	int64_t at = (node + 1) / WORD_BITS;
	uint64_t word = cuts->words[at] & UINT64_MAX << (node + 1) % WORD_BITS;

	while (!word)
		word = cuts->words[++at];
	return at * WORD_BITS + __builtin_ctzll(word);
}

static void cut_at(struct cuts *cuts, struct rc_spans nodes)
{
	for (size_t i = 0; i < nodes.len; i++) {
		cut_before(cuts, nodes.items[i].first);
		cut_before(cuts, nodes.items[i].end);
	}
}

static void cut_at_hosts(struct job *job, struct cuts *cuts, struct rc_hosts hosts)
{
	cut_at(cuts, nodes_among(job->view, job->arena, hosts));
}

static void cut_at_parts(struct job *job, struct cuts *cuts)
{
	const struct rc_cluster_index *view = job->view;
	const struct rc_cluster *cluster = &view->cluster;

	for (size_t i = 0; i < view->hosts.len; i++)
		if (i == 0 || view->hosts.ranges[i].tag != view->hosts.ranges[i - 1].tag)
			cut_before(cuts, view->starts[i]);
	for (size_t i = 0; i < cluster->partitions.len; i++)
		cut_at(cuts, view->members[i]);
	rc_each (const struct rc_reservation, r, cluster->reservations) {
		cut_at_hosts(job, cuts, r->hosts);
		rc_each (const struct rc_reserved_cores, part, r->cores)
			cut_at_hosts(job, cuts, part->hosts);
	}
	rc_each (const struct rc_topology, topology, cluster->topologies) {
		rc_each (const struct rc_switch, s, topology->switches)
			cut_at_hosts(job, cuts, s->hosts);
		rc_each (const struct rc_block, block, topology->blocks)
			cut_at_hosts(job, cuts, block->hosts);
	}
}

/* The first segment that does not lie wholly before the node. */
static int64_t segment_at(const struct job *job, int64_t node)
{
	size_t low = 0, high = job->segment_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (job->segments[middle].span.end <= node)
			low = middle + 1;
		else
			high = middle;
	}
	return (int64_t)low;
}

struct rc_spans segments_of(const struct job *job, struct rc_spans nodes)
{
	struct rc_spans segments = { 0 };

	for (size_t i = 0; i < nodes.len; i++)
		rc_add_span(job->arena, &segments,
			    (struct rc_span){ segment_at(job, nodes.items[i].first),
					      segment_at(job, nodes.items[i].end) });
	return segments;
}

void cut_segments(struct job *job)
{
	const struct rc_cluster_index *view = job->view;
	int64_t nodes = view->starts[view->hosts.len];
	size_t words = (size_t)nodes / WORD_BITS + 1, range = 0;
	struct cuts cuts = { rc_alloc(job->arena, words, sizeof *cuts.words) };

	job->budget -= (long)words;
	cut_before(&cuts, nodes);
	cut_at_parts(job, &cuts);
	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		cut_at(&cuts, c->listed);
		cut_at(&cuts, c->excluded);
	}
	job->segments = rc_alloc(job->arena, cuts.count, sizeof *job->segments);
	for (struct rc_span span = { 0 }; span.first < nodes; span.first = span.end) {
		span.end = next_cut(&cuts, span.first);
		while (view->starts[range + 1] <= span.first)
			range++;
		job->segments[job->segment_count++] =
			(struct segment){ span, nodes_at(view, range) };
	}
}
