/* How the site's rules have changed a job for Slurm, in the options of sbatch. */
#ifndef CHANGE_H
#define CHANGE_H

#include "wrappers/wrapper.h"

/* Of one component.  Each option is one word, as in --time=60. */
struct edit {
	struct rc_list gained, lost;
};

struct change {
	struct edit *parts;
	size_t count;  /* 0 if the two requests could not be compared */
	bool reshapes; /* they differ in their number of components, which is then all */
};

/* A hold is no change. */
struct change change_between(struct wrapper *w, const char *before, const char *after);

/* "it gets --time=60", for the components from the first on; or NULL if they stay as they are. */
const char *story_of(struct wrapper *w, struct change change, size_t first);

/* Tells the user and the log.  False in a trial. */
bool may_change(struct wrapper *w, const char *story);

/*
 * For a change that options cannot make.  As refuse, unless the change is the policy's and the site
 * has a job_submit plug-in, which may be the compiled policy: that can make any.
 */
void demand_change(struct wrapper *w, const struct ruling *ruling, const char *story);

#endif
