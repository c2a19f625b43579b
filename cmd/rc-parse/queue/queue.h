/*
 * Slurm's lists of jobs, as one request for each job.  Each form of list (text.c, json.c, table.c)
 * is taken apart into rows.  list.c gathers those of each job.  Once the list is known to be whole,
 * jobs.c makes a request of them, with the fields that shape.c finds in a row.
 */
#ifndef QUEUE_H
#define QUEUE_H

#include "core/map.h"
#include "rc-parse/sink.h"

/* Whether the input is a list of jobs, and not a part of a cluster's dump. */
bool is_job_list(struct rc_input *in);
bool read_job_list(struct rc_input *in, struct sink *sink, struct rc_error *err);

/* clang-format off */
enum key {
	ID, ARRAY_ID, TASK, TASKS_LEFT, THROTTLE, WHOLE_ID, OFFSET, COMPONENT_IDS,
	STATE, REASON, PRIORITY, SUBMITTED, ELIGIBLE, CONSIDERED, PLANNED, COMMENT,
	NAME, BATCH, FLAGS, NODES, MAX_NODES, NODE_COUNTS, CPUS, ALLOCATED, DOUBT,
	/* Two tasks of an array are alike if these are. */
	USER, DEPENDENCY, ACCOUNT, QOS, PARTITIONS, RESERVATION, TIME, MIN_TIME, REQUESTED, TASKS,
	TASK_CPUS, NODE_CPUS, CPU_MEMORY, NODE_MEMORY, DISK, SOCKETS, CORES, THREADS, NODE_TASKS,
	SOCKET_TASKS, CORE_TASKS, CORE_SPEC, THREAD_SPEC, LISTED, EXCLUDED, FEATURES, PREFERRED,
	BATCH_FEATURES, CLUSTER_FEATURES, SHARING, EXCLUSIVE, CONTIGUOUS, LICENSES,
	/* scontrol prints these after the user's own texts. */
	SEGMENT, SWITCHES, BURST_BUFFER, BINDING, SPREAD, GPU_CPUS, GPU_MEMORY, GPU_TASKS,
	JOB_TRES, NODE_TRES, SOCKET_TRES, TASK_TRES,
	KEY_COUNT, FIRST_ALIKE = USER, FIRST_LATE = SEGMENT,
};
/* clang-format on */

/* One of Slurm's records, in Slurm's words.  What it lacks, or shows as nothing, is NULL. */
struct row {
	const char *at[KEY_COUNT];
};

enum form { SCONTROL_TEXT, SLURM_JSON, SACCT_TABLE, FORM_COUNT };

/* What a form calls its values.  A large list has millions to look up, so none is copied. */
struct vocabulary {
	struct word {
		const char *name;
		size_t len;
		enum key key;
	} slots[1024];
};

/* Fills a zeroed vocabulary. */
void learn_words(enum form form, struct vocabulary *words);

/* KEY_COUNT if the value is of no use. */
enum key key_named(const struct vocabulary *words, const char *name, size_t len);

/* A row, without room for what it lacks: each value follows a byte with its key, counted from 1. */
struct packed {
	struct packed *next;
	char values[];
};

/* The rows of one job, of all components of a heterogeneous one, or of all tasks of an array. */
struct listed {
	struct packed *first, *last;
	long line;
	int64_t number; /* 0 if it says nothing about the job's place in the list */
	bool is_stray;
};

struct row unpack(const struct packed *packed);

/* The number of the whole heterogeneous job or array, or else the row's own. */
int64_t leader_of(const struct row *row);

struct list {
	struct rc_run *run;
	struct rc_arena arena;
	struct vocabulary words;
	struct rc_map ids;
	struct listed *jobs; /* by their place in ids */
	int64_t date;        /* the latest that the list shows to have come */
	char latest[24];     /* the last of its jobs' dates, as the list has it */
	long doubts;         /* of how many jobs there has been one */
	bool history, hides_exclusive;
};

/* These add every row, in the run's arena, and fail unless the list is whole. */
bool read_scontrol_rows(struct rc_input *in, struct list *list, struct rc_error *err);
bool read_json_rows(struct rc_input *in, struct list *list, struct rc_error *err);
bool read_sacct_rows(struct rc_input *in, struct list *list, struct rc_error *err);

/* Whether the line is the first of one of scontrol's jobs, or the heading of sacct's. */
bool begins_job(const char *line);
bool is_sacct_heading(const char *line);

/* Whether nodes or partitions follow the last job.  Before its end they are a user's text. */
bool ends_in_cluster(const char *text);

/* Copies the row.  An error has no place yet. */
bool add_row(struct list *list, const struct row *row, long line, struct rc_error *err);

/* Gives the sink a request for each job, or after an error none. */
bool write_jobs(struct list *list, const char *file, struct sink *sink, struct rc_error *err);

/* Sets the fields of one component. */
bool read_shape(struct rc_arena *arena, const struct row *row, bool history,
		struct rc_request *request, struct rc_error *err);

/* The count that a value begins with, or 0. */
int64_t count_in(const char *text);

/* From text on the wall clock, or from seconds since 1970; 0 if it is neither. */
int64_t date_in(const char *text);

#endif
