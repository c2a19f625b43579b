/* CWL 1.2: a ResourceRequirement, or a process that has one.  Sizes are MiB. */
#include "core/text.h"
#include "rc-parse/workflow/workflow.h"

#define BOUNDS "coresMin|coresMax|ramMin|ramMax|tmpdirMin|tmpdirMax|outdirMin|outdirMax"
#define TIME_LIMIT "ToolTimeLimit|TimeLimit"
#define CLASSES                                                                                    \
	"ResourceRequirement|" TIME_LIMIT "|CUDARequirement|ROCmRequirement|MPIRequirement|"       \
	"PartitionRequirement"

/* Extensions that ask nothing of a scheduler. */
#define NO_RESOURCES                                                                               \
	"LoadListingRequirement|InplaceUpdateRequirement|WorkReuse|NetworkAccess|Secrets|"         \
	"APIRequirement|ReuseRequirement|ProcessProperties|IntermediateOutput|"                    \
	"OutputStorageClass|OutputCollectionProperties|UsePreemptible|DockerRequirement"

static const struct resource {
	const char *min, *max;
	enum rc_field field;
	int64_t unit;
} resources[] = {
	{ "coresMin", "coresMax", RC_VCPUS, 1 },
	{ "ramMin", "ramMax", RC_RAM, RC_MIB },
	{ "tmpdirMin", "tmpdirMax", RC_DISK, RC_MIB },
	{ "outdirMin", "outdirMax", RC_DISK, RC_MIB },
};

/* An extension's class stands after any prefix that the document chose, or after a URI. */
static bool is_class(const char *classes, const char *name)
{
	const char *local = name + strlen(name);

	while (local > name && !strchr(":#/", local[-1]))
		local--;
	return rc_choice(classes, local) >= 0;
}

static const char *class_of(jv requirement)
{
	return string_of(rc_json_get(requirement, "class"));
}

/* Requirements are a map by class, or a list.  Null if there is none of these classes. */
static jv find_class(jv requirements, const char *classes)
{
	jv found = jv_null();

	for (struct rc_json_member m = { .object = requirements }; rc_json_next(&m);)
		if (is_class(classes, m.key))
			found = m.value;
	for (int i = 0; rc_json_is(requirements, JV_KIND_ARRAY) && i < rc_json_length(requirements);
	     i++)
		if (is_class(classes, class_of(rc_json_item(requirements, i))))
			found = rc_json_item(requirements, i);
	return found;
}

/* A requirement replaces the hint of its class whole. */
static jv requirement_of(jv process, const char *classes)
{
	jv found = find_class(rc_json_get(process, "requirements"), classes);

	if (is_class(classes, class_of(process)))
		return process;
	if (rc_json_is(found, JV_KIND_NULL))
		found = find_class(rc_json_get(process, "hints"), classes);
	return rc_json_is(found, JV_KIND_NULL) ? find_class(process, classes) : found;
}

bool is_cwl(jv record)
{
	return has_any(record, BOUNDS "|cwlVersion") ||
	       rc_choice("CommandLineTool|Workflow|Operation", class_of(record)) >= 0 ||
	       !rc_json_is(requirement_of(record, CLASSES), JV_KIND_NULL) ||
	       rc_json_is(rc_json_get(record, "requirements"), JV_KIND_ARRAY) ||
	       rc_json_is(rc_json_get(record, "hints"), JV_KIND_ARRAY);
}

/* Any amount in the range will do, so the minimum is the request; one bound stands for both. */
static bool add_resource(struct rc_arena *arena, jv requirement, const struct resource *resource,
			 struct rc_request *request, struct rc_error *err)
{
	jv max = rc_json_get(requirement, resource->max);
	int64_t least, most = 0;

	if (!read_scaled(arena, rc_json_get(requirement, resource->min), 1, &least, err))
		return rc_blame(err, "%s", resource->min);
	if (!(least && strchr(string_of(max), '$')) && !read_scaled(arena, max, 1, &most, err))
		return rc_blame(err, "%s", resource->max);
	if (most && most < least)
		return rc_fail_in(err, resource->max, "is less than %s", resource->min);
	if (rc_json_is(rc_json_get(requirement, resource->min), JV_KIND_NULL))
		least = most;
	if (!rc_multiply(least, resource->unit, &least, err) ||
	    !rc_add(least, rc_number(request, resource->field), &least, err))
		return rc_blame(err, "%s", resource->min);
	rc_set_number(request, resource->field, least);
	return true;
}

static bool read_resources(struct rc_arena *arena, jv requirement, struct rc_request *request,
			   struct rc_error *err)
{
	for (struct rc_json_member m = { .object = requirement }; rc_json_next(&m);)
		if (rc_choice(BOUNDS "|class", m.key) < 0 &&
		    !strchr(m.key, ':')) /* or an extension's */
			return rc_fail_in(err, m.key, "unknown key (expected %s)", BOUNDS);
	for (size_t i = 0; i < RC_LENGTH(resources); i++)
		if (!add_resource(arena, requirement, &resources[i], request, err))
			return false;
	return check_object(requirement, NULL, err);
}

