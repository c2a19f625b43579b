/* The jobs of an array.  array = range ("," range)* ["%" most at once] */
#ifndef RC_ARRAY_H
#define RC_ARRAY_H

#include "record/request.h"

struct rc_indices {
	int64_t count;
	int64_t first, step;   /* of a single range */
	const int64_t *listed; /* or NULL: the indices of several, in order and each once */
	int64_t at_once;       /* or 0 */
};

/* NULL is one job.  Text that is no array is a refusal. */
bool rc_parse_array(struct rc_arena *arena, const char *text, struct rc_indices *array,
		    struct rc_error *err);

static inline int64_t rc_array_index(const struct rc_indices *array, int64_t position)
{
	return array->listed ? array->listed[position] : array->first + position * array->step;
}

/* Whether each job's index is its position. */
static inline bool rc_counts_from_zero(const struct rc_indices *array)
{
	return rc_array_index(array, array->count - 1) == array->count - 1;
}

#endif
