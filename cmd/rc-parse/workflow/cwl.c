/* CWL 1.2: a ResourceRequirement, or a process that has one.  Sizes are MiB. */
#include "core/text.h"
#include "rc-parse/workflow/workflow.h"

#define BOUNDS "coresMin|coresMax|ramMin|ramMax|tmpdirMin|tmpdirMax|outdirMin|outdirMax"
#define CUDA "cwltool:CUDARequirement|http://commonwl.org/cwltool#CUDARequirement"
#define CLASSES "ResourceRequirement|ToolTimeLimit"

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

bool is_cwl(jv record)
{
	return has_any(record, BOUNDS "|" CLASSES "|cwlVersion") ||
	       rc_choice(CLASSES "|CommandLineTool|Workflow|Operation",
			 string_of(rc_json_get(record, "class"))) >= 0 ||
	       has_any(rc_json_get(record, "requirements"), CLASSES) ||
	       has_any(rc_json_get(record, "hints"), CLASSES) ||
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

/* Requirements are a map by class, or a list.  Null if there is none of this class. */
static jv find_class(jv requirements, const char *class)
{
	jv found = jv_null();

	for (struct rc_json_member m = { .object = requirements }; rc_json_next(&m);)
		if (rc_choice(class, m.key) >= 0)
			found = m.value;
	for (int i = 0; rc_json_is(requirements, JV_KIND_ARRAY) && i < rc_json_length(requirements);
	     i++)
		if (rc_choice(class,
			      string_of(rc_json_get(rc_json_item(requirements, i), "class"))) >= 0)
			found = rc_json_item(requirements, i);
	return found;
}

/* A requirement replaces the hint of its class whole. */
static jv requirement_of(jv process, const char *class)
{
	jv found = find_class(rc_json_get(process, "requirements"), class);

	if (rc_choice(class, string_of(rc_json_get(process, "class"))) >= 0)
		return process;
	if (rc_json_is(found, JV_KIND_NULL))
		found = find_class(rc_json_get(process, "hints"), class);
	return rc_json_is(found, JV_KIND_NULL) ? find_class(process, class) : found;
}

/* GPUs are an extension of the reference runner's. */
static bool read_gpus(struct rc_arena *arena, jv process, struct rc_request *request,
		      struct rc_error *err)
{
	static const struct resource devices = { "cudaDeviceCountMin", "cudaDeviceCountMax",
						 RC_GPUS, 1 };
	jv cuda = requirement_of(process, CUDA);

	if (!add_resource(arena, cuda, &devices, request, err))
		return false;
	if (!rc_json_is(cuda, JV_KIND_NULL) && !rc_has(request, RC_GPUS))
		rc_set_number(request, RC_GPUS, 1);
	return true;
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

static void warn_of_extensions(struct rc_run *run, jv process, struct rc_place place)
{
	static const char *const classes[] = { "cwltool:MPIRequirement", "cwltool:TimeLimit" };

	for (size_t i = 0; i < RC_LENGTH(classes); i++)
		if (!rc_json_is(requirement_of(process, classes[i]), JV_KIND_NULL))
			rc_warn(run, place, classes[i], "not carried over");
	if (has_any(requirement_of(process, CUDA), "cudaVersionMin|cudaComputeCapability"))
		rc_warn(run, place, "cwltool:CUDARequirement",
			"its version and capability are not carried over");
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
	warn_of_extensions(run, record, request->place);
	return read_resources(&run->arena,
			      bare ? record : requirement_of(record, "ResourceRequirement"),
			      request, err) &&
	       read_time_limit(&run->arena, requirement_of(record, "ToolTimeLimit"), request,
			       err) &&
	       read_gpus(&run->arena, record, request, err);
}
