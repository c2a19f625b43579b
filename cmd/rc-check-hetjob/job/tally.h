/* Lists of names, each with an amount. */
#ifndef TALLY_H
#define TALLY_H

#include "core/alloc.h"

/* 0 if the name is not there, in any case. */
int64_t amount_in(struct rc_list tally, const char *name);

void add_amount(struct rc_arena *arena, struct rc_list *tally, const char *name, int64_t amount);

/* A generic resource with a type counts under that and under its bare name. */
void add_gres(struct rc_arena *arena, struct rc_list *tally, const char *name, int64_t count);

#endif
