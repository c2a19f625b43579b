/* GLUE 2 entities, whatever their rendering.  To add an attribute, name it here and in glue.c. */
#ifndef GLUE_H
#define GLUE_H

#include "core/units.h"
#include "record/cluster.h"

/*
 * In the order of the XML schema.  The AdminDomain, with its contacts, is for the site to publish.
 */
enum class { SERVICE, ENDPOINT, SHARE, MANAGER, ENVIRONMENT, POLICY, ACCESS, CLASS_COUNT };

extern const struct class_info {
	const char *name;
	const char *base; /* the abstract class that it extends, which names its ID in LDAP */
} classes[CLASS_COUNT];

/* Within a class, in the order of the XML schema, with the links last. */
enum attribute {
	NAME,
	OTHER_INFO,
	CAPABILITY,
	SERVICE_TYPE,
	QUALITY,
	SERVICE_TOTAL_JOBS,
	SERVICE_RUNNING_JOBS,
	SERVICE_WAITING_JOBS,
	SERVICE_SUSPENDED_JOBS,
	SERVICE_DOMAIN,
	SERVICE_ENDPOINT,
	SERVICE_SHARE,
	SERVICE_MANAGER,
	SERVICE_SERVICE,
	SERVICE_CONTACT,
	SERVICE_LOCATION,
	URL,
	ENDPOINT_CAPABILITY,
	INTERFACE,
	ENDPOINT_QUALITY,
	HEALTH,
	ENDPOINT_STATE,
	ENDPOINT_SERVICE,
	QUEUE,
	MAX_WALL_TIME,
	MAX_MULTI_SLOT_WALL_TIME,
	DEFAULT_WALL_TIME,
	MAX_SLOTS_PER_JOB,
	MAX_MAIN_MEMORY,
	MAX_DISK_SPACE,
	SERVING_STATE,
	TOTAL_JOBS,
	RUNNING_JOBS,
	LOCAL_RUNNING_JOBS,
	WAITING_JOBS,
	LOCAL_WAITING_JOBS,
	SUSPENDED_JOBS,
	FREE_SLOTS,
	FREE_SLOTS_WITH_DURATION,
	USED_SLOTS,
	REQUESTED_SLOTS,
	SHARE_ENDPOINT,
	SHARE_RESOURCE,
	SHARE_SERVICE,
	PRODUCT_NAME,
	PRODUCT_VERSION,
	TOTAL_PHYSICAL_CPUS,
	TOTAL_LOGICAL_CPUS,
	TOTAL_SLOTS,
	HOMOGENEOUS,
	CPU_DISTRIBUTION,
	MANAGER_SERVICE,
	MANAGER_RESOURCE,
	PLATFORM,
	TOTAL_INSTANCES,
	USED_INSTANCES,
	UNAVAILABLE_INSTANCES,
	PHYSICAL_CPUS,
	LOGICAL_CPUS,
	MAIN_MEMORY_SIZE,
	OS_FAMILY,
	CONNECTIVITY_IN,
	CONNECTIVITY_OUT,
	ENVIRONMENT_MANAGER,
	SCHEME,
	RULE,
	POLICY_SHARE,
	POLICY_ENDPOINT,
	POLICY_DOMAIN,
	POLICY_USERS,

	/* The writers take these from struct rendering. */
	CREATED,
	VALIDITY,

