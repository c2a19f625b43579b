/* The limits that QOS and associations put on a job. */
#include "core/text.h"
#include "rc-glue/publish/rules.h"

static bool is_published(enum rc_limit_kind kind, const struct rc_item *limit)
{
	return kind <= RC_EACH_NODE && rc_choice("cpu|mem|node|time|gres/gpu", limit->text) >= 0;
}

/* A query never says yes to a job with licenses, and one job is within any count of jobs but 0. */
static bool has_other_limits(const struct rc_limits *limits)
{
	for (enum rc_limit_kind kind = 0; kind < RC_LIMIT_KINDS; kind++)
		for (size_t i = 0; i < limits->of[kind].len; i++) {
			const struct rc_item *limit = &limits->of[kind].items[i];
			bool counts_jobs = rc_choice("jobs|submitted", limit->text) >= 0;

			if (counts_jobs ? limit->number == 0
					: !is_published(kind, limit) &&
						  !rc_after(limit->text, "license/"))
				return true;
		}
	return limits->on_usage;
}

static void tighten(struct rc_arena *arena, struct rc_limits *tightest,
		    const struct rc_limits *limits)
{
	for (enum rc_limit_kind kind = 0; kind < RC_LIMIT_KINDS; kind++)
		for (size_t i = 0; i < limits->of[kind].len; i++) {
			const struct rc_item *limit = &limits->of[kind].items[i];
			struct rc_item *known = rc_list_find(&tightest->of[kind], limit->text);

			if (known)
				known->number = rc_min(known->number, limit->number);
			else if (is_published(kind, limit))
				rc_list_add(arena, &tightest->of[kind], limit->text, limit->number);
		}
}

static const char *default_qos_of(const struct rc_association *association)
{
	if (association->default_qos)
		return association->default_qos;
	return association->qos.len == 1 ? association->qos.items[0].text : "normal";
}

struct users survey_users(struct rc_arena *arena, const struct rc_cluster_index *view)
{
	bool needs_association =
		!view->cluster.config.len || rc_listed(view->config->enforce, "associations");
	const struct rc_qos **usual =
		rc_alloc(arena, view->cluster.qos.len, sizeof(struct rc_qos *));
	struct users users = { { usual } };
	struct rc_map defaults = { 0 };

	rc_each (const struct rc_association, association, view->cluster.associations) {
		if (association->user)
			rc_map_add(arena, &defaults, default_qos_of(association));
		users.has_other_rules |= association->partition && needs_association;
		if (rc_enforces_limits(view)) {
			tighten(arena, &users.tightest, &association->limits);
			users.has_other_rules |= has_other_limits(&association->limits);
		}
	}
	if (!defaults.len)
		rc_map_add(arena, &defaults, "normal");
	rc_each (const struct rc_qos, qos, view->cluster.qos)
		if (rc_map_find(&defaults, qos->name, &(size_t){ 0 }))
			usual[users.usual_qos.len++] = qos;
	return users;
}

/* The job's QOS may be NULL.  An association's limit counts where no QOS has one of its kind. */
static int64_t limit_under(const struct rules *rules, const struct rc_qos *qos,
			   enum rc_limit_kind kind, const char *name)
{
	const struct rc_item *limit =
		rc_qos_limit(rc_qos_in(rules->view, rules->partition, qos), kind, name);

	if (!limit && rules->usual)
		limit = rc_list_find(&rules->census->users.tightest.of[kind], name);
	return limit && rc_enforces_limits(rules->view) ? limit->number : RC_UNSET;
}

/* One job alone is bound by the limits on all of a user's or a group's jobs too. */
static int64_t tightest_under(const struct rules *rules, const struct rc_qos *qos, bool per_node,
			      const char *name)
{
	int64_t limit = RC_UNSET;

	for (enum rc_limit_kind kind = RC_GROUP; kind <= RC_EACH_NODE; kind++)
		if ((kind == RC_EACH_NODE) == per_node)
			limit = tighter(limit, limit_under(rules, qos, kind, name));
	if (strcmp(name, "time") == 0 && !(qos && rc_listed(qos->flags, "PartitionTimeLimit")))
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
	int64_t limit = most_generous(rules, per_node, name);

	rc_each (const struct rc_qos *const, qos, rules->census->users.usual_qos)
		if (rules->usual && rc_allows_qos(rules->partition, (*qos)->name))
			limit = tighter(limit, tightest_under(rules, *qos, per_node, name));
	return limit;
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

struct rules rules_of(const struct census *census, const struct rc_partition *partition, bool usual)
{
	struct rules rules = { census, census->view, partition, usual };

	rules.cpus = job_limit(&rules, "cpu");
	rules.node_cpus = tighter(rules.cpus, node_limit(&rules, "cpu"));
	rules.node_bytes = node_limit(&rules, "mem");
	return rules;
}

bool allows_usual_qos(const struct rules *rules)
{
	struct rc_array usual = rules->census->users.usual_qos;

	rc_each (const struct rc_qos *const, qos, usual)
		if (!rc_allows_qos(rules->partition, (*qos)->name))
			return false;
	return usual.len || rc_allows_qos(rules->partition, "normal");
}

static bool has_other_rules(const struct rc_qos *qos)
{
	return qos && (has_other_limits(&qos->limits) || rc_listed(qos->flags, "Relative") ||
		       rc_listed(qos->flags, "RequiresReservation"));
}

bool has_other_qos_rules(const struct rules *rules)
{
	bool any = has_other_rules(rc_qos_named(rules->view, rules->partition->qos));

	rc_each (const struct rc_qos *const, qos, rules->census->users.usual_qos)
		any |= has_other_rules(*qos);
	return any && rc_enforces_limits(rules->view);
}
