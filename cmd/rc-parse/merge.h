/* Laying requests over each other, field by field, later over earlier. */
#ifndef MERGE_H
#define MERGE_H

#include "record/request.h"

struct merger {
	struct rc_request request;
	struct rc_arena arena; /* outlasts the records that are merged */
	size_t live_bytes;     /* the arena's size when last rid of replaced values */
	size_t count;
};

/* Copies what "from" states over "to", into the arena. */
void overlay(struct rc_arena *arena, struct rc_request *to, const struct rc_request *from);

/* Lays a request over those merged so far.  Changes nothing if it fails. */
bool merge(struct merger *merger, const struct rc_request *later, struct rc_error *err);

#endif
