/* Values that the cluster record spells as Slurm does. */
#ifndef RC_CLUSTER_VALUES_H
#define RC_CLUSTER_VALUES_H

#include "record/cluster.h"

/* 2026-12-29T15:17:04, in no time zone, as seconds since 1970 began on the same clock. */
bool rc_parse_date(const char *text, int64_t *date, struct rc_error *err);
void rc_put_date(struct rc_buf *out, int64_t date);

/* A decimal, which rounds down. */
bool rc_parse_factor(const char *text, int64_t *millionths, struct rc_error *err);
void rc_put_factor(struct rc_buf *out, int64_t millionths);

/* ids = range ("," range)*, ascending, where range = number ["-" number].  Keeps the text. */
bool rc_parse_ids(struct rc_arena *arena, const char *text, struct rc_ids *ids,
		  struct rc_error *err);

/* weight = decimal ["K" | "M" | "G" | "T" | "P"].  Copies the name and the text. */
bool rc_add_weight(struct rc_arena *arena, struct rc_array *weights, const char *name,
		   const char *text, struct rc_error *err);

#endif
