/*
 * Where a job can go: what each node can give it, what Slurm would pick, and whether any pick fits.
 */
#ifndef FIT_H
#define FIT_H

#include "rc-check-hetjob/job/findings.h"

/* Cuts the cluster into segments, and fills in every variant's offers.  False if it cannot. */
bool measure_nodes(struct job *job);

/* How many nodes suit the variant. */
int64_t count_suitable(const struct job *job, const struct variant *variant);

/* A number of nodes that the variant cannot do with less than. */
int64_t fewest_alone(const struct job *job, const struct variant *variant);

/* Whether the variant passes Slurm's test at submission: alone, on all the configured nodes. */
bool passes_test(struct job *job, const struct component *component, const struct variant *variant);

/*
 * Places the components as Slurm would, with the nodes and the variants that there are in the view.
 * Returns one that it cannot place, or NULL.
 */
const struct component *run_planner(struct job *job, enum view view);

/* Picks the nodes of a planned job again, as Slurm does to start it.  Returns likewise. */
const struct component *launch(struct job *job);

/* As run_planner now, in whatever order of the components works. */
bool plan_in_any_order(struct job *job);

/* Why the planner's choice of nodes is not known, or NULL; and whether no choice could go wrong. */
const char *planner_unmodelled(const struct job *job);
bool any_choice_fits(const struct job *job);

/*
 * For an ordinary job that is placed: nodes that are so alike to it that it would start on any of
 * them, given as many as it got.  There may be none.
 */
struct rc_spans as_good_nodes(const struct job *job);

/* Asks the solver, and places the components if it can.  For EVER, says why it cannot. */
enum answer place_exactly(struct job *job, enum view view);

/* Finds why a variant cannot have its nodes even alone.  False if no cause can be proved. */
bool report_alone(struct job *job, const struct component *component, const struct variant *variant,
		  enum verdict verdict);

/* Finds that these components, in order, cannot all have their nodes. */
void report_conflict(struct job *job, const size_t *members, size_t count);

/* Finds what the placed components wait for. */
void report_wait(struct job *job);

/* Among a variant's needs, counted features follow the CPUs and the resources counted per job. */
static inline size_t first_counted_need(const struct component *component)
{
	size_t need = 1;

	for (size_t i = 0; i < component->resource_count; i++)
		need += component->resources[i].per_job > 0;
	return need;
}

/* Whether the planner may use the variant in the view. */
static inline bool is_usable(const struct variant *variant, enum view view)
{
	return variant->bar.verdict <= (view == EVER ? WAITS : STARTS);
}

/* False if the variant is sure not to find its nodes, even alone. */
static inline bool has_room(const struct job *job, const struct variant *variant)
{
	return fewest_alone(job, variant) <=
	       rc_min(variant->max_nodes, count_suitable(job, variant));
}

#endif
