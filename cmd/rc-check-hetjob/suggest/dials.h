/*
 * The ways in which a request can be changed.  Each is a dial whose top level leaves the request as
 * it is, so a level for every dial is one changed request.
 */
#ifndef DIALS_H
#define DIALS_H

#include "rc-check-hetjob/trial.h"

#define EVERY_PART SIZE_MAX

/* What a user gives up by a change.  Losses add up, and the nearest request has the least. */
enum loss {
	LOSS_TYPO = 1,
	LOSS_MOVE = 20,   /* to another partition or QOS */
	LOSS_WISH = 100,  /* something that few jobs depend on */
	LOSS_CUT = 200,   /* any cut in an amount; to next to nothing, five times this */
	LOSS_KIND = 500,  /* the kind of node or GPU */
	LOSS_NEED = 2000, /* something that the job can hardly run without */
};

enum { MAX_EDGES = 6 };

/* Another name for the field, or a number that it is raised to. */
struct choice {
	const char *text;
	int64_t number, loss;
};

/*
 * If it has choices, the levels under the top number them, and the dial is a move.  Otherwise they
 * are amounts, and 0 drops the field.
 */
struct dial {
	enum rc_field field;
	size_t part;
	size_t item; /* in a tally */
	int64_t top;
	int64_t drop_loss; /* 0 if the field cannot be dropped */
	struct choice *choices;
	int64_t edges[MAX_EDGES]; /* levels that may well be the most that fits, or 0 */
};

/* The moves come first.  The others follow from what a job needs most to what it needs least. */
struct dials {
	struct rc_request *request;
	struct dial *items;
	size_t len, moves;
};

struct dials list_dials(const struct job *job, struct rc_request *request);

/* A step of list_dials. */
void add_moves(const struct job *job, struct dials *dials);
void add_dial(const struct job *job, struct dials *dials, struct dial dial);

/* Notes a level as one of the dial's edges, if there is room. */
void add_edge(struct dial *dial, int64_t level);

/* A copy of the request with each dial at its level. */
struct rc_request *turn_dials(struct rc_arena *arena, const struct dials *dials,
			      const int64_t *levels);
int64_t loss_at(const struct dials *dials, const int64_t *levels);

#endif
