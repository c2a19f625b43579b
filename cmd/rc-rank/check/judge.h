/*
 * The parts of a check.  The machines are kept, and the jobs stream past them.  Both sides'
 * Requirements are split into clauses, and each evaluation is watched: a clause that fails is a
 * proof only if nothing that it read can be otherwise when the job is really matched.
 */
#ifndef JUDGE_H
#define JUDGE_H

#include "rc-rank/match/match.h"

/* What is known of an attribute by its name. */
enum trait {
	PASSING = 1 << 0,      /* a machine's, which changes by the minute */
	RESOURCE = 1 << 1,     /* a machine's, of which a partitionable slot has less when in use */
	DEVICES = 1 << 2,      /* the list of such a resource's devices */
	AT_MATCH = 1 << 3,     /* a job's, whose value at the time of a match cannot be known */
	BY_SCHEDD = 1 << 4,    /* added to a job when it is queued */
	BY_TRANSFORM = 1 << 5, /* changed then by the site */
	BY_SUBMIT = 1 << 6,    /* added by condor_submit, and not by rc-to-classad */
	BY_POLICY = 1 << 7, /* the time, which rc-policy's transform gives to a job without one */
	OF_SCHEDD = 1 << 8, /* the schedd has its own, or another value for the job's */
	IN_SHAPE = 1 << 9,  /* it has been sought in some job */
};

/* A set of conditions: one for each amount, then the machine's START, then the job's clauses. */
typedef uint64_t conditions;
enum { MAX_AMOUNTS = 16, START = MAX_AMOUNTS, FIRST_CLAUSE, CONDITION_COUNT = 64 };
#define ONLY(condition) (UINT64_C(1) << (condition))
#define EVERY UINT64_MAX

struct name {
	const char *text;
	unsigned traits;
	int64_t stand_in; /* what rc-to-classad writes where the site has a default of its own */
	conditions asks, offers; /* the amounts of the job at hand that it gives, or holds */
};

struct machine {
	const char *name;
	struct ad *ad;      /* as if it were empty */
	const char *closed; /* why it takes no job for now, or NULL */
	const char *hiding; /* a resource with devices that its ad does not describe, or NULL */
	int64_t hidden;     /* how many */
	const char *time_attribute; /* the job's, if its policy has a default for it; or NULL */
	bool partitionable, consuming;
	bool draining; /* so that its ad does not show what it will take */
};

#define SLOT_CONSTRAINT "NEGOTIATOR_SLOT_CONSTRAINT"
#define DEFAULT_LIMIT "CONCURRENCY_LIMIT_DEFAULT"

/* The settings by which the schedd and the negotiator keep jobs back. */
struct gates {
	struct submit_rule {
		const char *name;
		const struct node *test, *reason; /* the reason may be NULL */
		bool only_warns;
	} * rules;
	size_t rule_count;

	struct limit {
		const char *setting;
		double most; /* NAN if it is not known */
	} * limits;
	struct rc_map limit_names; /* their settings */

	const struct node *slot_constraint, *job_constraint; /* or NULL */
	const char *unjudged; /* a setting that cannot be worked out here, or NULL */
};

struct check {
	struct rc_run *run;
	struct rc_arena arena;
	struct rc_arena scratch; /* for one trial */
	const char *user;
	bool broken;
	struct rc_error err;

	struct machine *machines;
	size_t count;
	struct rc_map published;    /* the names that any machine has */
	const char *gap;            /* why a job might run on a machine that is not here, or NULL */
	const char *rewritten;      /* a transform that may do anything to a job, or NULL */
	const char *narrowed;       /* one that adds to its Requirements, or NULL */
	const char *appended;       /* a setting by which condor_submit does, or NULL */
	const char *time_attribute; /* that of some machine, or NULL */
	struct ad *time_rule;       /* that machine's ad */
	bool mixed;                 /* the machines differ in Arch or OpSys */
	int64_t update_seconds;     /* between a machine's reports to the collector */
	struct gates gates;

	struct rc_map positions;
	struct name *names;
	struct rc_list shape; /* the names with IN_SHAPE */
};

/* Something that a job asks for by a number, and that a submit line can lower. */
struct amount {
	const char *attribute, *command;
	const char *resource;      /* NULL for its time, and for a property of its GPUs */
	const char *unit, *suffix; /* in a sentence, and in a submit line */
	int steps;                 /* in one unit */
	int quantum; /* to which a machine rounds it up by default, where there is room; or 0 */
};

enum { SCHEDULER = 7, GRID = 9, PARALLEL = 11, LOCAL = 12 }; /* values of JobUniverse */

enum origin { SKETCH, DRY_RUN, QUEUED }; /* a sketch is from rc-to-classad, or typed */

struct job {
	struct ad *ad;
	enum origin origin;
	bool partial;  /* its ad may not be all of it */
	int64_t slots; /* that it needs at once */
	const struct node **clauses;
	size_t count, own; /* the first so many are from the submit file's requirements line */
	struct amount amounts[MAX_AMOUNTS];
	size_t amount_count;
	conditions waived; /* amounts now 0, for which condor_submit would write no clause */
};

/* What one evaluation read. */
struct reading {
	const char *doubt;     /* a job's attribute that is not settled */
	const char *passing;   /* a machine's that will change */
	const char *of_schedd; /* one with that trait */
	unsigned traits;       /* of those that the machine has */
	conditions asks, offers;
	bool sought_devices;
};

