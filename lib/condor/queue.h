/* The queue statement of a submit file, and the command line of condor_submit. */
#ifndef RC_QUEUE_H
#define RC_QUEUE_H

#include "condor/macro_file.h"

struct rc_queue {
	struct rc_place place;
	int64_t count; /* of jobs for each item */
	struct rc_list variables;
	struct rc_list items;    /* each numbered with its place before any slice */
	const char *why_unknown; /* if the items cannot be listed */
};

/* Reads what follows "queue", and any further lines that hold its items. */
bool rc_read_queue(struct rc_macro_reader *reader, const char *text, struct rc_lines *lines,
		   struct rc_queue *queue, struct rc_error *err);

/* Gives the queue's variables the parts of an item; with NULL, makes them unknown. */
bool rc_set_item(struct rc_macros *macros, struct rc_arena *arena, const struct rc_queue *queue,
		 const char *item, struct rc_error *err);

/* What condor_submit's command line adds to the file. */
struct rc_submit_line {
	struct rc_list before; /* name=value */
	struct rc_list append; /* lines that go before each queue statement */
	const char *queue;
	const char *path; /* "-" for stdin; NULL if the command needs no file */
	bool needs_no_file;
};

bool rc_split_submit_line(struct rc_arena *arena, struct rc_list words, struct rc_submit_line *line,
			  struct rc_error *err);

#endif
