/*
 * --explain: weighs the terms of the ranks, and says what defeats them.  This folder reads a pool
 * that match/ has measured and sorted, and changes none of its verdicts.
 */
#ifndef EXPLAIN_H
#define EXPLAIN_H

#include "rc-rank/match/match.h"

bool explain(const struct pool *pool, struct rc_buf *out, struct rc_error *err);

#endif
