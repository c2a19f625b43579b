#include "rc-rank/explain/study.h"

#include <math.h>
#include <stdlib.h>

double float_step(double rank)
{
	int exponent;

	if (rank == 0)
		return 0;
	frexp(nextafter(fabs(rank), 0), &exponent);
	return ldexp(1, exponent - FLT_MANT_DIG);
}

static void choose_slots(struct study *study)
{
	const struct pool *pool = study->pool;

	study->slots = rc_alloc(study->arena, pool->count, sizeof(struct slot *));
	for (int claimed_too = 0; !study->count; claimed_too++)
		for (const struct slot *slot = pool->slots; slot < pool->slots + pool->count;
		     slot++)
			if (slot->standing >= UNSURE &&
			    (claimed_too || slot->ranks[PREEMPTION_STATE] == NO_PREEMPTION))
				study->slots[study->count++] = slot;
}

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

static void measure_spread(struct study *study, size_t term, double *values)
{
	double *gap = &study->gap[term];
	size_t count = 0;

	for (size_t i = 0; i < study->count; i++) {
		double value = study->slots[i]->terms[term];

		if (isfinite(value) && (!count || value != values[count - 1]))
			values[count++] = value;
	}
	qsort(values, count, sizeof *values, ascending);
	study->spread[term] = count ? values[count - 1] - values[0] : 0;
	for (size_t i = 1; i < count; i++)
		if (values[i] > values[i - 1] && (*gap == 0 || values[i] - values[i - 1] < *gap))
			*gap = values[i] - values[i - 1];
}

static void measure_rank(struct study *study, enum level level)
{
	double *largest = &study->rank[level];

	for (size_t i = 0; i < study->count &&
			   deciding_level(study->pool, study->slots[0], study->slots[i]) > level;
	     i++) {
		double sum = 0;

		for (size_t t = 0; t < study->terms->count; t++)
			sum += is_at(study, t, level) ? study->slots[i]->terms[t] : 0;
		if (!isfinite(sum))
			continue;
		study->rounded[level] |= i && sum != *largest;
		if (fabs(sum) > fabs(*largest))
			*largest = sum;
	}
}

void begin_study(struct study *study)
{
	choose_slots(study);

	double *values = rc_alloc(study->arena, study->count, sizeof *values);
	for (size_t t = 0; t < study->terms->count; t++)
		measure_spread(study, t, values);
	for (enum level level = 0; level < RANK_COUNT; level++)
		measure_rank(study, level);
}
