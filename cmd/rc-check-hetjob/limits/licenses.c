/* Licenses, which belong to the whole cluster but may be held by a reservation. */
#include "rc-check-hetjob/limits/breach.h"

/* A request keeps a:2|b:3 as 3 of "a:2|b". */
static void add_license(const struct job *job, struct rc_list *all, const struct rc_item *item,
			int64_t times)
{
	struct rc_list choices = rc_split(job->arena, item->text, "|");

	for (size_t i = 0; i < choices.len; i++) {
		const char *text = choices.items[i].text;
		size_t len = strcspn(text, ":=");
		int64_t count = i + 1 < choices.len ? 1 : item->number;

		if (text[len])
			rc_scan_digits(text + len + 1, &count);
		add_amount(job->arena, all, rc_copy(job->arena, text, len), rc_times(count, times));
	}
}

struct rc_list licenses_of(const struct job *job, const struct component *c, bool *either)
{
	struct rc_list all = { 0 }, own = rc_items(&c->request, RC_LICENSES),
		       each = rc_items(&c->request, RC_LICENSES_PER_TASK);

	*either = false;
	for (size_t i = 0; i < own.len; i++) {
		*either |= strchr(own.items[i].text, '|') != NULL;
		add_license(job, &all, &own.items[i], 1);
	}
	for (size_t i = 0; i < each.len; i++)
		add_license(job, &all, &each.items[i], rc_max(1, c->usage.task_count));
	*either &= all.len > 0;
	return all;
}

/* Before 23.02 any component could ask, and Slurm did not add them up. */
bool has_stray_licenses(const struct job *job, const struct component *c)
{
	return c > job->components && rc_items(&c->request, RC_LICENSES).len &&
	       job->asker->release >= 2302;
}

static bool check_form(struct job *job, const struct component *c, bool either)
{
	struct rc_list own = rc_items(&c->request, RC_LICENSES);

	if (has_stray_licenses(job, c))
		return find(job, REJECTED,
			    "%s asks for licenses, but Slurm takes them only from component 0",
			    called(job, c));
	if (either && job->asker->release < 2505)
		return find(
			job, job->view->config->version ? REJECTED : UNKNOWN,
			"%s asks for a choice of licenses (a|b), which needs Slurm 25.05 or later",
			called(job, c));
	if (either && (own.len > 1 || rc_has(&c->request, RC_LICENSES_PER_TASK)))
		return find(
			job, REJECTED,
			"%s asks for a choice of licenses (a|b) and for other licenses too, which Slurm does not allow",
			called(job, c));
	return true;
}

/* Even of alternatives, the cluster must have every one. */
static bool check_license(struct job *job, const struct component *c, const struct rc_item *want,
			  bool either)
{
	const struct rc_list *known = &job->view->cluster.licenses;
	const struct rc_item *have = rc_list_find(known, want->text);
	bool lenient = have && rc_listed(job->view->config->scheduler_options, "allow_zero_lic");

	if (!known->items)
		find(job, UNCHECKED,
		     "%s needs license %.80s, of which the cluster record says nothing",
		     called(job, c), want->text);
	else if (!have || want->number > have->number)
		find(job,
		     !lenient ? REJECTED
		     : either ? UNKNOWN
			      : IMPOSSIBLE,
		     "%s needs %" PRId64 " of license %.80s, and the cluster has %" PRId64,
		     called(job, c), want->number, want->text, have ? have->number : 0);
	return !job->rejected;
}

static void check_sums(struct job *job, struct rc_list sums)
{
	for (const struct rc_item *sum = sums.items; sum && sum < sums.items + sums.len; sum++) {
		const struct rc_item *have = rc_list_find(&job->view->cluster.licenses, sum->text);

		if (have && sum->number > have->number && job->verdict < IMPOSSIBLE)
			find(job, IMPOSSIBLE,
			     "the components need %" PRId64
			     " of license %.80s, and the cluster has %" PRId64,
			     sum->number, sum->text, have->number);
	}
}

bool check_licenses(struct job *job)
{
	struct rc_list sums = { 0 };

	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		bool either;
		struct rc_list wanted = licenses_of(job, c, &either);

		if (!check_form(job, c, either))
			return false;
		for (size_t i = 0; i < wanted.len; i++) {
			if (!check_license(job, c, &wanted.items[i], either))
				return false;
			if (!either && job->asker->release >= 2302)
				add_amount(job->arena, &sums, wanted.items[i].text,
					   wanted.items[i].number);
		}
	}
	check_sums(job, sums);
	return true;
}

/* A reservation that, with any others, leaves the variant too few of the license; or NULL. */
static const struct rc_reservation *holder_of(const struct job *job, const struct variant *v,
					      const struct rc_item *want, int64_t *left)
{
	const struct rc_reservation *holder = NULL;

	*left = amount_in(job->view->cluster.licenses, want->text);
	rc_each (const struct rc_reservation, r, job->view->cluster.reservations) {
		int64_t held = amount_in(r->licenses, want->text);

		if (!held || r == v->reservation || !is_active(job, r))
			continue;
		*left = rc_max(0, *left - held);
		holder = holder && holder->end < r->end ? holder : r;
	}
	return want->number > *left ? holder : NULL;
}

void delay_for_licenses(const struct job *job, const struct component *c, struct variant *v)
{
	if (!job->view->cluster.reservations.len || !job->view->cluster.licenses.len)
		return;

	bool either;
	struct rc_list wanted = licenses_of(job, c, &either);
	for (size_t i = 0; i < wanted.len; i++) {
		int64_t left;
		const struct rc_reservation *r = holder_of(job, v, &wanted.items[i], &left);

		if (!r && either)
			return;
		if (r && (!either || i + 1 == wanted.len))
			delay(job, v, ACCEPTS_IF_IT_FITS,
			      "needs %" PRId64
			      " of license %.80s, and reservation %s leaves %" PRId64 " until %s",
			      wanted.items[i].number, wanted.items[i].text, r->name, left,
			      date_text(job->arena, r->end));
	}
}

struct rc_list licenses_given(const struct job *job, const struct component *c)
{
	bool either;
	struct rc_list wanted = licenses_of(job, c, &either);
	size_t i = 0;

	while (either && i + 1 < wanted.len &&
	       holder_of(job, c->chosen, &wanted.items[i], &(int64_t){ 0 }))
		i++;
	return either ? (struct rc_list){ &wanted.items[i], 1 } : wanted;
}
