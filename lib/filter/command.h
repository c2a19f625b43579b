/* The frame of every command: one table gives its options to getopt_long and to --help. */
#ifndef RC_COMMAND_H
#define RC_COMMAND_H

#include "filter/run.h"

/*
 * Exactly one of flag, text, texts and choice is set.  A table of options ends with a NULL name.
 * The shells' completions are made from --help: run "make completions" after a change.
 */
struct rc_option {
	const char *name;
	const char *value; /* as --help shows it; for a choice, the alternatives: "a|b|c" */
	const char *help;
	bool *flag;
	const char **text;
	struct rc_list *texts; /* of an option that may be repeated */
	int *choice;           /* gets the position of the alternative */
	/* In place of value, for a choice among the rows of a table.  NULL past the last. */
	const char *(*alternative)(size_t position);
	bool may_be_empty; /* otherwise "--name=" is taken for a variable that was not set */
};

struct rc_operands {
	struct rc_list words;
	size_t before_dashes; /* how many stand before "--"; all, if there is none */
};

struct rc_command {
	const char *name;
	const char *usage;   /* lines of synopsis, each without the name */
	const char *summary; /* a sentence for --help */
	const struct rc_option *options;
	/* Does the work, reporting through the run. */
	void (*work)(struct rc_run *run, const struct rc_operands *operands);
};

/* Reads the options, answers --help and --version, does the work, and returns the exit status. */
int rc_main(const struct rc_command *command, int argc, char *argv[], int out_fd, int log_fd);

/* Reports a mistake on the command line, pointing to --help, and stops the run. */
void rc_misuse(struct rc_run *run, const char *format, ...) RC_PRINTF(2, 3);

#endif
