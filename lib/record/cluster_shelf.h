/*
 * A large site has 100,000 associations, and one user's job concerns a handful.  So in a long
 * record of the form that we write, they are shelved before libjq sees them, and read when asked
 * for.
 */
#ifndef RC_CLUSTER_SHELF_H
#define RC_CLUSTER_SHELF_H

#include "core/map.h"
#include "record/cluster.h"

/* A zeroed shelf is empty, and taking from it does nothing. */
struct rc_shelf {
	struct rc_run *run;
	struct rc_place place;
	struct rc_buf text;
	struct rc_arena arena;
	struct rc_shelved *rows;
	size_t count;
	const char *end;        /* of the last row */
	struct rc_map accounts; /* of the rows without a user */
	size_t *account_rows;

	/* Where those that are taken go.  Set these once the rest of the record has been read. */
	struct rc_cluster *cluster;
	struct rc_arena *cluster_arena;
};

/*
 * Whether the input begins as our cluster records do.  If it is worth it, moves the associations.
 */
bool rc_shelve(struct rc_shelf *shelf, struct rc_input *in);

/*
 * These append to the cluster's associations, which may move, those that are not there yet: all,
 * or the user's and those of the accounts above them.  The first row always comes too, so that the
 * cluster is seen to have some.  The user may be NULL.  A bad row is reported, and stops the run.
 */
void rc_take_all(struct rc_shelf *shelf);
void rc_take_for(struct rc_shelf *shelf, const char *user);

void rc_shelf_free(struct rc_shelf *shelf);

#endif
