/* --explain: a row for each component, across the cluster's nodes. */
#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/checker.h"

enum { COLUMNS = 48 };

static char mark(const struct job *job, const struct component *c, struct rc_span column)
{
	char best = ' ';

	if (count_within(c->planned, column))
		return '#';
	for (size_t s = 0; s < job->segment_count; s++) {
		struct rc_span span = rc_overlap_of(job->segments[s].span, column);

		if (span.end <= span.first || !suits(c, s))
			continue;
		best = job->segments[s].node->down ? 'x' : '.';
		for (size_t other = 0; !c->planned.len && other < job->count; other++)
			if (count_within(job->components[other].planned, span))
				return '!';
	}
	return best;
}

void explain(const struct job *job)
{
	const struct rc_cluster_index *view = job->view;
	int64_t nodes = view->starts[view->hosts.len],
		step = rc_max(1, rc_divide_up(nodes, COLUMNS));
	struct rc_buf text = { 0 };

	if (!job->segment_count)
		return;
	rc_put(&text, "Slurm's plan for ");
	rc_put_printable(
		&text,
		rc_format(job->arena, "%.200s",
			  node_names(view, job->arena,
				     (struct rc_spans){ &(struct rc_span){ 0, nodes }, 1 })));
	rc_put_format(&text, ", %s per column:\n", count_text(job->arena, step, "nodes"));
	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		rc_put_format(&text, "%4td |", c - job->components);
		for (int64_t first = 0; first < nodes; first += step)
			rc_put_char(&text, mark(job, c, (struct rc_span){ first, first + step }));
		rc_put(&text, "| ");
		rc_put_printable(&text, c->planned.len ? node_names(view, job->arena, c->planned)
						       : "no nodes");
		rc_put_char(&text, '\n');
	}
	rc_put(&text, "     # gets   . could use   ! could use, but taken   x down\n");
	rc_write_all(job->run->log_fd, text.data, text.len);
	rc_buf_free(&text);
}
