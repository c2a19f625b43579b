#include "record/hostlist.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"

enum { MAX_DIGITS = 12, MAX_NAME_BYTES = 255 };

struct adding {
	struct rc_arena *arena;
	struct rc_hosts *hosts;
	size_t tag;
	long names;
};

int rc_host_family_order(const struct rc_host_range *a, const struct rc_host_range *b)
{
	int order = a->prefix == b->prefix ? 0 : strverscmp(a->prefix, b->prefix);

	if (!order)
		order = strcmp(a->suffix, b->suffix);
	return order ? order : a->digits - b->digits;
}

static bool joins(struct rc_host_range *to, const struct rc_host_range *next)
{
	if (to->tag != next->tag || next->first < to->first || next->first > to->last + 1 ||
	    rc_host_family_order(to, next))
		return false;
	to->last = rc_max(to->last, next->last);
	return true;
}

void rc_hosts_push(struct rc_arena *arena, struct rc_hosts *hosts, struct rc_host_range range)
{
	hosts->mentions = rc_plus(hosts->mentions, range.last - range.first + 1);
	if (hosts->len && joins(&hosts->ranges[hosts->len - 1], &range))
		return;
	hosts->ranges = rc_grow(arena, hosts->ranges, hosts->len, sizeof range);
	hosts->ranges[hosts->len++] = range;
}

static bool add_plain(const struct adding *a, const char *name)
{
	size_t end = strlen(name), start;
	int64_t number = 0;

	while (end > 0 && !rc_is_digit(name[end - 1]))
		end--;
	for (start = end; start > 0 && rc_is_digit(name[start - 1]) && end - start < MAX_DIGITS;)
		start--;
	if (end == 0)
		start = end = strlen(name);
	else
		rc_scan_digits(name + start, &number);
	rc_hosts_push(a->arena, a->hosts,
		      (struct rc_host_range){ rc_copy(a->arena, name, start), name + end,
					      (int)(end - start), number, number, a->tag });
	return !strchr(name, ']');
}

static void add_numbers(const struct adding *a, struct rc_host_range range)
{
	int64_t last = range.last, limit = 1;

	for (int i = 0; i < range.digits; i++)
		limit *= 10;
	for (; range.first <= last; range.first = limit, limit *= 10, range.digits++) {
		range.last = rc_min(last, limit - 1);
		rc_hosts_push(a->arena, a->hosts, range);
	}
}

/* A bracket that is not the name's last run of digits is written out. */
static bool add_name(struct adding *a, const char *name)
{
	const char *open = strchr(name, '['), *close = open ? strchr(open, ']') : NULL;

	if (++a->names > RC_MAX_HOST_RANGES || (open ? !close : strlen(name) > MAX_NAME_BYTES))
		return false;
	if (!open)
		return add_plain(a, name);

	struct rc_host_range range = { rc_copy(a->arena, name, (size_t)(open - name)), close + 1,
				       .tag = a->tag };
	bool is_last =
		!strpbrk(close + 1, RC_DIGITS "[]") && (open == name || !rc_is_digit(open[-1]));
	if (strlen(range.prefix) + (is_last ? 0 : strlen(range.suffix)) > MAX_NAME_BYTES)
		return false;
	for (const char *p = open; p != close;) {
		const char *start = p + 1;

		if (!(p = rc_scan_digits(start, &range.first)) || p - start > MAX_DIGITS)
			return false;
		range.digits = (int)(p - start);
		range.last = range.first;
		if ((*p == '-' && !(p = rc_scan_digits(p + 1, &range.last))) ||
		    (p != close && *p != ',') || range.last < range.first ||
		    range.last - range.first > INT32_MAX || ++a->names > RC_MAX_HOST_RANGES)
			return false;
		if (is_last)
			add_numbers(a, range);
		for (int64_t n = range.first; !is_last && n <= range.last; n++)
			if (!add_name(a, rc_format(a->arena, "%s%0*" PRId64 "%s", range.prefix,
						   range.digits, n, range.suffix)))
				return false;
	}
	return true;
}

bool rc_hosts_add(struct rc_arena *arena, struct rc_hosts *hosts, const char *list, size_t tag,
		  struct rc_error *err)
{
	struct adding adding = { arena, hosts, tag };

	for (const char *name = list; *(name += strspn(name, "," RC_SPACES));) {
		size_t len = 0;

		for (bool inside = false;
		     name[len] && (inside || !strchr("," RC_SPACES, name[len])); len++)
			inside = name[len] == '[' || (inside && name[len] != ']');
		if (!add_name(&adding, rc_copy(arena, name, len)))
			return rc_fail(
				err,
				RC_QUOTED
				" is not a list of hosts such as a[01-04],b7, or needs more than %d ranges",
				list, RC_MAX_HOST_RANGES);
		name += len;
	}
	return true;
}

static int compare(const void *left, const void *right)
{
	const struct rc_host_range *a = left, *b = right;
	int order = rc_host_family_order(a, b);

	return order ? order : (a->first > b->first) - (a->first < b->first);
}

void rc_hosts_sort(struct rc_hosts *hosts)
{
	size_t kept = 1;

	if (!hosts->len)
		return;
	qsort(hosts->ranges, hosts->len, sizeof *hosts->ranges, compare);
	for (size_t i = 1; i < hosts->len; i++)
		if (!joins(&hosts->ranges[kept - 1], &hosts->ranges[i]))
			hosts->ranges[kept++] = hosts->ranges[i];
	hosts->len = kept;
}

static bool share_brackets(const struct rc_host_range *a, const struct rc_host_range *b)
{
	return a->digits && b->digits && strcmp(a->prefix, b->prefix) == 0 &&
	       strcmp(a->suffix, b->suffix) == 0;
}

/* n[7-9] and n[10-12] are two ranges, but one span of text. */
static bool continues(const struct rc_host_range *a, const struct rc_host_range *b)
{
	int digits = 0;

	for (int64_t rest = b->first; rest; rest /= 10)
		digits++;
	return b->first == a->last + 1 && b->digits == a->digits + 1 && b->digits == digits;
}

const char *rc_hosts_text(struct rc_arena *arena, const struct rc_hosts *hosts)
{
	const struct rc_host_range *r = hosts->ranges;
	struct rc_buf text = { 0 };

	for (size_t i = 0, end; i < hosts->len; i = end) {
		for (end = i + 1; end < hosts->len && share_brackets(&r[i], &r[end]);)
			end++;

		bool brackets = end > i + 1 || r[i].last > r[i].first;
		rc_put_format(&text, "%s%s%s", i ? "," : "", r[i].prefix, brackets ? "[" : "");
		for (size_t from = i, to; r[i].digits && from < end; from = to + 1) {
			for (to = from; to + 1 < end && continues(&r[to], &r[to + 1]);)
				to++;
			rc_put_format(&text, "%s%0*" PRId64, from > i ? "," : "", r[from].digits,
				      r[from].first);
			if (r[to].last > r[from].first)
				rc_put_format(&text, "-%0*" PRId64, r[to].digits, r[to].last);
		}
		rc_put_format(&text, "%s%s", brackets ? "]" : "", r[i].suffix);
	}

	return rc_buf_keep(arena, &text);
}
