/* Where a job can go: what each node can give it, what Slurm would pick, and whether any pick fits.
 */
#ifndef FIT_H
#define FIT_H

#include "rc-check-hetjob/job/findings.h"

/* Cuts the cluster into segments, and fills in what each gives each variant.  False if it cannot.
 */
void cut_segments(struct job *job);
bool measure_nodes(struct job *job);

/* How many of a resource the node has. */
int64_t resource_count(const struct rc_nodes *node, const char *name);

/* The threads of a core that the variant uses, and that it is charged CPUs for. */
int64_t used_threads(const struct job *job, const struct component *component,
		     const struct variant *variant, const struct rc_nodes *node);
int64_t billed_cpus(const struct job *job, const struct component *component,
		    const struct variant *variant, const struct rc_nodes *node, int64_t cpus);

/* How many nodes suit the variant. */
int64_t count_suitable(const struct job *job, const struct variant *variant);

/* A number of nodes that the variant cannot do with less than. */
int64_t fewest_alone(const struct job *job, const struct variant *variant);

/* Places the components as backfill would.  Returns one that it cannot place, or NULL. */
const struct component *run_planner(struct job *job);

/* Why the planner's choice of nodes is not known, or NULL; and whether no choice could go wrong. */
const char *planner_unmodelled(const struct job *job);
bool any_choice_fits(const struct job *job);

/* Asks the solver, and places the components if it can.  With all nodes, says why it cannot. */
enum answer place_exactly(struct job *job, bool with_closed);

/* Finds that these components, in order, cannot all have their nodes. */
void report_conflict(struct job *job, const size_t *members, size_t count);

#endif
