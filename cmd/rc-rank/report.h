/* The sorted slots, on the run's output. */
#ifndef REPORT_H
#define REPORT_H

#include "rc-rank/match/match.h"

/* top is the most slots to show. */
void put_table(const struct pool *pool, size_t top);
void put_json(const struct pool *pool, size_t top);

#endif
