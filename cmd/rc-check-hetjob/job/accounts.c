/* Which association and which QOS a component runs under.  An error that is a refusal is a doubt.
 */
#include <stdlib.h>
#include <strings.h>

#include "rc-check-hetjob/job/findings.h"

static bool same(const char *a, const char *b)
{
	return a && b && strcasecmp(a, b) == 0;
}

static int by_name_then_number(const void *left, const void *right)
{
	const struct rc_item *a = left, *b = right;
	int order = strcasecmp(a->text, b->text);

	return order ? order : (a->number > b->number) - (a->number < b->number);
}

void index_associations(struct asker *asker, struct rc_arena *arena)
{
	const struct rc_association *all = asker->view->cluster.associations.items;

	for (size_t i = 0; i < asker->view->cluster.associations.len; i++)
		if (!all[i].user || same(all[i].user, asker->user))
			rc_list_add(arena, all[i].user ? &asker->own : &asker->accounts,
				    all[i].account, (int64_t)i);
	if (asker->accounts.len)
		qsort(asker->accounts.items, asker->accounts.len, sizeof(struct rc_item),
		      by_name_then_number);
}

static const struct rc_association *association_at(const struct job *job, struct rc_list index,
						   size_t i)
{
	return (const struct rc_association *)job->view->cluster.associations.items +
	       index.items[i].number;
}

const struct rc_association *parent_of(const struct job *job, const struct rc_association *child)
{
	const char *name = child->user ? child->account : child->parent;
	struct rc_list accounts = job->asker->accounts;
	size_t low = 0, high = name ? accounts.len : 0;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcasecmp(accounts.items[middle].text, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < accounts.len && same(accounts.items[low].text, name); low++)
		if (association_at(job, accounts, low) != child)
			return association_at(job, accounts, low);
	return NULL;
}

/* The user's default account, or the only one; NULL if that cannot be told. */
static const char *default_account(const struct job *job)
{
	const char *only = NULL;
	bool several = false;

	for (size_t i = 0; i < job->asker->own.len; i++) {
		const struct rc_association *a = association_at(job, job->asker->own, i);

		if (a->is_default)
			return a->account;
		several |= only && !same(only, a->account);
		only = a->account;
	}
	return several ? NULL : only;
}

static bool find_association(struct job *job, struct component *c, struct variant *v,
			     struct rc_error *err)
{
	const struct rc_config *config = job->view->config;
	const char *user = job->asker->user ? job->asker->user : "(unknown)";
	struct rc_list own = job->asker->own;

	if (!c->account && !(c->account = default_account(job)) && own.len)
		return rc_refuse(
			err,
			"has no account, and the record does not say which is the default of %s (give --account)",
			user);
	for (size_t i = 0; i < own.len; i++) {
		const struct rc_association *a = association_at(job, own, i);

		if (same(a->account, c->account) &&
		    (a->partition ? same(a->partition, v->partition->name) : !v->association))
			v->association = a;
	}
	if (v->association ||
	    (job->view->cluster.config.len && !rc_listed(config->enforce, "associations")))
		return true;
	rc_error_set(err, "needs an association of user %.80s%s%.80s, and the record has none",
		     user, c->account ? " with account " : "", c->account ? c->account : "");
	err->refusal = !job->asker->user || !job->view->cluster.config.len ||
		       rc_listed(config->private_data, "users") ||
		       rc_listed(config->private_data, "usage") ||
		       rc_listed(config->private_data, "accounts");
	return false;
}

static bool find_qos(struct job *job, struct component *c, struct variant *v, const char **name,
		     struct rc_error *err)
{
	const struct rc_association *a = v->association;
	bool enforced = rc_listed(job->view->config->enforce, "qos");

