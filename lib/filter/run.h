/*
 * One run of a command: its output, its messages and its exit status.  The command lends the two
 * descriptors and exits with the status; the library itself knows no standard stream.
 */
#ifndef RC_RUN_H
#define RC_RUN_H

#include "core/alloc.h"
#include "core/buffer.h"
#include "core/error.h"

/* The exit statuses of rc-tools(7).  A run ends with the highest that it met. */
enum rc_status { RC_DONE, RC_REFUSED, RC_BAD_INPUT, RC_EXEC_FAILED };

struct rc_run {
	const char *program;
	int out_fd, log_fd;
	const char *profile;     /* as given by --profile, or NULL */
	bool keep_going;         /* go on after a bad record */
	bool strict;             /* refuse a request rather than lose a part of it */
	struct rc_buf out;       /* whole records, then perhaps the one being written */
	struct rc_arena arena;   /* lasts for one record */
	struct rc_arena lasting; /* for the whole run */
	enum rc_status status;
	bool may_be_empty;         /* an empty input is no error, as it only adds to others */
	const char *on_empty_list; /* the answer to the input "[]"; or NULL, if that is an error */
	bool took_stdin;           /* it has been opened as an input */
	bool stopped;              /* read no further */
	bool muted;                /* rc_lose says nothing, as nothing will be written */
	bool lossy;                /* rc_lose was called for this record */
};

/* Writes the output so far.  Call it between records only.  A write error stops the run. */
void rc_flush(struct rc_run *run);

/* Releases the record's memory, and writes the output if enough has gathered. */
void rc_end_record(struct rc_run *run);

void rc_raise(struct rc_run *run, enum rc_status status);

/* Logs "program: place: field: text".  Anything worse than a refusal stops the run by default. */
void rc_report(struct rc_run *run, enum rc_status status, const struct rc_error *err);

/* As rc_report, for a text of any length. */
void rc_tell(struct rc_run *run, enum rc_status status, struct rc_place place, const char *text);

/* The field may be NULL. */
void rc_warn(struct rc_run *run, struct rc_place place, const char *field, const char *format, ...)
	RC_PRINTF(4, 5);

/* Names what a target cannot express: a warning, or in a strict run a refusal. */
void rc_lose(struct rc_run *run, struct rc_place place, const char *field, const char *format, ...)
	RC_PRINTF(4, 5);

/* Writes all the bytes, or returns false with errno set. */
bool rc_write_all(int fd, const char *bytes, size_t len);

#endif
