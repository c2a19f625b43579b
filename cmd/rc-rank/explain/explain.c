/* --explain: how far each term sets the candidates apart, and what follows from that. */
#include <math.h>

#include "core/units.h"
#include "rc-rank/explain/explain.h"
#include "rc-rank/explain/study.h"

enum { BAR_PER_DECADE = 2, LONGEST_BAR = 36 };

static void put_bar(struct rc_buf *out, double size)
{
	double length = size > 0 ? fmin(LONGEST_BAR, 1 + BAR_PER_DECADE * fmax(0, log10(size))) : 0;

	rc_put(out, length > 0 ? "  " : "");
	for (int i = 0; i < (int)length; i++)
		rc_put_char(out, '#');
	rc_put_char(out, '\n');
}

static void draw(struct rc_buf *out, const struct study *study, enum level level)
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
	rc_put_format(out, "\nTerms of %s:\n  %-*s %10s %10s  (a # is half a power of ten)\n",
		      level_names[level], width, "TERM", "ONE_JOB", "SPREAD");
	for (size_t t = 0; t < study->terms->count; t++)
		if (is_at(study, t, level)) {
			rc_put_format(out, "  %-*s %10.3g %10.3g", width,
				      study->terms->items[t].label, study->terms->items[t].step,
				      study->spread[t]);
			put_bar(out, study->spread[t]);
		}
	if (step > 1) {
		rc_put_format(out, "  %-*s %10s %10.3g", width, step_label, "", step);
		put_bar(out, step);
	}
}

/* Of the terms from the first on, the one that puts the best slot furthest ahead; or NULL. */
static const struct term *leading_term(const struct study *study, size_t first, enum level level,
				       const struct slot *next, double *lead)
{
	const struct slot *best = study->pool->slots;
	const struct term *leading = NULL;

	*lead = 0;
	for (size_t t = first; t < study->terms->count; t++)
		if (is_at(study, t, level) && best->terms[t] - next->terms[t] > *lead) {
			leading = &study->terms->items[t];
			*lead = best->terms[t] - next->terms[t];
		}
	return leading;
}

static const char *what_steered(const struct study *study, const struct slot *best,
				const struct slot *next)
{
	size_t total = study->terms->steering;
	const struct term *rule = leading_term(study, total + 1, STEERING, next, &(double){ 0 });

	return rc_format(study->arena, "%s decided: in %s it puts %s ahead of %s.",
			 !(best->terms[total] > next->terms[total]) ? "The site's own rank"
			 : rule                                     ? rule->label
								    : "Steering",
			 level_names[PRE_JOB], best->name, next->name);
}

static const char *what_decided(const struct study *study)
{
	const struct pool *pool = study->pool;
	const struct slot *best = pool->slots, *next = best;
	enum level level = LEVEL_COUNT;

	while (level == LEVEL_COUNT && ++next < best + pool->count && next->standing >= UNSURE)
		level = deciding_level(pool, best, next);
	if (level == LEVEL_COUNT && next == best + 1)
		return "There is one candidate, so no rank decided.";
	if (level == LEVEL_COUNT)
		return pool->known_levels < LEVEL_COUNT
			       ? "What decides cannot be told without the live pool."
			       : "Nothing decided: all candidates tie, and any of them may win.";
	if (level == PRE_JOB && study->terms->steering)
		return what_steered(study, best, next);

	double lead;
	const struct term *decisive = leading_term(study, 0, level, next, &lead);
	if (!decisive || next->ranks[level] == NO_RANK)
		return rc_format(study->arena, "What decided between %s and %s is %s.", best->name,
				 next->name, level_names[level]);
	return rc_format(study->arena, "%s decided: in %s it puts %s ahead of %s by %.3g.",
			 decisive->label, level_names[level], best->name, next->name, lead);
}

static void put_lines(struct rc_buf *out, const char *lead, struct rc_list lines)
{
	for (size_t i = 0; i < lines.len; i++)
		rc_put_format(out, "%s%s\n", lead, lines.items[i].text);
}

bool explain(const struct pool *pool, struct rc_buf *out, struct rc_error *err)
{
	struct study study = { pool, pool->terms, &pool->run->arena };

	if (pool->slots[0].standing < UNSURE)
		return true;
	begin_study(&study);
	find_causes(&study);
	if (!find_bypasses(pool, &study.causes, err))
		return false;
	for (enum level level = 0; level < RANK_COUNT; level++)
		draw(out, &study, level);
	rc_put_format(out, "\n%s\n", what_decided(&study));
	put_lines(out, "", study.remarks);
	rc_put(out, study.causes.len ? "\nWhy jobs may land elsewhere than was meant:\n"
				     : "\nNo cause was found for a job to land elsewhere.\n");
	put_lines(out, "- ", study.causes);
	return true;
}
