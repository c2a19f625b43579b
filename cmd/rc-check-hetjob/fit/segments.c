/* Cuts the cluster wherever a group, a partition, a reservation, a leaf or a list begins or ends.
 */
#include <stdlib.h>

#include "rc-check-hetjob/fit/offer.h"

/* A cut is kept as a span of one node. */
static void cut_before(struct job *job, struct rc_spans *cuts, int64_t node)
{
	rc_add_span(job->arena, cuts, (struct rc_span){ node, node + 1 });
}

static void cut_at(struct job *job, struct rc_spans *cuts, struct rc_spans nodes)
{
	for (size_t i = 0; i < nodes.len; i++) {
		cut_before(job, cuts, nodes.items[i].first);
		cut_before(job, cuts, nodes.items[i].end);
	}
}

static void cut_at_hosts(struct job *job, struct rc_spans *cuts, struct rc_hosts hosts)
{
	cut_at(job, cuts, nodes_among(job->view, job->arena, hosts));
}

static void cut_at_parts(struct job *job, struct rc_spans *cuts)
{
	const struct rc_cluster *cluster = &job->view->cluster;

	for (size_t i = 0; i < cluster->partitions.len; i++)
		cut_at(job, cuts, job->view->members[i]);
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
	const struct rc_nodes *groups = view->cluster.nodes.items;
	struct rc_spans cuts = { 0 };
	size_t at = 0;

	for (size_t i = 0; i < view->hosts.len; i++)
		if (i == 0 || view->hosts.ranges[i].tag != view->hosts.ranges[i - 1].tag)
			cut_before(job, &cuts, view->starts[i]);
	cut_before(job, &cuts, view->starts[view->hosts.len]);
	cut_at_parts(job, &cuts);
	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		cut_at(job, &cuts, c->listed);
		cut_at(job, &cuts, c->excluded);
	}
	qsort(cuts.items, cuts.len, sizeof *cuts.items, rc_compare_spans);
	job->segments = rc_alloc(job->arena, cuts.len, sizeof *job->segments);
	for (size_t i = 0; i + 1 < cuts.len; i++) {
		struct rc_span span = { cuts.items[i].first, cuts.items[i + 1].first };

		while (span.first < span.end && view->starts[at + 1] <= span.first)
			at++;
		if (span.first < span.end)
			job->segments[job->segment_count++] =
				(struct segment){ span, &groups[view->hosts.ranges[at].tag] };
	}
}
