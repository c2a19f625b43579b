/* ClassAd expressions in a submit file: telling a sound one, and working out a constant one. */
#ifndef FOLD_H
#define FOLD_H

#include "condor/macros.h"
#include "condor/operators.h"

/* NULL on bad syntax. */
const struct node *parse_expression(struct rc_arena *arena, const char *text, struct rc_error *err);

/*
 * It is not known if it takes an attribute, an ad, or a function that is none of the plain ones.
 * Where HTCondor would let an integer wrap round, it counts as no expression.
 */
rc_evaluator fold;

#endif