	/* Notes say what the standard cannot, as NAME=VALUE under OtherInfo. */
	SLOT_DEFINITION,
	MAX_NODE_SLOTS,
	MAX_NODES,
	MAX_NODE_MEMORY,
	MAX_SLOT_MEMORY,
	MAX_GPUS,
	MAX_NODE_GPUS,
	MIN_NODES,
	USUAL_SLOTS,
	USUAL_NODE_SLOTS,
	USUAL_NODES,
	USUAL_MEMORY,
	USUAL_NODE_MEMORY,
	USUAL_GPUS,
	USUAL_NODE_GPUS,
	USUAL_WALL_TIME,
	USUAL_SLOT_MINUTES,
	USUAL_LEAST_GPUS,
	USUAL_QUEUES,
	ALTERNATE,
	UNLIMITED,
	UNPUBLISHED_RULE,
	ACCESS_NOTE,
	DEFAULT_SLOT_MEMORY,
	DEFAULT_NODE_MEMORY,
	DEFAULT_GPU_MEMORY,
	DEFAULT_GPU_SLOTS,
	ALLOCATION_UNIT,
	UNALLOCATED,
	STRICT_LIMITS,
	SHARE_INSTANCES,
	RESERVED_INSTANCES,
	LATER_INSTANCES,
	MEASURED,
	FREE_NODE_SLOTS,
	FREE_SLOT_DISTRIBUTION,
	FREE_MEMORY_DISTRIBUTION,
	ACCELERATOR_TYPE,
	TOTAL_GPUS,
	GPUS,
	GPU_MODELS,
	MIN_SCRATCH,
	MAX_SCRATCH,
	ATTRIBUTE_COUNT,
	FIRST_NOTE = SLOT_DEFINITION,
};

enum type { TEXT, U32, U64, TRUTH, LINK };

enum trait {
	MANY = 1, /* values, and in JSON an array */
	NOT_IN_XML = 2,
	NOT_IN_JSON = 4,
	ALWAYS_IN_JSON = 8, /* whose schema wants it even when empty */
	LIMIT = 16,         /* where some publishers write 0 for "not filled in" */
};

extern const struct attribute_info {
	enum class class; /* CLASS_COUNT for any */
	const char *name; /* in XML and JSON */
	enum type type;
	unsigned traits;
	const char *ldap[2]; /* after "GLUE2".  Some links have two names there, and some none */
} attributes[ATTRIBUTE_COUNT];

#define ONE_LOGICAL_CPU "one logical CPU"
#define TIME_FORMAT "%Y-%m-%dT%H:%M:%SZ"
#define MEGABYTE INT64_C(1000000)

struct entity {
	enum class class;
	const char *id;
	const struct entity *parent; /* in LDAP */
	struct rc_list values;       /* each numbered by its attribute */
};

struct document {
	struct rc_arena arena;
	struct entity **entities; /* each after its parent */
	size_t count;
};

struct entity *add_entity(struct document *document, enum class class, const char *id,
			  const struct entity *parent);

/*
 * These leave out a NULL text, and a number that is negative or too large.  The text is not copied.
 */
void add_text(struct document *document, struct entity *entity, enum attribute attribute,
	      const char *text);
void add_number(struct document *document, struct entity *entity, enum attribute attribute,
		int64_t number);

/* for (size_t at = 0; (text = next_value(entity, attribute, &at));) */
const char *next_value(const struct entity *entity, enum attribute attribute, size_t *at);

/* The first, or NULL. */
const char *value_of(const struct entity *entity, enum attribute attribute);

static inline bool belongs_to(enum attribute attribute, enum class class)
{
	class = class == ACCESS ? POLICY : class;
	return attributes[attribute].class == class || attributes[attribute].class == CLASS_COUNT;
}

/* The tighter of two limits, either of which may be none. */
static inline int64_t tighter(int64_t a, int64_t b)
{
	return a < 0 || b < 0 ? rc_max(a, b) : rc_min(a, b);
}

/* Rounded down, and RC_UNSET if the bytes are. */
static inline int64_t megabytes(int64_t bytes)
{
	return bytes < 0 ? RC_UNSET : bytes / MEGABYTE;
}

/* write_*.c */
struct rendering {
	const char *created; /* the time */
	const char *base_dn; /* of an existing tree to publish under, or NULL for a whole tree */
};

enum { VALIDITY_SECONDS = 3600 };

void write_ldif(struct rc_buf *out, const struct document *document, const struct rendering *how);
void write_xml(struct rc_buf *out, const struct document *document, const struct rendering *how);
void write_json(struct rc_buf *out, const struct document *document, const struct rendering *how);

/* A query holds all that it reads, as a share may come before the entities that it names. */
enum { MAX_DOCUMENT_MIB = 256 };
bool check_size(const struct document *document, struct rc_error *err);

/* read_*.c: they keep the shares, managers, environments and mapping policies. */
bool read_ldif(struct rc_input *in, struct document *document, struct rc_error *err);
bool read_json(struct rc_input *in, struct document *document, struct rc_error *err);

#endif
