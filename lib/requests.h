/* The loop of every filter that takes requests. */
#ifndef RC_REQUESTS_H
#define RC_REQUESTS_H

#include "record/request.h"

/* Calls use on each request and refusal in the named files, or on stdin. */
typedef bool rc_request_fn(struct rc_run *run, struct rc_request *request, void *data,
			   struct rc_error *err);
void rc_each_request(struct rc_run *run, struct rc_list names, rc_request_fn *use, void *data);

#endif
