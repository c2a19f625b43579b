/* --query: what published shares say, and whether they take a job. */
#ifndef QUERY_H
#define QUERY_H

#include "rc-glue/glue.h"
#include "record/request.h"

enum answer { NO, UNKNOWN, YES };

struct node_kind {
	int64_t cpus, megabytes, gpus, disk_megabytes, count;
	const char *gpu_models; /* "MODEL:COUNT,...", or NULL */
	bool is_booked;         /* by a reservation that begins in so many seconds */
	int64_t seconds;
};

struct pair {
	int64_t slots, number;
};

/* A share's figures.  RC_UNSET stands for one that is missing, a placeholder or no number. */
struct share {
	struct rc_arena *arena;
	const struct entity *entity;
	int64_t at[ATTRIBUTE_COUNT]; /* its own, and those of its manager */
	/* Kinds of node: the most that it may have, and the least.  None if it names no
	 * environment. */
	struct rc_array kinds, sure_kinds;
	struct rc_array free;       /* pairs: slots on so many nodes */
	struct rc_array free_kinds; /* some or all of the same, with their memory */
	struct rc_array offers;     /* pairs: slots for so many seconds */
	struct rc_list rules;       /* of its mapping policies */
	bool expired;               /* it is past its Validity */
	bool old_load;              /* or its load was measured that long ago */
	int64_t load_age_seconds;
	struct rc_list flags; /* what is wrong with the figures */
};

/* shares.c.  The index has the document's managers, environments and mapping policies. */
struct rc_list index_document(struct document *document);
void study_share(struct share *share, const struct document *document, const struct rc_list *index,
		 int64_t now);

/* On one node. */
struct room {
	int64_t slots, ram_bytes, gpus;
};

/* The least that a job needs.  What is open may turn out to be more. */
struct demand {
	bool given;
	int64_t slots, nodes, ram_bytes, gpus, disk_bytes, seconds;
	bool is_split; /* its components name different queues */
	size_t count;
	struct need { /* of a component */
		int64_t nodes, most_nodes, tasks, most_node_tasks, gpus, disk_bytes;
		struct room every, fullest, task;
		int64_t seconds;      /* its time limit, or 0 */
		int64_t slot_bytes;   /* for every slot that a node has */
		int64_t cpu_bytes;    /* for every slot that it is given */
		int64_t sought_slots; /* Slurm looks for nodes with room for all the tasks that one
					 may get */
		const char *gpu_model;
		bool exclusive, states_nodes, states_cpus, states_memory, all_memory;
		bool spreads; /* it takes as many nodes as it may, and not as few as it needs */
		struct rc_list queues;
	} * needs;
	const char *open;          /* why an answer can be no better than unknown, or NULL */
	const char *contradiction; /* why no scheduler takes the job, or NULL */
};

/* demand.c */
bool read_demand(struct rc_arena *arena, struct rc_request *request, struct demand *demand,
		 struct rc_error *err);

/* nodes.c.  How many nodes may be that large; RC_UNSET if that is not known. */
int64_t nodes_for(struct rc_array kinds, const struct need *need, struct room room);

/* The most CPUs, memory and GPUs that any kind is known to have. */
struct node_kind largest_of(struct rc_array kinds);

/* What the nodes are known to lack for the component, within the share's limits; or NULL. */
const char *shortage(const struct share *share, struct rc_array kinds, const struct need *need);

/* With what the share may add: its defaults, and the rest of a core or a node. */
struct need as_given(const struct share *share, struct need need);

/* Whether only some choices among several suitable nodes have all of the component's GPUs. */
bool needs_best_nodes(const struct share *share, const struct need *need);

/* The most that an idle share may give, and so charge, a component that is as_given. */
struct room most_given(const struct share *share, const struct need *need);

/* answer.c.  Unless the answer is yes, *reasons say why.  The VO may be NULL. */
enum answer accepts(const struct share *share, const struct demand *demand, const char *vo,
		    struct rc_list *reasons);

/* room.c */
enum answer has_room_now(const struct share *share, const struct demand *demand);

/* query.c */
struct question {
	const char *request_file, *vo;
	int64_t now;
	bool as_json;
};

void query(struct rc_run *run, struct rc_list files, const struct question *question);

#endif
