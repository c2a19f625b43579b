/* ClassAd expressions: enough to tell a sound one, and to work out one of plain numbers. */
#ifndef ARITHMETIC_H
#define ARITHMETIC_H

#include <stdint.h>

#include "condor/macros.h"

/* A fraction, so that 1.1 * 1000 is 1100 and rounds up to nothing more. */
struct number {
	bool known; /* false if it takes more than numbers, + - * / % and parentheses */
	bool real;
	int64_t numerator, denominator; /* the denominator is above 0 */
};

/* Fails on bad syntax, division by zero and overflow. */
bool fold(const char *text, struct number *number, struct rc_error *err);

rc_evaluator fold_for_macro;

#endif
