/* Input files, read through a window that a reader may widen before it takes anything. */
#ifndef RC_INPUT_H
#define RC_INPUT_H

#include "filter/run.h"

enum { RC_MAX_FILE_MIB = 64 }; /* for formats that are read whole, such as scripts */

struct rc_input {
	struct rc_run *run;
	struct rc_place place; /* of the window's first byte */
	const char *window;    /* read but not yet taken; a NUL follows it */
	size_t len;
	bool had_bom; /* which has been skipped */
	bool ended;
	int error; /* the errno that ended it, or 0 */
	int fd;
	struct rc_buf buf;
};

/*
 * Opens a file, or stdin for "-".  An empty file is an error, so that a failure upstream never
 * passes for a request without constraints.  The input must be closed in either case.
 */
bool rc_input_open(struct rc_input *in, struct rc_run *run, const char *name, struct rc_error *err);
void rc_input_close(struct rc_input *in);

/* Widens the window, which may move.  Flushes the run's output first, as this may wait. */
bool rc_input_more(struct rc_input *in);

/* Widens the window until it has that many bytes, or the input ends. */
void rc_input_fill(struct rc_input *in, size_t bytes);

/*
 * Widens the window over the line that begins at the offset, and returns its length with the
 * newline.  That is 0 at the end of the input, and over the limit for a line that is too long.
 */
size_t rc_input_line_length(struct rc_input *in, size_t offset, int max_mib);

/* As rc_input_line_length for the window's first line, which must be text within the limit. */
bool rc_input_line(struct rc_input *in, int max_mib, size_t *len, struct rc_error *err);

/* Drops bytes from the front of the window. */
void rc_input_take(struct rc_input *in, size_t len);

/* The first byte that is not white space, or NUL if there is none.  Takes nothing. */
char rc_input_peek(struct rc_input *in);

/* Widens the window to the end of the input, which must hold no NUL. */
bool rc_input_rest(struct rc_input *in, struct rc_error *err);

/* False if the input ended in a read error. */
bool rc_input_sound(const struct rc_input *in, struct rc_error *err);

/* The whole of a file that an input names.  It may be empty, but no pipe: that would be used up. */
bool rc_read_named_file(struct rc_run *run, struct rc_arena *arena, const char *path,
			const char **text, struct rc_error *err);

/* Calls read on each named file, or on stdin if there is none, and reports its errors. */
typedef bool rc_input_fn(struct rc_input *in, void *data, struct rc_error *err);
void rc_each_input(struct rc_run *run, struct rc_list names, rc_input_fn *read, void *data);

long rc_count_lines(const char *text, size_t len);

#endif
