#include "core/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "core/text.h"

#define KB INT64_C(1000)
#define MB (KB * KB)
#define GB (KB * MB)

/* Past this, every number but 0 overflows or vanishes, so the exact exponent is of no account. */
enum { LARGEST_EXPONENT = 9999 };

/* clang-format off */
static const struct rc_unit size_units[] = {
	{ "", 1 }, { "B", 1 },
	{ "K", RC_KIB }, { "Ki", RC_KIB }, { "KiB", RC_KIB }, { "KB", KB },
	{ "M", RC_MIB }, { "Mi", RC_MIB }, { "MiB", RC_MIB }, { "MB", MB },
	{ "G", RC_GIB }, { "Gi", RC_GIB }, { "GiB", RC_GIB }, { "GB", GB },
	{ "T", RC_TIB }, { "Ti", RC_TIB }, { "TiB", RC_TIB }, { "TB", KB * GB },
	{ "P", RC_PIB }, { "Pi", RC_PIB }, { "PiB", RC_PIB }, { "PB", MB * GB },
	{ "E", RC_EIB }, { "Ei", RC_EIB }, { "EiB", RC_EIB }, { "EB", GB * GB },
	{ NULL, 0 },
};

static const struct rc_unit time_units[] = {
	{ "s", 1 },         { "sec", 1 },         { "second", 1 },         { "seconds", 1 },
	{ "m", RC_MINUTE }, { "min", RC_MINUTE }, { "minute", RC_MINUTE }, { "minutes", RC_MINUTE },
	{ "h", RC_HOUR },   { "hr", RC_HOUR },    { "hour", RC_HOUR },     { "hours", RC_HOUR },
	{ "d", RC_DAY },                          { "day", RC_DAY },       { "days", RC_DAY },
	{ NULL, 0 },
};
/* clang-format on */

int64_t rc_unit_factor(const struct rc_unit *units, const char *suffix, size_t len)
{
	for (; units->suffix; units++)
		if (strlen(units->suffix) == len && strncasecmp(units->suffix, suffix, len) == 0)
			break;
	return units->factor;
}

static bool append_digit(int64_t *number, int digit)
{
	return !__builtin_mul_overflow(*number, 10, number) &&
	       !__builtin_add_overflow(*number, digit, number);
}

const char *rc_scan_digits(const char *text, int64_t *number)
{
	if (!rc_is_digit(*text))
		return NULL;
	for (*number = 0; rc_is_digit(*text); text++)
		if (!append_digit(number, *text - '0'))
			return NULL;
	return text;
}

const char *rc_scan_decimal(const char *text, struct rc_decimal *decimal)
{
	*decimal = (struct rc_decimal){ .whole = text, .whole_len = (long)strspn(text, RC_DIGITS) };
	text += decimal->whole_len;
	if (*text == '.') {
		decimal->fraction = ++text;
		decimal->fraction_len = (long)strspn(text, RC_DIGITS);
		text += decimal->fraction_len;
	}
	if (decimal->whole_len + decimal->fraction_len == 0)
		return NULL;
	if (*text != 'e' && *text != 'E')
		return text;

	int64_t exponent;
	const char *end = rc_scan_digits(text + 1 + (text[1] == '-' || text[1] == '+'), &exponent);
	if (!end)
		return text; /* the E of a unit */
	decimal->exponent = (long)rc_min(exponent, LARGEST_EXPONENT) * (text[1] == '-' ? -1 : 1);
	return end;
}

/* Digit i, counted from the first one written, with zeros on either side. */
static int digit_at(const struct rc_decimal *decimal, long i)
{
	if (i < 0 || i >= decimal->whole_len + decimal->fraction_len)
		return 0;
	if (i < decimal->whole_len)
		return decimal->whole[i] - '0';
	return decimal->fraction[i - decimal->whole_len] - '0';
}

bool rc_scale(const struct rc_decimal *decimal, int64_t factor, enum rc_rounding rounding,
	      int64_t *product)
{
	long point = decimal->whole_len + decimal->exponent;
	int64_t whole = 0;
	uint64_t carry = 0;
	bool inexact = false;

	for (long i = 0; i < point; i++)
		if (!append_digit(&whole, digit_at(decimal, i)))
			return false;
	/* Long multiplication of the fraction, from the right; the carry stays below factor. */
	for (long i = decimal->whole_len + decimal->fraction_len - 1; i >= point; i--) {
		carry += (uint64_t)digit_at(decimal, i) * (uint64_t)factor;
		inexact |= carry % 10 != 0;
		carry /= 10;
	}
	carry += inexact && rounding == RC_ROUND_UP;
	return !__builtin_mul_overflow(whole, factor, &whole) &&
	       !__builtin_add_overflow(whole, (int64_t)carry, product);
}

