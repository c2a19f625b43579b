/* How far each term sets the candidates apart, and what follows from that; for this folder only. */
#ifndef STUDY_H
#define STUDY_H

#include "rc-rank/match/terms.h"

struct study {
	const struct pool *pool;
	const struct terms *terms;
	struct rc_arena *arena;

	/* The free candidates if there are any, as a rank puts claimed ones last on purpose. */
	const struct slot **slots;
	size_t count;

	double spread[MAX_TERMS]; /* from its lowest value to its highest */
	double gap[MAX_TERMS];    /* between its two nearest values; 0 if it has but one */
	double rank[RANK_COUNT];  /* the largest of those that tie for first, unrounded */
	bool rounded[RANK_COUNT]; /* some of those differ before rounding */
	struct rc_list remarks, causes;
};

#define SAY(study, list, ...)                                                                      \
	rc_list_add((study)->arena, &(study)->list, rc_format((study)->arena, __VA_ARGS__), 0)

static inline bool is_at(const struct study *study, size_t term, enum level level)
{
	return study->terms->items[term].level == level && study->terms->items[term].seen;
}

/* study.c.  There must be a candidate. */
void begin_study(struct study *study);

/* The distance between the two 32-bit floats that hold the rank between them. */
double float_step(double rank);

/* causes.c, torn.c and bypass.c */
void find_causes(struct study *study);
void find_torn_macros(struct study *study, const struct setting *rank);
bool find_bypasses(const struct pool *pool, struct rc_list *findings, struct rc_error *err);

#endif
