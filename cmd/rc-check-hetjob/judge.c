#include "rc-check-hetjob/judge.h"
#include "core/text.h"
#include "rc-check-hetjob/trial.h"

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
		     "the job could fit, but Slurm's planner does not find the nodes for %s%s",
		     job->count > 1 ? called(job, stuck) : "it",
		     stuck->variants->network
			     ? ", as it picks them along the network (TopologyPlugin)"
			     : "");
}

/* Slurm validates the preferred features alone, and no reservation that the job did not name. */
static bool is_tested(const struct job *job, const struct component *c, const struct variant *v)
{
	return !v->magnetic && v->preferred == (has_wish(c) && !ignores_wishes(job));
}

static bool is_admitted(struct job *job, const struct component *c, const struct variant *v)
{
	enum admission admission = v->bar.verdict ? v->bar.admission : ACCEPTS_IF_IT_FITS;

	if (admission != REJECTS && waits_for_buffer(job, c))
		return true;
	if (admission == ACCEPTS_IF_A_NODE_SUITS)
		return v->has_candidate;
	return admission == ACCEPTS || (admission == ACCEPTS_IF_IT_FITS && passes_test(job, c, v));
}

static void report_rejection(struct job *job, const struct component *c, const struct variant *v)
{
	job->rejected = true;
	if (v->bar.verdict && v->bar.admission == REJECTS)
		find(job, v->bar.verdict == WAITS ? WAITS : REJECTED, "%s %s", called(job, c),
		     v->bar.why);
	else if (job->hasty)
		job->verdict = REJECTED;
	else if (!report_alone(job, c, v, REJECTED))
		find(job, STALLS,
		     "%s could fit in partition %s, but Slurm's test at submission does not find the nodes",
		     called(job, c), v->partition->name);
}

static bool needs_all_partitions(const struct job *job)
{
	const char *enforce = job->view->config->enforce_part_limits;

	return enforce && rc_choice("ALL", enforce) == 0 && !job->anywhere;
}

/* One partition that takes the component is enough, unless the site enforces the limits of all. */
static bool check_admission(struct job *job, const struct component *c)
{
	bool needs_all = needs_all_partitions(job), admitted = false;
	const struct variant *end = c->variants + c->variant_count;

	for (const struct variant *v = c->variants; v < end; v++) {
		if (needs_all && v->bar.verdict == IMPOSSIBLE && v->bar.admission == REJECTS) {
			report_rejection(job, c, v);
			return false;
		}
		admitted = admitted || (is_tested(job, c, v) && is_admitted(job, c, v));
	}
	for (const struct variant *v = c->variants; !admitted && v < end; v++)
		if (is_tested(job, c, v))
			report_rejection(job, c, v);
	return admitted;
}

/* Whether any variant can ever start, nodes apart. */
static bool check_bars(struct job *job, const struct component *c)
{
	const struct variant *end = c->variants + c->variant_count;

	for (const struct variant *v = c->variants; v < end; v++)
		if (is_usable(v, EVER))
			return true;
	for (const struct variant *v = c->variants; v < end; v++)
		find(job, IMPOSSIBLE, "%s %s", called(job, c), v->bar.why);
	return false;
}

/* Leaves the placement that shows it in the components. */
static enum answer fits_later(struct job *job)
{
	return !run_planner(job, EVER) ? FITS : place_exactly(job, EVER);
}

/* Slurm may hold a heterogeneous job for a partition or a wish that no node can ever meet. */
static const struct component *find_dead_choice(const struct job *job)
{
	for (const struct component *c = job->components; c < job->components + job->count; c++)
		for (const struct variant *v = c->variants; v < c->variants + c->variant_count; v++)
			if (job->count > 1 && !has_room(job, v) &&
			    (v->partition != c->chosen->partition ||
			     v->preferred != c->chosen->preferred))
				return c;
	return NULL;
}

