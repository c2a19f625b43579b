/* HTCondor's macros: definitions by name in any case, expanded as text when they are looked up. */
#ifndef RC_MACROS_H
#define RC_MACROS_H

#include "core/alloc.h"
#include "core/buffer.h"
#include "core/map.h"
#include "core/text.h"

#define RC_MACRO_NAME_CHARACTERS RC_LETTERS RC_DIGITS "_./"

enum { RC_MAX_MACROS = 4096, RC_MAX_EXPANSION_KIB = 1024, RC_MAX_MACRO_WORK = 300000000 };

/*
 * One queue statement must serve jobs that differ, as HTCondor 25 takes no second.  So such a
 * command is "NAME = $(rc_$(Process).NAME)", and "rc_0.NAME" has the value for the first job.
 */
#define RC_OWN_PREFIX "rc_"
#define RC_OWN_VALUE "$(" RC_OWN_PREFIX "$(Process).%s)"
enum { RC_MAX_OWN_VALUES = 1 << 18 };

/* What a value can depend on, beyond the text of the file. */
enum rc_dependence {
	RC_ON_ITEM = 1 << 0,    /* a queue statement's item */
	RC_ON_PROCESS = 1 << 1, /* the job's number */
	RC_ON_UNKNOWN = 1 << 2, /* something that we cannot know, left in the text as $(name) */
};

struct rc_macro {
	const char *name, *value; /* a NULL value is RC_ON_UNKNOWN */
	struct rc_place place;
	unsigned depends;
	bool written; /* by the user, rather than built in or set by a queue statement */
	bool fresh;   /* defined since the flag was last cleared */
};

/* Works out a text as a ClassAd expression.  With RC_NOT_AN_EXPRESSION, err says why. */
enum rc_outcome { RC_NOT_AN_EXPRESSION, RC_NOT_KNOWN, RC_KNOWN };
struct value;
typedef enum rc_outcome rc_evaluator(struct rc_arena *arena, const char *text, struct value *value,
				     struct rc_error *err);

struct rc_macros {
	struct rc_arena *arena;
	rc_evaluator *evaluate; /* for $INT() and its kin */
	const char *subsystem;  /* whose SUBSYSTEM.NAME hides NAME; NULL in a submit file */
	struct rc_macro *items; /* in the order of their first definition */
	struct rc_map names;
	/* The jobs' own values, kept apart as they are many and each job needs but a few. */
	struct rc_macro *own_items;
	struct rc_map own_names;
	struct rc_buf text; /* the expansions under way, innermost last */
	long work;
};

/* Valid until the next macro is added. */
struct rc_macro *rc_find_macro(struct rc_macros *macros, const char *name);

/* As rc_find_macro, but the one that $(name) means in the subsystem. */
struct rc_macro *rc_resolve_macro(struct rc_macros *macros, const char *name);

/* Finds or adds it, with an empty value.  The name is not copied. */
bool rc_add_macro(struct rc_macros *macros, const char *name, struct rc_macro **macro,
		  struct rc_error *err);

/* A reference to the macro itself is replaced at once, with its previous value. */
bool rc_define_macro(struct rc_macros *macros, const char *name, const char *value,
		     struct rc_place place, struct rc_error *err);

/* Counts work, in bytes handled, against a bound; fails too if the arena has grown too large. */
bool rc_spend(struct rc_macros *macros, size_t work, struct rc_error *err);

/* Which bytes of an expansion came from which macro.  One comes after those within it. */
struct rc_origins {
	struct rc_origin {
		const struct rc_macro *macro;
		size_t start, end;
	} * items;
	size_t len;
};

struct rc_expansion {
	struct rc_macros *macros;
	struct rc_arena *arena; /* for the results */
	unsigned depends;       /* grows with every macro that is used */
	int depth;
	struct rc_origins *origins; /* to be filled in, or NULL */
};

bool rc_expand(struct rc_expansion *x, const char *text, const char **result, struct rc_error *err);

/* Without one pair of double quotes around it, if it has them. */
const char *rc_unquoted(struct rc_arena *arena, const char *text);

/* Whether $NAME( begins a function, such as $INT( or $Fnx(. */
bool rc_is_macro_function(const char *name);

/* The result is NULL if it cannot be known here. */
bool rc_call_macro_function(struct rc_expansion *x, const char *name, const char *body,
			    const char **result, struct rc_error *err);

#endif
