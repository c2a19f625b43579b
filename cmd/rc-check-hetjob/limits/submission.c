/*
 * The limits for which Slurm rejects a job.  It counts the request once, in its first partition and
 * QOS, and holds that to the limits of every partition that it lists.
 */
#include "rc-check-hetjob/limits/breach.h"

/* Slurm orders a job's partitions by tier, and then as they are named. */
static bool precedes(const struct variant *a, const struct variant *b)
{
	return tier_of(a) != tier_of(b) ? tier_of(a) > tier_of(b) : a->place < b->place;
}

static const struct variant *first_variant(const struct component *c)
{
	const struct variant *first = c->variants;

	for (const struct variant *v = first; v < c->variants + c->variant_count; v++)
		if (precedes(v, first))
			first = v;
	return first;
}

static bool opens_partition(const struct component *c, const struct variant *v)
{
	return v == c->variants || v->partition != v[-1].partition;
}

struct fitting {
	const struct job *job;
	struct rc_list tres;
	bool strict, by_qos;
	struct duration time;
};

/* Without DenyOnLimit only wall time counts, and that of an association only if no QOS has one. */
static void shorten(const struct limit *limit, void *data)
{
	struct fitting *f = data;
	int64_t rate = is_on(limit, "time") ? RC_MINUTE
		       : f->strict && limit->kind >= RC_JOB_MINUTES
			       ? amount_in(f->tres, limit->name)
			       : 0;

	if (!rate || (!f->strict && f->by_qos && !limit->qos) ||
	    limit->amount / rate >= f->time.minutes)
		return;
	f->by_qos = limit->qos;
	f->time.minutes = rc_max(1, limit->amount / rate);
	f->time.cause = rc_format(f->job->arena, "by default, its time is all that %s of %s allows",
				  setting_name(limit), owner_text(f->job, limit));
}

/* A job without a time gets the DefaultTime, or else as much as its limits allow. */
static struct duration duration_of(const struct job *job, const struct charge *charge)
{
	const struct component *c = charge->c;
	int64_t usual = charge->v->partition->default_seconds / RC_MINUTE;
	struct fitting f = { job, charge->tres,
			     .time = { ENDLESS_MINUTES, "by default, as it states no time",
				       true } };

	if (rc_has(&c->request, RC_TIME))
		return (struct duration){ stated_or(
			rc_divide_up(rc_number(&c->request, RC_TIME), RC_MINUTE),
			ENDLESS_MINUTES) };
	if (usual > 0)
		return (struct duration){ usual, rc_format(job->arena,
							   "by default, under a DefaultTime of %s",
							   minutes_text(job->arena, usual)) };
	for (const struct variant *v = c->variants; v < c->variants + c->variant_count; v++) {
		f.strict = rc_qos_has_flag(v->qos, "DenyOnLimit");
		if (opens_partition(c, v))
			each_limit(job, v, shorten, &f);
	}
	return f.time;
}

/* False if there is a breach, and it is certain. */
static bool reject_for(struct job *job, struct breach breach, enum verdict verdict)
{
	if (breach.verdict)
		find(job, breach.verdict == UNKNOWN ? UNKNOWN : verdict, "%s %s", breach.who,
		     breach.why);
	return breach.verdict < IMPOSSIBLE;
}

static bool check_partitions(struct job *job, enum occasion occasion, struct charge *charges,
			     size_t own)
{
	const struct component *c = &job->components[own];
	const struct variant *first = charges[own].v;
	bool ok = true;

	for (const struct variant *v = c->variants; ok && v < c->variants + c->variant_count; v++) {
		charges[own].v = v;
		if (opens_partition(c, v) && (!job->anywhere || v == first))
			ok = reject_for(job, worst_breach(job, occasion, charges, job->count, own),
					REJECTED);
	}
	charges[own].v = first;
	return ok;
}

static bool has_one_association(struct job *job, const struct component *c)
{
	for (const struct variant *v = c->variants; v < c->variants + c->variant_count; v++)
		if (v->association != c->variants->association && !job->anywhere)
			return find(
				job, REJECTED,
				"%s lists partitions %s and %s, in which its user has different associations",
				called(job, c), c->variants->partition->name, v->partition->name);
	return true;
}

/* Where a site enforces the limits of partitions, one of them must take every QOS of a list. */
static bool takes_every_qos(struct job *job, const struct component *c)
{
	const struct variant *end = c->variants + c->variant_count, *refused = NULL;
	const char *qos = rc_text(&c->request, RC_QOS);

	if (!qos || !strchr(qos, ',') || on_breach(job, ACCEPTS) != REJECTS)
		return true;
	for (const struct variant *v = c->variants; v < end; v++) {
		if (v->bar.verdict == IMPOSSIBLE && v->bar.admission == REJECTS)
			refused = v;
		if ((v + 1 == end || opens_partition(c, v + 1)) &&
		    (!refused || refused->partition != v->partition))
			return true;
	}
	return !refused || find(job, REJECTED, "%s %s", called(job, c), refused->bar.why);
}

static bool has_company(const struct job *job, const struct charge *charges, size_t own)
{
	for (size_t i = 0; i < job->count; i++)
		if (i != own && charges[i].v->association == charges[own].v->association)
			return true;
	return false;
}

bool check_submission(struct job *job)
{
	struct charge *charges = rc_alloc(job->arena, job->count, sizeof *charges);

	for (size_t i = 0; i < job->count; i++) {
		struct component *c = &job->components[i];

		charges[i] = requested_charge(job, c, first_variant(c), 0);
		c->time = duration_of(job, &charges[i]);
		if (job->queued)
			continue;
		if (!check_deadline(job, c) || !has_one_association(job, c) ||
		    !takes_every_qos(job, c) || !check_partitions(job, SUBMISSION, charges, i))
			return false;
	}
	for (size_t i = 0; i < job->count && job->asker->release < 2605 && !job->queued; i++)
		if (has_company(job, charges, i) && !check_partitions(job, AS_ONE_JOB, charges, i))
			return false;
	return true;
}

static bool passes(const struct job *job, const struct variant *v)
{
	return (!v->bar.verdict || v->bar.admission == ACCEPTS_IF_IT_FITS) && has_room(job, v);
}

/* Slurm has by then moved on to a partition that takes the component, or else to the last. */
static const struct variant *tested_variant(const struct job *job, const struct component *c)
{
	const struct variant *taken = NULL, *last = c->variants;

	for (const struct variant *v = last + 1; v < c->variants + c->variant_count; v++)
		if (!precedes(v, last))
			last = v;
	for (const struct variant *v = c->variants; v < c->variants + c->variant_count; v++)
		if ((!taken || precedes(v, taken)) && (v == last || passes(job, v)))
			taken = v;
	return taken ? taken : last;
}

bool check_joint_request(struct job *job)
{
	if (job->count == 1 || job->asker->release < 2605 || !rc_enforces_limits(job->view))
		return true;

	struct charge *charges = rc_alloc(job->arena, job->count, sizeof *charges);

	for (size_t i = 0; i < job->count; i++) {
		const struct component *c = &job->components[i];
		const struct variant *v = tested_variant(job, c);

		charges[i] = requested_charge(job, c, v, v->cpus);
		if (!reject_for(job, worst_breach(job, REQUEST, charges, job->count, i), REJECTED))
			return false;
		/* The CPUs that pay for its memory do not count against the others. */
		charges[i] = requested_charge(job, c, v, 0);
	}
	return true;
}
