/* QOS and association limits, each summed over the components or not, as Slurm does. */
#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/limits/limits.h"

enum basis { REQUESTED, LEAST, PLACED };

struct audit {
	struct job *job;
	enum basis basis;
	struct rc_list *usage; /* of each component */
};

/* One limit, as it applies to one component. */
struct limit {
	const struct component *c;
	const struct rc_qos *qos;                 /* that sets it, or else */
	const struct rc_association *association; /* this one does */
	enum rc_limit_kind kind;
	const struct rc_item *item;
};

static const struct variant *variant_of(const struct audit *audit, const struct component *c)
{
	return audit->basis == PLACED ? c->chosen : c->variants;
}

static int64_t used(const struct audit *audit, const struct component *c, const char *name)
{
	const struct rc_item *item = rc_list_find(&audit->usage[c - audit->job->components], name);

	return item ? item->number : 0;
}

static bool is_under(const struct job *job, const struct rc_association *a,
		     const struct rc_association *above)
{
	for (int depth = 0; a && a != above && depth < MAX_ACCOUNT_DEPTH; depth++)
		a = parent_of(job, a);
	return a == above;
}

static bool counts_with(const struct audit *audit, const struct limit *limit,
			const struct component *other)
{
	const struct variant *own = variant_of(audit, limit->c), *v = variant_of(audit, other);

	if (other == limit->c)
		return true;
	if (audit->basis == REQUESTED)
		return v->association == own->association;
	if (limit->kind >= RC_EACH_JOB || (audit->basis == LEAST && other->variant_count > 1))
		return false;
	if (!limit->qos)
		return limit->kind == RC_GROUP
			       ? is_under(audit->job, v->association, limit->association)
			       : v->association == own->association;
	return (v->qos.first == limit->qos || v->qos.second == limit->qos) &&
	       (limit->kind != RC_EACH_ACCOUNT || (other->account && limit->c->account &&
						   strcmp(other->account, limit->c->account) == 0));
}

static const char *amount_text(struct rc_arena *arena, const char *name, int64_t amount)
{
	static const char *const nouns[] = { "CPUs", "nodes", "running jobs", "submitted jobs" };
	int noun = rc_choice("cpu|node|jobs|submitted", name);

	if (strcmp(name, "mem") == 0)
		return rc_format(arena, "%s of memory", size_text(arena, amount));
	if (strcmp(name, "time") == 0)
		return minutes_text(arena, amount / RC_MINUTE);
	return rc_format(arena, "%" PRId64 " %s%s", amount, noun < 0 ? "of " : "",
			 noun < 0 ? name : nouns[noun]);
}

/* A limit proves nothing if a QOS that the record does not show could replace it. */
static bool is_sure(const struct audit *audit, const struct limit *limit)
{
	const struct rc_array *all = &audit->job->view->cluster.qos;

	if (limit->qos)
		return !limit->c->qos_is_guess || variant_of(audit, limit->c)->partition->qos;
	if (!all->len)
		return !audit->job->view->cluster.config.len;
	rc_each (const struct rc_qos, qos, *all)
		if (limit->c->qos_is_guess &&
		    rc_list_find(&qos->limits.of[limit->kind], limit->item->text))
			return false;
	return true;
}

static bool report(const struct audit *audit, const struct limit *limit, const size_t *members,
		   size_t count, int64_t amount)
{
	static const char *const scopes[] = { "in all", "a user",    "an account",
					      "a job",  "on a node", "at the least" };
	struct job *job = audit->job;
	const struct rc_association *a = limit->association;
	const char *name = limit->item->text, *owner = limit->qos ? "QOS"
						       : a->user  ? "user"
								  : "account";
	enum verdict verdict = audit->basis == PLACED  ? STALLS
			       : is_sure(audit, limit) ? IMPOSSIBLE
						       : UNKNOWN;

	return find(job, verdict, "%s %s %s, and %s %s %s %s %s%s", list_of(job, members, count),
		    audit->basis == PLACED ? "would be given"
		    : count > 1            ? "need"
					   : "needs",
		    amount_text(job->arena, name, amount), owner,
		    limit->qos ? limit->qos->name
		    : a->user  ? a->user
			       : a->account,
		    limit->kind == RC_LEAST ? "takes" : "allows",
		    amount_text(job->arena, name, limit->item->number), scopes[limit->kind],
		    audit->basis == REQUESTED && count > 1
			    ? " (with DenyOnLimit, components count as one job)"
			    : "");
}

static int64_t most_alone(const struct job *job, const struct variant *v)
{
	return rc_max(1, rc_min(count_suitable(job, v), v->max_nodes));
}

