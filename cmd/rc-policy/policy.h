/* The policy of rc-policy(5).  To add a resource, add it here, to resources and to admit.c. */
#ifndef POLICY_H
#define POLICY_H

#include "core/units.h"
#include "record/request.h"

enum resource { VCPUS, RAM, GPUS, DISK, TIME, RESOURCE_COUNT };

/*
 * Every amount is counted in grains: the finest unit that both schedulers can be asked for.
 * Requests round up to one and bounds round down, so that all three judges decide alike.
 */
extern const struct resource_info {
	const char *name;
	enum rc_kind kind;
	int64_t grain;     /* in bytes or seconds */
	const char *unit;  /* of a grain, with the space before it */
	int64_t least;     /* that a job can get */
	const char *guess; /* other names for it, which get a hint */
} resources[RESOURCE_COUNT];

/* For each resource, the amounts from least to most. */
struct box {
	int64_t least[RESOURCE_COUNT], most[RESOURCE_COUNT];
};

struct bound {
	const char *text; /* for messages, as in "40960 MiB (40GiB)"; NULL if there is no bound */
	const char *spelled; /* as in the file, or NULL for a bare number */
	int64_t exact;       /* in bytes or seconds */
	int64_t grains;
};

/* Which jobs are meant. */
struct selector {
	struct bound above[RESOURCE_COUNT], max[RESOURCE_COUNT];
	struct box box;    /* what the bounds come to */
	const char *empty; /* why that is no job at all, or NULL */
	bool restricted;
	struct rc_list groups; /* numbered by their place in the policy */
};

struct group {
	const char *name;
	struct rc_list users;
};

struct class
{
	const char *name;
	struct selector jobs;
	bool everywhere;
	struct rc_list nodes;
	const char *closed; /* why no job can enter it, or NULL */
};

struct steer {
	struct selector jobs;
	const char *attribute; /* that is true on the nodes; or else they are listed */
	struct rc_list nodes;
};

enum { MAX_RULES = 256, MAX_GROUPS = 4096, MAX_NODES = 100000 };

/* No name in it holds a control character, a quote, a backslash or a dollar sign. */
struct policy {
	struct rc_arena arena;
	const char *file;
	struct group *groups;
	struct class *classes;
	struct steer *steers;
	size_t group_count, class_count, steer_count;
	size_t node_count, group_uses; /* in all classes and steering rules */
};

/* policy.c: reports any error through the run. */
void load_policy(struct rc_run *run, const char *name, struct policy *policy);

/* classes.c.  Every judge gives its reasons in these words. */
#define NO_CLASS "no class takes the job: "
#define OVER_MAX " is over the limit of "
#define NOT_ABOVE " is not above "

/* "only for a or b" */
const char *members_only(struct rc_arena *arena, const struct selector *selector);

/* Classes, each as the box of the jobs that it takes. */
struct choice {
	const struct class *classes[MAX_RULES];
	size_t count;
};

/* The classes open to someone who is in those groups for which member is true. */
void open_classes(const struct policy *policy, const bool *member, struct choice *choice);

bool overlap(const struct box *a, const struct box *b);

/* Looks within the box for jobs that no class takes.  Gives up when its steps are spent. */
enum cover { COVERED, HAS_GAP, GAVE_UP };
enum cover find_gap(const struct choice *choice, const struct box *box, struct box *gap,
		    long *steps);

/* review.c: warns of what is legal but probably not meant. */
void review_policy(struct rc_run *run, const struct policy *policy);

#endif