static bool not_a(const char *what, const char *text, struct rc_error *err)
{
	const char *digits = rc_after(rc_skip_spaces(text), "-");

	if (digits && rc_is_digit(*digits))
		return rc_fail(err, RC_QUOTED " is negative", text);
	return rc_fail(err, RC_QUOTED " is not %s", text, what);
}

static bool too_large(const char *text, struct rc_error *err)
{
	return rc_fail(err, RC_QUOTED " is too large", text);
}

/* quantity = decimal space* letter* space*.  Its end, or NULL.  An unknown unit has factor 0. */
static const char *scan_quantity(const char *text, const struct rc_unit *units,
				 struct rc_decimal *decimal, int64_t *factor)
{
	size_t len = 0;

	if (!(text = rc_scan_decimal(rc_skip_spaces(text), decimal)))
		return NULL;
	for (text = rc_skip_spaces(text); isalpha((unsigned char)text[len]);)
		len++;
	*factor = rc_unit_factor(units, text, len);
	return rc_skip_spaces(text + len);
}

static bool is_bare_number(const char *text, struct rc_decimal *decimal)
{
	const char *end = rc_scan_decimal(rc_skip_spaces(text), decimal);

	return end && !*rc_skip_spaces(end);
}

bool rc_parse_count(const char *text, int64_t *count, struct rc_error *err)
{
	struct rc_decimal decimal;
	int64_t up, down;

	if (!is_bare_number(text, &decimal))
		return not_a("a whole number", text, err);
	if (!rc_scale(&decimal, 1, RC_ROUND_UP, &up) ||
	    !rc_scale(&decimal, 1, RC_ROUND_DOWN, &down))
		return too_large(text, err);
	if (up != down)
		return rc_fail(err, RC_QUOTED " is not a whole number (try %" PRId64 ")", text, up);
	*count = up;
	return true;
}

bool rc_parse_size(const char *text, enum rc_rounding rounding, int64_t *bytes,
		   struct rc_error *err)
{
	struct rc_decimal decimal;
	int64_t factor;

	/* Whoever writes "1.5" does not mean bytes. */
	if (is_bare_number(text, &decimal))
		return rc_parse_count(text, bytes, err);

	const char *end = scan_quantity(text, size_units, &decimal, &factor);
	if (!end || *end)
		return not_a("a size (try 12GiB)", text, err);
	if (!factor)
		return rc_fail(err, RC_QUOTED " has an unknown unit (try MiB, GiB, MB or GB)",
			       text);
	return rc_scale(&decimal, factor, rounding, bytes) || too_large(text, err);
}

bool rc_parse_clock(const char *text, int64_t *seconds)
{
	static const int64_t factors[] = { RC_DAY, RC_HOUR, RC_MINUTE, 1 };
	int64_t parts[RC_LENGTH(factors)], total = 0;
	size_t count = 0;
	bool days = false;

	for (;; text++) {
		if (count == RC_LENGTH(parts) || !(text = rc_scan_digits(text, &parts[count++])))
			return false;
		if (*text == '-' && count == 1)
			days = true;
		else if (*text != ':')
			break;
	}
	if (*rc_skip_spaces(text) || (!days && count == RC_LENGTH(parts)))
		return false;

	size_t first = days ? 0 : count == 3 ? 1 : 2;
	for (size_t i = 0; i < count; i++)
		if (__builtin_mul_overflow(parts[i], factors[first + i], &parts[i]) ||
		    __builtin_add_overflow(total, parts[i], &total))
			return false;
	*seconds = total;
	return true;
}

/* duration = count | clock | quantity+ */
bool rc_parse_duration(const char *text, enum rc_rounding rounding, int64_t *seconds,
		       struct rc_error *err)
{
	struct rc_decimal decimal;
	int64_t total = 0, factor, part;
	const char *rest = rc_skip_spaces(text);

	if (is_bare_number(text, &decimal))
		return rc_parse_count(text, seconds, err);
	if (rc_parse_clock(rest, &total)) {
		if (!strchr(text, '-') && strchr(text, ':') == strrchr(text, ':'))
			return rc_fail(err, RC_QUOTED " could be H:M or M:S (write H:M:S)", text);
		rest = "";
	} else if (!*rest) {
		rest = NULL;
	}
	while (rest && *rest && (rest = scan_quantity(rest, time_units, &decimal, &factor))) {
		if (!factor)
			rest = NULL;
		else if (!rc_scale(&decimal, factor, rounding, &part) ||
			 __builtin_add_overflow(total, part, &total))
			return too_large(text, err);
	}
	if (!rest)
		return not_a("a time (try 90m, 2h or 1-12:00:00)", text, err);
	*seconds = total;
	return true;
}
