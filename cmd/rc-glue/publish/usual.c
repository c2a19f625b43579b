/* The limits within which every user of a partition can run a job that names no account or QOS. */
#include <strings.h>

#include "core/text.h"
#include "rc-glue/publish/rules.h"
#include "record/gres.h"

struct inquiry {
	struct rc_arena *arena;
	const struct rc_cluster_index *view;
	const struct rc_partition *partition;
	struct rc_array runs;
	struct usual usual;
};

static struct rc_limits limits_of_qos(const struct inquiry *q, struct rc_qos_pair pair,
				      const struct rc_qos *own)
{
	const struct rc_qos *const both[] = { pair.first, pair.second };
	struct rc_limits all = { 0 };

	for (size_t n = 0; n < 2 && both[n]; n++) {
		const struct rc_limits *limits = &both[n]->limits;

		all.on_usage |= limits->on_usage;
		for (enum rc_limit_kind kind = 0; kind < RC_LIMIT_KINDS; kind++)
			for (size_t i = 0; i < limits->of[kind].len; i++) {
				const struct rc_item *limit = &limits->of[kind].items[i];

				if (limit == rc_qos_limit(pair, kind, limit->text))
					add_limit(q->arena, &all, limits, kind, limit, own);
			}
	}
	return all;
}

static int64_t with_limit_factor(struct rc_qos_pair pair, int64_t amount)
{
	int64_t factor = pair.first && pair.first->limit_millionths > 0
				 ? pair.first->limit_millionths
			 : pair.second ? pair.second->limit_millionths
				       : 0;

	return factor <= 0 ? amount
			   : rc_plus(rc_times(amount / RC_UNIT_FACTOR, factor),
				     rc_times(amount % RC_UNIT_FACTOR, factor) / RC_UNIT_FACTOR);
}

/* An association's limit counts where no QOS has one of its kind. */
static struct rc_limits limits_beside(const struct inquiry *q, struct rc_qos_pair pair,
				      const struct rc_limits *limits)
{
	struct rc_limits rest = { .on_usage = limits->on_usage };

	for (enum rc_limit_kind kind = 0; kind < RC_LIMIT_KINDS; kind++)
		for (size_t i = 0; i < limits->of[kind].len; i++) {
			struct rc_item limit = limits->of[kind].items[i];

			if ((kind == RC_GROUP || kind == RC_EACH_JOB) &&
			    rc_choice("jobs|submitted|time", limit.text) < 0)
				limit.number = with_limit_factor(pair, limit.number);
			if (!rc_qos_limit(pair, kind, limit.text) &&
			    !(kind == RC_EACH_USER &&
			      rc_qos_limit(pair, RC_EACH_ACCOUNT, limit.text)))
				rc_list_add(q->arena, &rest.of[kind], limit.text, limit.number);
		}
	return rest;
}

/* Slurm rounds a job's billing down. */
static bool bills_every_job(const struct rc_partition *partition)
{
	rc_each (const struct rc_weight, weight, partition->billing)
		if (rc_choice("cpu|node", weight->name) >= 0 &&
		    weight->numerator >= weight->denominator)
			return true;
	return !partition->billing.len;
}

static bool allow_nothing(const struct inquiry *q, const struct rc_limits *limits)
{
	const char *needed = bills_every_job(q->partition) ? "jobs|submitted|time|cpu|node|billing"
							   : "jobs|submitted|time|cpu|node";

	for (enum rc_limit_kind kind = 0; kind < RC_LIMIT_KINDS; kind++)
		for (size_t i = 0; kind != RC_LEAST && i < limits->of[kind].len; i++)
			if (!limits->of[kind].items[i].number &&
			    rc_choice(needed, limits->of[kind].items[i].text) >= 0)
				return true;
	return false;
}

/* The most of a TRES that a job can be charged for each of its slots; or RC_UNSET. */
static int64_t most_for_a_slot(const struct inquiry *q, const char *name)
{
	const char *gres = rc_after(name, "gres/");
	int64_t most = 0, cap = rc_memory_rules_in(q->view, q->partition).max_per_cpu_bytes;

	if (rc_choice("cpu|node", name) >= 0)
		return 1;
	if (rc_after(name, "license/") || rc_after(name, "bb/")) /* no yes is given for those */
		return 0;
	if (!gres && strcmp(name, "mem") != 0)
		return RC_UNSET;
	rc_each (const struct run, run, q->runs) {
		int64_t amount = gres ? rc_gres_count(run->group, gres)
				      : tighter(run->group->ram_bytes, cap ? cap : RC_UNSET);

		if (amount < 0)
			return RC_UNSET;
		most = rc_max(most, amount);
	}
	return most;
}

