/* ClassAd expressions in a submit file: telling a sound one, and working out a constant one. */
#ifndef RC_FOLD_H
#define RC_FOLD_H

#include "condor/commands.h"
#include "condor/macros.h"
#include "condor/operators.h"

/* NULL on bad syntax. */
const struct node *rc_submit_expression(struct rc_arena *arena, const char *text,
					struct rc_error *err);

/*
 * It is not known if it takes an attribute, an ad, or a function that is none of the plain ones.
 * Where HTCondor would let an integer wrap round, it counts as no expression.
 */
rc_evaluator rc_fold;

/* The same where every attribute is undefined, as it is for $INT() and its kin. */
rc_evaluator rc_fold_in_empty_ad;

/*
 * Gives an amount that is an expression the value that it has before the job has ever run, if that
 * needs nothing of a slot.  *changes says whether a later run may get another.
 */
bool rc_fold_first_run(struct rc_arena *arena, struct rc_request *request, enum rc_field field,
		       bool *changes);

#endif
