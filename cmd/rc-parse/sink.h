/* Where readers put their requests: merged if asked, given the site's reserve, and written. */
#ifndef SINK_H
#define SINK_H

#include "request.h"

struct merger {
	struct rc_request request;
	struct rc_arena arena; /* outlasts the records that are merged */
	size_t live_bytes;     /* the arena's size when last rid of replaced values */
	size_t count;
};

struct sink {
	struct rc_run *run;
	int64_t reserve_bytes;
	bool merging;
	struct merger merger;
};

bool sink_take(struct sink *sink, struct rc_request *request, struct rc_error *err);

/* Writes the merged request, unless the run was stopped. */
void sink_close(struct sink *sink);

/* Lays a request over those merged so far.  Changes nothing if it fails. */
bool merge(struct merger *merger, const struct rc_request *later, struct rc_error *err);

#endif
