/* Measuring what one node gives a variant.  For this folder alone. */
#ifndef OFFER_H
#define OFFER_H

#include "rc-check-hetjob/fit/fit.h"

/* segments.c: cuts the cluster wherever anything that the job depends on begins or ends. */
void cut_segments(struct job *job);

/* The segments that hold the nodes, by their numbers.  The nodes must have been cut at. */
struct rc_spans segments_of(const struct job *job, struct rc_spans nodes);

/* offers.c: new offers for a copy of a measured variant, whose CPUs or memory have changed. */
void measure_again(struct job *job, const struct component *component, struct variant *variant);

struct fit {
	const struct job *job;
	const struct component *c;
	struct variant *v;
	const struct rc_nodes *node;
	enum view view;
	int64_t cores; /* that are there for the variant */
	struct offer offer;
	int stage;
};

/* capacity.c: fills in the offer.  False if the node does not suit. */
bool measure(struct fit *fit);

/* Passes one check, or else notes how near the node came. */
bool holds(struct fit *fit, const char *what, int64_t need, int64_t have);

/* Lowers the CPUs on offer, and notes why. */
void limit_cpus(struct fit *fit, int64_t cpus, const char *limiter);

/* The fewest tasks that Slurm puts on a node.  Beside generic resources, more come in such lots. */
int64_t lot_of_tasks(const struct fit *fit);

/* Memory per CPU is charged for every thread of a core, unless fewer were asked for outright. */
int64_t paying_cpus(const struct component *component, const struct variant *variant,
		    const struct rc_nodes *node, int64_t cpus);

/* resources.c: adds the generic resources to the offer, and lowers its CPUs to match. */
bool holds_resources(struct fit *fit);

#endif
