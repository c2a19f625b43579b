/*
 * What a component uses by its own words.  This is the only code that multiplies a request's
 * counts; job_submit.lua has a copy, which tests/all/agree.bats holds to it.
 *
 * A judge refuses on the least, admits on the most, and is in doubt between them.  A site may add
 * to either: whole cores, default memory, CPUs to pay for memory.  Amounts stop at RC_ENDLESS.
 */
#ifndef RC_USAGE_H
#define RC_USAGE_H

#include "core/units.h"
#include "record/request.h"

struct rc_range {
	int64_t least, most;
};

static inline bool rc_is_fixed(struct rc_range range)
{
	return range.least == range.most;
}

/* Something that the component's nodes hold between them. */
struct rc_share {
	struct rc_range job;
	struct rc_range node; /* on the fullest one */
	int64_t floor;        /* on every one */
};

static inline bool rc_is_even(struct rc_share share)
{
	return share.floor == share.node.most;
}

struct rc_usage {
	const struct rc_request *request;
	struct rc_range nodes, task_cpus;
	struct rc_share tasks, cpus, gpus;
	struct rc_share ram_bytes; /* anything, if the request states none */

	/* As stated, or as sbatch works them out from other counts; or 0. */
	int64_t task_count, tasks_per_node;
};

/* The fields that change amounts and are counted here.  Ends with RC_NO_FIELD. */
extern const enum rc_field rc_counted_fields[];

/* For a judge: all that it may get, whole nodes included.  Also takes a heterogeneous job. */
struct rc_usage rc_usage_of(const struct rc_request *request);

/* The same, over just those placements that put so many tasks on the fullest node. */
struct rc_usage rc_usage_with(const struct rc_usage *usage, struct rc_range node_tasks);

/* What it asks of a node with room for so many tasks, GPUs and CPUs, before any whole nodes. */
struct rc_usage rc_usage_within(const struct rc_request *request, int64_t tasks, int64_t gpus,
				int64_t cpus);

/* The range without what is past the size, though never without its least. */
static inline struct rc_range rc_up_to(struct rc_range range, int64_t size)
{
	return (struct rc_range){ range.least, rc_max(range.least, rc_min(range.most, size)) };
}

/* For a writer: what the component asks for, without what whole nodes would add. */
struct rc_usage rc_usage_asked(const struct rc_request *request);

/* For a writer that must choose: as asked, on the fewest nodes, and each like the fullest. */
struct rc_usage rc_usage_packed(const struct rc_request *request);

/* An error if even the least total of something is too large to hold. */
bool rc_usage_fits(const struct rc_usage *usage, struct rc_error *err);

/* The field's amount in any run: 0 if it is absent, and anything for a word or an expression. */
struct rc_range rc_range_of(const struct rc_request *request, enum rc_field field);

/*
 * Whether the component gets every CPU of its nodes.  "user", "mcs" and "topo" only keep others
 * off.
 */
bool rc_takes_whole_nodes(const struct rc_request *request);

/* Whether its distribution is arbitrary, so that each name in its list of nodes is a task. */
bool rc_lists_tasks(const struct rc_request *request);

/* Why the fullest node's amounts are not fixed, and what to do about it. */
const char *rc_why_open(const struct rc_request *request);

#endif