/* The planner's success is a placement in itself, so the solver is asked only when it fails. */
static void place(struct job *job)
{
	const char *unmodelled = planner_unmodelled(job);
	const struct component *stuck = run_planner(job, NOW);

	if (!stuck && job->wary)
		stuck = find_dead_choice(job);
	if (stuck && job->hasty) {
		find(job, STALLS, "Slurm's planner will not place %s", called(job, stuck));
		return;
	}

	enum answer answer = stuck ? place_exactly(job, NOW) : FITS;

	/* What the solver does not know of, such as neighbours, may be what is reserved. */
	if (answer == FITS && stuck && job->count == 1 && !run_planner(job, EVER))
		answer = CANNOT_FIT;
	if (answer == CANNOT_FIT && (answer = fits_later(job)) == FITS) {
		job->placed = true;
		report_wait(job);
		return;
	}
	job->placed = answer == FITS && (!stuck || job->count > 1);
	if (answer == CANNOT_FIT)
		return;
	if (answer == OUT_OF_BUDGET)
		find(job, UNKNOWN,
		     "Slurm's planner will not place %s, and the job is too large to tell whether it could fit at all",
		     called(job, stuck));
	else if (unmodelled && (stuck || !any_choice_fits(job)))
		find(job, UNKNOWN, "the job could fit, but which nodes Slurm picks depends on %s",
		     unmodelled);
	else if (stuck)
		explain_stall(job, stuck);
	else if ((stuck = launch(job)))
		find(job, STALLS,
		     "Slurm plans %s in partition %s, but cannot start it there, because it then applies the default memory of the component's last partition and ignores --prefer",
		     called(job, stuck), stuck->chosen->partition->name);
	else
		check_joint_allocation(job);
}

/* A doubt about a partition that the job does without matters only where all must take it. */
static void report_doubts(struct job *job, const struct component *c)
{
	for (const struct variant *v = c->variants; v < c->variants + c->variant_count; v++)
		if (v->doubt && (v == c->chosen || needs_all_partitions(job)))
			find(job, UNCHECKED, "%s", v->doubt);
}

/*
 * Such a component shares no leaf switch or block with another, which the planner does not model.
 */
static void doubt_if_apart(struct job *job, const struct component *c)
{
	const struct rc_value *exclusive = &c->request.at[RC_EXCLUSIVE];

	if (job->count > 1 && c->chosen && c->chosen->network &&
	    (c->chosen->partition->exclusive_topology ||
	     (exclusive->state == RC_WORD && strcmp(exclusive->text, "topo") == 0)))
		find(job, UNCHECKED,
		     "%s takes its switches or blocks for itself, and it is not checked whether "
		     "that leaves enough for the other components",
		     called(job, c));
}

static bool may_come_first(const struct variant *a, const struct variant *b)
{
	if (tier_of(a) != tier_of(b))
		return tier_of(a) > tier_of(b);
	return a->place < b->place || a->partition->priority_factor > b->partition->priority_factor;
}

/*
 * Unless the site enforces limits, Slurm plans a component even in a partition that is closed to
 * it. Whether it tries that one first turns on priorities that the model gets wrong too often.
 */
static void doubt_if_shut_out(struct job *job, const struct component *c)
{
	if (job->count == 1 || !c->chosen || on_breach(job, ACCEPTS) == REJECTS)
		return;
	for (const struct variant *v = c->variants; v < c->variants + c->variant_count; v++)
		if (v->shut_out && may_come_first(v, c->chosen) && has_room(job, v))
			find(job, UNCHECKED,
			     "%s may not use partition %s, and never starts if Slurm tries that one first (leave it out of the list)",
			     called(job, c), v->partition->name);
}

static void judge_once(struct job *job, struct rc_request *request)
{
	if (!read_components(job, request) || !check_array(job) || !check_licenses(job) ||
	    !check_burst_buffers(job))
		return;
	if (!job->view->cluster.nodes.len) {
		find(job, UNKNOWN, "the cluster record has no nodes");
		return;
	}
	for (size_t i = 0; i < job->count; i++)
		if (!make_variants(job, &job->components[i]))
			return;
	if (!check_submission(job))
		return;
	bar_by_request(job);
	if (!measure_nodes(job) || (!job->queued && !check_joint_request(job)))
		return;
	for (size_t i = 0; i < job->count && !job->queued; i++)
		if (!check_admission(job, &job->components[i]))
			return;
	if (!check_least_usage(job))
		return;
	for (size_t i = 0; i < job->count; i++)
		if (!check_bars(job, &job->components[i]))
			return;
	if (check_each_allocation(job))
		place(job);
	for (size_t i = 0; i < job->count; i++) {
		report_doubts(job, &job->components[i]);
		doubt_if_apart(job, &job->components[i]);
		doubt_if_shut_out(job, &job->components[i]);
	}
	bill(job);
}

