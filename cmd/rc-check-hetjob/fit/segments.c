/* Cuts the cluster wherever a group, a partition or a list of nodes begins or ends. */
#include <stdlib.h>

#include "rc-check-hetjob/fit/fit.h"

/* A cut is kept as a span of one node. */
static void cut_at(struct job *job, struct rc_spans *cuts, struct rc_spans nodes)
{
	for (size_t i = 0; i < nodes.len; i++) {
		rc_add_span(job->arena, cuts,
			    (struct rc_span){ nodes.items[i].first, nodes.items[i].first + 1 });
		rc_add_span(job->arena, cuts,
			    (struct rc_span){ nodes.items[i].end, nodes.items[i].end + 1 });
	}
}

void cut_segments(struct job *job)
{
	const struct rc_cluster_index *view = job->view;
	const struct rc_nodes *groups = view->cluster.nodes.items;
	struct rc_spans cuts = { 0 };
	size_t at = 0;

	for (size_t i = 0; i < view->hosts.len; i++)
		if (i == 0 || view->hosts.ranges[i].tag != view->hosts.ranges[i - 1].tag)
			cut_at(job, &cuts,
			       (struct rc_spans){
				       &(struct rc_span){ view->starts[i],
							  view->starts[view->hosts.len] },
				       1 });
	for (size_t i = 0; i < view->cluster.partitions.len; i++)
		cut_at(job, &cuts, view->members[i]);
	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		cut_at(job, &cuts, c->listed);
		cut_at(job, &cuts, c->excluded);
	}
	if (cuts.len)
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
