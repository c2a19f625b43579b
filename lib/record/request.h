/* The request record of rc-request(5).  To add a field, add it here and to rc_fields. */
#ifndef RC_REQUEST_H
#define RC_REQUEST_H

#include "record/queued.h"
#include "json/json.h"

enum { RC_MAX_COMPONENTS = 512, RC_MAX_LIST = 4096, RC_MAX_SCHEDULERS = 6 };

/* In the order of output. */
enum rc_field {
	RC_RAM,
	RC_RAM_PER_CPU,
	RC_RAM_PER_GPU,
	RC_RAM_PER_NODE,
	RC_VCPUS,
	RC_VCPUS_PER_GPU,
	RC_TASKS,
	RC_TASKS_PER_NODE,
	RC_NODES,
	RC_MAX_NODES,
	RC_GPUS,
	RC_GPUS_PER_NODE,
	RC_GPUS_PER_SOCKET,
	RC_GPUS_PER_TASK,
	RC_GPU_TYPE,
	RC_GPU_RAM,
	RC_DISK,
	RC_TIME,
	RC_MIN_TIME,
	RC_PARTITIONS,
	RC_ACCOUNT,
	RC_QOS,
	RC_NAME,
	RC_EXCLUSIVE,
	RC_HOLD,
	RC_LICENSES,
	RC_LICENSES_PER_TASK,
	RC_ARRAY,
	RC_GRES,
	RC_GRES_PER_JOB,
	RC_GRES_PER_SOCKET,
	RC_GRES_PER_TASK,
	RC_GRES_FLAGS,
	RC_FEATURES,
	RC_PREFERRED_FEATURES,
	RC_BATCH_FEATURES,
	RC_NODELIST,
	RC_NODEFILE,
	RC_EXCLUDE,
	RC_RESERVATION,
	RC_CLUSTERS,
	RC_CLUSTER_FEATURES,
	RC_NODE_COUNTS,
	RC_USE_MIN_NODES,
	RC_SPREAD,
	RC_CONTIGUOUS,
	RC_SWITCHES,
	RC_SEGMENT,
	RC_DISTRIBUTION,
	RC_TASKS_PER_SOCKET,
	RC_TASKS_PER_CORE,
	RC_TASKS_PER_GPU,
	RC_MIN_CPUS_PER_NODE,
	RC_SOCKETS_PER_NODE,
	RC_CORES_PER_SOCKET,
	RC_THREADS_PER_CORE,
	RC_HINT,
	RC_CORE_SPEC,
	RC_THREAD_SPEC,
	RC_OVERSUBSCRIBE,
	RC_OVERCOMMIT,
	RC_BURST_BUFFER,
	RC_BURST_BUFFER_FILE,
	RC_SITE_RESOURCES,
	RC_SPREAD_SEGMENTS,
	RC_CONSOLIDATE_SEGMENTS,
	RC_RETRY_RAM,
	RC_RETRY_DISK,
	RC_ARGUMENTS,
	RC_JOB_LINES,
	RC_LOST,
	RC_FIELD_COUNT,
	RC_NO_FIELD = RC_FIELD_COUNT,
};

enum rc_kind {
	RC_COUNT,
	RC_BYTES,
	RC_SECONDS,
	RC_FLAG,
	RC_TEXT,
	RC_NAMES, /* a list of texts, none empty */
	RC_TEXTS, /* a list of any texts */
	RC_TALLY, /* a list of names, each with a count */
};

static inline bool rc_is_list(enum rc_kind kind)
{
	return kind >= RC_NAMES;
}

/* Fields that say one thing in different ways.  A request has one of each group, GPUs apart. */
enum rc_group {
	RC_ALONE,
	RC_GPU_COUNTS,
	RC_MEMORY_FORMS,
	RC_CPU_FORMS,
	RC_SHARING,
	RC_NODE_LISTS,
	RC_SPECIAL_CORES,
	RC_BURST_BUFFERS,
	RC_GROUP_COUNT,
};

/*
 * What a field can change.  The first is the default, as it gives judges the most cause for doubt.
 */
enum rc_effect {
	RC_AMOUNTS, /* the nodes, CPUs, GPUs or memory that a job gets, and so also its placement */
	RC_PLACEMENT, /* where or whether it can run */
	RC_NO_EFFECT,
};

extern const struct rc_field_info {
	const char *name;
	enum rc_kind kind;
	enum rc_effect effect;
	enum rc_group group;
	const char *words; /* what may stand in place of an amount or of true: "a|b" */
} rc_fields[RC_FIELD_COUNT];

enum rc_state {
	RC_ABSENT,
	RC_GIVEN, /* a number above 0, true, or a text or list that is not empty */
	RC_WORD,  /* one of the field's words, such as "all", in text */
	RC_EXPR,  /* an amount known only at match time, in text */
	RC_FALSE, /* absent, and erases when merged */
};

struct rc_value {
	enum rc_state state;
	union {
		int64_t number;
		const char *text;
		const struct rc_list *list;
	};
};

/* What the fields lack, in one scheduler's own words. */
struct rc_extra {
	const char *scheduler;
	struct rc_list entries;
};

/* A key of "extra", and the check of its entries.  A table of these ends with a NULL key. */
struct rc_scheduler {
	const char *key;
	bool (*check)(struct rc_arena *arena, struct rc_list entries, struct rc_error *err);
};

