#include "rc-glue/publish/histogram.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/buffer.h"

void add_bar(struct rc_arena *arena, struct histogram *histogram, struct bar bar)
{
	if (bar.amount <= 0)
		return;
	histogram->bars = rc_grow(arena, histogram->bars, histogram->len, sizeof *histogram->bars);
	histogram->bars[histogram->len++] = bar;
}

static int larger_first(const void *left, const void *right)
{
	const struct bar *a = left, *b = right;

	if (a->amount == b->amount)
		return (a->megabytes < b->megabytes) - (a->megabytes > b->megabytes);
	return (a->amount < b->amount) - (a->amount > b->amount);
}

void sort_bars(struct histogram *histogram)
{
	struct bar *bars = histogram->bars;
	size_t last = 0;

	if (!histogram->len)
		return;
	qsort(bars, histogram->len, sizeof *bars, larger_first);
	for (size_t i = 1; i < histogram->len; i++) {
		if (larger_first(&bars[i], &bars[last]) == 0)
			bars[last].nodes += bars[i].nodes;
		else
			bars[++last] = bars[i];
	}
	histogram->len = last + 1;
}

const char *bars_text(struct rc_arena *arena, const struct histogram *histogram, bool with_memory)
{
	struct rc_buf text = { 0 };

	for (size_t i = 0; i < histogram->len; i++) {
		rc_put_format(&text, "%s%" PRId64, i ? "," : "", histogram->bars[i].amount);
		if (with_memory)
			rc_put_format(&text, ":%" PRId64, histogram->bars[i].megabytes);
		rc_put_format(&text, ":%" PRId64, histogram->bars[i].nodes);
	}
	return rc_buf_keep_any(arena, &text);
}
