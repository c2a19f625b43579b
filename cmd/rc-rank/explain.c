/* --explain: how far each term sets the candidates apart, and what follows from that. */
#include <math.h>
#include <stdlib.h>

#include "terms.h"
#include "text.h"
#include "units.h"

enum { BAR_PER_DECADE = 2, LONGEST_BAR = 36, FLOAT_BITS = 24 };

struct study {
	const struct pool *pool;
	const struct terms *terms;
	struct rc_arena *arena;
	struct rc_buf *out;
	size_t candidates;        /* the first of the slots */
	double spread[MAX_TERMS]; /* from its lowest value to its highest */
	double gap[MAX_TERMS];    /* between its two nearest values; 0 if it has but one */
	double rank[RANK_COUNT];
	struct rc_list findings;
};

#define FIND(study, ...)                                                                           \
	rc_list_add((study)->arena, &(study)->findings, rc_format((study)->arena, __VA_ARGS__), 0)

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static void measure_spreads(struct study *study)
{
	double *values = rc_alloc(study->arena, study->candidates, sizeof *values);

	for (size_t t = 0; t < study->terms->count; t++) {
		size_t count = 0;

		for (size_t i = 0; i < study->candidates; i++)
			count += isfinite(values[count] = study->pool->slots[i].terms[t]) != 0;
		qsort(values, count, sizeof *values, ascending);
		study->spread[t] = count ? values[count - 1] - values[0] : 0;
		for (size_t i = 1; i < count; i++)
			if (values[i] > values[i - 1] &&
			    (study->gap[t] == 0 || values[i] - values[i - 1] < study->gap[t]))
				study->gap[t] = values[i] - values[i - 1];
	}
}

static bool is_at(const struct study *study, size_t term, enum level level)
{
	return study->terms->items[term].level == level && study->terms->items[term].seen;
}

/* The largest in size among the best slots, before it is rounded; 0 if they have none. */
static double exact_rank(const struct study *study, enum level level)
{
	const struct slot *slots = study->pool->slots;
	double largest = 0;

	for (size_t i = 0; i < study->candidates && slots[i].best; i++) {
		double sum = 0;

		for (size_t t = 0; t < study->terms->count; t++)
			sum += is_at(study, t, level) ? slots[i].terms[t] : 0;
		if (isfinite(sum) && fabs(sum) > fabs(largest))
			largest = sum;
	}
	return largest;
}

/* The distance between the two 32-bit floats that hold the rank between them. */
static double float_step(double rank)
{
	int exponent;

	if (rank == 0)
		return 0;
	frexp(nextafter(fabs(rank), 0), &exponent);
	return ldexp(1, exponent - FLOAT_BITS);
}

static void put_bar(struct rc_buf *out, double size)
{
	double length = size > 0 ? fmin(LONGEST_BAR, 1 + BAR_PER_DECADE * fmax(0, log10(size))) : 0;

	rc_put(out, length > 0 ? "  " : "");
	for (int i = 0; i < (int)length; i++)
		rc_put_char(out, '#');
	rc_put_char(out, '\n');
}

static void draw(const struct study *study, enum level level)
{
	static const char step_label[] = "(one step of the float)";
	double step = level == JOB ? 0 : float_step(study->rank[level]);
	int width = (int)strlen(step_label);
	bool moves = level == PRE_JOB;

	for (size_t t = 0; t < study->terms->count; t++)
		if (is_at(study, t, level)) {
			width = (int)rc_max(width, (int64_t)strlen(study->terms->items[t].label));
			moves |= study->spread[t] > 0;
		}
	if (!moves || !study->pool->ranks[level].node)
		return;
	rc_put_format(study->out,
		      "\nTerms of %s:\n  %-*s %10s %10s  (a # is half a power of ten)\n",
		      level_names[level], width, "TERM", "ONE_JOB", "SPREAD");
	for (size_t t = 0; t < study->terms->count; t++)
		if (is_at(study, t, level)) {
			rc_put_format(study->out, "  %-*s %10.5g %10.5g", width,
				      study->terms->items[t].label, study->terms->items[t].step,
				      study->spread[t]);
			put_bar(study->out, study->spread[t]);
		}
	if (step > 1) {
		rc_put_format(study->out, "  %-*s %10s %10.5g", width, step_label, "", step);
		put_bar(study->out, step);
	}
}

static const char *what_decided(const struct study *study)
{
	const struct slot *best = study->pool->slots, *next = best;
	const struct term *decisive = NULL;
	enum level level = LEVEL_COUNT;
	double lead = 0;

	while (level == LEVEL_COUNT && ++next < best + study->candidates)
		level = deciding_level(study->pool, best, next);
	if (level == LEVEL_COUNT)
		return study->candidates == 1
			       ? "There is one candidate, so no rank decided."
			       : "Nothing decided: all candidates tie, and any of them may win.";
	for (size_t t = 0; t < study->terms->count; t++)
		if (is_at(study, t, level) && best->terms[t] - next->terms[t] > lead) {
			decisive = &study->terms->items[t];
			lead = best->terms[t] - next->terms[t];
		}
	if (!decisive || next->ranks[level] == NO_RANK)
		return rc_format(study->arena, "What decided between %s and %s is %s.", best->name,
				 next->name, level_names[level]);
	return rc_format(study->arena, "%s decided: in %s it puts %s ahead of %s by %.5g.",
			 decisive->label, level_names[level], best->name, next->name, lead);
}

