/* The loop of every filter that takes requests. */
#ifndef RC_REQUESTS_H
#define RC_REQUESTS_H

#include "record/request.h"

/* Calls use on each request and refusal in the named files, or on stdin. */
typedef bool rc_request_fn(struct rc_run *run, struct rc_request *request, void *data,
			   struct rc_error *err);
void rc_each_request(struct rc_run *run, struct rc_list names, rc_request_fn *use, void *data);

/* For a writer: false for a refusal, and for a request that no job could have meant. */
bool rc_is_writable(struct rc_request *request, struct rc_error *err);

/* A message about a request, which begins with the job and its owner if it is a queued one. */
const char *rc_with_owner(struct rc_arena *arena, const struct rc_request *request,
			  const char *text);

/* Passes to rc_lose what the readers could not keep, except of the subject, which may be NULL. */
void rc_name_earlier_losses(struct rc_run *run, struct rc_request *request, const char *except);

#endif
