/* Holds a component to its limits, each summed over the components or not, as Slurm does. */
#include "rc-check-hetjob/limits/breach.h"
#include "core/text.h"

struct inquiry {
	struct job *job;
	enum occasion occasion;
	const struct charge *charges, *end, *own;
	struct breach worst;
};

static bool at_submission(const struct inquiry *a)
{
	return a->occasion <= AS_ONE_JOB;
}

/* Before 26.05, either of these in the first QOS hides both in the second from DenyOnLimit. */
static bool is_hidden(const struct inquiry *a, const struct limit *limit)
{
	const struct rc_qos *first = a->own->v->qos.first;

	return a->job->asker->release < 2605 && limit->qos && limit->qos != first &&
	       limit->kind <= RC_EACH_USER &&
	       (rc_list_find(&first->limits.of[RC_GROUP], limit->name) ||
		rc_list_find(&first->limits.of[RC_EACH_USER], limit->name));
}

static bool applies(const struct inquiry *a, const struct limit *limit)
{
	const struct duration *time = &a->charges->c->time;

	if (is_on(limit, "submitted"))
		return a->occasion == SUBMISSION;
	if (a->occasion == AS_ONE_JOB && time->is_open && time->minutes == ENDLESS_MINUTES &&
	    (limit->kind >= RC_JOB_MINUTES || is_on(limit, "time")))
		return false;
	if (at_submission(a))
		return rc_qos_has_flag(a->own->v->qos, "DenyOnLimit") && !is_on(limit, "jobs") &&
		       !is_hidden(a, limit);
	if (is_on(limit, "time") && limit->kind == RC_EACH_JOB)
		return !a->own->c->time.is_open;
	if (a->occasion == QUEUE)
		return !is_on_tres(limit) || (is_on(limit, "node") && limit->kind <= RC_EACH_JOB);
	return a->occasion != ANY_START || limit->kind != RC_LEAST;
}

static bool is_under(const struct job *job, const struct rc_association *a,
		     const struct rc_association *above)
{
	for (int depth = 0; a && a != above && depth < MAX_ACCOUNT_DEPTH; depth++)
		a = parent_of(job, a);
	return a == above;
}

static bool shares(const struct inquiry *a, const struct limit *limit, const struct charge *other)
{
	const struct variant *v = other->v;
	const char *account = a->own->c->account;

	if (!limit->qos)
		return limit->kind == RC_EACH_USER
			       ? v->association == a->own->v->association
			       : is_under(a->job, v->association, limit->association);
	return (v->qos.first == limit->qos || v->qos.second == limit->qos) &&
	       ((limit->kind != RC_EACH_ACCOUNT && limit->kind != RC_ACCOUNT_RUNNING) ||
		(account && other->c->account && strcmp(other->c->account, account) == 0));
}

/*
 * When 26.05 tries a request, it adds nothing up for an account, and counts submitted jobs afresh
 * after the first component.
 */
static bool counts_with(const struct inquiry *a, const struct limit *limit,
			const struct charge *other)
{
	if (other == a->own)
		return true;
	if (!other->v || is_on(limit, "time"))
		return false;
	if (a->occasion == AS_ONE_JOB)
		return other->v->association == a->own->v->association;
	if (other > a->own || (limit->kind >= RC_EACH_JOB && limit->kind <= RC_JOB_MINUTES))
		return false;
	if (a->occasion == REQUEST && limit->association && !limit->association->user)
		return false;
	if (a->occasion == SUBMISSION &&
	    (!is_on(limit, "submitted") || (other == a->charges && a->job->asker->release >= 2605 &&
					    (!limit->qos || limit->qos == other->v->own_qos))))
		return false;
	return shares(a, limit, other);
}

/* The backfill scheduler tries min_time against minutes of TRES, but not against wall time. */
static int64_t minutes_of(const struct inquiry *a, const struct limit *limit,
			  const struct charge *charge)
{
	const struct rc_qos *qos = charge->v->own_qos;
	const struct component *c = a->occasion == AS_ONE_JOB ? a->charges->c : charge->c;
	int64_t minutes = c->time.minutes;

	if (at_submission(a))
		return minutes;
	if (a->occasion != REQUEST && is_on_tres(limit) && rc_has(&c->request, RC_MIN_TIME))
		minutes = least_minutes(c);
	if (!qos || (charge == a->own && !rc_listed(qos->flags, "UsageFactorSafe")))
		return minutes;
	return rc_min(ENDLESS_MINUTES, scaled(minutes, qos->usage_millionths));
}

static int64_t part_of(const struct inquiry *a, const struct limit *limit,
		       const struct charge *charge)
{
	if (is_on(limit, "jobs"))
		return 1;
	if (is_on(limit, "submitted"))
		return rc_max(1, charge->c->array_tasks);
	if (is_on(limit, "time"))
		return minutes_of(a, limit, charge) * RC_MINUTE;
	return rc_times(amount_in(charge->tres, limit->name),
			limit->kind >= RC_JOB_MINUTES ? minutes_of(a, limit, charge) : 1);
}