/* The other term with the largest of the measure above the weak one's whole spread; or NULL. */
static const struct term *overriding(const struct study *study, size_t weak, bool by_step,
				     double *size)
{
	const struct term *terms = study->terms->items, *strongest = NULL;

	*size = study->spread[weak];
	for (size_t t = 0; t < study->terms->count; t++) {
		double measure = by_step ? terms[t].step : study->gap[t];

		/* Terms that both look at the job are ordered on purpose. */
		if (t != weak && is_at(study, t, terms[weak].level) && measure > *size &&
		    !(terms[t].by_job && terms[weak].by_job && terms[t].step == 0)) {
			strongest = &terms[t];
			*size = measure;
		}
	}
	return strongest;
}

static void find_weakness(struct study *study, size_t t)
{
	const char *label = study->terms->items[t].label;
	double gap, step, spread = study->spread[t];
	const struct term *now = overriding(study, t, false, &gap),
			  *later = overriding(study, t, true, &step);

	if (now && (!later || gap >= step || now != later))
		FIND(study,
		     "%s can never outweigh %s: it is worth at most %.5g, and that one differs by %.5g or more. It is too small, and only breaks ties.",
		     label, now->label, spread, gap);
	if (later && (!now || gap < step))
		FIND(study,
		     "%s can never outweigh %s once a node takes one more job: it is worth at most %.5g, and the job moves that one by %.5g. It is too small, and only breaks ties.",
		     label, later->label, spread, step);
}

static void find_rounding(struct study *study, size_t t)
{
	const struct term *term = &study->terms->items[t];
	double rank = study->rank[term->level], step = float_step(rank), spread = study->spread[t];

	if (term->level != JOB && spread < step)
		FIND(study,
		     "%s is lost in float rounding for about %.0f%% of nearby ranks: near %.5g the negotiator's 32-bit float moves in steps of %.8g, and the term is worth at most %.8g.",
		     term->label, 100 * (1 - spread / step), rank, step, spread);
}

/* A rule for some jobs that leaves the others free to take the nodes that it favours. */
static void find_one_sidedness(struct study *study, size_t t)
{
	const struct term *term = &study->terms->items[t];
	double step = float_step(study->rank[term->level]);

	if (!term->seen && term->elsewhere > 0 && term->elsewhere < step / 2)
		FIND(study,
		     "%s, the term for other jobs, is lost in float rounding, so nothing keeps those away from the nodes that the rank favours for this one.",
		     term->label);
	if (!term->by_job || !term->conditional)
		return;
	if (term->zeroed)
		FIND(study,
		     "%s is multiplied by 0 for some jobs, so nothing keeps those away from the nodes that it favours for the others.",
		     term->label);
	else if (study->spread[t] < step / 2 || study->spread[t] == 0)
		FIND(study,
		     "%s tells no slots apart for this job, so nothing keeps it away from the nodes that the rank favours for other jobs.",
		     term->label);
}

static void study_terms(struct study *study, enum level level)
{
	const char *torn = NULL;

	for (size_t t = 0; t < study->terms->count; t++) {
		if (study->terms->items[t].level != level)
			continue;
		if (study->terms->items[t].torn && study->terms->items[t].torn != torn)
			FIND(study,
			     "$(%s) is expanded without parentheses, so the operator beside it takes only one of its terms.",
			     torn = study->terms->items[t].torn);
		if (study->spread[t] > 0) {
			find_weakness(study, t);
			find_rounding(study, t);
		}
		find_one_sidedness(study, t);
	}
}

bool explain(const struct pool *pool, struct rc_buf *out, struct rc_error *err)
{
	struct study study = { pool, pool->terms, &pool->run->arena, out };

	while (study.candidates < pool->count && pool->slots[study.candidates].standing >= UNSURE)
		study.candidates++;
	if (!study.candidates)
		return true;
	measure_spreads(&study);
	for (enum level level = 0; level < RANK_COUNT; level++) {
		study.rank[level] = exact_rank(&study, level);
		draw(&study, level);
	}
	rc_put_format(out, "\n%s\n", what_decided(&study));

	/* Under a pre-job rank of the site's own, the post-job rank is meant only to break ties. */
	study_terms(&study, PRE_JOB);
	study_terms(&study, JOB);
	if (!pool->ranks[PRE_JOB].written || !pool->ranks[PRE_JOB].node ||
	    pool->ranks[PRE_JOB].node->kind == LITERAL)
		study_terms(&study, POST_JOB);
	for (size_t i = 0; i < pool->spoiled.len; i++)
		FIND(&study, "On %zu of the slots, such as %s, %s.", pool->spoiled.items[i]->count,
		     pool->spoiled.items[i]->names[0], pool->spoiled.items[i]->text);
	if (!find_bypasses(pool, &study.findings, err))
		return false;
	rc_put(out, study.findings.len ? "\nWhy jobs may land elsewhere than was meant:\n"
				       : "\nNo cause was found for a job to land elsewhere.\n");
	for (size_t i = 0; i < study.findings.len; i++)
		rc_put_format(out, "- %s\n", study.findings.items[i].text);
	return true;
}
