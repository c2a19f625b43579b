/* Laying requests over each other, field by field, later over earlier. */
#ifndef MERGE_H
#define MERGE_H

#include "record/request.h"

struct merger {
	struct rc_request *results; /* one, or one for each job of the file that has several */
	size_t count;
	struct rc_request below; /* what was merged before the first job of the file at hand */
	size_t jobs_of_file;     /* so far */
	size_t work;             /* how often a request was laid over one of several results */
	struct rc_arena arena;   /* outlasts the records that are merged */
	size_t live_bytes;       /* the arena's size when last rid of replaced values */
};

/* Copies what "from" states over "to", into the arena. */
void overlay(struct rc_arena *arena, struct rc_request *to, const struct rc_request *from);

/* Lays a request over each result so far. */
bool merge(struct merger *merger, const struct rc_request *later, struct rc_error *err);

/* The same for the first job of a file.  Each further one gets a result of its own. */
bool merge_job(struct merger *merger, const struct rc_request *job, struct rc_error *err);

#endif
