/*
 * Which association and which QOS a component runs under.  Here rc_fail means that Slurm rejects
 * the job, and rc_refuse that the record cannot tell.
 */
#include <stdlib.h>
#include <strings.h>

#include "rc-check-hetjob/job/findings.h"

enum { MAX_QOS = 64 };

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
	rc_take_for(asker->view->shelf, asker->user);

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
			"names no account, and the record does not say which is the default of %s (give --account)",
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

/* The QOS of a job that names none.  The association may be NULL. */
static const char *default_qos(const struct rc_association *a)
{
	if (a && a->default_qos)
		return a->default_qos;
	return a && a->qos.len == 1 ? a->qos.items[0].text : "normal";
}

static bool is_partitions(const struct job *job, const struct rc_qos *qos)
{
	rc_each (const struct rc_partition, p, job->view->cluster.partitions)
		if (same(p->qos, qos->name))
			return true;
	return false;
}

static bool check_qos(const struct job *job, const struct component *c,
		      const struct rc_association *a, const char *name, struct rc_error *err)
{
	const struct rc_qos *qos = rc_qos_named(job->view, name);
	bool enforced = rc_listed(job->view->config->enforce, "qos");

	if (enforced && !qos && rc_has(&c->request, RC_QOS) && job->view->cluster.qos.len)
		return rc_fail(err, "names QOS %.80s, which the cluster lacks", name);
	if (enforced && a && a->qos.len && !rc_listed(a->qos, name))
		return rc_fail(err, "needs QOS %.80s, which %s may not use with account %s", name,
			       a->user, a->account);
	if (!qos || c->qos_is_guess)
		return true;
	if (rc_listed(qos->flags, "RequiresReservation") && !rc_has(&c->request, RC_RESERVATION))
		return rc_fail(
			err,
			"names no reservation, and QOS %.80s requires one (RequiresReservation)",
			name);
	if (rc_listed(qos->flags, "Relative") && is_partitions(job, qos))
		return rc_fail(
			err,
			"needs QOS %.80s, which no job may use, as it belongs to a partition and has the flag Relative",
			name);
	return true;
}

/* Adds it after those of no lower priority, which Slurm tries before it. */
static void rank_qos(const struct job *job, struct rc_list *names, const char *name)
{
	const struct rc_qos *qos = rc_qos_named(job->view, name);
	struct rc_item item = { name, qos ? rc_max(0, qos->priority) : 0 };
	size_t at = names->len;

	rc_list_add(job->arena, names, name, 0);
	for (; at && names->items[at - 1].number < item.number; at--)
		names->items[at] = names->items[at - 1];
	names->items[at] = item;
}

static bool list_qos(struct job *job, struct component *c, const struct rc_association *a,
		     struct rc_list *names, struct rc_error *err)
{
	const char *text = rc_text(&c->request, RC_QOS);
	struct rc_list asked = rc_split(job->arena, text ? text : default_qos(a), ",");

	c->qos_is_guess = !text && !(a && a->qos.items) && job->view->cluster.qos.len > 1;
	if (asked.len > MAX_QOS)
		return rc_refuse(err, "lists more than %d QOS, which are too many to be checked",
				 MAX_QOS);
	for (size_t i = 0; i < asked.len; i++) {
		if (!check_qos(job, c, a, asked.items[i].text, err))
			return false;
		if (!rc_listed(*names, asked.items[i].text))
			rank_qos(job, names, asked.items[i].text);
	}
	if (!text || !strchr(text, ',') ||
	    (names->len && !rc_listed(job->view->config->enforce, "qos")))
		return true;
	if (job->asker->release < 2411)
		return rc_fail(err, "has a list of QOS, which needs Slurm 24.11 or later");
	return names->len > 1 ||
	       rc_fail(err,
		       "has a list of QOS, which Slurm takes only if it names at least two different ones");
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

/* A partition's lists of accounts count only where associations are enforced. */
static bool allows_account(const struct job *job, const struct component *c,
			   const struct variant *v)
{
	const struct rc_partition *p = v->partition;

	if (job->view->cluster.config.len && !job->view->config->enforce.len)
		return true;
	if (p->allow_accounts.len)
		return account_among(job, c, v, p->allow_accounts, "");
	if (job->asker->release < USUAL_RELEASE)
		return !c->account || !rc_listed(p->deny_accounts, c->account);
	return !p->deny_accounts.len || !account_among(job, c, v, p->deny_accounts, "");
}

static void check_allowed(struct job *job, const struct component *c, struct variant *v,
			  const char *qos)
{
	const struct rc_partition *p = v->partition;
	bool accounting = job->view->cluster.associations.len;
	struct rc_error err;

	if (!accounting && !p->allow_accounts.len && !p->allow_qos.len)
		return;

	bool allowed = allows_account(job, c, v);
	v->shut_out |= !allowed;
	if (!allowed)
		rc_error_set(&err, "has account %.80s, which partition %s does not allow (%s)",
			     c->account ? c->account : "(none)", p->name,
			     p->allow_accounts.len ? "AllowAccounts" : "DenyAccounts");
	else if (!rc_allows_qos(p, qos))
		rc_error_set(&err, "has QOS %.80s%s, which partition %s does not allow (%s)", qos,
			     rc_has(&c->request, RC_QOS) ? "" : " by default", p->name,
			     p->allow_qos.len ? "AllowQos" : "DenyQos");
	else
		return;
	if (!accounting || c->qos_is_guess)
		find(job, UNKNOWN, "%s %s", called(job, c), err.text);
	else
		bar(job, v, on_breach(job, ACCEPTS), "%s", err.text);
}

static bool add_qos_variants(struct job *job, struct component *c, struct variant v,
			     const char *qos)
{
	v.own_qos = rc_qos_named(job->view, qos);
	v.qos = rc_qos_in(job->view, v.partition, v.own_qos);
	check_allowed(job, c, &v, qos);
	apply_bounds(job, c, &v);
	apply_memory_rules(job, c, &v);
	return add_reservation_variants(job, c, v);
}

bool add_account_variants(struct job *job, struct component *c, struct variant v)
{
	bool accounting = job->view->cluster.associations.len;
	struct rc_list names = { 0 };
	struct rc_error err;

	c->account = rc_has(&c->request, RC_ACCOUNT) ? rc_text(&c->request, RC_ACCOUNT)
						     : job->asker->account;
	if (!accounting && rc_listed(job->view->config->enforce, "limits"))
		find(job, UNCHECKED,
		     "the cluster enforces limits, and its record has no associations to check them by (add the output of scontrol show assoc_mgr)");
	if ((accounting && !find_association(job, c, &v, &err)) ||
	    !list_qos(job, c, v.association, &names, &err))
		return find(job, err.refusal ? UNKNOWN : REJECTED, "%s %s", called(job, c),
			    err.text);
	for (size_t i = 0; i < names.len; i++)
		if (!add_qos_variants(job, c, v, names.items[i].text))
			return false;
	return true;
}
