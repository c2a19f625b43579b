/* The verdicts of rc-check-hetjob and rc-rank --check. */
#ifndef VERDICT_H
#define VERDICT_H

#include "wrappers/wrapper.h"

/* A job that could not be judged counts as one that starts. */
enum fate { STARTS, WAITS, STALLS, IMPOSSIBLE };

struct verdict {
	enum fate fate; /* of the first job that is impossible, or else of the first job */
	bool rejected;
	const char *reason, *advice; /* the second may be NULL */
	const char *repaired;        /* a request, or NULL */
	size_t jobs, impossible_jobs;
};

struct verdict verdict_of(struct wrapper *w, struct rc_list judge, const char *requests);

/* slurm.c.  By the saved record, if there is one.  It is quick, as it seeks no way out. */
struct verdict saved_verdict(struct wrapper *w, const char *request);

/* The same, with the site's rules applied meanwhile.  The verdict is without their changes. */
struct verdict first_verdict(struct wrapper *w, const char *request, struct ruling *ruling);

/* Whether Slurm would take the job and not start it, to the harm of its owner or of others. */
bool is_stuck(const struct verdict *verdict, const char *request);

struct cluster {
	const char *path;
	bool submit_plugins, client_plugins; /* there are some that may change a job */
};

/* A record of this moment.  False if the cluster does not give one in time. */
bool ask_cluster(struct wrapper *w, struct cluster *cluster);

/* With any advice and repair. */
struct verdict full_verdict(struct wrapper *w, const char *path, const char *request);

bool is_heterogeneous(const char *request);

/* As refuse. */
void refuse_by(struct wrapper *w, const struct verdict *verdict);

/* Says the reason and the advice. */
void explain(struct wrapper *w, const char *preface, const struct verdict *verdict);

#endif
