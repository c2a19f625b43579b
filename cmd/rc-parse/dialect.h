/* Looking into other people's JSON. */
#ifndef DIALECT_H
#define DIALECT_H

#include "core/units.h"
#include "record/request.h"

/* Whether the object has any of the keys: "a|b". */
bool has_any(jv object, const char *keys);

/* Null passes for an empty object.  With keys given (at most 32), no others may be there. */
bool check_object(jv value, const char *keys, struct rc_error *err);

/* A string's text; "" for anything else. */
const char *string_of(jv value);

/* A string's text, or a number's in the fewest digits that give it back.  Never negative. */
bool number_text(struct rc_arena *arena, jv value, const char **text, struct rc_error *err);

/* A decimal number times the factor, rounded up; null is 0. */
bool read_scaled(struct rc_arena *arena, jv value, int64_t factor, int64_t *amount,
		 struct rc_error *err);

/* for (struct child e = { list_or_object }; next_child(&e);) use(e.value); */
struct child {
	jv container;
	const char *key; /* NULL in a list */
	jv value;
	int count; /* so far, with this one */
	struct rc_json_member member;
};

bool next_child(struct child *child);

/* As rc_blame, for a child of the container with that name. */
bool blame_child(struct rc_error *err, const char *name, const struct child *child);

/* As rc_warn_of_loss.  A document may have many requests, so the subject gets this one's name. */
void lose(struct rc_run *run, struct rc_request *request, const char *key, const char *why);

#endif
