/*
 * A policy on a Slurm cluster, where the hardware and the defaults settle what a job leaves open.
 * The files of slurm/ that have the same names do the same inside slurmctld, and must decide alike.
 */
#ifndef CLUSTER_H
#define CLUSTER_H

#include "rc-policy/policy.h"
#include "slurm/rules.h"

struct hardware {
	int64_t cpus, gpus, ram_bytes; /* RC_ENDLESS if not known */
	int64_t threads;               /* in a core */
	int64_t unit;                  /* CPUs that go to a job together */
	int64_t spare_cpus;            /* that the system keeps, unless a job sets others aside */
	struct rc_list offers;         /* features, and GPUs as in "gpu:a100" */
};

/* Nodes that are alike in hardware and classes.  Those in no class are judged by all of them. */
struct kind {
	struct hardware node;
	struct rc_spans nodes;
	bool in_class[MAX_RULES];
	bool is_free;
};

struct site {
	const struct policy *policy;
	const struct rc_cluster_index *view;
	struct kind *kinds; /* from the smallest up */
	size_t kind_count;
	/* The most that one job can have, as in "time qos NAME" or "cpu account NAME". */
	struct rc_list walls;
};

/* kinds.c.  NULL unless the policy has the record of a Slurm cluster with its nodes. */
const struct site *survey_cluster(struct policy *policy);
struct hardware hardware_of(struct rc_arena *arena, const struct rc_cluster_index *view,
			    const struct rc_nodes *group);
const char *host_name(struct rc_arena *arena, const struct rc_cluster_index *view, int64_t number);

/* Whether the node may have the features and the type of GPU that the job asks for. */
bool suits(struct rc_arena *arena, const struct hardware *node, const struct rc_request *job);

/* Warns of names in the policy that the cluster does not have. */
void review_site(struct rc_run *run, const struct site *site);

/* node.c: what a partition does to a job. */
struct rules {
	struct rc_memory_rules memory;
	bool whole_nodes, gpus_everywhere;
	struct rc_range minutes; /* for a job that states no time */
};

struct rules rules_in(const struct rc_cluster_index *view, const struct rc_partition *partition);
struct rc_request with_defaults(const struct rc_request *asked, const struct rules *rules);

static inline bool sets_cores_aside(const struct rc_request *job)
{
	return rc_has(job, RC_CORE_SPEC) || rc_has(job, RC_THREAD_SPEC);
}

/* These take the job with its defaults.  At most so many of its tasks fit on the node. */
int64_t tasks_held(const struct rc_request *job, const struct hardware *node);

/* What the job gets of such a node, if that is its fullest. */
struct box amounts_on(const struct rc_request *job, const struct rules *rules,
		      const struct hardware *node);

/* trial.c: what stays the same while a job is tried in several shapes, in one partition. */
struct trial {
	struct rc_arena *arena;
	const struct site *site;
	const char *partition, *account, *qos;
	struct rules rules;
	struct rc_range nodes;       /* that the job's partitions allow */
	const struct choice *owners; /* the classes that are open to the job's owner */
	struct choice open;          /* and to this job here */
	struct stake {
		bool is_here, is_barred;
		int64_t count;     /* that the job could have, but for the policy */
		const char *named; /* one that it names */
	} * stakes;                /* for each kind */
};

struct outcome {
	bool is_taken, in_doubt; /* on some node of the partition */
	bool has_room;           /* on the nodes that are not barred */
	const char *named;       /* a node that the job names and that is barred */
};

/* The trial has its arena, site, owners, account, QOS, nodes and default time. */
void begin_trial(struct trial *trial, const struct rc_partition *partition,
		 const struct rc_request *job);

/* Whether the nodes that are not barred may hold the job.  If not, they surely do not. */
bool has_room(const struct trial *trial, const struct rc_request *asked);

/* Bars the nodes whose classes do not take the job. */
struct outcome try_job(const struct trial *trial, const struct rc_request *asked);

/* is_short: of nodes, in every shape in which the job could be taken. */
struct ruling why_not(const struct trial *trial, const struct rc_request *asked, bool is_short);

/* fit.c.  What a job is given, so that a class takes it; 0 where it stays as it is. */
struct changes {
	int64_t minutes, node_mib, cpu_mib, nodes, max_nodes, tasks, node_tasks, node_gpus;
	bool use_min_nodes;
};

struct ruling fit(const struct trial *trial, const struct rc_request *job, struct changes *changes);
/* False if the job's list of node counts allows none of those of the changes. */
bool apply_changes(struct rc_arena *arena, struct rc_request *job, const struct changes *changes);

/* confine.c: the components as rc-to-sbatch writes them, or NULL if Slurm cannot be asked so. */
const struct rc_request *as_for_sbatch(struct rc_run *run, const struct rc_request *parts,
				       size_t count);

/* Whether the record has one of the job's partitions, and says what any --core-spec does. */
bool record_settles(struct rc_arena *arena, const struct site *site, const struct rc_request *job);

/* Judges a component as it is written, and makes any changes in the request itself. */
struct ruling judge_on_cluster(struct rc_arena *arena, const struct site *site,
			       const struct choice *owners, const struct rc_request *written,
			       struct rc_request *request);

#endif
