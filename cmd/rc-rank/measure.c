/* The value of each term on a slot, now and once it has taken the job. */
#include <math.h>

#include "terms.h"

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

static void add_up(struct terms *terms, struct match *match, double *values)
{
	for (const struct leaf *leaf = terms->leaves; leaf < terms->leaves + terms->leaf_count;
	     leaf++) {
		struct term *term = &terms->items[leaf->term];
		bool chosen_by_job = false;
		bool counts =
			applies(leaf->guard, &match->ev, side_for(term, match), &chosen_by_job);
		bool for_some_jobs = chosen_by_job && term->leaf_count == 1;

		if (!counts && !for_some_jobs)
			continue;

		struct value value = evaluate(&match->ev, leaf->node, side_for(term, match));
		double size = is_number(value) && !match->ev.unknown ? as_real(value) : NAN;
		if (!counts) {
			term->elsewhere = fmax(term->elsewhere, fabs(size));
			continue;
		}
		values[leaf->term] += leaf->sign * size;
		term->seen = true;
		term->conditional |= for_some_jobs;
		term->by_job |= match->ev.used_job || for_some_jobs;
	}
}

double *measure_terms(struct terms *terms, struct match *match)
{
	double *now = rc_alloc(terms->arena, terms->count, sizeof *now), later[MAX_TERMS] = { 0 };
	struct ad *slot = match->slot.ad;

	add_up(terms, match, now);
	if (!is_true(evaluate_attribute(&match->ev, "PartitionableSlot", &match->slot)))
		return now;
	match->slot.ad = slot_after_job(match);
	add_up(terms, match, later);
	match->slot.ad = slot;
	for (size_t i = 0; i < terms->count; i++) {
		double change = fabs(later[i] - now[i]), *step = &terms->items[i].step;

		if (change > 0 && (*step == 0 || change < *step))
			*step = change;
	}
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
