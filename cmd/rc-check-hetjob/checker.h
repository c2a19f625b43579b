/* What becomes of each request, given its verdict. */
#ifndef CHECKER_H
#define CHECKER_H

#include "filter/action.h"
#include "rc-check-hetjob/judge.h"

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

/* An rc_request_fn, with the checker as its data. */
bool check_request(struct rc_run *run, struct rc_request *request, void *data,
		   struct rc_error *err);

void explain(const struct job *job);

#endif
