/* CWL 1.2: the requirements of one process.  Sizes are MiB. */
#include "core/text.h"
#include "rc-parse/workflow/workflow.h"

struct tool {
	struct rc_run *run;
	jv process;
	struct scope *inputs;
	struct rc_request *request;
	bool unknown[RC_FIELD_COUNT]; /* a part of the amount is, so the field stays absent */
};

#define BOUNDS "coresMin|coresMax|ramMin|ramMax|tmpdirMin|tmpdirMax|outdirMin|outdirMax"
#define TIME_LIMIT "ToolTimeLimit|TimeLimit"
#define CLASSES                                                                                    \
	"ResourceRequirement|" TIME_LIMIT "|CUDARequirement|ROCmRequirement|MPIRequirement|"       \
	"PartitionRequirement"

/* Classes that ask nothing of a scheduler. */
#define NO_RESOURCES                                                                                \
	"InlineJavascriptRequirement|SchemaDefRequirement|SoftwareRequirement|EnvVarRequirement|"   \
	"InitialWorkDirRequirement|ShellCommandRequirement|SubworkflowFeatureRequirement|"          \
	"ScatterFeatureRequirement|MultipleInputFeatureRequirement|StepInputExpressionRequirement|" \
	"LoadListingRequirement|InplaceUpdateRequirement|WorkReuse|NetworkAccess|Secrets|"          \
	"APIRequirement|ReuseRequirement|ProcessProperties|IntermediateOutput|"                     \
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

	for (struct child e = { requirements }; next_child(&e);)
		if (is_class(classes, e.key ? e.key : class_of(e.value)))
			found = e.value;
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
	return has_any(record, BOUNDS "|cwlVersion|$graph") ||
	       rc_choice("CommandLineTool|Workflow|Operation", class_of(record)) >= 0 ||
	       !rc_json_is(requirement_of(record, CLASSES), JV_KIND_NULL) ||
	       rc_json_is(rc_json_get(record, "requirements"), JV_KIND_ARRAY) ||
	       rc_json_is(rc_json_get(record, "hints"), JV_KIND_ARRAY);
}

bool is_bare_cwl(jv record)
{
	return has_any(record, BOUNDS) || !is_cwl(record) || is_class(CLASSES, class_of(record));
}

/* Any other key of a process or a step is a slip, or an extension's. */
#define OWN_KEYS "requirements|hints|inputs|outputs|in|out|steps|run|$graph"

bool check_cwl_keys(jv holder, struct rc_error *err)
{
	bool is_tool = !has_any(holder, "steps|run");

	for (struct child e = { holder }; next_child(&e) && e.key;) {
		if (!is_tool && is_class(CLASSES, e.key))
			return rc_fail_in(err, e.key, "belongs in requirements or hints");
		if (rc_choice(OWN_KEYS, e.key) < 0 && !strchr(e.key, ':') &&
		    !rc_json_is(find_class(e.value, CLASSES), JV_KIND_NULL))
			return rc_fail_in(err, e.key,
					  "unknown key (expected requirements or hints)");
	}
	return true;
}

/* expression = "$(" javascript ")" | "${" "return" javascript [";"] "}" */
static struct value evaluate(struct scope *scope, const char *text)
{
	struct cursor c = { scope, text };
	bool is_body = take(&c, "${");

	/* A line break after "return" would end the statement. */
	expect(&c, is_body ? "return" : "$(");
	if (is_body && c.at[strspn(c.at, " \t\r")] == '\n')
		return unknown(NEEDS_ENGINE);

	struct value value = read_formula(&c);
	if (is_body)
		take(&c, ";");
	expect(&c, is_body ? "}" : ")");
	if (c.fault || peek(&c))
		return unknown(NEEDS_ENGINE);
	return value.kind == NONE ? value : convert(scope, value, "Float");
}

