/* The limits that keep a job that Slurm has accepted from starting. */
#include "core/text.h"
#include "rc-check-hetjob/limits/breach.h"

static void impose(struct job *job, struct variant *v, struct breach breach,
		   enum admission admission)
{
	if (breach.verdict == IMPOSSIBLE)
		bar(job, v, admission, "%s", breach.why);
	else if (breach.verdict == WAITS)
		delay(job, v, admission, "%s", breach.why);
	else if (breach.verdict == STALLS)
		v->bar = (struct bar){ STALLS, admission, breach.why };
	else if (breach.verdict > job->verdict)
		find(job, breach.verdict, "%s %s", breach.who, breach.why);
}

static struct breach breach_alone(struct job *job, enum occasion occasion, struct charge charge)
{
	return worst_breach(job, occasion, &charge, 1, 0);
}

static void cap_nodes(const struct limit *limit, void *data)
{
	struct variant *v = data;

	if (!is_on(limit, "node") || limit->kind > RC_EACH_JOB)
		return;

	int64_t most = rc_max(v->min_nodes, limit->amount);
	v->wanted_nodes = rc_min(v->wanted_nodes, most);
	if (!limit->lacks_factor)
		v->max_nodes = rc_min(v->max_nodes, most);
}

static void note_gap(struct job *job, const struct rc_qos *qos)
{
	if (qos && qos->limits.on_usage)
		find(job, UNCHECKED,
		     "QOS %s has limits on minutes of usage, and the record lacks their amounts",
		     qos->name);
}

static void note_gaps(struct job *job, const struct variant *v)
{
	const struct rc_association *a = v->association;

	note_gap(job, v->qos.first);
	note_gap(job, v->qos.second);
	for (int depth = 0; a && depth < MAX_ACCOUNT_DEPTH; depth++, a = parent_of(job, a))
		if (a->limits.on_usage)
			find(job, UNCHECKED,
			     "account %s has limits on minutes of usage, and the record lacks their amounts",
			     a->account);
}

/* The time that a job gets from its limits may be more than its partition allows. */
static void check_open_time(struct job *job, const struct component *c, struct variant *v)
{
	int64_t allowed = v->partition->max_seconds / RC_MINUTE;

	if (c->time.is_open && c->time.minutes != ENDLESS_MINUTES && allowed > 0 &&
	    c->time.minutes > allowed && !c->qos_is_guess &&
	    (!rc_has(&c->request, RC_MIN_TIME) || on_breach(job, ACCEPTS) == REJECTS) &&
	    !is_lifted(v, "PartitionTimeLimit"))
		bar(job, v, on_breach(job, ACCEPTS_IF_IT_FITS),
		    "needs %s (%s), and partition %s allows %" PRId64 " (MaxTime)",
		    minutes_text(job->arena, c->time.minutes), c->time.cause, v->partition->name,
		    allowed);
}

static void bar_variant(struct job *job, const struct component *c, struct variant *v)
{
	struct rc_item nodes = { "node", v->min_nodes };
	struct breach breach = breach_alone(job, QUEUE, (struct charge){ c, v, { &nodes, 1 } });

	impose(job, v, breach,
	       breach.verdict && is_on(&breach.limit, "node") ? ACCEPTS_IF_A_NODE_SUITS : ACCEPTS);
	each_limit(job, v, cap_nodes, v);
	check_open_time(job, c, v);
	note_gaps(job, v);
}

void bar_by_request(struct job *job)
{
	for (struct component *c = job->components; c < job->components + job->count; c++) {
		for (struct variant *v = c->variants; v < c->variants + c->variant_count; v++) {
			delay_for_licenses(job, c, v);
			if (rc_enforces_limits(job->view))
				bar_variant(job, c, v);
		}
	}
}

static bool may_fit(const struct job *job, const struct variant *v)
{
	return is_usable(v, EVER) && has_room(job, v);
}

/*
 * The planner of a heterogeneous job does not pass over a variant for such a limit, so those are
 * barred only if all are.  Returns the charge of the only variant that is open, if there is one.
 */
static struct charge bar_by_least(struct job *job, struct component *c)
{
	struct breach *breaches = rc_alloc(job->arena, c->variant_count, sizeof *breaches);
	struct charge only = { c };
	size_t open = 0;

	for (size_t i = 0; i < c->variant_count; i++) {
		const struct variant *v = &c->variants[i];
		struct charge charge = { c };

		if (has_limits(job, v) && may_fit(job, v))
			breaches[i] =
				breach_alone(job, ANY_START, charge = least_charge(job, c, v));
		if (is_usable(v, EVER) && breaches[i].verdict < IMPOSSIBLE)
			only = open++ ? (struct charge){ c } : charge;
	}
	for (size_t i = 0; i < c->variant_count && (job->count == 1 || !open); i++)
		impose(job, &c->variants[i], breaches[i], ACCEPTS_IF_IT_FITS);
	return only;
}

bool check_least_usage(struct job *job)
{
	if (!rc_enforces_limits(job->view))
		return true;

	struct charge *charges = rc_alloc(job->arena, job->count, sizeof *charges);
	for (size_t i = 0; i < job->count; i++)
		charges[i] = bar_by_least(job, &job->components[i]);
	for (size_t i = 1; i < job->count; i++) {
		struct breach breach = worst_breach(job, ANY_START, charges, job->count, i);

		if (breach.verdict == IMPOSSIBLE)
			return find(job, IMPOSSIBLE, "%s %s", breach.who, breach.why);
	}
	return true;
}

