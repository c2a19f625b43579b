/* The one table of attributes, from which all three renderings are written and two are read. */
#include "rc-glue/glue.h"

#include <inttypes.h>

#include "core/units.h"

const struct class_info classes[CLASS_COUNT] = {
	[SERVICE] = { "ComputingService", "Service" },
	[ENDPOINT] = { "ComputingEndpoint", "Endpoint" },
	[SHARE] = { "ComputingShare", "Share" },
	[MANAGER] = { "ComputingManager", "Manager" },
	[ENVIRONMENT] = { "ExecutionEnvironment", "Resource" },
	[POLICY] = { "MappingPolicy", "Policy" },
	[ACCESS] = { "AccessPolicy", "Policy" },
};

/* LDAP names an attribute after the class that defines it. */
/* clang-format off */
#define OF(class, definer, name, type, traits) { class, name, type, traits, { definer name } }
#define OF_SERVICE(name, type) OF(SERVICE, "ComputingService", name, type, 0)
#define OF_SHARE(name, type, traits) OF(SHARE, "ComputingShare", name, type, traits)
#define OF_MANAGER(name, type) OF(MANAGER, "ComputingManager", name, type, 0)
#define OF_ENVIRONMENT(name, type, traits) OF(ENVIRONMENT, "ExecutionEnvironment", name, type, traits)
#define NOTE(name, type) { CLASS_COUNT, name, type }
/* clang-format on */