/* A number, rounded up.  It is 0 if absent, and leaves *why alone unless only a run can tell it. */
static bool read_amount(const struct tool *t, jv given, int64_t *amount, const char **why,
			struct rc_error *err)
{
	struct rc_arena *arena = &t->run->arena;
	const char *text = string_of(given);

	if (!strchr(text, '$'))
		return read_scaled(arena, given, 1, amount, err);

	struct value value =
		evaluate(t->inputs ? t->inputs : &(struct scope){ JAVASCRIPT, arena }, text);
	jv number = value.kind == REAL ? jv_number(value.real) : jv_null();
	bool ok = read_scaled(arena, number, 1, amount, err);

	jv_free(number);
	if (value.kind == UNKNOWN)
		*why = rc_format(arena, RC_QUOTED " %s", text, value.text);
	return ok;
}

static bool leave_open(struct tool *t, enum rc_field field, const char *key, const char *why,
		       struct rc_error *err)
{
	if (!t->inputs)
		return rc_fail_in(err, key, "%s", why);
	lose(t->run, t->request, key, why);
	t->unknown[field] = true;
	rc_clear(t->request, field);
	return true;
}

/* Any amount in the range will do, so the minimum is the request; one bound stands for both. */
static bool add_resource(struct tool *t, jv requirement, const struct resource *resource,
			 struct rc_error *err)
{
	jv min = rc_json_get(requirement, resource->min);
	const char *min_open = NULL, *max_open = NULL;
	int64_t least, most;

	if (!read_amount(t, min, &least, &min_open, err))
		return rc_blame(err, "%s", resource->min);
	if (!read_amount(t, rc_json_get(requirement, resource->max), &most, &max_open, err))
		return rc_blame(err, "%s", resource->max);
	if (min_open || (max_open && !least))
		return leave_open(t, resource->field, min_open ? resource->min : resource->max,
				  min_open ? min_open : max_open, err);
	if (most && most < least)
		return rc_fail_in(err, resource->max, "is less than %s", resource->min);
	if (!least && (rc_json_is(min, JV_KIND_NULL) || strchr(string_of(min), '$')))
		least = most;
	if (!rc_multiply(least, resource->unit, &least, err) ||
	    !rc_add(least, rc_number(t->request, resource->field), &least, err))
		return rc_blame(err, "%s", resource->min);
	if (!t->unknown[resource->field])
		rc_set_number(t->request, resource->field, least);
	return true;
}

/* An amount that has one key, and no range. */
static bool add_single(struct tool *t, jv requirement, const char *key, enum rc_field field,
		       int64_t unit, struct rc_error *err)
{
	return add_resource(t, requirement, &(struct resource){ key, key, field, unit }, err);
}

static bool read_resources(struct tool *t, jv requirement, struct rc_error *err)
{
	for (struct rc_json_member m = { .object = requirement }; rc_json_next(&m);)
		if (rc_choice(BOUNDS "|class", m.key) < 0 &&
		    !strchr(m.key, ':')) /* or an extension's */
			return rc_fail_in(err, m.key, "unknown key (expected %s)", BOUNDS);
	for (size_t i = 0; i < RC_LENGTH(resources); i++)
		if (!add_resource(t, requirement, &resources[i], err))
			return false;
	return check_object(requirement, NULL, err);
}

/* Extensions have changed their keys over the years, so an unknown one is no error. */
static void lose_other_keys(const struct tool *t, jv requirement, const char *known)
{
	for (struct rc_json_member m = { .object = requirement }; rc_json_next(&m);)
		if (rc_choice(known, m.key) < 0 && rc_choice("class", m.key) < 0)
			lose(t->run, t->request, m.key, "unknown key, and not carried over");
}

static bool read_time_limit(struct tool *t, struct rc_error *err)
{
	jv requirement = requirement_of(t->process, TIME_LIMIT);

	lose_other_keys(t, requirement, "timelimit");
	if (!add_single(t, requirement, "timelimit", RC_TIME, 1, err))
		return false;
	if (!rc_has(t->request, RC_TIME) && !t->unknown[RC_TIME] &&
	    !rc_json_is(rc_json_get(requirement, "timelimit"), JV_KIND_NULL))
		rc_set_word(&t->run->arena, t->request, RC_TIME, "unlimited");
	return true;
}

