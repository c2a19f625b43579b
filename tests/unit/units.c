/* The expected values are worked out by the compiler, or in 128 bits. */
#include <inttypes.h>
#include <stdio.h>

#include "core/units.h"

#define BAD (-1)

typedef bool parse_fn(const char *, enum rc_rounding, int64_t *, struct rc_error *);
__extension__ typedef unsigned __int128 wide;

static const struct {
	parse_fn *parse;
	const char *text;
	int64_t up, down;
} cases[] = {
	{ rc_parse_size, "010", 10, 10 },
	{ rc_parse_size, " 12 GiB ", 12LL << 30, 12LL << 30 },
	{ rc_parse_size, "12g", 12LL << 30, 12LL << 30 },
	{ rc_parse_size, "12GB", 12000000000, 12000000000 },
	{ rc_parse_size, "1e3", 1000, 1000 },
	{ rc_parse_size, "1E", 1LL << 60, 1LL << 60 },
	{ rc_parse_size, "0.1K", 103, 102 },
	{ rc_parse_size, "1.0000000000000000000000001K", 1025, 1024 },
	{ rc_parse_size, "1e-400K", 1, 0 },
	{ rc_parse_size, "0e99999", 0, 0 },
	{ rc_parse_size, "9223372036854775807", INT64_MAX, INT64_MAX },
	{ rc_parse_size, "7.99999999999999999999E", BAD, INT64_MAX },
	{ rc_parse_size, "9223372036854775808", BAD, BAD },
	{ rc_parse_size, "1e400", BAD, BAD },
	{ rc_parse_size, "1.5", BAD, BAD },
	{ rc_parse_size, "1G 1M", BAD, BAD },
	{ rc_parse_size, ".G", BAD, BAD },
	{ rc_parse_size, "", BAD, BAD },
	{ rc_parse_duration, "90", 90, 90 },
	{ rc_parse_duration, "90m", 5400, 5400 },
	{ rc_parse_duration, "1h 30min", 5400, 5400 },
	{ rc_parse_duration, "0.5s", 1, 0 },
	{ rc_parse_duration, "1:00:01", 3601, 3601 },
	{ rc_parse_duration, "2-1", 176400, 176400 },
	{ rc_parse_duration, "1-12:00:00", 129600, 129600 },
	{ rc_parse_duration, "1:30", BAD, BAD },
	{ rc_parse_duration, "1h30", BAD, BAD },
	{ rc_parse_duration, "1:2:3:4", BAD, BAD },
	{ rc_parse_duration, "999999999999999999d", BAD, BAD },
	{ rc_parse_duration, "999999999999999999-0", BAD, BAD },
	{ rc_parse_duration, " ", BAD, BAD },
};

static int check(parse_fn *parse, const char *text, enum rc_rounding rounding, int64_t expected)
{
	struct rc_error err;
	int64_t got;

	if (!parse(text, rounding, &got, &err))
		got = BAD;
	if (got != expected)
		printf("\"%s\": got %" PRId64 ", expected %" PRId64 "\n", text, got, expected);
	return got != expected;
}

static int check_seeded_fractions(void)
{
	uint64_t state = 1;
	int failures = 0;

	for (int i = 0; i < 20000; i++) {
		state = state * 6364136223846793005U + 1442695040888963407U;

		int power = 1 + i % 6;
		uint64_t millionths = state >> (20 + i % 41);
		wide scaled = (wide)millionths << (10 * power);
		wide down = scaled / 1000000, up = (scaled + 999999) / 1000000;
		char text[40];

		snprintf(text, sizeof text, "%" PRIu64 ".%06" PRIu64 "%c", millionths / 1000000,
			 millionths % 1000000, " KMGTPE"[power]);
		failures +=
			check(rc_parse_size, text, RC_ROUND_UP, up > INT64_MAX ? BAD : (int64_t)up);
		failures += check(rc_parse_size, text, RC_ROUND_DOWN,
				  down > INT64_MAX ? BAD : (int64_t)down);
	}
	return failures;
}

int main(void)
{
	int failures = check_seeded_fractions();

	for (size_t i = 0; i < RC_LENGTH(cases); i++) {
		failures += check(cases[i].parse, cases[i].text, RC_ROUND_UP, cases[i].up);
		failures += check(cases[i].parse, cases[i].text, RC_ROUND_DOWN, cases[i].down);
	}
	return failures > 0;
}
