/*
 * Which limits hold for a variant: those of its first QOS, then its second, then its associations.
 */
#include "rc-check-hetjob/limits/breach.h"

int64_t scaled(int64_t amount, int64_t millionths)
{
	if (millionths < 0)
		return amount;
	return rc_plus(rc_times(amount / RC_UNIT_FACTOR, millionths),
		       rc_times(amount % RC_UNIT_FACTOR, millionths) / RC_UNIT_FACTOR);
}

static struct limit limit_from(const struct rc_limits *limits, enum rc_limit_kind kind,
			       const struct rc_item *item)
{
	const struct rc_item *spent =
		kind == RC_BUDGET ? rc_list_find(&limits->spent, item->text) : NULL;

	return (struct limit){ .kind = kind,
			       .name = item->text,
			       .amount = item->number,
			       .spent = spent ? spent->number : RC_UNSET };
}

/* Under Relative, an amount is a percentage of the QOS's partition, or else of the cluster. */
static int64_t absolute(const struct job *job, const struct variant *v, const struct limit *limit)
{
	int64_t unit = is_on(limit, "mem") ? RC_MIB : 1;
	bool of_partition = limit->qos == rc_qos_named(job->view, v->partition->qos);
	int64_t total = total_of(job, of_partition ? v->partition : NULL, limit->name) / unit;

	return rc_times(total, rc_min(100, limit->amount / unit)) / 100 * unit;
}

static void each_of_qos(const struct job *job, const struct variant *v, const struct rc_qos *qos,
			limit_visitor *visit, void *data)
{
	for (enum rc_limit_kind kind = 0; qos && kind < RC_LIMIT_KINDS; kind++) {
		for (size_t i = 0; i < qos->limits.of[kind].len; i++) {
			const struct rc_item *item = &qos->limits.of[kind].items[i];
			struct limit limit = limit_from(&qos->limits, kind, item);

			if (item != rc_qos_limit(v->qos, kind, item->text))
				continue;
			limit.qos = qos;
			if (rc_listed(qos->flags, "Relative") && is_on_tres(&limit))
				limit.amount = absolute(job, v, &limit);
			visit(&limit, data);
		}
	}
}

/* A limit on all jobs together holds at every level.  Of the others, the nearest counts. */
static bool is_replaced(const struct job *job, const struct variant *v, const struct limit *limit)
{
	enum rc_limit_kind kind = limit->kind;

	if (rc_qos_limit(v->qos, kind, limit->name) ||
	    (kind == RC_EACH_USER && rc_qos_limit(v->qos, RC_EACH_ACCOUNT, limit->name)))
		return true;
	if (kind == RC_GROUP || kind == RC_BUDGET || kind == RC_GROUP_RUNNING)
		return false;
	for (const struct rc_association *a = v->association; a != limit->association;
	     a = parent_of(job, a))
		if (rc_list_find(&a->limits.of[kind], limit->name))
			return true;
	return false;
}

/* That of the first QOS that has one; or RC_UNSET, if the record does not say. */
static int64_t limit_factor(const struct job *job, const struct variant *v)
{
	const struct rc_qos *const both[] = { v->qos.first, v->qos.second, NULL };

	for (size_t i = 0; both[i]; i++) {
		if (both[i]->limit_millionths > 0)
			return both[i]->limit_millionths;
		if (both[i]->limit_millionths == RC_UNSET && !is_by_hand(job->view))
			return RC_UNSET;
	}
	return RC_UNIT_FACTOR;
}

static void each_of_association(const struct job *job, const struct variant *v,
				const struct rc_association *a, limit_visitor *visit, void *data)
{
	for (enum rc_limit_kind kind = 0; kind < RC_LIMIT_KINDS; kind++) {
		for (size_t i = 0; i < a->limits.of[kind].len; i++) {
			struct limit limit =
				limit_from(&a->limits, kind, &a->limits.of[kind].items[i]);

			limit.association = a;
			if ((kind == RC_GROUP || kind == RC_EACH_JOB) && is_on_tres(&limit)) {
				int64_t factor = limit_factor(job, v);

				limit.amount = scaled(limit.amount, factor);
				limit.lacks_factor = factor == RC_UNSET;
			}
			if (!is_replaced(job, v, &limit))
				visit(&limit, data);
		}
	}
}

void each_limit(const struct job *job, const struct variant *v, limit_visitor *visit, void *data)
{
	const struct rc_association *a = v->association;

	if (!rc_enforces_limits(job->view))
		return;
	each_of_qos(job, v, v->qos.first, visit, data);
	each_of_qos(job, v, v->qos.second, visit, data);
	for (int depth = 0; a && depth < MAX_ACCOUNT_DEPTH; depth++, a = parent_of(job, a))
		each_of_association(job, v, a, visit, data);
}

static void note(const struct limit *limit, void *found)
{
	*(bool *)found = limit != NULL;
}

bool has_limits(const struct job *job, const struct variant *v)
{
	bool found = false;

	each_limit(job, v, note, &found);
	return found;
}
