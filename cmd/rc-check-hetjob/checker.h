/* What becomes of each request, given its verdict. */
#ifndef CHECKER_H
#define CHECKER_H

#include "filter/action.h"
#include "rc-check-hetjob/judge.h"
#include "rc-check-hetjob/suggest/suggest.h"

struct checker {
	struct asker asker;
	enum rc_action on_stall, on_doubt;
	enum rc_action on_wait; /* for a heterogeneous job; any other that waits is a doubt */
	bool fix, suggest, explain;
	bool verdicts; /* write those, rather than the requests */
};

/* As rc_load_cluster, with a warning of what the record lacks. */
void load_slurm_cluster(struct rc_run *run, const char *name, struct rc_cluster_index *view);

/* Completes an asker that has its cluster, and perhaps its user. */
void prepare_asker(struct asker *asker, struct rc_arena *arena);

/* All that has been decided about one request. */
struct ruling {
	struct job asked;
	struct job final; /* after its repair, if it has had one */
	struct suggestion suggestion;
	enum rc_action action;
};

extern const char *const verdict_names[];

/* Changes the request only to repair it. */
struct ruling rule_on(const struct checker *checker, struct rc_run *run,
		      struct rc_request *request);

/* Those that made the verdict; lesser findings no longer matter. */
struct rc_list reasons_of(const struct job *job);

/* The members of a verdict in JSON that follow its reasons, each after a comma. */
void put_details(struct rc_buf *out, const struct ruling *ruling, const struct rc_request *request);

/* An rc_request_fn, with the checker as its data. */
bool check_request(struct rc_run *run, struct rc_request *request, void *data,
		   struct rc_error *err);

void explain(const struct job *job);

#endif
