/* Sets of host names such as cpu[01-04],gpu3, kept as ranges so that their size costs nothing. */
#ifndef RC_HOSTLIST_H
#define RC_HOSTLIST_H

#include "core/alloc.h"

enum { RC_MAX_HOST_RANGES = 200000 };

/* The names that differ only in their last run of digits, which has the same length in all. */
struct rc_host_range {
	const char *prefix, *suffix;
	int digits; /* 0 for a name without any */
	int64_t first, last;
	size_t tag; /* the caller's */
};

struct rc_hosts {
	struct rc_host_range *ranges;
	size_t len;
	int64_t mentions; /* of a name, repeats included */
};

/* list = name ("," name)*, where a name may hold "[" number ["-" number] ("," ...)* "]" */
bool rc_hosts_add(struct rc_arena *arena, struct rc_hosts *hosts, const char *list, size_t tag,
		  struct rc_error *err);
void rc_hosts_push(struct rc_arena *arena, struct rc_hosts *hosts, struct rc_host_range range);

/* Puts them in Slurm's order of nodes, and joins those of one tag that touch or overlap. */
void rc_hosts_sort(struct rc_hosts *hosts);

/* Orders the families of two ranges: 0 if they differ at most in their numbers. */
int rc_host_family_order(const struct rc_host_range *a, const struct rc_host_range *b);

const char *rc_hosts_text(struct rc_arena *arena, const struct rc_hosts *hosts);

#endif
