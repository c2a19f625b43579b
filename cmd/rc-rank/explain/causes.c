/* What keeps a rank's terms from having their effect. */
#include "rc-rank/explain/study.h"

#include <math.h>

/* The other term that exceeds the weak one's whole spread by most; or NULL. */
static const struct term *overriding(const struct study *study, size_t weak, const double *sizes,
				     double *size)
{
	const struct term *terms = study->terms->items, *strongest = NULL;

	*size = study->spread[weak];
	for (size_t t = 0; t < study->terms->count; t++) {
		bool ordered_on_purpose =
			terms[t].by_job && terms[weak].by_job && terms[t].step == 0;

		if (t != weak && is_at(study, t, terms[weak].level) && !ordered_on_purpose &&
		    sizes[t] > *size) {
			strongest = &terms[t];
			*size = sizes[t];
		}
	}
	return strongest;
}

/* A term that steers jobs is meant to win.  Any other may well be meant only to break ties. */
static void find_weakness(struct study *study, size_t t)
{
	const struct term *term = &study->terms->items[t];
	double steps[MAX_TERMS], size;

	for (size_t i = 0; i < study->terms->count; i++)
		steps[i] = study->terms->items[i].step;

	const struct term *now = overriding(study, t, study->gap, &size);
	const struct term *strong = now ? now : overriding(study, t, steps, &size);
	if (!strong)
		return;

	const char *text = rc_format(
		study->arena,
		"%s can never outweigh %s %s: it is worth at most %.3g, and %s by %.3g or more.",
		term->label, strong->label,
		now ? "among these slots" : "once a node takes one more job", study->spread[t],
		now ? "that one differs" : "the job moves that one", size);
	if (term->by_job && term->level != JOB)
		SAY(study, causes, "%s It is too small, and only breaks ties.", text);
	else
		SAY(study, remarks, "%s", text);
}

static void find_rounding(struct study *study, size_t t)
{
	const struct term *term = &study->terms->items[t];
	double rank = study->rank[term->level], step = float_step(rank), spread = study->spread[t];

	if (spread < step)
		SAY(study, causes,
		    "%s is lost in float rounding for about %.0f%% of nearby ranks: near %.3g the negotiator's 32-bit float moves in steps of %.0f, and the term is worth at most %.3g.",
		    term->label, 100 * (1 - spread / step), rank, step, spread);
}

/* The float's step near the best pre-job rank that such a job gets. */
static double step_for(const struct study *study, enum probe probe)
{
	double rank = study->rank[PRE_JOB], rest = rank - study->terms->pull[THE_JOB].most;

	return float_step((fabs(rest) <= float_step(rank) ? 0 : rest) +
			  study->terms->pull[probe].most);
}

/* One rule that draws some jobs to some nodes, and leaves the others free to take them first. */
static void find_one_sidedness(struct study *study)
{
	static const char *const jobs[PROBE_COUNT] = { "this job", "small jobs" };
	const struct term *rule = NULL;
	double pull[PROBE_COUNT], most = 0;

	for (size_t t = 0; t < study->terms->count; t++) {
		if (!is_at(study, t, PRE_JOB) || !study->terms->items[t].by_job)
			continue;
		if (rule)
			return;
		rule = &study->terms->items[t];
	}
	for (enum probe probe = 0; probe < PROBE_COUNT; probe++) {
		pull[probe] = study->terms->pull[probe].most - study->terms->pull[probe].least;
		most = pull[probe] > most ? pull[probe] : most;
	}
	for (enum probe probe = THE_JOB; rule && probe <= SMALL_JOB; probe++) {
		if (pull[probe] == most ||
		    (pull[probe] > 0 && pull[probe] >= step_for(study, probe) / 2))
			continue;
		SAY(study, causes,
		    "For %s, the rule in %s %s, so nothing keeps %s away from the nodes that it favours for others.",
		    jobs[probe], rule->label,
		    pull[probe] > 0 ? "adds too little for the float to hold"
				    : "gives every slot the same",
		    probe ? "them" : "it");
		return;
	}
}

/* A later rank counts only among the slots that tie in the earlier ones. */
static void find_overruled(struct study *study, enum level level)
{
	const struct slot *best = study->slots[0], *favourite = best;

	for (size_t i = 1; i < study->count; i++)
		if (study->slots[i]->ranks[level] > favourite->ranks[level])
			favourite = study->slots[i];
	if (deciding_level(study->pool, best, favourite) < level)
		SAY(study, causes, "%s prefers %s, but counts only among slots that tie in %s.",
		    level == JOB ? "The job's Rank" : level_names[level], favourite->name,
		    level_names[deciding_level(study->pool, best, favourite)]);
}

static void study_rank(struct study *study, enum level level)
{
	/* The terms that steer come first. */
	for (int by_job = true; by_job >= false; by_job--)
		for (size_t t = 0; t < study->terms->count; t++) {
			if (!is_at(study, t, level) || study->terms->items[t].by_job != by_job ||
			    study->spread[t] == 0)
				continue;
			find_weakness(study, t);
			if (level != JOB)
				find_rounding(study, t);
		}
	find_torn_macros(study, &study->pool->ranks[level]);
	find_overruled(study, level);
}

void find_causes(struct study *study)
{
	const struct pool *pool = study->pool;
	const struct setting *pre = &pool->ranks[PRE_JOB];
	bool has_own_pre = pre->written && pre->node && pre->node->kind != LITERAL;

	for (size_t i = 0; i < pool->spoiled.len; i++)
		SAY(study, causes, "On %zu of the slots, such as %s, %s.",
		    pool->spoiled.items[i]->count, pool->spoiled.items[i]->names[0],
		    pool->spoiled.items[i]->text);
	if (has_own_pre)
		study_rank(study, PRE_JOB);
	find_one_sidedness(study);
	study_rank(study, JOB);

	/* Under a pre-job rank of the site's own, the post-job rank is meant only to break ties. */
	if (!has_own_pre && pool->ranks[POST_JOB].written)
		study_rank(study, POST_JOB);
	else if (study->rounded[POST_JOB])
		SAY(study, remarks, "The best slots tie in %s only as 32-bit floats.",
		    level_names[POST_JOB]);
}
