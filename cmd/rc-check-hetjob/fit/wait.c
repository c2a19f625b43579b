/* Says what a job waits for: a partition, a reservation, or nodes that are down. */
#include "rc-check-hetjob/fit/fit.h"

/* The nodes that a component could use but for their state: those that are down, or the others. */
static struct rc_spans missed_nodes(const struct job *job, bool down)
{
	struct rc_spans nodes = { 0 };

	for (const struct component *c = job->components; c < job->components + job->count; c++)
		for (size_t s = 0; s < job->segment_count; s++)
			if (c->chosen->offers[EVER].at[s] != c->chosen->offers[NOW].at[s] &&
			    !offer_at(c->chosen, EVER, s)->on_paper &&
			    job->segments[s].node->down == down)
				rc_add_span(job->arena, &nodes, job->segments[s].span);
	rc_sort_spans(&nodes);
	return nodes;
}

static const char *period_text(const struct job *job, const struct rc_reservation *r)
{
	const char *end = date_text(job->arena, r->end);

	if (r->active || r->start <= job->view->cluster.date)
		return rc_format(job->arena, "until %s", end);
	return rc_format(job->arena, "from %s until %s, and its time limit reaches into that",
			 date_text(job->arena, r->start), end);
}

/* Those of the missed nodes that the reservation keeps from the job. */
static struct rc_spans withheld(const struct job *job, const struct rc_reservation *r,
				struct rc_spans missed)
{
	struct rc_spans own = nodes_among(job->view, job->arena, r->hosts), both = { 0 };
	bool matters = false;

	for (const struct component *c = job->components; c < job->components + job->count; c++)
		matters |= withholds(job, r, c, c->chosen);
	for (size_t i = 0; matters && i < missed.len; i++)
		for (size_t j = 0; count_within(own, missed.items[i]) && j < own.len; j++)
			rc_add_span(job->arena, &both,
				    rc_overlap_of(missed.items[i], own.items[j]));
	return both;
}

/* Of the reservations that each keep all the missed nodes whole, the one that ends last; or NULL.
 */
static const struct rc_reservation *widest(const struct job *job, struct rc_spans missed)
{
	const struct rc_reservation *last = NULL;

	rc_each (const struct rc_reservation, r, job->view->cluster.reservations)
		if (!r->cores.len && (!last || r->end > last->end) &&
		    rc_count_nodes(withheld(job, r, missed)) == rc_count_nodes(missed))
			last = r;
	return last;
}

/* A reservation that is over before the widest gives the job no node when it ends. */
static void report_reservations(struct job *job, struct rc_spans missed)
{
	const struct rc_reservation *wide = widest(job, missed);

	rc_each (const struct rc_reservation, r, job->view->cluster.reservations) {
		struct rc_spans both = withheld(job, r, missed);

		if (both.len && (!wide || r->end >= wide->end))
			find(job, WAITS,
			     "the job needs nodes that reservation %s holds %s (some or all of %.200s)",
			     r->name, period_text(job, r), node_names(job->view, job->arena, both));
	}
	if (missed.len && !job->view->cluster.reservations.items)
		find(job, WAITS,
		     "the job needs nodes that are reserved (some or all of %.200s); to see until when, add the output of scontrol show reservations",
		     node_names(job->view, job->arena, missed));
}

void report_wait(struct job *job)
{
	for (const struct component *c = job->components; c < job->components + job->count; c++)
		if (c->chosen->bar.verdict == WAITS)
			find(job, WAITS, "%s %s", called(job, c), c->chosen->bar.why);
	if (job->verdict == WAITS)
		return;

	struct rc_spans down = missed_nodes(job, true);
	report_reservations(job, missed_nodes(job, false));
	if (down.len || job->verdict < WAITS)
		find(job, WAITS,
		     "the job needs nodes that are down or drained (some or all of %.200s)",
		     node_names(job->view, job->arena, down));
}
