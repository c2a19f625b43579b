/* What becomes of each request: text in one of the formats, or a run of the command. */
#ifndef WRITER_H
#define WRITER_H

#include "rc-to-classad/job.h"

#define FORMAT_NAMES "submit|ad|json"
enum format { SUBMIT, AD, JSON };

struct writer {
	enum format format;
	const char *executable; /* or NULL */
	struct rc_time_attribute time;
	struct rc_list command; /* for --exec, or empty */
	bool stdin_is_input;
	size_t written;
};

/* Whether a submit file can name it. */
bool check_executable(const char *path, struct rc_error *err);

/* An rc_request_fn, with the writer as its data. */
bool write_request(struct rc_run *run, struct rc_request *request, void *data,
		   struct rc_error *err);

#endif
