/* The policy of rc-policy(5).  To add a resource, add it here and to resources, and give it an
 * amount in classes.c, condor/condor.c and slurm/node.lua. */
#ifndef POLICY_H
#define POLICY_H

#include "core/map.h"
#include "core/units.h"
#include "record/cluster_index.h"
#include "record/usage.h"

enum resource { VCPUS, RAM, GPUS, DISK, TIME, NODES, RAM_PER_CPU, RESOURCE_COUNT };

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

struct user_group {
	const char *name;
	struct rc_list users;
	bool is_unix;
	int64_t gid; /* or RC_UNSET */
};

/* A condition on a job's partition or account. */
struct filter {
	struct rc_list names;
	const char *others; /* what a job with another is told; NULL if there is no condition */
};

struct class
{
	const char *name;
	struct selector jobs;
	bool everywhere;
	struct rc_list nodes; /* names, and patterns with * and ? */
	struct filter partitions, accounts;
	const char *closed; /* why no job can enter it, or NULL */
};

struct steer {
	struct selector jobs;
	const char *attribute; /* that is true on the nodes; or else they are listed */
	struct rc_list nodes;
};

enum { MAX_RULES = 256, MAX_GROUPS = 4096, MAX_NODES = 100000, MAX_PATTERNS = 1024 };

/* No name in it holds a control character, a quote, a backslash or a dollar sign. */
struct policy {
	struct rc_arena arena;
	const char *file;
	const struct rc_cluster_index *cluster; /* or NULL */
	const char *user; /* the only one who matters; or NULL, and then all do */
	struct user_group *groups;
	struct class *classes;
	struct steer *steers;
	size_t group_count, class_count, steer_count;
	size_t node_count, pattern_count, group_uses; /* in all classes and steering rules */
};

/* policy.c: reports any error through the run.  The cluster and the user are set beforehand. */
void load_policy(struct rc_run *run, const char *name, struct policy *policy);

/* Both schedulers read a job's 40GB as 40GiB.  Returns the size, spelled so that we do too. */
const char *as_binary(struct rc_arena *arena, const char *size);

/* Whether the text holds a character that no name may. */
bool is_unsafe(const char *text);

/* members.c: fills in a Unix group from the system and the cluster.  False if neither has it. */
bool find_unix_group(struct policy *policy, const char *name, struct user_group *group);

/* For each of the policy's groups, whether the user is in it. */
const bool *groups_of(struct policy *policy, const char *user);

/* hosts.c: a class's or a rule's nodes, made ready for look-up. */
struct host_test {
	struct rc_map names, shortened;
	struct rc_list patterns;
};

struct host_test host_test_of(struct rc_arena *arena, const struct rc_list *nodes);

/* A short name stands for any full name that starts with it, and the other way round. */
bool has_host(const struct host_test *test, const char *host);

const char *host_in(struct rc_arena *arena, const struct rc_host_range *range, int64_t number);

/* "a, b and 7 more", or NULL if there are none. */
const char *some_of(struct rc_arena *arena, const struct rc_list *names);

/* Likewise, the nodes that stand for none of the hosts. */
const char *missing_nodes(struct rc_arena *arena, const struct rc_list *nodes,
			  const struct rc_list *hosts);

static inline bool is_pattern(const char *node)
{
	return strpbrk(node, "*?") != NULL;
}

/* classes.c.  Every judge gives its reasons in these words. */
#define NO_CLASS "no class takes the job: "
#define OVER_MAX " is over the limit of "
#define NOT_ABOVE " is not above "
#define DOUBT "cannot tell whether a class takes the job: "
#define ADVICE                                                                                     \
	"give --ntasks-per-node and --gpus-per-node, and do not use --exclusive, --core-spec or --mem=0"
#define ELSEWHERE "it has no node in partition "
#define TOO_FEW "it has too few nodes for the job"
#define UNSUITED "it has no node with the job's features or type of GPU"
#define FITTED "to keep it within the site's policy, the job gets "

enum verdict { ADMITTED, IN_DOUBT, REFUSED };

struct ruling {
	enum verdict verdict;
	const char *reason; /* for a job that is admitted, how it was changed; or NULL */
};

/* "only for a or b", with the kind of thing before the first. */
const char *only_for(struct rc_arena *arena, const char *kind, const struct rc_list *names);

/* What those who are not in its groups are told. */
const char *why_shut(struct rc_arena *arena, const struct class *class);

/* In lower case, or NULL. */
const char *account_of(struct rc_arena *arena, const struct rc_request *request);

/* Whether any class has a max for the resource. */
bool has_limit(const struct policy *policy, enum resource r);

/* Classes, each as the box of the jobs that it takes. */
struct choice {
	const struct class *classes[MAX_RULES];
	size_t count;
};

/* The classes open to someone who is in those groups for which member is true. */
void open_classes(const struct policy *policy, const bool *member, struct choice *choice);

bool has_class(const struct choice *choice, const struct class *class);

/* Whether the name meets the condition.  NULL meets only none. */
bool passes(const struct filter *filter, const char *name);

/* In grains: what the fullest node must give, with no memory if the request states none. */
struct box box_of(const struct rc_usage *usage);

bool overlap(const struct box *a, const struct box *b);

/* Looks within the box for jobs that no class takes.  Gives up when its steps are spent. */
enum cover { COVERED, HAS_GAP, GAVE_UP };
enum cover find_gap(const struct choice *choice, const struct box *box, struct box *gap,
		    long *steps);

enum verdict verdict_on(const struct choice *choice, const struct box *box, long steps);

/* What stands in the way of all jobs in the box, and of some; or NULL. */
const char *objection_of(struct rc_arena *arena, const struct class *class, const struct box *box);
const char *doubt_of(struct rc_arena *arena, const struct class *class, const struct box *box);

/* review.c: warns of what is legal but probably not meant. */
void review_policy(struct rc_run *run, const struct policy *policy);

#endif