static bool check_limit(const struct audit *audit, const struct limit *limit)
{
	struct job *job = audit->job;
	const char *name = limit->item->text;
	size_t members[RC_MAX_COMPONENTS], count = 0;
	int64_t amount = 0;

	if (rc_choice("cpu|mem|node|jobs|submitted|time", name) < 0 && !rc_after(name, "gres/") &&
	    !rc_after(name, "license/"))
		find(job, UNCHECKED, "there is a limit on %.80s, which is not modelled", name);
	if (strcmp(name, "submitted") == 0 && rc_has(&limit->c->request, RC_ARRAY))
		find(job, UNCHECKED,
		     "each task of the array counts against a limit on submitted jobs, which is not modelled");
	if (audit->basis == REQUESTED &&
	    (limit->kind > RC_EACH_JOB || rc_choice("jobs|time", name) >= 0))
		return true;
	for (size_t i = 0; i < job->count && amount <= limit->item->number; i++) {
		int64_t part = used(audit, &job->components[i], name);

		if ((part || &job->components[i] == limit->c) &&
		    counts_with(audit, limit, &job->components[i])) {
			members[count++] = i;
			amount = rc_plus(amount, part);
		}
	}
	if (limit->kind == RC_EACH_NODE) /* Slurm judges the mean */
		amount /= audit->basis == PLACED ? used(audit, limit->c, "node")
						 : most_alone(job, variant_of(audit, limit->c));
	if (limit->kind == RC_LEAST)
		return audit->basis != PLACED || amount >= limit->item->number ||
		       report(audit, limit, members, count, amount);
	return amount <= limit->item->number || report(audit, limit, members, count, amount);
}

/* A limit set in the first QOS replaces the same in the second, and either replaces the
 * associations'. */
static bool check_kind(const struct audit *audit, const struct component *c,
		       enum rc_limit_kind kind)
{
	const struct variant *v = variant_of(audit, c);
	const struct rc_association *a = v->association;
	struct rc_list nearer = { 0 };
	const struct rc_qos *both[] = { v->qos.first, v->qos.second };

	for (size_t q = 0; q < RC_LENGTH(both); q++) {
		for (size_t i = 0; both[q] && i < both[q]->limits.of[kind].len; i++) {
			const struct rc_item *item = &both[q]->limits.of[kind].items[i];

			if (item == rc_qos_limit(v->qos, kind, item->text) &&
			    !check_limit(audit, &(struct limit){ c, both[q], NULL, kind, item }))
				return false;
		}
	}
	for (int depth = 0; a && depth < MAX_ACCOUNT_DEPTH; depth++, a = parent_of(audit->job, a)) {
		for (size_t i = 0; i < a->limits.of[kind].len; i++) {
			const struct rc_item *item = &a->limits.of[kind].items[i];

			if (rc_qos_limit(v->qos, kind, item->text) ||
			    rc_list_find(&nearer, item->text))
				continue;
			if (!check_limit(audit, &(struct limit){ c, NULL, a, kind, item }))
				return false;
			if (kind != RC_GROUP) /* those hold at every level; of the others, the
						 nearest counts */
				rc_list_add(audit->job->arena, &nearer, item->text, 0);
		}
		if (a->limits.on_usage)
			find(audit->job, UNCHECKED,
			     "account %s has limits on accrued usage, which is not modelled",
			     a->account);
	}
	return true;
}

static bool applies(const struct audit *audit, const struct component *c)
{
	const struct variant *v = variant_of(audit, c);
	const struct rc_qos *both[] = { v->qos.first, v->qos.second };

	for (size_t q = 0; q < RC_LENGTH(both); q++)
		if (both[q] && both[q]->limits.on_usage)
			find(audit->job, UNCHECKED,
			     "QOS %s has limits on accrued usage, which is not modelled",
			     both[q]->name);
	return audit->basis == PLACED ||
	       (c->variant_count == 1 &&
		(audit->basis == LEAST || rc_qos_has_flag(v->qos, "DenyOnLimit")));
}

static bool audit_job(struct job *job, enum basis basis)
{
	static struct rc_list (*const measures[])(struct job *, const struct component *) = {
		requested_usage, least_usage, placed_usage
	};
	struct audit audit = { job, basis, rc_alloc(job->arena, job->count, sizeof *audit.usage) };

	for (size_t i = 0; i < job->count; i++)
		audit.usage[i] = measures[basis](job, &job->components[i]);
	for (const struct component *c = job->components; c < job->components + job->count; c++)
		for (enum rc_limit_kind kind = 0; kind <= RC_LEAST && applies(&audit, c); kind++)
			if (!check_kind(&audit, c, kind))
				return false;
	return true;
}

bool check_limits(struct job *job, bool as_placed)
{
	return !rc_enforces_limits(job->view) ||
	       (as_placed ? audit_job(job, PLACED)
			  : audit_job(job, LEAST) && audit_job(job, REQUESTED));
}
