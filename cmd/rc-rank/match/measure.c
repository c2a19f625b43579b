/* The value of each term on a slot, and what it would be after the job or for another. */
#include <math.h>

#include "rc-rank/match/terms.h"

/* The slots on which "what if" is tried.  97 is a prime, as racks repeat in round numbers. */
enum { FIRST_TRIED = 200, THEN_EVERY = 97 };

static const struct scope *side_for(const struct term *term, const struct match *match)
{
	return term->level == JOB ? &match->job : &match->slot;
}

static bool applies(const struct guard *guard, struct evaluation *ev, const struct scope *side,
		    bool *by_job)
{
	if (!guard)
		return true;
	if (!applies(guard->outer, ev, side, by_job))
		return false;

	struct value condition = evaluate(ev, guard->condition, side);
	*by_job |= ev->used_job;
	return guard->wanted ? is_true(condition) : is_false(condition);
}

/* Adds each leaf to its term's value.  Returns the pre-job rank's part that looks at the job. */
static double add_up(struct terms *terms, struct match *match, double *values, bool is_real)
{
	const struct guard *guard = NULL;
	bool counts = true, chosen_by_job = false;
	double pull = 0;

	for (const struct leaf *leaf = terms->leaves; leaf < terms->leaves + terms->leaf_count;
	     leaf++) {
		struct term *term = &terms->items[leaf->term];

		if (leaf->guard != guard) {
			chosen_by_job = false;
			counts = applies(guard = leaf->guard, &match->ev, side_for(term, match),
					 &chosen_by_job);
		}
		if (!counts)
			continue;

		struct value value = evaluate(&match->ev, leaf->node, side_for(term, match));
		double size =
			is_number(value) && !match->ev.unknown ? leaf->sign * as_real(value) : NAN;
		bool by_job = match->ev.used_job || (chosen_by_job && term->leaf_count == 1);
		values[leaf->term] += size;
		pull += by_job && term->level == PRE_JOB ? size : 0;
		term->seen |= is_real;
		term->by_job |= by_job;
	}
	return pull;
}

static void widen(struct range *range, double value)
{
	if (isfinite(value))
		*range = (struct range){ range->any ? fmin(range->least, value) : value,
					 range->any ? fmax(range->most, value) : value, true };
}

static void try_other_jobs(struct terms *terms, struct match *match)
{
	static const struct {
		int64_t cpus, mib, gpus;
	} requests[PROBE_COUNT] = {
		[SMALL_JOB] = { 1, 1, 0 },
		[LARGE_JOB] = { 1, 1 << 24, 0 },
		[WIDE_JOB] = { 1024, 1 << 24, 8 },
	};
	struct ad *job = match->job.ad;

	for (enum probe probe = SMALL_JOB; probe < PROBE_COUNT; probe++) {
		struct ad *other = overlay(match->ev.arena, job);

		rc_set_attribute(other, "RequestCpus", integer_value(requests[probe].cpus));
		rc_set_attribute(other, "RequestMemory", integer_value(requests[probe].mib));
		rc_set_attribute(other, "RequestGPUs", integer_value(requests[probe].gpus));
		use_job(match, other);
		widen(&terms->pull[probe], add_up(terms, match, (double[MAX_TERMS]){ 0 }, false));
	}
	use_job(match, job);
}

static void try_one_more_job(struct terms *terms, struct match *match, const double *now)
{
	double later[MAX_TERMS] = { 0 };
	struct ad *slot = match->slot.ad;

	match->slot.ad = slot_after_job(match);
	add_up(terms, match, later, false);
	match->slot.ad = slot;
	for (size_t i = 0; i < terms->count; i++) {
		double change = fabs(later[i] - now[i]), *step = &terms->items[i].step;

		if (change > 0 && (*step == 0 || change < *step))
			*step = change;
	}
}

double *measure_terms(struct terms *terms, struct match *match)
{
	double *now = rc_alloc(terms->arena, terms->count, sizeof *now);
	double pull = add_up(terms, match, now, true);

	if (terms->measured++ >= FIRST_TRIED && terms->measured % THEN_EVERY)
		return now;
	widen(&terms->pull[THE_JOB], pull);
	try_other_jobs(terms, match);
	if (is_true(evaluate_attribute(&match->ev, "PartitionableSlot", &match->slot)))
		try_one_more_job(terms, match, now);
	return now;
}

const char *spoiled_term(const struct terms *terms, struct match *match, enum level level)
{
	for (const struct leaf *leaf = terms->leaves; leaf < terms->leaves + terms->leaf_count;
	     leaf++) {
		const struct term *term = &terms->items[leaf->term];
		const struct scope *side = side_for(term, match);

		if (term->level == level &&
		    applies(leaf->guard, &match->ev, side, &(bool){ false }) &&
		    !is_number(evaluate(&match->ev, leaf->node, side)))
			return term->label;
	}
	return NULL;
}
