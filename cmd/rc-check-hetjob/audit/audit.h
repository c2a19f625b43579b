/*
 * A whole list of jobs at once.  audit.c takes each as it arrives, and shapes.c judges it.  When
 * all are there, chains.c follows their dependencies, blocks.c finds who keeps whom waiting, and
 * verdicts.c or table.c reports.
 */
#ifndef AUDIT_H
#define AUDIT_H

#include "core/map.h"
#include "rc-check-hetjob/checker.h"

#define FORMATS "request|json|table"
enum format { REQUESTS, VERDICTS, TABLE };

/* A cluster, and the associations of each user in it. */
struct venue {
	struct rc_cluster_index view;
	struct asker asker; /* for a request that names no owner */
	struct rc_map users;
	struct rc_list *own; /* by the place in users; NULL until an owner is asked for */
};

/* Reports any error through the run.  The asker's user, account and memory are set beforehand. */
void open_venue(struct rc_run *run, const char *file, struct venue *venue);

/* The copy shares the record, and must not outlive it. */
void copy_venue(struct venue *venue, struct venue *copy);

/* Takes the nodes out of all partitions.  Fails if the cluster lacks one. */
bool remove_nodes(struct venue *venue, const char *list, struct rc_error *err);

/* The same for a copy, which shares all else with the view. */
struct rc_cluster_index without(const struct rc_cluster_index *view, struct rc_arena *arena,
				struct rc_spans nodes);

struct asker asker_for(struct venue *venue, const struct rc_request *request);

/* The cluster in question; and the one that it is compared with, if any. */
enum side { GIVEN, BASELINE, SIDE_COUNT };

/* Where a job stands in Slurm's order, before its priority counts. */
struct standing {
	bool reserved;
	int64_t lowest_tier, highest_tier;
};

/* What jobs have in common that differ only in their names, numbers and states. */
struct shape {
	const char *text; /* the request, as JSON */
	enum verdict verdicts[SIDE_COUNT];
	struct rc_list reasons;
	const char *details; /* the other members of its verdict in JSON, each after a comma */
	const char *account;
	struct standing standing;
	size_t components; /* 0 unless it is heterogeneous */
	bool refused;      /* by an earlier filter */
	bool is_denied;    /* by the action for its verdict */

	/* It starts on any so many of these nodes, which spares most shapes a second judgement. */
	struct rc_spans good_nodes;
	int64_t node_count;

	/* For blocks.c, which works out each when it is first needed. */
	size_t stage;
	const struct rc_spans *idle;
};

enum pause { READY, HELD, DEFERRED, DEPENDENT };

struct entry {
	struct rc_queued job; /* without an id, if it is a plain request */
	struct rc_place place;
	const char *name;
	struct shape *shape;
	enum pause pause;
	enum verdict verdicts[SIDE_COUNT];
	const char *fault;           /* what makes its verdict, if not its shape */
	struct entry *behind;        /* the job that keeps it from starting, or NULL */
	struct rc_list blocks;       /* the ids of those that are behind this one */
	const struct rc_spans *idle; /* the nodes that Slurm keeps for it, or NULL */
};

struct audit {
	struct rc_run *run;
	struct checker checker;
	enum format format;
	struct venue venues[SIDE_COUNT];
	bool compares;     /* there is a baseline */
	bool only_changes; /* and a job whose verdict is the same there is not listed */

	struct rc_arena arena;
	struct rc_map texts;
	struct shape **shapes; /* by their place in texts */
	struct entry **entries;
	size_t count, suggestions;
	int64_t date; /* on the cluster's clock, or 0 */
};

/*
 * An rc_request_fn, with the audit as its data.  What need not wait goes straight to the checker.
 */
bool take_request(struct rc_run *run, struct rc_request *request, void *data, struct rc_error *err);

/* Reports on all that was taken, and frees the audit. */
void close_audit(struct audit *audit);

/* The judged shape of a request; and one that stands for an earlier filter's refusal. */
struct shape *likeliest_shape(struct audit *audit, struct rc_request *request);
struct shape *refusal_shape(struct audit *audit, const char *reason);

/* A copy that lasts as long as the audit, or NULL for NULL. */
const char *kept(struct audit *audit, const char *text);

/* The shape's request, which lasts as long as the run's record and *json, which is to be freed. */
struct rc_request request_of(const struct audit *audit, const struct shape *shape, jv *json);

/* A job that depends on one that never starts gets that one's verdict. */
void follow_dependencies(struct audit *audit, enum side side);

void find_blockers(struct audit *audit);

bool is_listed(const struct audit *audit, const struct entry *entry);
struct rc_list reasons_for(struct rc_arena *arena, const struct entry *entry);

void put_verdicts(const struct audit *audit);
void put_table(struct audit *audit);

/* What an administrator could do about these jobs, as lines for a shell. */
void put_commands(struct audit *audit, struct entry *const *entries, size_t count);

#endif