const struct attribute_info attributes[ATTRIBUTE_COUNT] = {
	[NAME] = OF(CLASS_COUNT, "Entity", "Name", TEXT, 0),
	[OTHER_INFO] = OF(CLASS_COUNT, "Entity", "OtherInfo", TEXT, MANY),

	[CAPABILITY] = OF(SERVICE, "Service", "Capability", TEXT, MANY),
	[SERVICE_TYPE] = OF(SERVICE, "Service", "Type", TEXT, 0),
	[QUALITY] = OF(SERVICE, "Service", "QualityLevel", TEXT, 0),
	[SERVICE_TOTAL_JOBS] = OF_SERVICE("TotalJobs", U32),
	[SERVICE_RUNNING_JOBS] = OF_SERVICE("RunningJobs", U32),
	[SERVICE_WAITING_JOBS] = OF_SERVICE("WaitingJobs", U32),
	[SERVICE_SUSPENDED_JOBS] = OF_SERVICE("SuspendedJobs", U32),
	[SERVICE_DOMAIN] = { SERVICE,
			     "DomainID",
			     LINK,
			     NOT_IN_XML | NOT_IN_JSON,
			     { "ServiceAdminDomainForeignKey" } },
	[SERVICE_ENDPOINT] = { SERVICE, "EndpointID", LINK, MANY },
	/* The XML schema takes this for a local ID, which a URI with escapes is not. */
	[SERVICE_SHARE] = { SERVICE, "ShareID", LINK, MANY | NOT_IN_XML },
	[SERVICE_MANAGER] = { SERVICE, "ManagerID", LINK, MANY },
	[SERVICE_SERVICE] = { SERVICE, "ServiceID", LINK, MANY | ALWAYS_IN_JSON },
	[SERVICE_CONTACT] = { SERVICE, "ContactID", LINK, MANY | ALWAYS_IN_JSON },
	[SERVICE_LOCATION] = { SERVICE, "LocationID", LINK, ALWAYS_IN_JSON },

	[URL] = OF(ENDPOINT, "Endpoint", "URL", TEXT, 0),
	[ENDPOINT_CAPABILITY] = OF(ENDPOINT, "Endpoint", "Capability", TEXT, MANY),
	[INTERFACE] = OF(ENDPOINT, "Endpoint", "InterfaceName", TEXT, 0),
	[ENDPOINT_QUALITY] = OF(ENDPOINT, "Endpoint", "QualityLevel", TEXT, 0),
	[HEALTH] = OF(ENDPOINT, "Endpoint", "HealthState", TEXT, 0),
	[ENDPOINT_STATE] = OF(ENDPOINT, "Endpoint", "ServingState", TEXT, 0),
	[ENDPOINT_SERVICE] = { ENDPOINT,
			       "ServiceID",
			       LINK,
			       0,
			       { "EndpointServiceForeignKey",
				 "ComputingEndpointComputingServiceForeignKey" } },

	[QUEUE] = OF_SHARE("MappingQueue", TEXT, 0),
	[MAX_WALL_TIME] = OF_SHARE("MaxWallTime", U64, LIMIT),
	[MAX_MULTI_SLOT_WALL_TIME] = OF_SHARE("MaxMultiSlotWallTime", U64, LIMIT),
	[DEFAULT_WALL_TIME] = OF_SHARE("DefaultWallTime", U64, LIMIT),
	[MAX_SLOTS_PER_JOB] = OF_SHARE("MaxSlotsPerJob", U32, LIMIT),
	[MAX_MAIN_MEMORY] = OF_SHARE("MaxMainMemory", U64, LIMIT),
	[MAX_DISK_SPACE] = OF_SHARE("MaxDiskSpace", U64, LIMIT),
	[SERVING_STATE] = OF_SHARE("ServingState", TEXT, 0),
	[TOTAL_JOBS] = OF_SHARE("TotalJobs", U32, 0),
	[RUNNING_JOBS] = OF_SHARE("RunningJobs", U32, 0),
	[LOCAL_RUNNING_JOBS] = OF_SHARE("LocalRunningJobs", U32, 0),
	[WAITING_JOBS] = OF_SHARE("WaitingJobs", U32, 0),
	[LOCAL_WAITING_JOBS] = OF_SHARE("LocalWaitingJobs", U32, 0),
	[SUSPENDED_JOBS] = OF_SHARE("SuspendedJobs", U32, 0),
	[FREE_SLOTS] = OF_SHARE("FreeSlots", U32, 0),
	[FREE_SLOTS_WITH_DURATION] = OF_SHARE("FreeSlotsWithDuration", TEXT, 0),
	[USED_SLOTS] = OF_SHARE("UsedSlots", U32, 0),
	[REQUESTED_SLOTS] = OF_SHARE("RequestedSlots", U32, 0),
	[SHARE_ENDPOINT] = { SHARE,
			     "EndpointID",
			     LINK,
			     MANY,
			     { "ShareEndpointForeignKey",
			       "ComputingShareComputingEndpointForeignKey" } },
	[SHARE_RESOURCE] = { SHARE,
			     "ResourceID",
			     LINK,
			     MANY | ALWAYS_IN_JSON,
			     { "ShareResourceForeignKey",
			       "ComputingShareExecutionEnvironmentForeignKey" } },
	[SHARE_SERVICE] = { SHARE,
			    "ServiceID",
			    LINK,
			    0,
			    { "ShareServiceForeignKey",
			      "ComputingShareComputingServiceForeignKey" } },

	[PRODUCT_NAME] = OF(MANAGER, "Manager", "ProductName", TEXT, 0),
	[PRODUCT_VERSION] = OF(MANAGER, "Manager", "ProductVersion", TEXT, 0),
	[TOTAL_PHYSICAL_CPUS] = OF_MANAGER("TotalPhysicalCPUs", U32),
	[TOTAL_LOGICAL_CPUS] = OF_MANAGER("TotalLogicalCPUs", U32),
	[TOTAL_SLOTS] = OF_MANAGER("TotalSlots", U32),
	[HOMOGENEOUS] = OF_MANAGER("Homogeneous", TRUTH),
	[CPU_DISTRIBUTION] = OF_MANAGER("LogicalCPUDistribution", TEXT),
	[MANAGER_SERVICE] = { MANAGER,
			      "ServiceID",
			      LINK,
			      0,
			      { "ManagerServiceForeignKey",
				"ComputingManagerComputingServiceForeignKey" } },
	[MANAGER_RESOURCE] = { MANAGER, "ResourceID", LINK, MANY | ALWAYS_IN_JSON },

	[PLATFORM] = OF_ENVIRONMENT("Platform", TEXT, 0),
	[TOTAL_INSTANCES] = OF_ENVIRONMENT("TotalInstances", U32, 0),
	[USED_INSTANCES] = OF_ENVIRONMENT("UsedInstances", U32, 0),
	[UNAVAILABLE_INSTANCES] = OF_ENVIRONMENT("UnavailableInstances", U32, 0),
	[PHYSICAL_CPUS] = OF_ENVIRONMENT("PhysicalCPUs", U32, LIMIT),
	[LOGICAL_CPUS] = OF_ENVIRONMENT("LogicalCPUs", U32, LIMIT),
	[MAIN_MEMORY_SIZE] = OF_ENVIRONMENT("MainMemorySize", U64, LIMIT),
	[OS_FAMILY] = OF_ENVIRONMENT("OSFamily", TEXT, 0),
	[CONNECTIVITY_IN] = OF_ENVIRONMENT("ConnectivityIn", TRUTH, 0),
	[CONNECTIVITY_OUT] = OF_ENVIRONMENT("ConnectivityOut", TRUTH, 0),
	[ENVIRONMENT_MANAGER] = { ENVIRONMENT,
				  "ManagerID",
				  LINK,
				  0,
				  { "ResourceManagerForeignKey",
				    "ExecutionEnvironmentComputingManagerForeignKey" } },

	[SCHEME] = OF(POLICY, "Policy", "Scheme", TEXT, 0),
	[RULE] = OF(POLICY, "Policy", "Rule", TEXT, MANY),
	[POLICY_SHARE] = { POLICY, "ShareID", LINK, 0, { "MappingPolicyShareForeignKey" } },
	[POLICY_ENDPOINT] = { POLICY, "EndpointID", LINK, 0, { "AccessPolicyEndpointForeignKey" } },
	[POLICY_DOMAIN] = { POLICY, "DomainID", LINK, NOT_IN_JSON },
	[POLICY_USERS] = { POLICY,
			   "UserDomainID",
			   LINK,
			   MANY | NOT_IN_XML | ALWAYS_IN_JSON,
			   { "PolicyUserDomainForeignKey" } },

	[CREATED] = OF(CLASS_COUNT, "Entity", "CreationTime", TEXT, 0),
	[VALIDITY] = OF(CLASS_COUNT, "Entity", "Validity", U64, LIMIT),

	[SLOT_DEFINITION] = NOTE("SlotDefinition", TEXT),
	[MAX_NODE_SLOTS] = NOTE("MaxSlotsOnOneNode", U64),
	[MAX_NODES] = NOTE("MaxNodesPerJob", U64),
	[MAX_NODE_MEMORY] = NOTE("MaxMainMemoryOnOneNode", U64),
	[MAX_SLOT_MEMORY] = NOTE("MaxMainMemoryPerSlot", U64),
	[MAX_GPUS] = NOTE("MaxAcceleratorSlotsPerJob", U64),
	[MAX_NODE_GPUS] = NOTE("MaxAcceleratorSlotsOnOneNode", U64),
	[MIN_NODES] = NOTE("MinNodesPerJob", U64),
	[USUAL_SLOTS] = NOTE("UsualMaxSlotsPerJob", U64),
	[USUAL_NODE_SLOTS] = NOTE("UsualMaxSlotsOnOneNode", U64),
	[USUAL_NODES] = NOTE("UsualMaxNodesPerJob", U64),
	[USUAL_MEMORY] = NOTE("UsualMaxMainMemory", U64),
	[USUAL_NODE_MEMORY] = NOTE("UsualMaxMainMemoryOnOneNode", U64),
	[USUAL_GPUS] = NOTE("UsualMaxAcceleratorSlotsPerJob", U64),
	[USUAL_NODE_GPUS] = NOTE("UsualMaxAcceleratorSlotsOnOneNode", U64),
	[USUAL_WALL_TIME] = NOTE("UsualMaxWallTime", U64),
	[USUAL_SLOT_MINUTES] = NOTE("UsualMaxSlotMinutes", U64),
	[USUAL_LEAST_GPUS] = NOTE("UsualMinAcceleratorSlotsPerJob", U64),
	[USUAL_QUEUES] = NOTE("UsualMaxQueuesPerJob", U64),
	[ALTERNATE] = NOTE("AlternateQueue", TEXT),
	[UNLIMITED] = NOTE("Unlimited", TEXT),
	[UNPUBLISHED_RULE] = NOTE("UnpublishedRules", TEXT),
	[ACCESS_NOTE] = NOTE("Access", TEXT),
	[DEFAULT_SLOT_MEMORY] = NOTE("DefaultMainMemoryPerSlot", U64),
	[DEFAULT_NODE_MEMORY] = NOTE("DefaultMainMemoryPerNode", TEXT),
	[DEFAULT_GPU_MEMORY] = NOTE("DefaultMainMemoryPerAccelerator", U64),
	[DEFAULT_GPU_SLOTS] = NOTE("DefaultSlotsPerAccelerator", U64),
	[ALLOCATION_UNIT] = NOTE("AllocationUnit", TEXT),
	[UNALLOCATED] = NOTE("NotAllocated", TEXT),
	[STRICT_LIMITS] = NOTE("EnforcePartLimits", TEXT),
	[SHARE_INSTANCES] = NOTE("InstancesInService", TEXT),
	[RESERVED_INSTANCES] = NOTE("InstancesReserved", TEXT),
	[LATER_INSTANCES] = NOTE("InstancesReservedLater", TEXT),
	[MEASURED] = NOTE("MeasuredAt", TEXT),
	[FREE_NODE_SLOTS] = NOTE("MaxFreeSlotsOnOneNode", U64),
	[FREE_SLOT_DISTRIBUTION] = NOTE("FreeSlotDistribution", TEXT),
	[FREE_MEMORY_DISTRIBUTION] = NOTE("FreeMemoryDistribution", TEXT),
	[ACCELERATOR_TYPE] = NOTE("AcceleratorType", TEXT),
	[TOTAL_GPUS] = NOTE("TotalPhysicalAccelerators", U64),
	[GPUS] = NOTE("PhysicalAccelerators", U64),
	[GPU_MODELS] = NOTE("AcceleratorModels", TEXT),
	[MIN_SCRATCH] = NOTE("MinScratchSize", U64),
	[MAX_SCRATCH] = NOTE("MaxScratchSize", U64),
};

