/*
 * ClassAd expressions as HTCondor 23 to 25 write them: values, trees and ads, how they are parsed
 * and how they are printed.  Nodes and values own nothing.  They last as long as their arena and
 * their source text.
 */
#ifndef RC_EXPRESSION_H
#define RC_EXPRESSION_H

#include "core/alloc.h"
#include "core/buffer.h"

struct slice {
	const char *at;
	size_t len;
};

enum type { UNDEFINED, ERROR, BOOLEAN, INTEGER, REAL, STRING, LIST, AD };

/* Two words, so that it is passed and returned in registers. */
struct value {
	enum type type;
	union {
		const char *lacking; /* the missing attribute behind an undefined or error */
		int64_t integer;     /* a boolean too */
		double real;
		const char *string;
		const struct node *list;   /* whose items are evaluated only when they are used */
		const struct scope *scope; /* an ad */
	};
};

/* The binary operators come first, by precedence, then the unary ones.  See rc_operators. */
enum kind {
	OR,
	AND,
	BIT_OR,
	BIT_XOR,
	BIT_AND,
	EQUAL,
	UNEQUAL,
	IS,
	ISNT,
	LESS,
	AT_MOST,
	GREATER,
	AT_LEAST,
	SHIFT_LEFT,
	SHIFT_RIGHT,
	SHIFT_UNSIGNED,
	ADD,
	SUBTRACT,
	MULTIPLY,
	DIVIDE,
	MODULO,
	ELVIS,
	NOT,
	BIT_NOT,
	MINUS,
	PLUS,
	PARENTHESES,
	CONDITIONAL,
	SUBSCRIPT,
	LITERAL,
	NAME,      /* name */
	ROOT_NAME, /* .name */
	SELECT,    /* kids[0].name */
	CALL,      /* name(kids) */
	NEW_LIST,  /* {kids} */
	NEW_AD,    /* [ad] */
};

extern const struct operator
{
	const char *text;
	int precedence; /* 0 unless it is parsed by precedence */
}
rc_operators[PLUS + 1];

struct node {
	enum kind kind;
	int height;
	struct slice source; /* empty if it was not parsed */
	const struct node **kids;
	size_t count;
	const char *name;
	union {
		struct value value;
		const struct function *function; /* NULL if there is none of that name */
		struct ad *ad;
		const struct scope *home; /* of a list that is a value: where it was written */
	};
};

/* An attribute's text is parsed when it is first used. */
struct attribute {
	struct slice name, text;
	const struct node *node;
	uint32_t line;     /* counted from the ad's */
	uint32_t previous; /* with the same hash, counted from 1 */
};

/* ad.c.  A zeroed ad with an arena is empty. */
struct ad {
	struct rc_arena *arena;
	struct rc_place place;
	struct attribute *attributes;
	size_t count, capacity;
	uint32_t *chains; /* by hash, in a large ad */
	struct ad *under; /* has the attributes that this one does not override */
};

/* Returns the new attribute, which overrides any of the same name.  The name is not copied. */
struct attribute *rc_add_attribute(struct ad *ad, struct slice name);
void rc_set_attribute(struct ad *ad, const char *name, struct value value);

/* Makes look-up fast, once every attribute has been added. */
void rc_index_ad(struct ad *ad);

/* By its name in any case, or NULL.  *ad becomes the ad that holds it. */
struct attribute *rc_find_attribute(struct ad **ad, struct slice name);

/* Copies of those that are not overridden, in HTCondor's order.  The caller frees the array. */
struct attribute *rc_sorted_attributes(const struct ad *ad, size_t *count);

bool rc_is_repeated(struct ad *ad, const char *name);

/* An ad, seen from one side of a match. */
struct scope {
	struct ad *ad;
	const struct scope *parent; /* of a nested ad */
	const struct scope *other;  /* TARGET, where names that are not found are sought next */
};

/* parser.c.  In old syntax, as in -long ads and configuration, a backslash escapes only a quote. */
enum syntax { OLD_SYNTAX, NEW_SYNTAX };

/* What a call's name stands for, or NULL. */
typedef const struct function *rc_function_finder(const char *name);

/* Returns NULL on bad syntax, with *fault at its place in the text. */
const struct node *rc_parse_expression(struct rc_arena *arena, struct slice text,
				       enum syntax syntax, rc_function_finder *find_function,
				       const char **fault, struct rc_error *err);

const struct node *rc_literal(struct rc_arena *arena, struct value value);
const struct node *rc_without_parentheses(const struct node *node);

/* Whether it is a ? b : c, or the call of ifThenElse that means the same. */
bool rc_is_conditional(const struct node *node);

/* print.c */
void rc_print_node(struct rc_buf *out, const struct node *node, enum syntax syntax);
void rc_print_value(struct rc_buf *out, struct value value, enum syntax syntax);

static inline struct slice slice_of(const char *text)
{
	return (struct slice){ text, strlen(text) };
}

static inline struct value undefined_value(void)
{
	return (struct value){ UNDEFINED, .lacking = NULL };
}

static inline struct value error_value(void)
{
	return (struct value){ ERROR, .lacking = NULL };
}

static inline struct value boolean_value(bool truth)
{
	return (struct value){ BOOLEAN, .integer = truth };
}

static inline struct value integer_value(int64_t integer)
{
	return (struct value){ INTEGER, .integer = integer };
}

static inline struct value real_value(double real)
{
	return (struct value){ REAL, .real = real };
}

static inline struct value string_value(const char *string)
{
	return (struct value){ STRING, .string = string };
}

static inline bool is_exceptional(struct value value)
{
	return value.type == UNDEFINED || value.type == ERROR;
}

/* Booleans count as numbers, and numbers as booleans. */
static inline bool is_number(struct value value)
{
	return value.type == BOOLEAN || value.type == INTEGER || value.type == REAL;
}

static inline double as_real(struct value number)
{
	return number.type == REAL ? number.real : (double)number.integer;
}

static inline bool is_true(struct value value)
{
	return is_number(value) && as_real(value) != 0;
}

static inline bool is_false(struct value value)
{
	return is_number(value) && as_real(value) == 0;
}

/* Out of range it gives the least integer, as HTCondor does on x86-64. */
static inline int64_t truncated(double real)
{
	return real >= -0x1p63 && real < 0x1p63 ? (int64_t)real : INT64_MIN;
}

#endif
