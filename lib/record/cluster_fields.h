/* The tables of the cluster record.  For its reader and its writer alone. */
#ifndef RC_CLUSTER_FIELDS_H
#define RC_CLUSTER_FIELDS_H

#include "record/cluster.h"

/* In the order of what holds them: int64_t, bool, a text, struct rc_list, struct rc_array. */
/* clang-format off */
enum shape {
	COUNT, BYTES, DATE, FACTOR, SECONDS,
	FLAG,
	TEXT, IDS, HOSTS,
	NAMES, MEMBERS, COUNTS, TALLY, LIMITS,
	WEIGHTS, ONE, MANY
};
/* clang-format on */

/* A table ends with a NULL name. */
struct field {
	const char *name;
	enum shape shape;
	size_t offset;
	bool required;
	enum rc_part part;   /* for ONE and MANY */
	size_t hosts_offset; /* for HOSTS */
};

struct part {
	const struct field *fields;
	size_t size; /* of one item */
};

extern const struct field rc_cluster_fields[];
extern const struct part rc_cluster_parts[]; /* by enum rc_part */

#endif
