/* Where readers put their requests: merged if asked, given the site's reserve, and written. */
#ifndef SINK_H
#define SINK_H

#include "profile.h"
#include "rc-parse/merge.h"

struct sink {
	struct rc_run *run;
	const struct rc_profile *site;
	int64_t reserve_bytes; /* for every request; the site's is for workflows' steps alone */
	bool holds_step;       /* the request to be written is such a step, or has one merged in */
	struct rc_time_attribute time; /* for the readers of submit files */
	bool merging, shows_usage;
	bool took_any;
	struct rc_error if_empty; /* what to say if all was passed over; or no text */
	struct merger merger;
	struct survey *survey; /* the cluster that the inputs so far describe, or NULL */
};

/* Takes a job.  It is never merged with another of its file. */
bool sink_take(struct sink *sink, struct rc_request *request, struct rc_error *err);

/* The same for a request in our own JSON, which is merged with all others. */
bool sink_take_own(struct sink *sink, struct rc_request *request, struct rc_error *err);

/* As sink_take, for a step of a workflow, a container or a pod. */
bool sink_take_step(struct sink *sink, struct rc_request *request, struct rc_error *err);

/*
 * Writes the merged requests and the cluster, each unless a part of it is missing after an error.
 */
void sink_close(struct sink *sink);

/* The file that a submit command's arguments name. */
struct operand {
	const char *path; /* "-" for stdin; NULL if the command needs none */
	size_t words;     /* how many of the arguments are the command's own, and not the job's */
};

#endif