static const struct gpu_class {
	const char *name, *ram;
	struct resource count;
	const char *lost_keys;
	bool names_a_make;
} gpu_classes[] = {
	{ "CUDARequirement",
	  "cudaVram",
	  { "cudaDeviceCountMin", "cudaDeviceCountMax", RC_GPUS, 1 },
	  "cudaVersionMin|cudaComputeCapability" },
	{ "ROCmRequirement",
	  "rocmVram",
	  { "rocmDeviceCountMin", "rocmDeviceCountMax", RC_GPUS, 1 },
	  "rocmDriverVersion|rocmTarget",
	  true },
};

static bool read_gpus(struct tool *t, const struct gpu_class *class, struct rc_error *err)
{
	jv requirement = requirement_of(t->process, class->name);

	if (rc_json_is(requirement, JV_KIND_NULL))
		return true;
	if (!add_resource(t, requirement, &class->count, err) ||
	    !add_single(t, requirement, class->ram, RC_GPU_RAM, RC_MIB, err))
		return false;
	if (!rc_has(t->request, RC_GPUS) && !t->unknown[RC_GPUS])
		rc_set_number(t->request, RC_GPUS, 1);
	if (class->names_a_make || has_any(requirement, class->lost_keys))
		lose(t->run, t->request, class->name,
		     "the make, version and capability are not carried over");
	lose_other_keys(t, requirement,
			rc_format(&t->run->arena, "%s|%s|%s|%s", class->count.min, class->count.max,
				  class->ram, class->lost_keys));
	return true;
}

/* Each process is a task with all that the tool asks for, and may run on any node. */
static bool read_processes(struct tool *t, struct rc_error *err)
{
	jv requirement = requirement_of(t->process, "MPIRequirement");

	lose_other_keys(t, requirement, "processes");
	if (!add_single(t, requirement, "processes", RC_TASKS, 1, err))
		return false;
	if (rc_number(t->request, RC_TASKS) > 1) {
		t->request->at[RC_GPUS_PER_NODE] = t->request->at[RC_GPUS];
		rc_clear(t->request, RC_GPUS);
	}
	return true;
}

static bool read_extensions(struct tool *t, struct rc_error *err)
{
	jv requirement = requirement_of(t->process, "PartitionRequirement");
	jv partition = rc_json_get(requirement, "partition");

	lose_other_keys(t, requirement, "partition");
	for (size_t i = 0; i < RC_LENGTH(gpu_classes); i++)
		if (!read_gpus(t, &gpu_classes[i], err))
			return false;
	if (!rc_field_read(&t->run->arena, partition, t->request, RC_PARTITIONS, err))
		return rc_blame(err, "partition");
	return read_processes(t, err);
}

/* An extension, or a misspelt class. */
static void lose_other_classes(const struct tool *t, const char *section)
{
	for (struct child e = { rc_json_get(t->process, section) }; next_child(&e);) {
		const char *class = class_of(e.value);

		if (*class && !is_class(CLASSES "|" NO_RESOURCES, class))
			lose(t->run, t->request, class, "not carried over");
	}
}

bool read_cwl_tool(struct rc_run *run, jv process, struct scope *inputs, struct rc_request *request,
		   struct rc_error *err)
{
	struct tool t = { run, process, inputs, request };
	bool is_requirement = !inputs && (has_any(process, BOUNDS) || !is_cwl(process));

	if (inputs && has_any(process, BOUNDS))
		return rc_fail(err, "amounts belong in a ResourceRequirement");
	lose_other_classes(&t, "requirements");
	lose_other_classes(&t, "hints");
	return read_resources(&t,
			      is_requirement ? process
					     : requirement_of(process, "ResourceRequirement"),
			      err) &&
	       read_time_limit(&t, err) && read_extensions(&t, err);
}
