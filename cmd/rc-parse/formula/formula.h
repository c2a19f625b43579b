/*
 * The expressions of WDL, and as much of CWL's JavaScript as amounts are written in.  They are
 * worked out as they are read.  What only a run can tell is a value too, which says why.
 */
#ifndef FORMULA_H
#define FORMULA_H

#include "core/text.h"

enum language { WDL, JAVASCRIPT };

struct value {
	enum { UNKNOWN, NONE, BOOLEAN, INTEGER, REAL, STRING, LIST, RECORD } kind;
	bool may_be_real; /* an integer, unless a type that is declared elsewhere says otherwise */
	union {
		int64_t integer; /* or a truth */
		double real;
		const char *text; /* if unknown, the reason: "depends on ..." */
		const struct value *items;
	};
	size_t len;      /* of items */
	const char *key; /* as a member of a record */
};

/* Where names get their values.  Without look_up, all are unknown. */
struct scope {
	enum language language;
	struct rc_arena *arena;
	struct value (*look_up)(struct scope *scope, const char *name);
	void *data;
	int depth; /* of all expressions under way, which may be waiting for each other */
};

/* A place in a text.  A fault moves it to the end, so that no loop needs to check for one. */
struct cursor {
	struct scope *scope;
	const char *at;
	const char *fault, *fault_at;
};

/* Each of these passes over white space and comments first. */
char peek(struct cursor *c);
bool take(struct cursor *c, const char *token);
void expect(struct cursor *c, const char *token);
const char *take_name(struct cursor *c); /* NULL if none is next */
struct value read_formula(struct cursor *c);

/* Keeps the first fault. */
void fail(struct cursor *c, const char *fault);

/* From after the opening of a string or a command to after its end.  "~$" allows ~{} and ${}. */
struct value read_text(struct cursor *c, const char *end, const char *sigils);

/* A string of either language, with its quotes. */
struct value read_string(struct cursor *c);
bool is_at_string(struct cursor *c);

static inline struct value unknown(const char *reason)
{
	return (struct value){ UNKNOWN, .text = reason };
}

static inline struct value string_value(const char *text)
{
	return (struct value){ STRING, .text = text };
}

#define NEEDS_ENGINE "is an expression, which only the workflow engine can work out"

struct value real_value(double real);

/* As a declaration of "Int", "Float" or "String" would have it.  Other types change nothing. */
struct value convert(struct scope *scope, struct value value, const char *type);

#endif
