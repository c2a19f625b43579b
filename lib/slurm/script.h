/* The lines of a batch script, as sbatch sees them. */
#ifndef RC_SBATCH_SCRIPT_H
#define RC_SBATCH_SCRIPT_H

#include <stdbool.h>
#include <stddef.h>

enum rc_line_kind {
	RC_LINE_OTHER,
	RC_LINE_DIRECTIVE, /* #SBATCH, or the old #SLURM */
	RC_LINE_SEPARATOR, /* a directive that begins the next component */
	RC_LINE_LATE,      /* a directive after the first command, which sbatch ignores */
	RC_LINE_INDENTED,  /* a comment that was probably meant as a directive */
	RC_LINE_PBS,
	RC_LINE_BSUB,
};

/* for (struct rc_script_line line = { .next = script }; rc_script_next(&line);) ... */
struct rc_script_line {
	const char *next;
	long number;
	enum rc_line_kind kind;
	const char *text, *end; /* without the line break */
	const char *words;      /* what follows the #SBATCH, #PBS or #BSUB */
	bool crlf;
	long first_command; /* the line at which the header ended, once that is reached */
	long code_lines;
};

bool rc_script_next(struct rc_script_line *line);

/* The length of "hetjob" or "packjob", if that is the word at text; or 0. */
size_t rc_separator_length(const char *text);

#endif
