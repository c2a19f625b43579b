/* --exec -- COMMAND [ARG...]: running a command for a request, without a shell. */
#ifndef RC_EXEC_H
#define RC_EXEC_H

#include "filter/command.h"

struct rc_exec {
	struct rc_list command;     /* COMMAND and its ARGs */
	struct rc_list arguments;   /* go between the two */
	struct rc_list unset;       /* variables to take out of its environment */
	const char *fallback;       /* NAME=VALUE to add to it, unless NAME stays set; or NULL */
	const struct rc_buf *input; /* for its stdin, or NULL */
	bool keep_stdin;            /* without input: ours, rather than /dev/null */
};

/* Divides the operands at "--" into files and the command, which must be there. */
void rc_exec_prepare(struct rc_run *run, const struct rc_operands *operands, struct rc_list *files,
		     struct rc_list *command);

/* Waits for the command, and reports its failure. */
void rc_exec_run(struct rc_run *run, const struct rc_exec *exec, struct rc_place place);

#endif