/* Whether the same share of either node comes to the same amount of what is limited. */
static bool cost_alike(const struct variant *v, const struct limit *limit, const struct rc_nodes *a,
		       const struct rc_nodes *b)
{
	const char *gres = is_on(limit, "billing") ? "gpu" : rc_after(limit->name, "gres/");

	if (v->whole_nodes && gres && rc_gres_count(a, gres) != rc_gres_count(b, gres))
		return false;
	if (rc_choice("cpu|mem|billing", limit->name) < 0)
		return true;
	if (v->all_memory && !is_on(limit, "cpu") && a->ram_bytes != b->ram_bytes)
		return false;
	return a->threads == b->threads && ((!v->whole_nodes && v->unit != SOCKETS) ||
					    (a->cpus == b->cpus && a->sockets == b->sockets));
}

/* Whether another number of nodes, such as a busy cluster gives, could keep within the limit. */
static bool count_matters(const struct job *job, const struct component *c,
			  const struct limit *limit, const struct rc_nodes *node)
{
	const struct variant *v = c->chosen;
	bool by_tasks =
		!v->whole_nodes && v->tasks && v->node_cpus <= v->task_cpus && !v->cpus_per_gpu &&
		(v->unit == CPUS || (v->unit == CORES && v->task_cpus % node->threads == 0));

	if (v->min_nodes == v->max_nodes ||
	    (!v->tasks && !v->needs.of[1] && v->wanted_nodes == v->min_nodes))
		return false;
	if (limit->kind == RC_EACH_NODE)
		return true;
	if ((is_on(limit, "cpu") && by_tasks) || rc_after(limit->name, "license/") ||
	    (rc_after(limit->name, "gres/") && !v->whole_nodes && !c->resource_count))
		return false;
	return limit->kind == RC_LEAST || c->given.nodes > fewest_alone(job, v);
}

/* Whether the limit is broken on any nodes that suit, as it is on those that Slurm picks. */
static bool is_inevitable(const struct job *job, const struct component *c,
			  const struct limit *limit)
{
	const struct rc_nodes *first = NULL;

	for (size_t s = 0; s < job->segment_count; s++) {
		if (!c->chosen->offers[EVER].at[s])
			continue;
		first = first ? first : job->segments[s].node;
		if (!cost_alike(c->chosen, limit, first, job->segments[s].node))
			return false;
	}
	return first && !count_matters(job, c, limit, first);
}

static struct breach breach_as_given(struct job *job, const struct charge *charges, size_t own)
{
	struct breach breach = worst_breach(job, START, charges, job->count, own);
	bool alone = strcmp(breach.who ? breach.who : "", called(job, charges[own].c)) == 0;

	if (breach.verdict == IMPOSSIBLE &&
	    (!alone || (job->count > 1 && charges[own].c->variant_count > 1) ||
	     !is_inevitable(job, charges[own].c, &breach.limit)))
		breach.verdict = STALLS;
	return breach;
}

/* No variant is left for which the planner finds nodes. */
static bool report_bars(struct job *job, const struct component *c)
{
	const struct variant *end = c->variants + c->variant_count;
	enum verdict verdict = IMPOSSIBLE;

	for (const struct variant *v = c->variants; v < end; v++)
		if (v->bar.verdict == STALLS || may_fit(job, v))
			verdict = STALLS;
	for (const struct variant *v = c->variants; v < end; v++)
		if (!is_usable(v, EVER))
			find(job, verdict, "%s %s", called(job, c), v->bar.why);
	return false;
}

bool check_each_allocation(struct job *job)
{
	struct component *c = job->components;
	bool limited = false, barred = false;

	for (size_t i = 0; job->count == 1 && i < c->variant_count && !limited; i++)
		limited = has_limits(job, &c->variants[i]);
	while (limited && (!run_planner(job, NOW) || !run_planner(job, EVER))) {
		struct variant *v = &c->variants[c->chosen - c->variants];
		struct charge charge = given_charge(job, c);
		enum verdict before = v->bar.verdict;

		impose(job, v, breach_as_given(job, &charge, 0), ACCEPTS_IF_IT_FITS);
		if (v->bar.verdict == before)
			return true;
		barred = true;
	}
	return !barred || report_bars(job, c);
}

static bool check_charges(struct job *job,
			  struct charge (*charge_of)(const struct job *, const struct component *))
{
	struct charge *charges = rc_alloc(job->arena, job->count, sizeof *charges);

	for (size_t i = 0; i < job->count; i++) {
		charges[i] = charge_of(job, &job->components[i]);

		struct breach breach = breach_as_given(job, charges, i);
		if (breach.verdict)
			return find(job, breach.verdict, "%s %s", breach.who, breach.why);
	}
	return true;
}

bool check_joint_allocation(struct job *job)
{
	return job->count == 1 || !rc_enforces_limits(job->view) ||
	       (check_charges(job, given_charge) && check_charges(job, trial_charge));
}
