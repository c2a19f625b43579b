/* The submit file among the arguments of --exec, whose lines meet ours in condor_submit. */
#ifndef GIVEN_H
#define GIVEN_H

#include "condor/macros.h"
#include "filter/run.h"

/* What the command of --exec submits beside our lines: its file, and its other arguments. */
struct given {
	struct rc_macros macros;  /* as they stand at the end */
	struct rc_map appended;   /* the names that its arguments define after our lines */
	bool unread;              /* so it may hold anything */
	int64_t statements, jobs; /* of queue; the jobs are -1 if unknown */
};

/* The command has our stdin or not, and so may find its file there. */
void read_given(struct rc_run *run, struct rc_list command, bool has_stdin, struct given *given);

/* As it is written there; NULL if none of the names, "a|b", is defined, or nothing is given. */
const char *given_value(struct given *given, const char *names);

#endif
