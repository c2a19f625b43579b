/* Kubernetes: what the scheduler counts for a container or a pod. */
#include "core/text.h"
#include "rc-parse/workflow/workflow.h"
#include "record/gres.h"

/* CPUs are added up in thousandths, and rounded once. */
enum { MILLI = 1000 };
enum { MAX_RESOURCE_NAMES = 256, MAX_GPU_TYPES = 8 };

/* From GPU on come the kinds of GPU, in the order of their first mention. */
enum resource { CPU, MEMORY, STORAGE, GPU, RESOURCES = GPU + MAX_GPU_TYPES };

#define BARE_NAMES "cpu|memory|ephemeral-storage|nvidia.com/gpu|amd.com/gpu"
#define PLACEMENT "nodeSelector|nodeName|affinity|topologySpreadConstraints|resourceClaims"

struct amounts {
	int64_t of[RESOURCES];
};

struct reading {
	struct rc_run *run;
	struct rc_request *request;
	const char *kind;
	struct rc_list *gpu_types; /* "" for a whole GPU */
};

/* Case matters: M is a million and m a thousandth. */
static const struct rc_unit units[] = {
	{ "", 1 },
	{ "k", 1000 },
	{ "M", 1000000 },
	{ "G", 1000000000 },
	{ "T", 1000000000000 },
	{ "P", 1000000000000000 },
	{ "E", 1000000000000000000 },
	{ "Ki", RC_KIB },
	{ "Mi", RC_MIB },
	{ "Gi", RC_GIB },
	{ "Ti", RC_TIB },
	{ "Pi", RC_PIB },
	{ "Ei", RC_EIB },
	{ "m", 1 },
	{ NULL, 0 },
};

bool is_k8s(jv record)
{
	return has_any(record, "apiVersion|containers|resources|requests|limits|ephemeral-storage|"
			       "nvidia.com/gpu|amd.com/gpu") ||
	       strchr(string_of(rc_json_get(record, "cpu")), 'm') ||
	       (rc_json_has(record, "spec") && !rc_json_has(record, "runtime"));
}

static bool read_quantity(struct rc_arena *arena, jv value, bool in_thousandths, int64_t *amount,
			  struct rc_error *err)
{
	const struct rc_unit *unit = units;
	struct rc_decimal decimal;
	const char *text, *suffix;

	if (!number_text(arena, value, &text, err))
		return false;
	suffix = rc_scan_decimal(text + (*text == '+'), &decimal);
	while (suffix && unit->suffix && strcmp(unit->suffix, suffix) != 0)
		unit++;
	if (!suffix || !unit->suffix)
		return rc_fail(err, RC_QUOTED " is not a quantity (try 500m, 2, 512Mi or 1G)",
			       text);
	decimal.exponent += (in_thousandths ? 3 : 0) - (*suffix == 'm' ? 3 : 0);
	return rc_scale(&decimal, unit->factor, RC_ROUND_UP, amount) ||
	       rc_fail(err, RC_QUOTED " is too large", text);
}

/* A slice of an NVIDIA GPU is a GPU of that type, as it is in Slurm.  RESOURCES if unknown. */
static enum resource resource_named(const struct reading *r, const char *name)
{
	const char *slash = strchr(name, '/'), *type = rc_after(name, "nvidia.com/mig-");
	int plain = rc_choice("cpu|memory|ephemeral-storage", name);
	struct rc_list *types = r->gpu_types;

	if (!type && slash && rc_choice("/gpu", slash) == 0)
		type = "";
	if (!type)
		return plain < 0 ? RESOURCES : (enum resource)plain;
	if (!rc_list_find(types, type) && types->len < MAX_GPU_TYPES)
		rc_list_add(&r->run->arena, types, type, (int64_t)(GPU + types->len));

	const struct rc_item *known = rc_list_find(types, type);
	return known ? (enum resource)known->number : RESOURCES;
}

/* Adds the quantities of a map, but for those that the other map has too. */
static bool add_map(const struct reading *r, jv map, jv overriding, struct amounts *sum,
		    struct rc_error *err)
{
	if (rc_json_length(map) > MAX_RESOURCE_NAMES)
		return rc_fail(err, "has more than %d resources", MAX_RESOURCE_NAMES);
	for (struct rc_json_member m = { .object = map }; rc_json_next(&m);) {
		enum resource resource = resource_named(r, m.key);
		int64_t amount;

		if (rc_json_is(m.value, JV_KIND_NULL) ||
		    !rc_json_is(rc_json_get(overriding, m.key), JV_KIND_NULL))
			continue;
		if (!read_quantity(&r->run->arena, m.value, resource == CPU, &amount, err))
			return rc_blame(err, "%s", m.key);
		if (resource == RESOURCES)
			rc_warn_of_loss(r->run, r->request, m.key, "not carried over");
		else if (!rc_add(sum->of[resource], amount, &sum->of[resource], err))
			return rc_blame(err, "%s", m.key);
		else if (resource == MEMORY && *string_of(m.value) &&
			 strchr(string_of(m.value), 'm'))
			rc_warn(r->run, r->request->place, m.key,
				RC_QUOTED " is thousandths of a byte (try Mi)", string_of(m.value));
	}
	return check_object(map, NULL, err);
}

