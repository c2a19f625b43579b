/* The lines of an HTCondor file: continuations, definitions, if and else, and include. */
#ifndef MACRO_FILE_H
#define MACRO_FILE_H

#include "macros.h"
#include "run.h"

struct lines {
	const char *rest;
	struct rc_place place; /* of the line last returned */
	long next_line;
	long broken_at; /* the last comment that ended a continued line, or 0 */
};

/* The next line, joined with its continuations and trimmed; NULL at the end. */
const char *next_line(struct rc_arena *arena, struct lines *lines);

struct macro_reader {
	struct rc_run *run;
	struct macros *macros;
	/* Gets each line that is none of the above, and may take further ones. */
	bool (*statement)(void *data, const char *line, struct lines *lines, struct rc_error *err);
	void *data;
	int depth, files;
};

bool read_macro_text(struct macro_reader *reader, const char *text, struct rc_place start,
		     struct rc_error *err);

/* What follows the keyword, in any case, if the line begins with that whole word; or NULL. */
const char *after_keyword(const char *line, const char *keyword);

/* The whole of a regular file, in the run's arena; it may be empty. */
bool read_named_file(struct rc_run *run, const char *path, const char **text, struct rc_error *err);

#endif
