/*
 * Reading HTCondor submit files.  macro_file.c gathers the definitions.  At each queue statement
 * condor/queue.c lists the items, file.c goes through the jobs that can differ,
 * values.c makes a request of each, and requests.c keeps the distinct ones.
 */
#ifndef SUBMIT_H
#define SUBMIT_H

#include "condor/queue.h"
#include "rc-parse/sink.h"

bool is_submit_file(const char *text);
bool read_submit_file(struct rc_input *in, struct sink *sink, struct rc_error *err);
bool read_submit_args(struct rc_list words, struct sink *sink, struct rc_error *err);
bool locate_submit_file(struct rc_run *run, struct rc_list words, struct operand *file,
			struct rc_error *err);

/* One job, with the macros as they stand for it. */
struct submit_job {
	struct rc_run *run;
	struct rc_expansion x;
	const struct rc_time_attribute *time;
	struct rc_list *warned;    /* each thing is said once, however many jobs it holds for */
	struct rc_request request; /* an amount stated as 0 is RC_FALSE */
	bool parallel;
	int64_t at_once; /* max_materialize, or 0 */
	bool has_index;  /* RC_INDEX_MACRO is that of rc-to-classad */

	/* If wanted: the lines of extra.condor again, expanded where jobs differ in them. */
	bool wants_lines;
	struct rc_list lines;
	unsigned lines_depend;
	const char *executable; /* NULL if it differs */
};

/* Sets the request's fields, and in extra.condor its lines, numbered by their macro. */
bool read_job_request(struct submit_job *job, struct rc_error *err);

/* The jobs that make one request. */
struct batch {
	struct rc_request request;
	int64_t jobs, at_once;
	struct rc_list *lines; /* of each job, while those of all are known */
	int64_t listed;
	unsigned depends;       /* of the lines */
	bool rewritten;         /* some line was defined anew between its jobs */
	const char *executable; /* NULL if they have several */
};

/* The distinct requests of a file, in order. */
struct distinct {
	struct batch *batches;
	struct rc_map keys; /* what makes each distinct; exact */
	size_t lines_bytes;
};

/* Adds so many like jobs.  Their lines are kept only if they are exact for all of them. */
bool add_distinct(struct distinct *distinct, const struct submit_job *job, int64_t jobs,
		  bool exact_lines, struct rc_error *err);

/*
 * Sets the array and the jobs' own lines.  The indices, if not NULL, say that the batch is all of
 * the file's only queue statement, and so that $(Process) is each job's place in it.  They are
 * empty if that statement gives none.
 */
void finish_batch(struct rc_arena *arena, struct batch *batch, const char *indices);

#endif