	if (*name && strchr(*name, ','))
		return rc_refuse(err, "has a list of QOS, which is not modelled");
	c->qos_is_guess = !*name && !(a && a->qos.items) && job->view->cluster.qos.len > 1;
	if (!*name)
		*name = a && a->default_qos                    ? a->default_qos
			: a && a->qos.items && a->qos.len == 1 ? a->qos.items[0].text
							       : "normal";

	const struct rc_qos *own = rc_qos_named(job->view, *name);
	if (enforced && rc_has(&c->request, RC_QOS) && !own && job->view->cluster.qos.len)
		return rc_fail(err, "names QOS %.80s, which the cluster lacks", *name);
	if (enforced && a && a->qos.len && !rc_listed(a->qos, *name))
		return rc_fail(err, "needs QOS %.80s, which %s may not use with account %s", *name,
			       a->user, a->account);

	v->own_qos = own;
	v->qos = rc_qos_in(job->view, v->partition, own);
	return true;
}

bool account_among(const struct job *job, const struct component *c, const struct variant *v,
		   struct rc_list list, const char *prefix)
{
	const struct rc_association *a = v->association;

	for (int depth = 0; a && depth < MAX_ACCOUNT_DEPTH; depth++, a = parent_of(job, a))
		if (rc_listed(list, rc_format(job->arena, "%s%s", prefix, a->account)))
			return true;
	return c->account && rc_listed(list, rc_format(job->arena, "%s%s", prefix, c->account));
}

static void check_allowed(struct job *job, const struct component *c, struct variant *v,
			  const char *qos)
{
	const struct rc_partition *p = v->partition;
	bool accounting = job->view->cluster.associations.len;
	struct rc_error err;

	if (!accounting && !p->allow_accounts.len && !p->allow_qos.len)
		return;
	if (p->allow_accounts.len ? !account_among(job, c, v, p->allow_accounts, "")
				  : c->account && rc_listed(p->deny_accounts, c->account))
		rc_error_set(&err, "has account %.80s, which partition %s does not allow",
			     c->account ? c->account : "(none)", p->name);
	else if (!rc_allows_qos(p, qos))
		rc_error_set(&err, "has QOS %.80s, which partition %s does not allow", qos,
			     p->name);
	else
		return;
	if (!accounting || c->qos_is_guess)
		find(job, UNKNOWN, "%s %s", called(job, c), err.text);
	else
		bar(job, v, on_breach(job, ACCEPTS), "%s", err.text);
}

bool add_account_variants(struct job *job, struct component *c, struct variant v)
{
	const char *qos = rc_text(&c->request, RC_QOS);
	bool accounting = job->view->cluster.associations.len;
	struct rc_error err;

	c->account = rc_has(&c->request, RC_ACCOUNT) ? rc_text(&c->request, RC_ACCOUNT)
						     : job->asker->account;
	if (!accounting && rc_listed(job->view->config->enforce, "limits"))
		find(job, UNCHECKED,
		     "the cluster enforces limits, and its record has no associations");
	if ((accounting && !find_association(job, c, &v, &err)) ||
	    !find_qos(job, c, &v, &qos, &err))
		return find(job, err.refusal ? UNKNOWN : REJECTED, "%s %s", called(job, c),
			    err.text);
	check_allowed(job, c, &v, qos);
	apply_bounds(job, c, &v);
	apply_memory_rules(job, c, &v);
	return add_reservation_variants(job, c, v);
}

int64_t node_limit(const struct job *job, const struct variant *v)
{
	int64_t most = INT64_MAX;

	for (enum rc_limit_kind kind = 0; kind <= RC_EACH_JOB && rc_enforces_limits(job->view);
	     kind++) {
		const struct rc_item *item = rc_qos_limit(v->qos, kind, "node");
		const struct rc_association *a = v->association;

		for (int depth = 0; !item && a && depth < MAX_ACCOUNT_DEPTH;
		     depth++, a = parent_of(job, a))
			item = rc_list_find(&a->limits.of[kind], "node");
		most = item ? rc_min(most, item->number) : most;
	}
	return most;
}
