/*
 * A dump, a stretch at a time, without what mail and web pages do to its spacing:
 * each run of blanks is one space, none ends a line, and lines end in a newline alone.
 */
#ifndef SCONTROL_TEXT_H
#define SCONTROL_TEXT_H

#include "filter/input.h"

struct dump {
	struct rc_input *in;
	struct rc_place place; /* of the rest's first line */
	const char *rest;      /* holds the next record whole, unless that is too large */
	struct rc_buf text;
	int64_t bytes; /* read so far */
};

/* Sets the rest, which is empty only at the end of the input. */
bool dump_fill(struct dump *dump, struct rc_error *err);

/* Drops the record that ends there; an error if it is larger than a record may be. */
bool dump_take(struct dump *dump, const char *end, struct rc_error *err);

/* The first line that is not blank.  Takes nothing from the input. */
const char *first_dump_line(struct rc_input *in);

/* The end of the text if this line is the last. */
const char *next_line(const char *text);

/* Whether the heading of a table, with bars between its cells, has that column. */
bool has_column(const char *line, const char *name);

/* ids = range ("," range)* ["%" limit];  range = id ["-" id [":" step]].  RC_UNSET if cut short. */
int64_t count_ids(const char *text);

#endif
