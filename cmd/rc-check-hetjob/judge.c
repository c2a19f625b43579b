#include "rc-check-hetjob/judge.h"
#include "core/text.h"

/* Steps of the solver for one job: a tenth of a second or so. */
enum { BUDGET = 40000000 };

static void explain_stall(struct job *job, const struct component *stuck)
{
	struct rc_spans taken = { 0 };

	for (const struct component *c = job->components; c < job->components + job->count; c++)
		for (size_t i = 0; c != stuck && i < c->planned.len; i++)
			for (size_t n = 0; n < stuck->nodes.len; n++)
				rc_add_span(
					job->arena, &taken,
					rc_overlap_of(c->planned.items[i], stuck->nodes.items[n]));
	rc_sort_spans(&taken);
	if (taken.len)
		find(job, STALLS,
		     "the job could fit, but Slurm's planner gives %.100s to other components "
		     "before it comes to %s",
		     node_names(job->view, job->arena, taken), called(job, stuck));
	else
		find(job, STALLS,
		     "the job could fit, but Slurm's planner does not find the nodes for %s",
		     called(job, stuck));
}

static void explain_wait(struct job *job)
{
	struct rc_spans down = { 0 };

	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		if (c->chosen->closed)
			find(job, WAITS, "%s needs partition %s, which is %s", called(job, c),
			     c->chosen->partition->name, c->chosen->partition->state);
		for (const struct segment *s = job->segments;
		     s < job->segments + job->segment_count; s++)
			if (s->node->down && c->chosen->gives[s - job->segments].of[0])
				rc_add_span(job->arena, &down, s->span);
	}
	rc_sort_spans(&down);
	if (down.len && job->verdict != WAITS)
		find(job, WAITS, "the job needs nodes that are down or drained, among %.200s",
		     node_names(job->view, job->arena, down));
}

/* The planner's success is a placement in itself, so the solver is asked only when it fails. */
static void place(struct job *job)
{
	const char *unmodelled = planner_unmodelled(job);
	const struct component *stuck = run_planner(job);
	enum answer answer = stuck ? place_exactly(job, false) : FITS;

	if (answer == CANNOT_FIT && (answer = place_exactly(job, true)) == FITS) {
		job->placed = true;
		if (check_limits(job, false))
			explain_wait(job);
		return;
	}
	job->placed = answer == FITS;
	if (answer == CANNOT_FIT || !check_limits(job, false))
		return;
	if (answer == OUT_OF_BUDGET)
		find(job, UNKNOWN,
		     "Slurm's planner will not place %s, and the search for any placement ran out of time",
		     called(job, stuck));
	else if (unmodelled && (stuck || !any_choice_fits(job)))
		find(job, UNKNOWN,
		     "the job could fit, but which nodes Slurm picks depends on %s, which is not modelled",
		     unmodelled);
	else if (stuck)
		explain_stall(job, stuck);
	else
		check_limits(job, true);
}

static void judge_once(struct job *job, struct rc_request *request)
{
	if (!read_components(job, request) || !check_licenses(job) || !check_burst_buffers(job))
		return;
	if (!job->view->cluster.nodes.len) {
		find(job, UNKNOWN, "the cluster record has no nodes");
		return;
	}
	for (size_t i = 0; i < job->count; i++)
		if (!make_variants(job, &job->components[i]))
			return;
	if (measure_nodes(job))
		place(job);
}

static bool leaves_partition_open(const struct job *job)
{
	for (size_t i = 0; i < job->count; i++)
		if (!rc_has(&job->components[i].request, RC_PARTITIONS))
			return true;
	return false;
}

void judge(struct job *job, struct rc_request *request)
{
	struct job elsewhere = *job;

	elsewhere.budget = job->budget = job->budget ? job->budget : BUDGET;
	judge_once(job, request);
	if (job->verdict != IMPOSSIBLE || !job->view->config->job_submit.len ||
	    !leaves_partition_open(job))
		return;
	elsewhere.anywhere = true;
	judge_once(&elsewhere, request);
	if (elsewhere.verdict == IMPOSSIBLE)
		return;
	for (size_t i = 0; i < job->reasons.len; i++)
		job->reasons.items[i].number = job->verdict = UNKNOWN;
	find(job, UNKNOWN, "but the site's job_submit plug-in may pick another partition");
}