static bool read_time_limit(struct rc_arena *arena, jv requirement, struct rc_request *request,
			    struct rc_error *err)
{
	jv limit = rc_json_get(requirement, "timelimit");
	int64_t seconds;

	if (!read_scaled(arena, limit, 1, &seconds, err))
		return rc_blame(err, "timelimit");
	rc_set_number(request, RC_TIME, seconds);
	if (!seconds && !rc_json_is(limit, JV_KIND_NULL))
		rc_set_word(arena, request, RC_TIME, "unlimited");
	return true;
}

static const struct gpu_class {
	const char *name, *ram;
	struct resource count;
	const char *lost_keys; /* or NULL, if the class itself names a make */
} gpu_classes[] = {
	{ "CUDARequirement",
	  "cudaVram",
	  { "cudaDeviceCountMin", "cudaDeviceCountMax", RC_GPUS, 1 },
	  "cudaVersionMin|cudaComputeCapability" },
	{ "ROCmRequirement",
	  "rocmVram",
	  { "rocmDeviceCountMin", "rocmDeviceCountMax", RC_GPUS, 1 } },
};

static bool read_gpus(struct rc_run *run, jv process, const struct gpu_class *class,
		      struct rc_request *request, struct rc_error *err)
{
	jv requirement = requirement_of(process, class->name);

	if (rc_json_is(requirement, JV_KIND_NULL))
		return true;
	if (!add_resource(&run->arena, requirement, &class->count, request, err) ||
	    !add_resource(&run->arena, requirement,
			  &(struct resource){ class->ram, class->ram, RC_GPU_RAM, RC_MIB }, request,
			  err))
		return false;
	if (!rc_has(request, RC_GPUS))
		rc_set_number(request, RC_GPUS, 1);
	if (!class->lost_keys || has_any(requirement, class->lost_keys))
		rc_warn_of_loss(run, request, class->name,
				"the make, version and capability are not carried over");
	return true;
}

/* Each process is a task with all that the tool asks for, and may run on any node. */
static bool read_processes(struct rc_arena *arena, jv requirement, struct rc_request *request,
			   struct rc_error *err)
{
	int64_t processes;

	if (!read_scaled(arena, rc_json_get(requirement, "processes"), 1, &processes, err))
		return rc_blame(err, "processes");
	rc_set_number(request, RC_TASKS, processes);
	if (processes > 1) {
		request->at[RC_GPUS_PER_NODE] = request->at[RC_GPUS];
		rc_clear(request, RC_GPUS);
	}
	return true;
}

static bool read_extensions(struct rc_run *run, jv process, struct rc_request *request,
			    struct rc_error *err)
{
	jv partition = rc_json_get(requirement_of(process, "PartitionRequirement"), "partition");

	for (size_t i = 0; i < RC_LENGTH(gpu_classes); i++)
		if (!read_gpus(run, process, &gpu_classes[i], request, err))
			return false;
	if (!rc_field_read(&run->arena, partition, request, RC_PARTITIONS, err))
		return rc_blame(err, "partition");
	return read_processes(&run->arena, requirement_of(process, "MPIRequirement"), request, err);
}

static void lose_if_unknown(struct rc_run *run, const char *class, struct rc_request *request)
{
	if (strchr(class, ':') && !is_class(CLASSES "|" NO_RESOURCES, class))
		rc_warn_of_loss(run, request, class, "not carried over");
}

static void lose_other_extensions(struct rc_run *run, jv requirements, struct rc_request *request)
{
	for (struct rc_json_member m = { .object = requirements }; rc_json_next(&m);)
		lose_if_unknown(run, m.key, request);
	for (int i = 0; rc_json_is(requirements, JV_KIND_ARRAY) && i < rc_json_length(requirements);
	     i++)
		lose_if_unknown(run, class_of(rc_json_item(requirements, i)), request);
}

static bool check_requirements(jv requirements, struct rc_error *err)
{
	bool imports = rc_json_has(requirements, "$import");

	for (int i = 0; rc_json_is(requirements, JV_KIND_ARRAY) && i < rc_json_length(requirements);
	     i++)
		imports |= !rc_json_has(rc_json_item(requirements, i), "class");
	if (imports)
		return rc_fail(
			err,
			"has an entry without a class, such as $import (try cwltool --print-pre)");
	return rc_json_is(requirements, JV_KIND_ARRAY) || check_object(requirements, NULL, err);
}

bool read_cwl(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err)
{
	bool bare = has_any(record, BOUNDS) || !is_cwl(record);

	if (has_any(record, "steps|$graph"))
		return rc_fail(err,
			       "this CWL document has several processes (pick out one with jq)");
	if (!check_requirements(rc_json_get(record, "requirements"), err))
		return rc_blame(err, "requirements");
	if (!check_requirements(rc_json_get(record, "hints"), err))
		return rc_blame(err, "hints");
	lose_other_extensions(run, rc_json_get(record, "requirements"), request);
	lose_other_extensions(run, rc_json_get(record, "hints"), request);
	return read_resources(&run->arena,
			      bare ? record : requirement_of(record, "ResourceRequirement"),
			      request, err) &&
	       read_time_limit(&run->arena, requirement_of(record, TIME_LIMIT), request, err) &&
	       read_extensions(run, record, request, err);
}