static bool leaves_partition_open(const struct job *job)
{
	for (size_t i = 0; i < job->count; i++)
		if (!rc_has(&job->components[i].request, RC_PARTITIONS))
			return true;
	return false;
}

static void take_back(struct job *job, const char *doubt)
{
	for (size_t i = 0; i < job->reasons.len; i++)
		job->reasons.items[i].number = job->verdict = UNKNOWN;
	find(job, UNKNOWN, "%s", doubt);
}

/* Takes back the job's proof unless it also holds for the other reading of the cluster. */
static void confirm(struct job *job, struct job other, struct rc_request *request,
		    const char *doubt)
{
	if (job->verdict < IMPOSSIBLE || job->hasty)
		return;
	judge_once(&other, request);
	if (other.verdict < IMPOSSIBLE)
		take_back(job, doubt);
}

#define LACKING "but that depends on the cluster's %s, which the record lacks"

/* A verdict must hold whatever a part that the record lacks would have said. */
static void doubt_if_partial(struct job *job, struct job other, struct rc_request *request)
{
	bool is_proof = job->verdict >= IMPOSSIBLE;
	enum verdict before = job->verdict;
	const char *part;

	if (is_proof && rc_lost_partitions(job->view))
		take_back(job, rc_format(job->arena, LACKING, "partitions"));
	else if (is_proof && (part = assume_the_best(&other, &request)))
		confirm(job, other, request, rc_format(job->arena, LACKING, part));
	else if (job->verdict == STALLS && !job->hasty && lost_config(job->view))
		take_back(job, rc_format(job->arena, LACKING, "configuration"));
	if ((part = lacking_rule(job)))
		take_back(job, rc_format(job->arena, LACKING, part));
	job->rejected &= job->verdict == before;
}

/* An exclusive job can meet a lower limit that it otherwise would not. */
static void confirm_if_exclusive(struct job *job, struct job other, struct rc_request *request)
{
	struct rc_list lost = rc_items(part_of(request, 0), RC_LOST);

	if (!rc_list_find(&lost, RC_EXCLUSIVE_HIDDEN))
		return;
	request = copy_request(job->arena, request);
	for (size_t i = 0; i < job->count; i++)
		rc_set_flag(part_of(request, i), RC_EXCLUSIVE);
	confirm(job, other, request,
		"but the job may be exclusive, which the list of jobs does not show");
}

/* sacct shows how many nodes a job got, but not the most that it would have taken. */
static void confirm_if_past(struct job *job, struct job other, struct rc_request *request)
{
	if (!request->job || !request->job->history || job->hasty || job->verdict <= UNCHECKED ||
	    job->verdict == UNKNOWN)
		return;
	other.spreads = true;
	judge_once(&other, request);
	if (other.verdict < rc_min(job->verdict, IMPOSSIBLE))
		take_back(
			job,
			"but it may fit on more nodes, and sacct does not say whether it allowed that");
}

void judge(struct job *job, struct rc_request *request)
{
	static const int releases[] = { OLDEST_RELEASE, USUAL_RELEASE };

	job->budget = job->budget ? job->budget : BUDGET;

	struct job other = *job;
	struct asker earlier = *job->asker;
	judge_once(job, request);
	doubt_if_partial(job, other, request);
	other.asker = &earlier;
	for (size_t i = 0; job->asker->release > NEWEST_RELEASE && i < RC_LENGTH(releases); i++) {
		earlier.release = releases[i];
		confirm(job, other, request,
			"but that rule has changed before, and this Slurm is newer than any that rc-tools knows");
	}
	other.asker = job->asker;
	confirm_if_exclusive(job, other, request);
	confirm_if_past(job, other, request);
	other.anywhere = true;
	if (job->view->config->job_submit.len && leaves_partition_open(job))
		confirm(job, other, request,
			"but the site's job_submit plug-in may pick another partition");
}
