/* --query: what published shares say, and whether they take a job. */
#ifndef QUERY_H
#define QUERY_H

#include "rc-glue/glue.h"
#include "record/request.h"

enum answer { NO, UNKNOWN, YES };

struct node_kind {
	int64_t cpus, megabytes, count;
};

struct pair {
	int64_t slots, number;
};

/* A share's figures.  RC_UNSET stands for one that is missing, a placeholder or no number. */
struct share {
	struct rc_arena *arena;
	const struct entity *entity;
	int64_t at[ATTRIBUTE_COUNT];                   /* its own, and those of its manager */
	int64_t node_slots, node_megabytes, max_nodes; /* the most for one job */
	int64_t free_node_slots;
	struct rc_array kinds; /* of node; none unless all are known */
	struct rc_array free,
		offers;       /* pairs: slots on so many nodes, and slots for so many seconds */
	struct rc_list flags; /* what is wrong with the figures */
};

/* shares.c.  The index has the document's managers and environments. */
struct rc_list index_document(struct document *document);
void study_share(struct share *share, const struct document *document, const struct rc_list *index);

/* On one node. */
struct room {
	int64_t slots, ram_bytes;
};

/* The least that a job needs.  What is open may turn out to be more. */
struct demand {
	bool given;
	int64_t slots, nodes, ram_bytes, disk_bytes, seconds;
	size_t count;
	struct need { /* of a component */
		int64_t nodes, tasks;
		struct room every, fullest, task;
		int64_t slot_bytes; /* for every slot that a node has */
		bool exclusive;
		struct rc_list queues;
	} * needs;
	const char *open; /* why an answer can be no better than unknown, or NULL */
};

/* demand.c */
bool read_demand(struct rc_arena *arena, struct rc_request *request, struct demand *demand,
		 struct rc_error *err);

/* answer.c.  Unless the answer is yes, *reasons say why. */
enum answer accepts(const struct share *share, const struct demand *demand,
		    struct rc_list *reasons);
enum answer has_room_now(const struct share *share, const struct demand *demand);

/* query.c */
void query(struct rc_run *run, struct rc_list files, const char *request_file, bool as_json);

#endif
