/* What becomes of each request, given its verdict. */
#ifndef CHECKER_H
#define CHECKER_H

#include "job.h"

#define ACTION_NAMES "pass|hold|refuse"
enum action { PASS, HOLD, REFUSE };

struct checker {
	struct asker asker;
	enum action on_stall, on_doubt;
	bool fix, explain;
	bool verdicts; /* write those, rather than the requests */
};

/* An rc_request_fn, with the checker as its data. */
bool check_request(struct rc_run *run, struct rc_request *request, void *data,
		   struct rc_error *err);

/* The name of the user who runs us, or NULL. */
const char *caller(void);

/* Changes the request of a job that stalls so that it starts, or else returns false. */
bool fix(struct job *job, struct rc_request *request);

void explain(const struct job *job);

#endif
