/* Whether jobs can ever run, judged against each machine of a pool as if it were empty. */
#ifndef CHECK_H
#define CHECK_H

#include "rc-rank/config.h"

/* Writes the verdicts and reports any error through the run.  The user may be NULL. */
void check_jobs(struct rc_run *run, struct config *config, const char *job_file,
		struct rc_list slot_files, const char *user, bool json);

#endif
