/* The limits that QOS put on a job. */
#include "rc-glue/publish/rules.h"

/* The job's QOS may be NULL. */
static int64_t limit_under(const struct rules *rules, const struct rc_qos *qos,
			   enum rc_limit_kind kind, const char *name)
{
	const struct rc_item *limit =
		rc_qos_limit(rc_qos_in(rules->view, rules->partition, qos), kind, name);

	return limit && rc_enforces_limits(rules->view) ? limit->number : RC_UNSET;
}

bool lifts_time_limit(const struct rc_qos *qos)
{
	return qos && rc_listed(qos->flags, "PartitionTimeLimit");
}

/* One job alone is bound by the limits on all of a user's or a group's jobs too. */
static int64_t tightest_under(const struct rules *rules, const struct rc_qos *qos, bool per_node,
			      const char *name)
{
	int64_t limit = RC_UNSET;

	for (enum rc_limit_kind kind = RC_GROUP; kind <= RC_EACH_NODE; kind++)
		if ((kind == RC_EACH_NODE) == per_node)
			limit = tighter(limit, limit_under(rules, qos, kind, name));
	if (strcmp(name, "time") == 0 && !lifts_time_limit(qos))
		limit = tighter(limit, rules->partition->max_seconds);
	return limit;
}

static int64_t most_generous(const struct rules *rules, bool per_node, const char *name)
{
	int64_t most = RC_UNSET;

	rc_each (const struct rc_qos, qos, rules->view->cluster.qos) {
		if (!rc_allows_qos(rules->partition, qos->name))
			continue;

		int64_t limit = tightest_under(rules, qos, per_node, name);
		if (limit < 0)
			return RC_UNSET;
		most = rc_max(most, limit);
	}
	return most < 0 ? tightest_under(rules, NULL, per_node, name) : most;
}

static int64_t qos_limit(const struct rules *rules, bool per_node, const char *name)
{
	const struct rc_item *usual =
		rules->usual
			? rc_list_find(per_node ? &rules->usual->node : &rules->usual->job, name)
			: NULL;

	return tighter(most_generous(rules, per_node, name), usual ? usual->number : RC_UNSET);
}

int64_t job_limit(const struct rules *rules, const char *name)
{
	return qos_limit(rules, false, name);
}

int64_t node_limit(const struct rules *rules, const char *name)
{
	return qos_limit(rules, true, name);
}

int64_t shared_limit(const struct rules *rules, const char *name)
{
	return limit_under(rules, NULL, RC_GROUP, name);
}

struct rules rules_of(const struct census *census, const struct rc_partition *partition,
		      const struct usual *usual)
{
	struct rules rules = { census, census->view, partition, usual };

	rules.cpus = job_limit(&rules, "cpu");
	rules.node_cpus = tighter(rules.cpus, node_limit(&rules, "cpu"));
	rules.node_bytes = node_limit(&rules, "mem");
	return rules;
}
