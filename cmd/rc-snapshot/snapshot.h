/* A snapshot: a scheduler's reports, each of which must succeed, made into one record. */
#ifndef SNAPSHOT_H
#define SNAPSHOT_H

#include "filter/exec.h"

struct snapshot {
	struct rc_arena *arena;
	int64_t timeout_seconds; /* for each command */
	const char *user;        /* if only a check of this user's job is to be served */
	bool with_private;
	struct rc_list reports; /* each one's command, numbered with the file that holds its text */
	struct rc_error err;
	bool failed; /* then err is set, nothing more is run, and every answer is empty */
};

/* The words of a line that has no quotes. */
struct rc_list command_of(struct snapshot *s, const char *line);
void add_word(struct snapshot *s, struct rc_list *command, const char *word);

/* Fails the snapshot with the command's own complaint, or else with this problem. */
void give_up(struct snapshot *s, struct rc_list command, const char *said, const char *problem);

/* Runs a command, which must end in time, and exit with 0 or the status that is tolerated. */
struct rc_answer ask(struct snapshot *s, struct rc_list command, int tolerated);

/* Keeps a text for the record. */
void keep(struct snapshot *s, struct rc_list command, const char *text);

/* Asks, and keeps the answer, which must not be empty.  Returns it. */
const char *gather(struct snapshot *s, struct rc_list command);

/* Puts what was kept through rc-parse, and returns the record's line. */
const char *make_record(struct snapshot *s, const char *format);

const char *slurm_record(struct snapshot *s);
const char *condor_record(struct snapshot *s, const char *slots);

/* The ads of a pool's machines, and the listing that adds to them what rc-rank --check needs. */
const char *condor_slots(struct snapshot *s);
const char *condor_listing(struct snapshot *s, const char *slots);

/* The listing, and as absent the machines that only the one in the file has. */
const char *with_absent_machines(struct rc_arena *arena, const char *listing, const char *path);

/* A new content for a file, which takes its place only when all of it is on the disk. */
struct replacement {
	const char *path, *text;
	char *draft;
};

/* Replaces none of the files unless all could be written. */
bool replace_files(struct rc_arena *arena, struct replacement *files, size_t count,
		   struct rc_error *err);

#endif
