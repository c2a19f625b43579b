/* For a job that does not start, the nearest request that does. */
#ifndef SUGGEST_H
#define SUGGEST_H

#include "rc-check-hetjob/job/job.h"

/* Both are NULL if there is none. */
struct suggestion {
	struct rc_request *request;
	const char *advice; /* "try --mem=64000M without --tmp" */
};

/* Takes a judged job and its request, and changes neither.  A job in doubt gets no suggestion. */
struct suggestion suggest(const struct job *job, struct rc_request *request);

/* The flags in which the second job differs from the first, whose request is given too. */
const char *advise(const struct job *job, struct rc_request *request, const struct job *better);

#endif
