/* Running a command without a shell: for --exec -- COMMAND [ARG...], or to read its answer. */
#ifndef RC_EXEC_H
#define RC_EXEC_H

#include <sys/types.h>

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

/* What a command wrote to stdout and stderr, each with a NUL after it, and its exit status. */
struct rc_answer {
	const char *text, *said;
	size_t len; /* of the text */
	int status;
};

/* For deadlines: milliseconds on a clock that nobody sets. */
int64_t rc_now_ms(void);

/* False if the command cannot be run, dies of a signal, or has to be killed at the deadline. */
bool rc_exec_ask(struct rc_arena *arena, const struct rc_exec *exec, int64_t deadline_ms,
		 struct rc_answer *answer, struct rc_error *err);

/* The same in two steps, so that commands can run side by side.  Each start needs its finish. */
struct rc_question {
	const char *name;
	pid_t child;
	int out_fd, log_fd, error;
};

struct rc_question rc_exec_start(struct rc_arena *arena, const struct rc_exec *exec);
bool rc_exec_finish(struct rc_arena *arena, struct rc_question question, int64_t deadline_ms,
		    struct rc_answer *answer, struct rc_error *err);

/* Another command of ours: the one that was installed with this, as PATH may well lack it. */
const char *rc_companion(struct rc_arena *arena, const char *name);

/* A file in memory, open at its start and closed on exec; or -1, with errno set. */
int rc_memory_file(const char *bytes, size_t len);

/* Appends the rest of a file, or returns false with errno set. */
bool rc_read_all(int fd, struct rc_buf *text);

#endif
