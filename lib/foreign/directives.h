/* The directives of the schedulers that we only read: PBS, LSF, Grid Engine and Flux. */
#ifndef RC_FOREIGN_DIRECTIVES_H
#define RC_FOREIGN_DIRECTIVES_H

#include "core/text.h"

enum rc_dialect { RC_PBS, RC_LSF, RC_SGE, RC_FLUX, RC_DIALECT_COUNT, RC_NO_DIALECT };

/* for (struct rc_foreign_line line = { .next = script }; rc_next_foreign_line(&line);) ... */
struct rc_foreign_line {
	const char *next;
	long number;             /* of the last of the lines that a backslash joins */
	enum rc_dialect dialect; /* or RC_NO_DIALECT for a line that is no directive */
	const char *text, *end;
	const char *words;  /* what follows the prefix */
	bool after_command; /* this line or an earlier one is a command */
};

bool rc_next_foreign_line(struct rc_foreign_line *line);

/* Adds a directive's words, and returns its comment: "" if none, NULL if a quote is open. */
const char *rc_split_directive(struct rc_arena *arena, const struct rc_foreign_line *line,
			       struct rc_list *words);

/* Whether the line is a directive that begins with an option, and so no mere comment. */
bool rc_is_foreign_option(const struct rc_foreign_line *line);

/* A bit for each dialect that the script has options of.  None if #SBATCH lines are among them. */
unsigned rc_dialects_of(const char *script);

/* The script without the directives of its header, and with the #! line that it ran under. */
const char *rc_without_directives(struct rc_arena *arena, const char *script);

/* Whether the word is among names such as "-o|-O", in which case matters. */
bool rc_is_among(const char *names, const char *word);

#endif
