/* The four things that rc-rank can be asked: a ranking, --check, --eval and --param. */
#ifndef MODES_H
#define MODES_H

#include "filter/run.h"

struct query {
	const char *job, *eval, *param, *user;
	struct rc_list configs, slots; /* names of files */
	size_t top;
	bool json, explain, check;
};

void answer(struct rc_run *run, const struct query *query);

#endif
