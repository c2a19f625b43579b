/* Amounts: never negative, never in floating point, and never past INT64_MAX without an error. */
#ifndef RC_UNITS_H
#define RC_UNITS_H

#include <inttypes.h>
#include <stddef.h>

#include "core/error.h"

#define RC_KIB (INT64_C(1) << 10)
#define RC_MIB (INT64_C(1) << 20)
#define RC_GIB (INT64_C(1) << 30)
#define RC_TIB (INT64_C(1) << 40)
#define RC_PIB (INT64_C(1) << 50)
#define RC_EIB (INT64_C(1) << 60)

#define RC_MINUTE INT64_C(60)
#define RC_HOUR (60 * RC_MINUTE)
#define RC_DAY (24 * RC_HOUR)

/* Requests round up.  Capacities and limits round down. */
enum rc_rounding { RC_ROUND_UP, RC_ROUND_DOWN };

static inline bool rc_add(int64_t a, int64_t b, int64_t *sum, struct rc_error *err)
{
	return !__builtin_add_overflow(a, b, sum) ||
	       rc_fail(err, "%" PRId64 " + %" PRId64 " is too large", a, b);
}

static inline bool rc_multiply(int64_t a, int64_t b, int64_t *product, struct rc_error *err)
{
	return !__builtin_mul_overflow(a, b, product) ||
	       rc_fail(err, "%" PRId64 " x %" PRId64 " is too large", a, b);
}

/* More than any amount: a bound that binds nothing. */
#define RC_ENDLESS INT64_MAX

/* For amounts that only meet a comparison, where one too large to hold is as good as endless. */
static inline int64_t rc_plus(int64_t a, int64_t b)
{
	return __builtin_add_overflow(a, b, &a) ? RC_ENDLESS : a;
}

static inline int64_t rc_times(int64_t a, int64_t b)
{
	return __builtin_mul_overflow(a, b, &a) ? RC_ENDLESS : a;
}

static inline int64_t rc_divide_up(int64_t a, int64_t b)
{
	return a / b + (a % b != 0);
}

static inline int64_t rc_min(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static inline int64_t rc_max(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

/* A table of units ends with a NULL suffix.  Factors are at most RC_EIB. */
struct rc_unit {
	const char *suffix;
	int64_t factor;
};

/* The factor of a suffix in any case, or 0. */
int64_t rc_unit_factor(const struct rc_unit *units, const char *suffix, size_t len);

/* A number as it was written, so that it can be multiplied by its unit without error. */
struct rc_decimal {
	const char *whole, *fraction;
	long whole_len, fraction_len, exponent;
};

/* decimal = (digit+ ["." digit*] | "." digit+) [("e" | "E") [sign] digit+].  Its end, or NULL. */
const char *rc_scan_decimal(const char *text, struct rc_decimal *decimal);

/* False on overflow. */
bool rc_scale(const struct rc_decimal *decimal, int64_t factor, enum rc_rounding rounding,
	      int64_t *product);

/* digit+.  Its end, or NULL if there is no digit or the number overflows. */
const char *rc_scan_digits(const char *text, int64_t *number);

/* The spellings of rc-request(5).  Spaces around the text are ignored. */
bool rc_parse_count(const char *text, int64_t *count, struct rc_error *err);
bool rc_parse_size(const char *text, enum rc_rounding rounding, int64_t *bytes,
		   struct rc_error *err);
bool rc_parse_duration(const char *text, enum rc_rounding rounding, int64_t *seconds,
		       struct rc_error *err);

/* Slurm's M, M:S, H:M:S, D-H, D-H:M and D-H:M:S.  False if it is none of them or overflows. */
bool rc_parse_clock(const char *text, int64_t *seconds);

#endif