/* One job on one machine.  It lasts until the next is begun. */
struct trial {
	struct check *check;
	const struct job *job;
	const struct machine *machine;
	struct match match;
	struct ad *asked; /* the job before a consumption policy rounds it */
	struct reading read;
	bool hasty; /* one proof is enough */
	bool timed; /* the job has the time with which it will be queued */

	conditions failed; /* for good */
	conditions blamed; /* the amounts that a failed clause read */
	const char *doubt, *closed;
	const struct node *failure; /* the first clause that failed for good, and its side */
	const struct scope *side;
	conditions unsettled; /* the amounts that a consumption policy may yet change */
	const char *unsettled_by;
};

/* names.c */
struct name *name_of(struct check *check, const char *text); /* valid until the next call */
void watch_trial(void *watcher, const struct ad *ad, const char *text, const struct node *found);

/* The known name that was probably meant, if no machine has this one; or NULL. */
const char *name_meant(const struct check *check, const char *text);

/* site.c: sets what the configuration says of flocking, growth, transforms and gates. */
void read_site(struct check *check, struct config *config);

/* store.c: copies of ads, which share what they have in common. */
enum { RECENT_LAYOUTS = 64 };
struct store {
	struct check *check;
	struct ad *layouts[RECENT_LAYOUTS];
	size_t layout_count;
	struct rc_map texts;
	struct attribute *shared; /* for each of those */
};

struct ad *store_ad(struct store *store, const struct ad *ad);
struct ad *copy_ad(struct rc_arena *arena, const struct ad *ad);

/* As it was read, or else printed into the buffer. */
struct slice text_of(const struct attribute *attribute, struct rc_buf *buffer);

/* machines.c */
void read_machines(struct check *check, struct rc_list files);
void note_gap(struct check *check, const char *why);

/* empty.c: makes the machine of a slot's ad, which must be kept for as long. */
struct machine emptied(struct check *check, struct match *slot);

/* job.c.  The job lasts as long as the run's record, and must be ended before the next. */
void begin_job(struct check *check, struct job *job);
void end_job(struct check *check, const struct job *job);
void add_clauses(struct rc_arena *arena, struct job *job, const struct node *node);
size_t condition_of(size_t clause);

/* trial.c */
void begin_trial(struct trial *trial, struct check *check, const struct job *job,
		 const struct machine *machine);
void run_trial(struct trial *trial, conditions which);
void end_trial(const struct trial *trial); /* passes on any error; run_trial has done so */
double asked_of(struct trial *trial, size_t amount);   /* NAN if it is no number */
double offered_of(struct trial *trial, size_t amount); /* 0 if the machine has none */

struct value read_clause(struct trial *trial, const struct node *clause, const struct scope *side);

/* Begins and runs a trial, up to its first proof.  False if the job can never run there. */
bool may_fit(struct trial *trial, struct check *check, const struct job *job, size_t machine);

/* How many of the job's slots a machine that takes it holds: surely, or at most. */
int64_t slots_on(struct trial *trial, bool surely);

/* An evaluation of the job with no machine.  Its texts are in the record's arena. */
struct evaluation *begin_alone(struct trial *trial, struct check *check, const struct job *job);

/* On one line, in the record's arena. */
const char *clause_text(struct check *check, const struct node *clause);

/* What keeps the job from each machine.  Both give texts in the record's arena. */
struct obstacles {
	struct check *check;
	const struct job *job;
	conditions *failed, *blamed;
};

/* The machines of which a reason speaks: those that meet these conditions. */
struct others {
	conditions met;
	const char *words; /* after "machine" */
};

/* reasons.c: every machine must have failed something. */
void find_reasons(const struct obstacles *obstacles, struct rc_list *reasons);

/* facts.c: a clause that fails, with the values that it met where the others hold. */
void tell_of_clause(const struct obstacles *obstacles, size_t condition, struct others others,
		    struct rc_list *reasons);

/* The changes with which a job starts. */
struct advice {
	struct rc_list lines; /* for the submit file; none if nothing helps */
	const char *edit; /* the same as arguments of condor_qedit, each after a space; or NULL */
};

/* suggest.c */
struct advice suggest(const struct obstacles *obstacles);

/* verdict.c.  Of the job, only the ad, its origin and whether it is partial need be set. */
enum verdict { STARTS, WAITS, UNKNOWN, IMPOSSIBLE };

struct finding {
	enum verdict verdict;
	struct rc_list reasons; /* in the record's arena, as is the suggestion */
	struct advice suggestion;
};

struct finding judge(struct check *check, struct job *job);

struct finding with_reason(struct check *check, enum verdict verdict, const char *reason);
#define FINDING(check, verdict, ...)                                                               \
	with_reason(check, verdict, rc_format(&(check)->run->arena, __VA_ARGS__))

/* Makes it UNKNOWN if it says that the job does not start, and the job might start elsewhere. */
struct finding unless_unproven(struct check *check, const struct job *job, struct finding finding);

/* gates.c.  Each gives STARTS for a job that passes, which needs so many slots at once. */
struct finding judge_submission(struct check *check, const struct job *job);
struct finding judge_negotiation(struct check *check, const struct job *job, int64_t slots);
void apply_slot_constraint(struct check *check, struct machine *machine, struct evaluation *ev);

/* parallel.c.  The components are as for judge, and each of them fits the pool by itself. */
struct finding judge_together(struct check *check, const struct job *components, size_t count);

#endif
