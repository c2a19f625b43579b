/*
 * Reading HTCondor submit files.  macro_file.c gathers the definitions.  At each queue statement
 * queue.c lists the items, file.c goes through the jobs that can differ,
 * values.c makes a request of each, and requests.c keeps the distinct ones.
 */
#ifndef SUBMIT_H
#define SUBMIT_H

#include "condor/macro_file.h"
#include "rc-parse/sink.h"

bool is_submit_file(const char *text);
bool read_submit_file(struct rc_input *in, struct sink *sink, struct rc_error *err);
bool read_submit_args(struct rc_list words, struct sink *sink, struct rc_error *err);
bool locate_submit_file(struct rc_run *run, struct rc_list words, struct operand *file,
			struct rc_error *err);

/* What condor_submit's command line adds to the file. */
struct submit_line {
	struct rc_list before; /* name=value */
	struct rc_list append; /* lines that go before each queue statement */
	const char *queue;
	struct operand file;
	bool needs_no_file;
};

bool read_submit_text(const char *text, const char *file, const struct submit_line *line,
		      struct sink *sink, struct rc_error *err);

struct queue {
	struct rc_place place;
	int64_t count; /* of jobs for each item */
	struct rc_list variables;
	struct rc_list items;    /* each numbered with its place before any slice */
	const char *why_unknown; /* if the items cannot be listed */
};

/* Reads what follows "queue", and any further lines that hold its items. */
bool read_queue(struct rc_macro_reader *reader, const char *text, struct rc_lines *lines,
		struct queue *queue, struct rc_error *err);

/* Gives the queue's variables the parts of an item; with NULL, makes them unknown. */
bool set_item(struct rc_macros *macros, struct rc_arena *arena, const struct queue *queue,
	      const char *item, struct rc_error *err);

/* One job, with the macros as they stand for it. */
struct submit_job {
	struct rc_run *run;
	struct rc_expansion x;
	const struct rc_time_attribute *time;
	struct rc_list *warned;    /* each thing is said once, however many jobs it holds for */
	struct rc_request request; /* an amount stated as 0 is RC_FALSE */
	bool parallel;
};

/* Sets the request's fields, and in extra.condor its lines, numbered by their macro. */
bool read_job_request(struct submit_job *job, struct rc_error *err);

bool bears_on_matchmaking(const char *line);

/* The distinct requests of a file, in order. */
struct distinct {
	struct rc_request *requests;
	struct rc_map keys; /* what makes each distinct; exact */
};

/* Copies a job's request into the arena, unless it is there already. */
bool add_distinct(struct distinct *distinct, struct rc_arena *arena,
		  const struct rc_request *request, struct rc_error *err);

#endif
