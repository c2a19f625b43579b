/* Operations on values.  What an engine would refuse, or engines differ on, is unknown. */
#ifndef OPERATIONS_H
#define OPERATIONS_H

#include "rc-parse/formula/formula.h"

/* No amount needs more, and so no operation takes long.  A larger value is unknown. */
enum { MAX_STRING_BYTES = 1024, MAX_ITEMS = 256 };

/* The operator is as it was written. */
struct value unary(struct scope *scope, char op, struct value a);
struct value binary(struct scope *scope, const char *op, struct value a, struct value b);
struct value choose(struct scope *scope, struct value condition, struct value a, struct value b);

/* An item by its number, or a member by its name. */
struct value part_of(struct scope *scope, struct value all, struct value key);

struct value call(struct scope *scope, const char *function, struct value arguments);

/* The first of the two that is unknown, or else one that needs the engine. */
static inline struct value beyond_us(struct value a, struct value b)
{
	return a.kind == UNKNOWN ? a : b.kind == UNKNOWN ? b : unknown(NEEDS_ENGINE);
}

static inline bool is_number(struct value value)
{
	return value.kind == INTEGER || value.kind == REAL;
}

static inline double real_of(struct value number)
{
	return number.kind == REAL ? number.real : (double)number.integer;
}

static inline struct value truth(bool holds)
{
	return (struct value){ BOOLEAN, .integer = holds };
}

/* JavaScript has only reals. */
static inline struct value whole(const struct scope *scope, int64_t number)
{
	return scope->language == WDL ? (struct value){ INTEGER, .integer = number }
				      : real_value((double)number);
}

#endif
