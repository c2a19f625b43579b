/*
 * JSON in and out.  libjq parses; everything here borrows its jv arguments and returns borrowed
 * values, which live as long as the record that they are part of.  Nothing needs jv_free.
 */
#ifndef RC_JSON_H
#define RC_JSON_H

#include <jv.h>

#include "filter/input.h"

enum { RC_MAX_RECORD_MIB = 4, RC_MAX_CLUSTER_MIB = 16, RC_MAX_JSON_DEPTH = 64 };

/* The largest whole number that every JSON reader keeps exact. */
#define RC_JSON_MAX_EXACT ((INT64_C(1) << 53) - 1)

struct rc_json_record {
	jv object;
	struct rc_place place;
	size_t members; /* how many it has, if its text shows that at a glance; or 0 */
};

/*
 * Calls use on each object of the input, be it line-wise, pretty or in an array, and reports its
 * errors at the line of the field that they name.  The object has no key twice and no string that
 * libjq has altered.  Returns false if the input cannot be read to its end or has no record.
 */
typedef bool rc_json_fn(const struct rc_json_record *record, void *data, struct rc_error *err);
bool rc_each_json(struct rc_input *in, int max_mib, rc_json_fn *use, void *data,
		  struct rc_error *err);

/* for (struct rc_json_member m = { .object = object }; rc_json_next(&m);) use(m.key, m.value); */
struct rc_json_member {
	jv object;
	size_t left; /* the number of members, or 0: libjq is slow to find that none follows */
	const char *key;
	jv value;
	int at;
};

bool rc_json_next(struct rc_json_member *member);

/* The member with that name in any case; null if there is none, or if this is no object. */
jv rc_json_get(jv object, const char *name);
bool rc_json_has(jv object, const char *name);

/* The length of an array or object; 0 for anything else. */
int rc_json_length(jv container);
jv rc_json_item(jv array, int index);

static inline bool rc_json_is(jv value, jv_kind kind)
{
	return jv_get_kind(value) == kind;
}

/* Always false: "expected WANTED, not a list". */
bool rc_json_unexpected(jv value, const char *wanted, struct rc_error *err);

/* true or false, with or without quotes. */
bool rc_json_flag(jv value, bool *flag, struct rc_error *err);

/* A number that is whole, exact and not negative. */
bool rc_json_whole(jv value, int64_t *number, struct rc_error *err);

void rc_put_json_string(struct rc_buf *out, const char *text);

/* In quotes if past RC_JSON_MAX_EXACT, so that the next filter reads the same number. */
void rc_put_json_number(struct rc_buf *out, int64_t number);

/* Writes "key":, after a comma unless it is the first of its object. */
void rc_put_json_key(struct rc_buf *out, const char *key);

/* An array of its texts or, with counts, an object. */
void rc_put_json_list(struct rc_buf *out, const struct rc_list *list, bool with_counts);

/* Ends the line that began at start, or takes it back if it would be too large to read. */
bool rc_end_json_record(struct rc_buf *out, size_t start, int max_mib, struct rc_error *err);

/* Writes a comma unless an array or object has just been opened. */
void rc_put_json_comma(struct rc_buf *out);

#endif
