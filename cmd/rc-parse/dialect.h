/* Other people's JSON.  Each dialect has a function to know a record by its keys, and a reader. */
#ifndef DIALECT_H
#define DIALECT_H

#include "core/units.h"
#include "record/request.h"

bool is_arvados(jv record);
bool read_arvados(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err);

bool is_cwl(jv record);
bool read_cwl(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err);

bool is_wdl(jv record);
bool read_wdl(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err);

bool is_k8s(jv record);
bool read_k8s(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err);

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

#endif