/* A limit without a request is the request. */
static bool add_resources(const struct reading *r, jv resources, struct amounts *sum,
			  struct rc_error *err)
{
	jv requests = rc_json_get(resources, "requests");

	if (rc_json_length(rc_json_get(resources, "claims")))
		rc_warn_of_loss(r->run, r->request, "claims", "not carried over");
	return check_object(resources, "requests|limits|claims", err) &&
	       (add_map(r, requests, jv_null(), sum, err) || rc_blame(err, "requests")) &&
	       (add_map(r, rc_json_get(resources, "limits"), requests, sum, err) ||
		rc_blame(err, "limits"));
}

static bool holds_amounts(jv value)
{
	for (struct child e = { value }; next_child(&e);)
		if ((e.key && rc_choice("requests|limits", e.key) >= 0 &&
		     has_any(e.value, BARE_NAMES)) ||
		    holds_amounts(e.value))
			return true;
	return false;
}

/* A misspelt key or a wrong indent leaves amounts where nothing reads them. */
static void lose_strays(const struct reading *r, jv object, const char *keys_read)
{
	for (struct rc_json_member m = { .object = object }; rc_json_next(&m);)
		if (rc_choice(keys_read, m.key) < 0 && rc_choice("status", m.key) < 0 &&
		    holds_amounts(m.value))
			rc_warn_of_loss(r->run, r->request, m.key,
					"holds amounts that are not counted (is it misspelt, or "
					"wrongly indented?)");
}

static bool add_container(const struct reading *r, jv container, struct amounts *sum,
			  struct rc_error *err)
{
	if (has_any(container, "resource|requests|limits"))
		return rc_fail(err, "requests and limits belong in \"resources\"");
	lose_strays(r, container, "resources|containers|initContainers");
	for (struct rc_json_member m = { .object = container }; rc_json_next(&m);)
		if (rc_choice(PLACEMENT, m.key) >= 0 &&
		    (rc_json_length(m.value) || *string_of(m.value)))
			rc_warn_of_loss(r->run, r->request, m.key, "not carried over");
	return check_object(container, NULL, err) &&
	       (add_resources(r, rc_json_get(container, "resources"), sum, err) ||
		rc_blame(err, "resources"));
}

static void raise_to(struct amounts *peak, const struct amounts *other)
{
	for (enum resource resource = 0; resource < RESOURCES; resource++)
		peak->of[resource] = rc_max(peak->of[resource], other->of[resource]);
}

/* A pod may state a total.  Its limit stands for a request only where no container has one. */
static bool add_own_total(const struct reading *r, jv spec, struct amounts *peak,
			  struct rc_error *err)
{
	struct amounts total = { 0 }, requested = { 0 };

	if (!add_container(r, spec, &total, err) ||
	    !add_map(r, rc_json_get(rc_json_get(spec, "resources"), "requests"), jv_null(),
		     &requested, err))
		return false;
	for (enum resource resource = 0; resource < RESOURCES; resource++)
		if (!peak->of[resource])
			peak->of[resource] = total.of[resource];
	raise_to(peak, &requested);
	return true;
}

/* Init containers run one at a time, beside the sidecars among them that have started. */
static bool read_pod(const struct reading *r, jv spec, struct amounts *peak, struct rc_error *err)
{
	jv first = rc_json_get(spec, "initContainers"),
	   containers = rc_json_get(spec, "containers");
	struct amounts running = { 0 };

	if (!rc_json_is(containers, JV_KIND_ARRAY)) {
		rc_json_unexpected(containers, "a list", err);
		return rc_blame(err, "containers");
	}
	if (!rc_json_is(first, JV_KIND_ARRAY) && !rc_json_is(first, JV_KIND_NULL))
		return rc_fail_in(err, "initContainers", "expected a list");
	for (int i = 0; i < rc_json_length(first); i++) {
		struct amounts with = running;

		if (!add_container(r, rc_json_item(first, i), &with, err))
			return rc_blame(err, "initContainers[%d]", i);
		raise_to(peak, &with);
		if (rc_choice("Always",
			      string_of(rc_json_get(rc_json_item(first, i), "restartPolicy"))) == 0)
			running = with;
	}
	for (int i = 0; i < rc_json_length(containers); i++)
		if (!add_container(r, rc_json_item(containers, i), &running, err))
			return rc_blame(err, "containers[%d]", i);
	raise_to(peak, &running);
	if (!add_own_total(r, spec, peak, err))
		return false;
	return add_map(r, rc_json_get(spec, "overhead"), jv_null(), peak, err) ||
	       rc_blame(err, "overhead");
}