/* Slurm judges a limit for each node by the mean, in whole MiB. */
static int64_t mean_of(const struct inquiry *a, const struct limit *limit, int64_t amount)
{
	int64_t nodes = 0, unit = is_on(limit, "mem") ? RC_MIB : 1;

	for (const struct charge *charge = a->charges; charge < a->end; charge++)
		if (counts_with(a, limit, charge))
			nodes = rc_plus(nodes, amount_in(charge->tres, "node"));
	if (a->occasion == ANY_START)
		nodes = rc_min(count_suitable(a->job, a->own->v), a->own->v->max_nodes);
	return amount / unit / rc_max(1, nodes) * unit;
}

/* Without `safe`, a job starts as long as anything is left. */
static enum verdict judge_budget(const struct inquiry *a, struct excess *excess)
{
	const struct limit *limit = excess->limit;
	const struct rc_config *config = a->job->view->config;
	const struct rc_qos *own = a->own->v->own_qos;
	bool is_free = own && own->usage_millionths == 0 && is_on_tres(limit);
	int64_t spent = is_free || a->occasion == REQUEST ? 0 : limit->spent,
		needed = rc_listed(config->enforce, "safe") ? excess->amount
							    : rc_min(1, excess->amount);

	if (needed > limit->amount)
		return IMPOSSIBLE;
	if (needed && spent == RC_UNSET)
		find(a->job, UNCHECKED,
		     "%s has %s, and the record does not say how much is spent (add the output of scontrol show assoc_mgr)",
		     owner_text(a->job, limit), setting_name(limit));
	excess->exhausted = needed && spent > limit->amount - needed;
	if (!excess->exhausted)
		return STARTS;
	return config->keeps_usage || (limit->qos && rc_listed(limit->qos->flags, "NoDecay"))
		       ? IMPOSSIBLE
		       : WAITS;
}

static enum verdict judge_amount(const struct inquiry *a, struct excess *excess)
{
	const struct limit *limit = excess->limit;

	if (limit->kind == RC_EACH_NODE)
		excess->amount = mean_of(a, limit, excess->amount);
	if (limit->kind == RC_BUDGET && !at_submission(a))
		return judge_budget(a, excess);
	return (limit->kind == RC_LEAST ? excess->amount < limit->amount
					: excess->amount > limit->amount)
		       ? IMPOSSIBLE
		       : STARTS;
}

/* A limit proves nothing if a QOS that the record does not show could replace it. */
static bool is_sure(const struct inquiry *a, const struct limit *limit)
{
	const struct rc_cluster *cluster = &a->job->view->cluster;
	bool guessed = a->own->c->qos_is_guess;

	if (limit->qos)
		return !guessed || a->own->v->partition->qos;
	if (limit->lacks_factor)
		return false;
	if (!cluster->qos.len)
		return is_by_hand(a->job->view);
	rc_each (const struct rc_qos, qos, cluster->qos)
		if (guessed && rc_list_find(&qos->limits.of[limit->kind], limit->name))
			return false;
	return true;
}

/* A record of 0.1.0 does not say whether a partition has weights. */
static bool is_countable(const struct inquiry *a, const struct limit *limit)
{
	if (is_on(limit, "billing") && !a->own->v->partition->billing.len &&
	    !a->job->view->config->scheduler_options.items)
		return find(a->job, UNCHECKED,
			    "%s has a limit on billing, and the record lacks TRESBillingWeights",
			    owner_text(a->job, limit));
	if (rc_after(limit->name, "bb/") && rc_has(&a->own->c->request, RC_BURST_BUFFER))
		return find(a->job, UNCHECKED, "%s has a limit on %.80s, which is not modelled",
			    owner_text(a->job, limit), limit->name);
	return true;
}

static void check_limit(const struct limit *limit, void *data)
{
	struct inquiry *a = data;
	struct excess excess = { limit, a->own, a->occasion };
	size_t members[RC_MAX_COMPONENTS];

	if (!applies(a, limit) || !is_countable(a, limit))
		return;
	for (const struct charge *charge = a->charges; charge < a->end; charge++) {
		int64_t part = counts_with(a, limit, charge) ? part_of(a, limit, charge) : 0;

		if (part || charge == a->own)
			members[excess.components++] = (size_t)(charge->c - a->job->components);
		excess.amount = rc_plus(excess.amount, part);
	}

	enum verdict verdict = judge_amount(a, &excess);
	if (verdict && !is_sure(a, limit))
		verdict = UNKNOWN;
	if (verdict > a->worst.verdict)
		a->worst = (struct breach){ verdict, *limit,
					    list_of(a->job, members, excess.components),
					    excess_text(a->job, &excess) };
}

struct breach worst_breach(struct job *job, enum occasion occasion, const struct charge *charges,
			   size_t count, size_t own)
{
	struct inquiry a = { job, occasion, charges, charges + count, charges + own };

	if (a.own->v)
		each_limit(job, a.own->v, check_limit, &a);
	return a.worst;
}
