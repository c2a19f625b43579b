/* Which reservations a component may use, and which keep their nodes from it. */
#include "core/text.h"
#include "rc-check-hetjob/job/findings.h"

static bool has_flag(const struct rc_reservation *r, const char *flag)
{
	return r && rc_listed(r->flags, flag);
}

bool is_active(const struct job *job, const struct rc_reservation *r)
{
	int64_t date = job->view->cluster.date;

	return r->active || (date > 0 && r->start >= 0 && r->start <= date && date < r->end);
}

/*
 * A later reservation stops only a job whose time reaches into it.  Unlimited time counts as a
 * year.
 */
static bool is_in_the_way(const struct job *job, const struct rc_reservation *r, int64_t minutes)
{
	int64_t date = job->view->cluster.date;

	if (is_active(job, r) || date <= 0 || r->start <= date)
		return is_active(job, r);

	int64_t gap = r->start - date, margin = job->wary ? rc_min(gap / 4, RC_HOUR) : 0;
	return gap - margin <
	       (minutes < ENDLESS_MINUTES ? minutes * RC_MINUTE : RC_HOUR * 24 * 365);
}

bool withholds(const struct job *job, const struct rc_reservation *r, const struct component *c,
	       const struct variant *v)
{
	return r != v->reservation && is_in_the_way(job, r, run_minutes(c, v)) &&
	       !has_flag(v->reservation, "MAINT") &&
	       (!has_flag(v->reservation, "OVERLAP") || has_flag(r, "MAINT"));
}

bool is_confined(const struct variant *v)
{
	return v->reservation && !has_flag(v->reservation, "FLEX") &&
	       !has_flag(v->reservation, "ANY_NODES");
}

/* A list either names those who may, or with "-name" those who may not. */
static bool denies(struct rc_list list)
{
	return list.len && list.items[0].text[0] == '-';
}

static bool admits(const struct job *job, struct rc_list list, const char *name)
{
	if (denies(list))
		return !name || !rc_listed(list, rc_format(job->arena, "-%s", name));
	return !list.len || (name && rc_listed(list, name));
}

static enum membership access_to(const struct job *job, const struct component *c,
				 const struct variant *v, const struct rc_reservation *r)
{
	const char *user = job->asker->user;

	if (has_flag(r, "TIME_FLOAT"))
		return OUTSIDER;
	if (is_root(job))
		return MEMBER;
	if ((r->users.len && !user) ||
	    (r->accounts.len && !c->account && job->view->cluster.qos.len))
		return PERHAPS_MEMBER;
	if (!admits(job, r->users, user) || !admits(job, r->allow_partitions, v->partition->name) ||
	    !admits(job, r->qos, v->own_qos ? v->own_qos->name : NULL) ||
	    (r->accounts.len &&
	     account_among(job, c, v, r->accounts, denies(r->accounts) ? "-" : "") ==
		     denies(r->accounts)))
		return OUTSIDER;
	return r->groups.len ? membership_of(job, r->groups) : MEMBER;
}

const struct rc_reservation *reservation_named(const struct job *job, const char *name)
{
	rc_each (const struct rc_reservation, r, job->view->cluster.reservations)
		if (strcmp(r->name, name) == 0)
			return r;
	return NULL;
}

static bool add_named(struct job *job, struct component *c, struct variant v, const char *name)
{
	const struct rc_reservation *r = v.reservation = reservation_named(job, name);

	if (!r && (!job->view->cluster.reservations.items ||
		   rc_listed(job->view->config->private_data, "reservations")))
		return find(
			job, UNKNOWN,
			"%s names reservation %.80s, of which the record says nothing (add the output of scontrol show reservations)",
			called(job, c), name);
	if (!r)
		return find(job, REJECTED, "%s names reservation %.80s, which the cluster lacks",
			    called(job, c), name);

	enum membership access = access_to(job, c, &v, r);
	if (access == PERHAPS_MEMBER)
		find(job, UNCHECKED, "the record does not say who may use reservation %s", r->name);
	if (access == OUTSIDER)
		bar(job, &v, REJECTS,
		    "may not use reservation %s, which is for other users or accounts", r->name);
	else if (!is_active(job, r) && !has_flag(r, "FLEX"))
		delay(job, &v, ACCEPTS, "needs reservation %s, which begins at %s", r->name,
		      date_text(job->arena, r->start));
	return add_feature_variants(job, c, v);
}

/* Unasked, Slurm first tries each magnetic reservation that is open to an ordinary job. */
bool add_reservation_variants(struct job *job, struct component *c, struct variant v)
{
	const char *text = rc_text(&c->request, RC_RESERVATION);
	struct rc_list names = rc_split(job->arena, text ? text : "", ",");

	for (size_t i = 0; i < names.len; i++)
		if (!add_named(job, c, v, names.items[i].text))
			return false;
	if (names.len)
		return true;
	rc_each (const struct rc_reservation, r, job->view->cluster.reservations) {
		struct variant drawn = v;

		drawn.reservation = r;
		drawn.magnetic = true;
		if (has_flag(r, "MAGNETIC") && job->count == 1 && is_active(job, r) &&
		    access_to(job, c, &v, r) == MEMBER && !add_feature_variants(job, c, drawn))
			return false;
	}
	return add_feature_variants(job, c, v);
}