bool read_deadline(jv object, struct rc_request *request, struct rc_error *err)
{
	int64_t seconds;

	if (!rc_amount_read(rc_json_get(object, "activeDeadlineSeconds"), RC_COUNT, &seconds, err))
		return rc_blame(err, "activeDeadlineSeconds");
	if (seconds && (!rc_has(request, RC_TIME) || seconds < rc_number(request, RC_TIME)))
		rc_set_number(request, RC_TIME, seconds);
	return true;
}

/* Goes down through a cron job, a job and a template to the pod. */
static bool read_object(const struct reading *r, jv object, struct amounts *amounts,
			struct rc_request *request, struct rc_error *err)
{
	static const char *const inner[] = { "spec", "jobTemplate", "template" };
	int64_t pods;

	if (!read_deadline(object, request, err))
		return false;
	for (struct rc_json_member m = { .object = object }; rc_json_next(&m);)
		if (rc_choice("parallelism|completions|replicas", m.key) >= 0 &&
		    (!rc_amount_read(m.value, RC_COUNT, &pods, err) || pods > 1))
			rc_warn_of_loss(r->run, request, m.key,
					"not carried over: the request is one pod's");
	for (size_t i = 0; i < RC_LENGTH(inner); i++)
		if (rc_json_has(object, inner[i])) {
			lose_strays(r, object, inner[i]);
			return read_object(r, rc_json_get(object, inner[i]), amounts, request,
					   err) ||
			       rc_blame(err, "%s", inner[i]);
		}
	if (rc_json_has(object, "containers"))
		return read_pod(r, object, amounts, err);
	if (rc_json_has(object, "resources") || (rc_json_has(object, "image") && !*r->kind))
		return add_container(r, object, amounts, err);
	if (has_any(object, "requests|limits"))
		return add_resources(r, object, amounts, err);
	if (has_any(object, BARE_NAMES))
		return add_map(r, object, jv_null(), amounts, err);
	return rc_fail(err, "expected the resources of a container, a pod or a job%s%.80s",
		       *r->kind ? ", not those of the kind " : "", r->kind);
}

static bool set_gpus(const struct reading *r, const struct amounts *amounts, int64_t pods,
		     struct rc_error *err)
{
	struct rc_arena *arena = &r->run->arena;
	struct rc_list tally = { 0 };

	for (size_t i = 0; i < r->gpu_types->len; i++) {
		const char *type = r->gpu_types->items[i].text;

		if (amounts->of[GPU + i])
			rc_list_add(arena, &tally,
				    rc_format(arena, "gpu%s%s", *type ? ":" : "", type),
				    amounts->of[GPU + i]);
	}
	rc_set_list(arena, r->request,
		    pods > 1        ? RC_GRES_PER_TASK
		    : tally.len > 1 ? RC_GRES
				    : RC_GRES_PER_JOB,
		    tally);
	return rc_gres_settle(arena, r->request, err);
}

/* Each pod is a task.  Scratch space is counted by the node, so pods that need it get one each. */
bool read_pods(struct rc_run *run, jv object, int64_t pods, struct rc_request *request,
	       struct rc_error *err)
{
	const struct reading r = { run, request, string_of(rc_json_get(object, "kind")),
				   &(struct rc_list){ 0 } };
	struct amounts amounts = { 0 };

	if (rc_json_length(object) && !read_object(&r, object, &amounts, request, err))
		return false;
	rc_set_number(request, RC_VCPUS, rc_divide_up(amounts.of[CPU], MILLI));
	rc_set_number(request, RC_RAM, amounts.of[MEMORY]);
	rc_set_number(request, RC_DISK, amounts.of[STORAGE]);
	if (pods > 1) {
		rc_set_number(request, RC_TASKS, pods);
		rc_set_number(request, RC_TASKS_PER_NODE, amounts.of[STORAGE] > 0);
	}
	return set_gpus(&r, &amounts, pods, err);
}
