/* HTCondor's macros: definitions by name in any case, expanded as text when they are looked up. */
#ifndef MACROS_H
#define MACROS_H

#include "alloc.h"
#include "buffer.h"

enum { MAX_MACROS = 4096, MAX_EXPANSION_KIB = 1024 };

/* What a value can depend on, beyond the text of the file. */
enum dependence {
	ON_ITEM = 1 << 0,    /* a queue statement's item */
	ON_PROCESS = 1 << 1, /* the job's number */
	ON_UNKNOWN = 1 << 2, /* something that we cannot know, left in the text as $(name) */
};

struct macro {
	const char *name, *value; /* a NULL value is ON_UNKNOWN */
	struct rc_place place;
	unsigned depends;
	bool written; /* by the user, rather than built in or set by a queue statement */
	bool fresh;   /* defined since the flag was last cleared */
};

struct macros {
	struct rc_arena *arena;
	struct macro *items; /* in the order of their first definition */
	size_t count;
	uint16_t slots[2 * MAX_MACROS]; /* a hash table of positions, counted from 1 */
	struct rc_buf text;             /* the expansions under way, innermost last */
	long work;
};

/* Valid until the next macro is added. */
struct macro *find_macro(struct macros *macros, const char *name);

/* Finds or adds it, with an empty value.  The name is not copied. */
bool add_macro(struct macros *macros, const char *name, struct macro **macro, struct rc_error *err);

/* A reference to the macro itself is replaced at once, with its previous value. */
bool define_macro(struct macros *macros, const char *name, const char *value, struct rc_place place,
		  struct rc_error *err);

/* Counts work against a bound that no honest file comes near. */
bool spend(struct macros *macros, size_t work, struct rc_error *err);

struct expansion {
	struct macros *macros;
	struct rc_arena *arena; /* for the results */
	unsigned depends;       /* grows with every macro that is used */
	int depth;
};

bool expand(struct expansion *x, const char *text, const char **result, struct rc_error *err);

/* Whether $NAME( begins a function, such as $INT( or $Fnx(. */
bool is_macro_function(const char *name);

/* The result is NULL if it cannot be known here. */
bool call_macro_function(struct expansion *x, const char *name, const char *body,
			 const char **result, struct rc_error *err);

#endif