struct entity *add_entity(struct document *document, enum class class, const char *id,
			  const struct entity *parent)
{
	struct entity *entity = rc_alloc(&document->arena, 1, sizeof *entity);

	*entity = (struct entity){ class, id, parent };
	document->entities = rc_grow(&document->arena, document->entities, document->count,
				     sizeof(struct entity *));
	return document->entities[document->count++] = entity;
}

void add_text(struct document *document, struct entity *entity, enum attribute attribute,
	      const char *text)
{
	if (!text || !*text)
		return;
	if (attribute >= FIRST_NOTE) {
		text = rc_format(&document->arena, "%s=%s", attributes[attribute].name, text);
		attribute = OTHER_INFO;
	}
	rc_list_add(&document->arena, &entity->values, text, attribute);
}

void add_number(struct document *document, struct entity *entity, enum attribute attribute,
		int64_t number)
{
	if (number >= 0 &&
	    number <= (attributes[attribute].type == U32 ? UINT32_MAX - 1 : RC_JSON_MAX_EXACT))
		add_text(document, entity, attribute,
			 rc_format(&document->arena, "%" PRId64, number));
}

const char *next_value(const struct entity *entity, enum attribute attribute, size_t *at)
{
	while (*at < entity->values.len)
		if (entity->values.items[(*at)++].number == attribute)
			return entity->values.items[*at - 1].text;
	return NULL;
}

const char *value_of(const struct entity *entity, enum attribute attribute)
{
	return next_value(entity, attribute, &(size_t){ 0 });
}

bool check_size(const struct document *document, struct rc_error *err)
{
	return document->arena.bytes <= MAX_DOCUMENT_MIB * RC_MIB ||
	       rc_fail(err, "the shares take more than %d MiB (query them in parts)",
		       MAX_DOCUMENT_MIB);
}
