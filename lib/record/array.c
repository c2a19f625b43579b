#include "record/array.h"

#include <stdlib.h>

#include "core/units.h"

/* One range of any length needs no list; several are written out. */
enum { MAX_LISTED = 10000 };

struct range {
	int64_t first, step, count;
};

/* range = index ["-" index [":" step]].  Its end, or NULL. */
static const char *scan_range(const char *text, struct range *range)
{
	int64_t last;

	range->step = 1;
	if (!(text = rc_scan_digits(text, &range->first)))
		return NULL;
	last = range->first;
	if (*text == '-' && (text = rc_scan_digits(text + 1, &last)) && *text == ':')
		text = rc_scan_digits(text + 1, &range->step);
	if (!text || last < range->first || last >= INT32_MAX || range->step < 1)
		return NULL;
	range->count = (last - range->first) / range->step + 1;
	return text;
}

static int compare(const void *a, const void *b)
{
	int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;

	return (x > y) - (x < y);
}

static bool list_indices(struct rc_arena *arena, const char *text, struct rc_indices *array,
			 struct rc_error *err)
{
	int64_t *indices = rc_alloc(arena, MAX_LISTED, sizeof *indices);
	size_t count = 0;
	struct range range;

	for (; (text = scan_range(text, &range)); text += *text == ',') {
		if (range.count > (int64_t)(MAX_LISTED - count))
			return rc_refuse(err, "several ranges may hold at most %d indices",
					 MAX_LISTED);
		for (int64_t i = 0; i < range.count; i++)
			indices[count++] = range.first + i * range.step;
	}
	qsort(indices, count, sizeof *indices, compare);
	array->listed = indices;
	array->count = 1;
	for (size_t i = 1; i < count; i++)
		if (indices[i] != indices[i - 1])
			indices[array->count++] = indices[i];
	return true;
}

bool rc_parse_array(struct rc_arena *arena, const char *text, struct rc_indices *array,
		    struct rc_error *err)
{
	struct range range = { 0, 1, 1 }, next;
	const char *start = text ? text + (*text == '[') : "0", *end = scan_range(start, &range);
	bool several = end && *end == ',';

	*array = (struct rc_indices){ range.count, range.first, range.step };
	while (end && *end == ',')
		end = scan_range(end + 1, &next);
	if (end && text && *text == '[' && *end == ']')
		end++;
	if (end && *end == '%')
		end = rc_scan_digits(end + 1, &array->at_once);
	if (!end || *end)
		return rc_refuse(err, RC_QUOTED " is not a list of indices, such as 1-9:2,20%%4",
				 text ? text : "");
	return !several || list_indices(arena, start, array, err);
}
