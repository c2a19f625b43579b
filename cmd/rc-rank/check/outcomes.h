/* What --check says: a line of JSON for each job, or a table with the like jobs together. */
#ifndef OUTCOMES_H
#define OUTCOMES_H

#include "rc-rank/check/judge.h"

enum { NAMED_JOBS = 3 };

/* What is said of a job, in the format that is wanted, and the jobs of which it is said. */
struct outcome {
	enum verdict verdict;
	const char *text;
	const char *reason; /* the first, or NULL */
	size_t jobs;
	const char *ids[NAMED_JOBS];
};

struct outcomes {
	struct rc_run *run;
	bool json;
	struct rc_arena arena;
	struct rc_map texts;
	struct outcome *items; /* one for each text */
};

/* Who a job is, and what is said of it. */
struct entry {
	const char *id, *user; /* the user may be NULL */
	size_t outcome;
};

/* The position of the outcome that says this, which is added if it is new. */
size_t outcome_for(struct outcomes *all, const struct finding *finding);

/* Counts the job, raises the exit status if it is impossible, and writes its line of JSON. */
void record_job(struct outcomes *all, struct entry entry);

/* Writes the table, if that is the format, with the worst first. */
void put_outcomes(const struct outcomes *all);

#endif
