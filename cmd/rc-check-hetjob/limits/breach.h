/*
 * The limits of QOS and associations, what a component is charged, and the one against the other.
 */
#ifndef BREACH_H
#define BREACH_H

#include "rc-check-hetjob/job/tally.h"
#include "rc-check-hetjob/limits/limits.h"

struct limit {
	const struct rc_qos *qos;                 /* that sets it, or else */
	const struct rc_association *association; /* this one does */
	enum rc_limit_kind kind;
	const char *name;  /* a TRES, "jobs", "submitted" or "time" */
	int64_t amount;    /* after Relative and LimitFactor */
	int64_t spent;     /* of a budget, or RC_UNSET */
	bool lacks_factor; /* the record does not say whether a LimitFactor raises it */
};

/* Visits each limit that holds for the variant and that no other replaces. */
typedef void limit_visitor(const struct limit *limit, void *data);
void each_limit(const struct job *job, const struct variant *variant, limit_visitor *visit,
		void *data);

bool has_limits(const struct job *job, const struct variant *variant);

/* An amount times a factor in millionths, if that is stated. */
int64_t scaled(int64_t amount, int64_t millionths);

static inline bool is_on(const struct limit *limit, const char *name)
{
	return strcmp(limit->name, name) == 0;
}

static inline bool is_on_tres(const struct limit *limit)
{
	return !is_on(limit, "jobs") && !is_on(limit, "submitted") && !is_on(limit, "time");
}

/* A tally of TRES under a variant.  One without a variant counts for nothing. */
struct charge {
	const struct component *c;
	const struct variant *v;
	struct rc_list tres;
};

/* As submitted, but with so many CPUs unless that is 0. */
struct charge requested_charge(const struct job *job, const struct component *component,
			       const struct variant *variant, int64_t cpus);

/* At the least; and on the nodes that the planner has given it. */
struct charge least_charge(const struct job *job, const struct component *component,
			   const struct variant *variant);
struct charge given_charge(const struct job *job, const struct component *component);

/*
 * What Slurm tries the limits with before it starts a heterogeneous job: on 26.05 the request, and
 * earlier the CPUs given and the memory asked for.  That memory counts even where no other does.
 */
struct charge trial_charge(const struct job *job, const struct component *c);

/* All that a partition has of a TRES, or without one the cluster. */
int64_t total_of(const struct job *job, const struct rc_partition *partition, const char *name);

/* The component's licenses, those for each task included.  With `either`, one of them will do. */
struct rc_list licenses_of(const struct job *job, const struct component *component, bool *either);

/* Of alternatives, only the first that is free. */
struct rc_list licenses_given(const struct job *job, const struct component *component);

/* Delays the variant if reservations hold the licenses that it needs. */
void delay_for_licenses(const struct job *job, const struct component *component,
			struct variant *variant);

/* When Slurm looks, which decides what limits it looks at. */
enum occasion {
	SUBMISSION,
	AS_ONE_JOB, /* a second submission, of all components under one association */
	QUEUE,      /* before it looks for nodes */
	REQUEST,    /* as at the start, but of the request, and as if nothing were spent */
	ANY_START,  /* on the least that any nodes come to */
	START,
};

/* None, if the verdict is STARTS. */
struct breach {
	enum verdict verdict;
	struct limit limit;
	const char *who, *why; /* "components 0 and 1", "need 7 nodes, and ..." */
};

/* The worst limit that one of the charges breaks, with those of the others that count with it. */
struct breach worst_breach(struct job *job, enum occasion occasion, const struct charge *charges,
			   size_t count, size_t own);

/* The parts of a breach's text, in words.c. */
struct excess {
	const struct limit *limit;
	const struct charge *charge;
	enum occasion occasion;
	int64_t amount;
	size_t components;
	bool exhausted; /* it is within a budget, but not within what is left */
};

const char *excess_text(const struct job *job, const struct excess *excess);
const char *owner_text(const struct job *job, const struct limit *limit);
const char *setting_name(const struct limit *limit);

#endif
