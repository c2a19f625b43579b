/* What libjq does not tell, found in the text of a record.  For the JSON reader alone. */
#ifndef RC_JSON_TEXT_H
#define RC_JSON_TEXT_H

#include "json/json.h"

/* The extent of one record, found without parsing it. */
struct rc_json_frame {
	size_t len;
	size_t keys;       /* at any depth, repeats included */
	bool nested;       /* holds another object */
	bool alike_keys;   /* if not, no two keys can be equal */
	const char *fault; /* what would make libjq misread it or worse; or NULL */
	size_t fault_at;
};

/*
 * Frames the object that opens the input's window.  A record that is left open ends where the next
 * one seems to begin.  Returns false if it is too large or too deep to find its end.
 */
bool rc_json_frame(struct rc_input *in, int max_mib, struct rc_json_frame *frame,
		   struct rc_error *err);

/* In well-formed text: the place named by a path such as components[1].ram, or the nearest. */
const char *rc_json_locate(const char *object, const char *path);

/* In well-formed text: a key that its object has already, with its length in *len; or NULL. */
const char *rc_json_repeated_key(const char *value, int *len);

#endif