/* Zeroed, it asks for nothing.  It owns no memory: texts and lists last as long as its record. */
struct rc_request {
	struct rc_value at[RC_FIELD_COUNT];
	struct rc_extra extra[RC_MAX_SCHEDULERS]; /* up to the first without a scheduler */
	struct rc_request *components; /* two or more; then only hold may be given beside them */
	size_t component_count;
	const struct rc_queued *job; /* if a scheduler has taken the request already */
	const char *refused;         /* the reason, if this is a refusal and no request */
	bool shows_usage;            /* is written with its usage, worked out afresh */
	struct rc_place place;
};

static inline bool rc_has(const struct rc_request *request, enum rc_field field)
{
	return request->at[field].state != RC_ABSENT && request->at[field].state != RC_FALSE;
}

/* A plain amount, or 0. */
static inline int64_t rc_number(const struct rc_request *request, enum rc_field field)
{
	return request->at[field].state == RC_GIVEN ? request->at[field].number : 0;
}

/* A text field's value, or NULL. */
static inline const char *rc_text(const struct rc_request *request, enum rc_field field)
{
	return request->at[field].state == RC_GIVEN ? request->at[field].text : NULL;
}

/* A list field's items, perhaps none. */
static inline struct rc_list rc_items(const struct rc_request *request, enum rc_field field)
{
	return request->at[field].state == RC_GIVEN ? *request->at[field].list
						    : (struct rc_list){ 0 };
}

/* Each of these makes the field absent when given 0, NULL or something empty. */
void rc_set_number(struct rc_request *request, enum rc_field field, int64_t number);
void rc_set_text(struct rc_request *request, enum rc_field field, const char *text);
void rc_set_list(struct rc_arena *arena, struct rc_request *request, enum rc_field field,
		 struct rc_list list);
void rc_set_flag(struct rc_request *request, enum rc_field field);
void rc_clear(struct rc_request *request, enum rc_field field);

/* Sets one of the field's words, given in any case; false if it is none of them. */
bool rc_set_word(struct rc_arena *arena, struct rc_request *request, enum rc_field field,
		 const char *word);

/* for (const struct rc_extra *e = NULL; rc_next_extra(request, &e);) skips the empty ones. */
bool rc_next_extra(const struct rc_request *request, const struct rc_extra **extra);

/* One scheduler's entries, perhaps none; and the same to be changed.  The key is not copied. */
struct rc_list rc_extra(const struct rc_request *request, const char *scheduler);
struct rc_list *rc_own_extra(struct rc_request *request, const char *scheduler);

/* Lists the fields that are not RC_ABSENT, in order, and returns their number. */
size_t rc_stated(const struct rc_request *request, enum rc_field fields[RC_FIELD_COUNT]);

/*
 * The first field that the request has, that can have the effect, and that is not among the known
 * ones; or RC_NO_FIELD, which also ends those.  So what a judge does not list is a doubt.
 */
enum rc_field rc_unknown_field(const struct rc_request *request, enum rc_effect effect,
			       const enum rc_field *known);

/* Which of the four memory fields the request has, or RC_NO_FIELD. */
enum rc_field rc_memory_field(const struct rc_request *request);

/* The components; or, for an ordinary request, the request itself. */
static inline struct rc_request *rc_parts(struct rc_request *request, size_t *count)
{
	*count = request->components ? request->component_count : 1;
	return request->components ? request->components : request;
}

/* What a message calls a field of one of so many parts: "ram", or "components[1].ram". */
const char *rc_field_path(struct rc_arena *arena, size_t count, size_t part, const char *name);

/* Records in "lost" what a reader cannot keep, as "subject: why", for the writer to name. */
void rc_note_loss(struct rc_arena *arena, struct rc_request *request, const char *loss);

/* The same, with a warning at the request's place. */
void rc_warn_of_loss(struct rc_run *run, struct rc_request *request, const char *subject,
		     const char *why);

/* An error if an amount of memory is so small that its unit must have been forgotten. */
bool rc_check_memory(const struct rc_request *request, struct rc_error *err);

/* counts = step ("," step)*;  step = count ["-" count [":" stride]] */
bool rc_parse_node_counts(const char *text, int64_t *fewest, int64_t *most, struct rc_error *err);

/* Gives the request that range of nodes, within its list of counts.  False if none is left. */
bool rc_narrow_nodes(struct rc_arena *arena, struct rc_request *request, int64_t fewest,
		     int64_t most);

/* Checks the rules between the fields of one component, and gives each thing its one spelling. */
bool rc_request_settle(struct rc_arena *arena, struct rc_request *request, struct rc_error *err);

struct rc_reading {
	struct rc_arena *arena;
	const struct rc_scheduler *schedulers;
	bool erasing; /* for a request to merge: false and [] erase a field of any kind */
};

/* Reads a request or a refusal.  Its texts point into the record. */
bool rc_request_read(const struct rc_reading *reading, const struct rc_json_record *json,
		     struct rc_request *request, struct rc_error *err);

/* Reads one value into a field, for readers of other JSON that is spelled like ours. */
bool rc_field_read(struct rc_arena *arena, jv value, struct rc_request *request,
		   enum rc_field field, struct rc_error *err);

/* Reads a plain count, size or time as we spell them; null is 0. */
bool rc_amount_read(jv value, enum rc_kind kind, int64_t *number, struct rc_error *err);

/* Appends a request or a refusal as one line, or nothing if it would be too large to read back. */
bool rc_request_write(struct rc_buf *out, const struct rc_request *request, struct rc_error *err);

/* Appends just the object. */
void rc_put_request(struct rc_buf *out, const struct rc_request *request);

#endif
