#include "record/cluster_values.h"

#include <time.h>

#include "core/text.h"
#include "core/units.h"
#include "record/request.h"

#define DATE_FORMAT "%Y-%m-%dT%H:%M:%S"

enum { MAX_ID = 65535 };

bool rc_parse_date(const char *text, int64_t *date, struct rc_error *err)
{
	struct tm parts = { 0 };
	const char *end = strptime(text, DATE_FORMAT, &parts);
	int day = parts.tm_mday;

	*date = timegm(&parts); /* which takes 30 February into March */
	return (end && !*end && *date > 0 && parts.tm_mday == day) ||
	       rc_fail(err, RC_QUOTED " is not a date such as 2026-12-31T23:59:00", text);
}

void rc_put_date(struct rc_buf *out, int64_t date)
{
	struct tm parts;
	char text[64];

	gmtime_r(&(time_t){ (time_t)date }, &parts);
	rc_put_bytes(out, text, strftime(text, sizeof text, DATE_FORMAT, &parts));
}

bool rc_parse_factor(const char *text, int64_t *millionths, struct rc_error *err)
{
	struct rc_decimal decimal;
	const char *end = rc_scan_decimal(text, &decimal);

	return (end && !*end && rc_scale(&decimal, RC_UNIT_FACTOR, RC_ROUND_DOWN, millionths)) ||
	       rc_fail(err, RC_QUOTED " is not a factor such as 1.5", text);
}

void rc_put_factor(struct rc_buf *out, int64_t millionths)
{
	rc_put_format(out, "%" PRId64 ".%06" PRId64, millionths / RC_UNIT_FACTOR,
		      millionths % RC_UNIT_FACTOR);
	while (out->data[out->len - 1] == '0')
		out->len--;
	out->len -= out->data[out->len - 1] == '.';
}

bool rc_parse_ids(struct rc_arena *arena, const char *text, struct rc_ids *ids,
		  struct rc_error *err)
{
	struct rc_spans *set = &ids->set;
	int64_t first, last = -1, before = -1;

	*ids = (struct rc_ids){ text };
	for (const char *at = text; (at = rc_scan_digits(at, &first)); at++, before = last) {
		last = first;
		if (*at == '-')
			at = rc_scan_digits(at + 1, &last);
		if (!at || first <= before || last < first || last > MAX_ID || (*at && *at != ','))
			break;
		set->items = rc_grow(arena, set->items, set->len, sizeof *set->items);
		set->items[set->len++] = (struct rc_span){ first, last + 1 };
		if (!*at)
			return true;
	}
	return rc_fail(err, RC_QUOTED " is not an ascending list such as 0-3,8", text);
}

/* The least power of ten that makes the decimal whole is its denominator. */
static bool as_fraction(const struct rc_decimal *decimal, struct rc_weight *weight)
{
	for (int64_t power = 1, up; power <= RC_EIB; power = rc_times(power, 10)) {
		weight->denominator = power;
		if (!rc_scale(decimal, power, RC_ROUND_DOWN, &weight->numerator) ||
		    !rc_scale(decimal, power, RC_ROUND_UP, &up))
			return false;
		if (up == weight->numerator)
			return true;
	}
	return false;
}

/* How many of the TRES a weight is for, or 0.  Slurm ignores a unit below its own, the MiB. */
static int64_t weighed_at_once(const char *name, const char *suffix)
{
	static const struct rc_unit units[] = {
		{ "", 1 },       { "K", RC_KIB }, { "M", RC_MIB }, { "G", RC_GIB },
		{ "T", RC_TIB }, { "P", RC_PIB }, { NULL },
	};
	int64_t factor = rc_unit_factor(units, suffix, *suffix != '\0');
	bool in_mib = strcmp(name, "mem") == 0 || rc_after(name, "bb/");

	return factor && in_mib ? rc_max(1, factor / RC_MIB) : factor;
}

bool rc_add_weight(struct rc_arena *arena, struct rc_array *weights, const char *name,
		   const char *text, struct rc_error *err)
{
	struct rc_weight weight = { rc_lower(rc_trimmed(arena, name, strlen(name))),
				    rc_trimmed(arena, text, strlen(text)) };
	struct rc_decimal decimal;
	const char *suffix = rc_scan_decimal(weight.text, &decimal);
	int64_t at_once = suffix ? weighed_at_once(weight.name, suffix) : 0;

	if (!at_once || !as_fraction(&decimal, &weight) ||
	    __builtin_mul_overflow(weight.denominator, at_once, &weight.denominator))
		return rc_fail(err, RC_QUOTED " is not a weight such as 2.0 or 0.25G", text);
	if (weights->len == RC_MAX_LIST)
		return rc_fail(err, "has more than %d entries", RC_MAX_LIST);
	weights->items = rc_grow(arena, weights->items, weights->len, sizeof weight);
	((struct rc_weight *)weights->items)[weights->len++] = weight;
	return true;
}
