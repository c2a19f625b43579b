/* The lines of an HTCondor file: continuations, definitions, if and else, and include. */
#ifndef RC_MACRO_FILE_H
#define RC_MACRO_FILE_H

#include "condor/macros.h"
#include "filter/input.h"

struct rc_lines {
	const char *rest;
	struct rc_place place; /* of the line last returned */
	long next_line;
	long broken_at;        /* the last comment that ended a continued line, or 0 */
	struct rc_list pasted; /* the numbers of its first lines that hold a no-break space */
};

/* The next line, joined with its continuations and trimmed; NULL at the end. */
const char *rc_next_line(struct rc_arena *arena, struct rc_lines *lines);

struct rc_macro_reader {
	struct rc_run *run;
	struct rc_macros *macros;
	/* Gets each line that is none of the above, and may take further ones. */
	bool (*statement)(void *data, const char *line, struct rc_lines *lines,
			  struct rc_error *err);
	void *data;
	bool is_configuration; /* rather than a submit file */
	int depth, files;

	/* For "if version": that of the HTCondor along PATH, which is 0 if there is none. */
	int64_t version[3];
	bool sought_version;
	bool guessed_version; /* there is none, and the answer depends on it */
};

bool rc_read_macro_text(struct rc_macro_reader *reader, const char *text, struct rc_place start,
			struct rc_error *err);

/* name = value, for a statement that comes to the same. */
bool rc_read_definition(struct rc_macro_reader *reader, const char *name, const char *value,
			struct rc_place place, struct rc_error *err);

/* What follows the keyword, in any case, if the line begins with that whole word; or NULL. */
const char *rc_after_keyword(const char *line, const char *keyword);

#endif