/* Likewise.  A record of 0.1.0 does not say whether a partition has weights. */
static int64_t billing_for_a_slot(const struct inquiry *q)
{
	int64_t sum = 0;

	if (!q->partition->billing.len)
		return q->view->cluster.config.len && !q->view->config->scheduler_options.items
			       ? RC_UNSET
			       : 1;
	rc_each (const struct rc_weight, weight, q->partition->billing) {
		int64_t count = most_for_a_slot(q, weight->name);

		if (count > 0 && strcmp(weight->name, "mem") == 0)
			count = rc_divide_up(count, RC_MIB);
		if (count < 0 || __builtin_mul_overflow(count, weight->numerator, &count))
			return RC_UNSET;
		sum = rc_sum_if_known(sum, rc_divide_up(count, weight->denominator));
	}
	return sum;
}

/* Puts a limit in the terms that a share publishes, erring low.  False if that cannot be done. */
static bool express(struct inquiry *q, enum rc_limit_kind kind, struct rc_item limit,
		    int64_t usage_factor)
{
	struct rc_list *list = kind == RC_EACH_NODE ? &q->usual.node : &q->usual.job;
	bool is_billing = strcmp(limit.text, "billing") == 0;
	const char *gres = rc_after(limit.text, "gres/");

	if (kind == RC_LEAST && strcmp(limit.text, "gres/gpu") == 0) {
		q->usual.least_gpus = rc_max(q->usual.least_gpus, limit.number);
		return true;
	}
	if (kind == RC_LEAST)
		return limit.number <= (rc_choice("cpu|node", limit.text) >= 0);
	if (rc_choice("jobs|submitted", limit.text) >= 0)
		return true;
	if (kind < RC_LEAST && rc_choice("cpu|mem|node|time|gres/gpu", limit.text) >= 0) {
		tighten(q->arena, list, limit.text, limit.number);
		return true;
	}

	int64_t rate = is_billing                        ? billing_for_a_slot(q)
		       : strcmp(limit.text, "time") == 0 ? RC_MINUTE
							 : most_for_a_slot(q, limit.text);
	if (rate <= 0)
		return rate == 0;
	if (kind > RC_LEAST)
		q->usual.slot_minutes =
			tighter(q->usual.slot_minutes, limit.number / rate / usage_factor);
	else if (is_billing)
		tighten(q->arena, list, "cpu", limit.number / rate);
	else if (gres && rc_gpu_type(gres))
		tighten(q->arena, list, "gres/gpu", limit.number);
	else
		return false;
	return true;
}

static bool express_all(struct inquiry *q, const struct rc_limits *limits, const struct rc_qos *own)
{
	int64_t usage_factor =
		own && own->usage_millionths > 0 && rc_listed(own->flags, "UsageFactorSafe")
			? rc_divide_up(own->usage_millionths, RC_UNIT_FACTOR)
			: 1;
	bool all = !limits->on_usage;

	for (enum rc_limit_kind kind = 0; kind < RC_LIMIT_KINDS; kind++)
		for (size_t i = 0; i < limits->of[kind].len; i++)
			all &= express(q, kind, limits->of[kind].items[i], usage_factor);
	return all;
}

/* False if these users can run nothing here, so that they do not count. */
static bool add_users(struct inquiry *q, const struct users *users)
{
	struct rc_qos_pair pair = rc_qos_in(q->view, q->partition, users->qos);

	if (rc_enforces_limits(q->view)) {
		struct rc_limits of_qos = limits_of_qos(q, pair, users->qos),
				 rest = limits_beside(q, pair, &users->limits);

		if (allow_nothing(q, &of_qos) || allow_nothing(q, &rest))
			return false;
		q->usual.other_qos_rules |= !express_all(q, &of_qos, users->qos) ||
					    rc_qos_has_flag(pair, "Relative") ||
					    rc_qos_has_flag(pair, "RequiresReservation");
		q->usual.other_association_rules |= !express_all(q, &rest, users->qos);
	}
	q->usual.denies_qos |= !rc_allows_qos(q->partition, users->qos_name);
	if (q->partition->max_seconds >= 0 && !lifts_time_limit(users->qos))
		tighten(q->arena, &q->usual.job, "time", q->partition->max_seconds);
	return true;
}

struct usual usual_in(const struct census *census, const struct rc_partition *partition,
		      struct rc_array runs)
{
	struct inquiry q = { census->arena,
			     census->view,
			     partition,
			     runs,
			     { .slot_minutes = RC_UNSET, .least_gpus = RC_UNSET } };
	bool anybody = false;

	rc_each (const struct users, users, census->users)
		if (!users->partition || !census->view->has_partitions ||
		    strcasecmp(users->partition, partition->name) == 0)
			anybody |= add_users(&q, users);
	q.usual.other_association_rules |= !anybody;
	return q.usual;
}
