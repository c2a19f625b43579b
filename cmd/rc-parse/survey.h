/* The cluster record that is being put together from a scheduler's reports. */
#ifndef SURVEY_H
#define SURVEY_H

#include "core/map.h"
#include "rc-parse/sink.h"
#include "record/cluster.h"
#include "record/hostlist.h"

/* What differs between the schedulers whose reports are surveyed. */
struct surveyor {
	const char *subject;   /* "a Slurm cluster" */
	size_t notes_bytes;    /* of what its reader keeps from one input to the next */
	bool blank_is_no_jobs; /* an empty list is the report on an empty queue */
	/* Adds up what needs every input. */
	bool (*finish)(struct survey *survey, struct rc_error *err);
};

struct survey {
	struct rc_run *run;
	const struct surveyor *surveyor;
	void *notes; /* the reader's own; zeroed at first */
	struct rc_arena arena;
	struct rc_cluster cluster;
	struct rc_hosts hosts,
		busy_hosts; /* tagged with their place among the nodes, and the busy */
	struct rc_map keys[RC_PART_COUNT]; /* of the items of each part */
};

/* Sees to it that the sink has a survey, which cannot be of two schedulers. */
bool begin_survey(struct sink *sink, const struct surveyor *surveyor, struct rc_error *err);

/* Writes the record, unless an input was bad, and frees the survey. */
void end_survey(struct rc_run *run, struct survey *survey);

/* An error once the survey takes far more memory than any record that could be written needs. */
bool survey_fits(const struct survey *survey, struct rc_error *err);

/* The item with that key, which is added if it is new. */
void *find_or_add(struct survey *survey, enum rc_part part, const char *key);

/* Copies the key into the survey and the map.  False if it was there already. */
bool add_key(struct survey *survey, struct rc_map *map, const char *key);

/* Each of these puts the node with those like it.  The first sets *is_new if there were none. */
struct rc_nodes *add_node(struct survey *survey, const char *name, const struct rc_nodes *node,
			  const char *other_traits, bool *is_new, struct rc_error *err);
bool add_busy_node(struct survey *survey, const char *name, struct rc_busy use,
		   struct rc_error *err);

/* The partitions have commas between them.  A count that is RC_UNSET makes its sum so. */
void add_jobs(struct survey *survey, const char *partitions, enum rc_job_state state, int64_t count,
	      int64_t cpus);

#endif
