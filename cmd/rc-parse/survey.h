/* The cluster record that is being put together from a scheduler's reports. */
#ifndef SURVEY_H
#define SURVEY_H

#include "rc-parse/sink.h"
#include "record/cluster.h"
#include "record/hostlist.h"

struct survey {
	struct rc_run *run;
	struct rc_arena arena;
	struct rc_cluster cluster;
	bool of_condor;
	struct rc_hosts hosts,
		busy_hosts;         /* tagged with their place among the nodes, and the busy */
	jv positions;               /* of the items of each part, by a key */
	size_t key_bytes;           /* of the positions */
	struct rc_list expected;    /* the partitions that the nodes say they are in */
	struct rc_array components; /* of Slurm's heterogeneous jobs */
	struct rc_array slots;      /* HTCondor's */
};

/* What is noted under a key beside the parts of the record, whose numbers are not negative. */
enum mark {
	DEFAULT_ACCOUNT = -1,    /* "user|account" */
	EXPECTED_PARTITION = -2, /* its name */
	KNOWN_LICENSE = -3,      /* its name */
};

/* Sees to it that the sink has a survey, which cannot be of both schedulers. */
bool begin_survey(struct sink *sink, bool of_condor, struct rc_error *err);

/* Writes the record, unless an input was bad, and frees the survey. */
void end_survey(struct rc_run *run, struct survey *survey);

/* An error once the survey takes far more memory than any record that could be written needs. */
bool survey_fits(const struct survey *survey, struct rc_error *err);

/* The item with that key, which is added if it is new. */
void *find_or_add(struct survey *survey, enum rc_part part, const char *key);
bool survey_has(const struct survey *survey, enum rc_part part, const char *key);

/* False if the key had the mark already. */
bool add_mark(struct survey *survey, enum mark mark, const char *key);

/* Each of these puts the node with those like it.  The first sets *is_new if there were none. */
struct rc_nodes *add_node(struct survey *survey, const char *name, const struct rc_nodes *node,
			  const char *other_traits, bool *is_new, struct rc_error *err);
bool add_busy_node(struct survey *survey, const char *name, struct rc_busy use,
		   struct rc_error *err);

/* The partitions have commas between them.  A count that is RC_UNSET makes its sum so. */
void add_jobs(struct survey *survey, const char *partitions, enum rc_job_state state, int64_t count,
	      int64_t cpus);

/* A Slurm dump that is cut between records shows in nodes and partitions that name missing ones. */
void expect_partitions(struct survey *survey, struct rc_list names);
void warn_of_gaps(struct survey *survey);

/* What can be added up only when every input has been read. */
void count_heterogeneous_jobs(struct survey *survey);
bool count_machines(struct survey *survey, struct rc_error *err);

/* condor_status -json and condor_q -json. */
bool is_condor_ad(jv record);
bool read_condor_ad(struct sink *sink, jv record, struct rc_error *err);

#endif
