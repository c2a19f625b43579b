/* What the parts of measure_queue share. */
#ifndef RULES_H
#define RULES_H

#include "rc-glue/publish/figures.h"
#include "slurm/rules.h"

/* For the jobs that name no account and no QOS, of all who can run one in a partition. */
struct usual {
	struct rc_list job, node; /* the tightest limits, on the whole job and on one node */
	int64_t slot_minutes, least_gpus;
	bool denies_qos; /* the partition does not take some user's default QOS */
	bool other_qos_rules, other_association_rules;
};

struct rules {
	const struct census *census;
	const struct rc_cluster_index *view;
	const struct rc_partition *partition;
	const struct usual *usual; /* NULL for a job under the most generous QOS */
	int64_t cpus, node_cpus,
		node_bytes; /* the most that a QOS lets a job have, and on one node */
};

/* users.c.  Returns an array of struct users. */
struct rc_array survey_users(struct rc_arena *arena, const struct rc_cluster_index *view);
void tighten(struct rc_arena *arena, struct rc_list *limits, const char *name, int64_t amount);

/* Tightens by one of from's limits; of a budget, by what is left to a job of that QOS. */
void add_limit(struct rc_arena *arena, struct rc_limits *to, const struct rc_limits *from,
	       enum rc_limit_kind kind, const struct rc_item *limit, const struct rc_qos *own);

/* usual.c */
struct usual usual_in(const struct census *census, const struct rc_partition *partition,
		      struct rc_array runs);

/* qos.c */
bool lifts_time_limit(const struct rc_qos *qos);
struct rules rules_of(const struct census *census, const struct rc_partition *partition,
		      const struct usual *usual);

/* On a TRES or on "time": for the whole job, on one node, and for all of the partition's jobs. */
int64_t job_limit(const struct rules *rules, const char *name);
int64_t node_limit(const struct rules *rules, const char *name);
int64_t shared_limit(const struct rules *rules, const char *name);

/* queue.c */
bool gives_whole_nodes(const struct rules *rules);

/* The most that one job can get on such a node: under MaxCPUsPerSocket, and under all limits. */
int64_t socket_cpus(const struct rules *rules, const struct rc_nodes *group);
int64_t job_cpus(const struct rules *rules, const struct rc_nodes *group);

/* islands.c.  Slurm keeps a job under one switch, and in one block if it fits. */
struct islands {
	int64_t largest,
		open;  /* the partition's nodes in one, and the most in one that any job may have */
	int64_t total; /* its nodes in all of them */
};

/* None if the record lacks the topology. */
struct islands islands_of(const struct rules *rules, struct rc_array runs);

/* The most nodes that any job is sure to find together; RC_UNSET if one island has them all. */
int64_t nodes_together(struct islands islands, struct rc_array runs);

/* room.c: adds what is free to a queue that has its limits and load, if the record tells. */
void measure_room(const struct rules *rules, struct rc_array runs, struct queue *queue);

/* On all of the nodes together, whatever the queue of the jobs. */
int64_t busy_cpus(struct rc_array runs);

#endif
