/*
 * The output of scontrol and sacctmgr, in any order and number of files, added to the sink's
 * survey. scontrol.c divides it into entries, and hands each to the reader of its kind.
 */
#ifndef SCONTROL_H
#define SCONTROL_H

#include "rc-parse/survey.h"

bool is_scontrol(struct rc_input *in);
bool read_scontrol(struct rc_input *in, struct sink *sink, struct rc_error *err);

/* The same in JSON, of which one record may be far larger than a request. */
enum { MAX_REPORT_MIB = 64 };
bool is_slurm_report(jv record);
bool begins_as_slurm_report(const char *text);
bool read_slurm_report(struct sink *sink, jv record, struct rc_error *err);

/* Sees to it that the sink has the survey of a Slurm cluster. */
bool begin_cluster(struct sink *sink, struct rc_error *err);

/* The survey's notes. */
struct notes {
	struct rc_list expected;        /* the partitions that the nodes say they are in */
	struct rc_array components;     /* of heterogeneous jobs */
	struct rc_map default_accounts; /* "user|account" */
	struct rc_map expected_names, licenses;
	struct rc_topology shown;  /* the default one, which "show topology" does not name */
	struct rc_map shown_names; /* of its switches and blocks */
	struct rc_map joined;      /* the topologies that nodes put themselves into */
	bool within_accounting;    /* assoc_mgr has begun, and has not come past its associations */
	bool has_association_table;
	int stray_jobs; /* lines that begin like a job, and that no values follow */
	struct rc_list unix_groups, users; /* "name:members" and "name", numbered with the gid */
	struct rc_list unmodelled;         /* in every partition */
	/* A slurm.conf that has been read, and what adds it to the survey at the end. */
	struct conf *conf;
	bool (*install)(struct survey *survey, struct rc_error *err);
};

/* Says that the input cannot show a rule of the whole cluster.  The name is not copied. */
void note_unmodelled(struct survey *survey, const char *name);

/* A dump that is cut between records shows in nodes and partitions that name missing ones. */
void expect_partitions(struct survey *survey, struct rc_list names);

/* What can be done only when every input has been read. */
void count_heterogeneous_jobs(struct survey *survey);
void drop_cut_accounting(struct survey *survey);
void mark_default_accounts(struct survey *survey);
void settle_partitions(struct survey *survey);
void settle_topologies(struct survey *survey);
void keep_named_groups(struct survey *survey);
void warn_of_gaps(struct survey *survey);

/* The Key=Value words of one record, or the cells of a table's row under their headings. */
struct entry {
	struct survey *survey;
	struct rc_arena *scratch;
	struct rc_list keys, values;
	struct rc_error *err;
	struct rc_place place;
	bool failed; /* then err is set, and the getters below go on returning nothing */
	struct rc_list unmodelled; /* constant names of a partition's rules that its format lacks */
};

/* Copies neither. */
void entry_put(struct entry *entry, const char *key, const char *value);

/* The value of the first of the keys, "a|b", that is there and not a word for nothing; or NULL. */
const char *entry_value(const struct entry *entry, const char *keys);

bool entry_says(const struct entry *entry, const char *keys, const char *choices);

/* These copy what they return into the survey. */
const char *entry_text(const struct entry *entry, const char *keys);
struct rc_list entry_names(const struct entry *entry, const char *keys);
struct rc_list entry_licenses(struct entry *entry);
struct rc_array entry_weights(struct entry *entry, const char *key);

/* RC_UNSET if there is none. */
int64_t entry_date(struct entry *entry, const char *key);

/* A number times the unit or, with a unit of 0, a time.  RC_UNSET if there is none or no limit. */
int64_t entry_number(struct entry *entry, const char *keys, int64_t unit);
int64_t parse_number(struct entry *entry, const char *key, const char *text, int64_t unit);

/* False if the entry has failed, as it does if so many things are more than a list may hold. */
bool entry_fits(struct entry *entry, size_t count, const char *things);

void read_config(struct entry *entry);
void read_node(struct entry *entry);
void read_partition(struct entry *entry);
void read_license(struct entry *entry);
void read_burst_buffer(struct entry *entry);
void begin_accounting(struct entry *entry);
void end_accounting(struct entry *entry);
void read_user(struct entry *entry);
void read_association(struct entry *entry);
void read_queued_job(struct entry *entry);
void read_no_jobs(struct entry *entry);
void read_qos(struct entry *entry);
void read_reservation(struct entry *entry);
void read_switch(struct entry *entry);
void read_block(struct entry *entry);
void read_other_topology(struct entry *entry);
void read_topoconf(struct entry *entry);
void read_getent(struct entry *entry);

/* Whether the line is one of getent group or getent passwd. */
bool is_getent(const char *line);

/* Notes a node's own Topology=, which is a list of "topology:switch". */
void join_topologies(struct entry *entry);

/* What scontrol shows where slurm.conf sets a partition's memory to UNLIMITED. */
#define UNLIMITED_MEMORY "9223372036854775807"

/* Slurm shows 0 for no default and no limit. */
static inline int64_t above(int64_t usual, int64_t number)
{
	return number > usual ? number : RC_UNSET;
}

static inline const char *or_empty(const char *text)
{
	return text ? text : "";
}

#endif
