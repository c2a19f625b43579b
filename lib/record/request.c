/* The field table, and the rules that hold between fields. */
#include "record/request.h"

#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "record/gres.h"

const struct rc_field_info rc_fields[RC_FIELD_COUNT] = {
	[RC_RAM] = { "ram", RC_BYTES, RC_AMOUNTS, RC_MEMORY_FORMS },
	[RC_RAM_PER_CPU] = { "ram_per_cpu", RC_BYTES, RC_AMOUNTS, RC_MEMORY_FORMS },
	[RC_RAM_PER_GPU] = { "ram_per_gpu", RC_BYTES, RC_AMOUNTS, RC_MEMORY_FORMS },
	[RC_RAM_PER_NODE] = { "ram_per_node", RC_BYTES, RC_AMOUNTS, RC_MEMORY_FORMS, "all" },
	[RC_VCPUS] = { "vcpus", RC_COUNT, RC_AMOUNTS, RC_CPU_FORMS },
	[RC_VCPUS_PER_GPU] = { "vcpus_per_gpu", RC_COUNT, RC_AMOUNTS, RC_CPU_FORMS },
	[RC_TASKS] = { "tasks", RC_COUNT, RC_AMOUNTS },
	[RC_TASKS_PER_NODE] = { "tasks_per_node", RC_COUNT, RC_AMOUNTS },
	[RC_NODES] = { "nodes", RC_COUNT, RC_AMOUNTS },
	[RC_MAX_NODES] = { "max_nodes", RC_COUNT, RC_AMOUNTS },
	[RC_GPUS] = { "gpus", RC_COUNT, RC_AMOUNTS, RC_GPU_COUNTS },
	[RC_GPUS_PER_NODE] = { "gpus_per_node", RC_COUNT, RC_AMOUNTS, RC_GPU_COUNTS },
	[RC_GPUS_PER_SOCKET] = { "gpus_per_socket", RC_COUNT, RC_AMOUNTS, RC_GPU_COUNTS },
	[RC_GPUS_PER_TASK] = { "gpus_per_task", RC_COUNT, RC_AMOUNTS, RC_GPU_COUNTS },
	[RC_GPU_TYPE] = { "gpu_type", RC_TEXT, RC_PLACEMENT },
	[RC_GPU_RAM] = { "gpu_ram", RC_BYTES, RC_PLACEMENT },
	[RC_DISK] = { "disk", RC_BYTES, RC_PLACEMENT },
	[RC_TIME] = { "time", RC_SECONDS, RC_PLACEMENT, RC_ALONE, "unlimited" },
	[RC_MIN_TIME] = { "min_time", RC_SECONDS, RC_PLACEMENT, RC_ALONE, "unlimited" },
	[RC_PARTITIONS] = { "partitions", RC_NAMES, RC_PLACEMENT },
	[RC_ACCOUNT] = { "account", RC_TEXT, RC_PLACEMENT },
	[RC_QOS] = { "qos", RC_TEXT, RC_PLACEMENT },
	[RC_NAME] = { "name", RC_TEXT, RC_NO_EFFECT },
	[RC_EXCLUSIVE] = { "exclusive", RC_FLAG, RC_AMOUNTS, RC_SHARING, "user|mcs|topo" },
	[RC_HOLD] = { "hold", RC_FLAG, RC_NO_EFFECT },
	[RC_LICENSES] = { "licenses", RC_TALLY, RC_PLACEMENT },
	[RC_LICENSES_PER_TASK] = { "licenses_per_task", RC_TALLY, RC_PLACEMENT },
	[RC_ARRAY] = { "array", RC_TEXT, RC_PLACEMENT },
	[RC_GRES] = { "gres", RC_TALLY, RC_AMOUNTS },
	[RC_GRES_PER_JOB] = { "gres_per_job", RC_TALLY, RC_AMOUNTS },
	[RC_GRES_PER_SOCKET] = { "gres_per_socket", RC_TALLY, RC_AMOUNTS },
	[RC_GRES_PER_TASK] = { "gres_per_task", RC_TALLY, RC_AMOUNTS },
	[RC_GRES_FLAGS] = { "gres_flags", RC_NAMES, RC_PLACEMENT },
	[RC_FEATURES] = { "features", RC_TEXT, RC_PLACEMENT },
	[RC_PREFERRED_FEATURES] = { "preferred_features", RC_TEXT, RC_PLACEMENT },
	[RC_BATCH_FEATURES] = { "batch_features", RC_TEXT, RC_PLACEMENT },
	[RC_NODELIST] = { "nodelist", RC_TEXT, RC_AMOUNTS, RC_NODE_LISTS },
	[RC_NODEFILE] = { "nodefile", RC_TEXT, RC_AMOUNTS, RC_NODE_LISTS },
	[RC_EXCLUDE] = { "exclude", RC_TEXT, RC_PLACEMENT },
	[RC_RESERVATION] = { "reservation", RC_TEXT, RC_PLACEMENT },
	[RC_CLUSTERS] = { "clusters", RC_NAMES, RC_PLACEMENT },
	[RC_CLUSTER_FEATURES] = { "cluster_features", RC_TEXT, RC_PLACEMENT },
	[RC_NODE_COUNTS] = { "node_counts", RC_TEXT, RC_AMOUNTS },
	[RC_USE_MIN_NODES] = { "use_min_nodes", RC_FLAG, RC_PLACEMENT },
	[RC_SPREAD] = { "spread", RC_FLAG, RC_PLACEMENT },
	[RC_CONTIGUOUS] = { "contiguous", RC_FLAG, RC_PLACEMENT },
	[RC_SWITCHES] = { "switches", RC_TEXT, RC_NO_EFFECT },
	[RC_SEGMENT] = { "segment", RC_COUNT, RC_PLACEMENT },
	[RC_DISTRIBUTION] = { "distribution", RC_TEXT, RC_AMOUNTS },
	[RC_TASKS_PER_SOCKET] = { "tasks_per_socket", RC_COUNT, RC_PLACEMENT },
	[RC_TASKS_PER_CORE] = { "tasks_per_core", RC_COUNT, RC_PLACEMENT },
	[RC_TASKS_PER_GPU] = { "tasks_per_gpu", RC_COUNT, RC_AMOUNTS },
	[RC_MIN_CPUS_PER_NODE] = { "min_cpus_per_node", RC_COUNT, RC_AMOUNTS },
	[RC_SOCKETS_PER_NODE] = { "sockets_per_node", RC_COUNT, RC_AMOUNTS },
	[RC_CORES_PER_SOCKET] = { "cores_per_socket", RC_COUNT, RC_AMOUNTS },
	[RC_THREADS_PER_CORE] = { "threads_per_core", RC_COUNT, RC_AMOUNTS },
	[RC_HINT] = { "hint", RC_TEXT, RC_PLACEMENT },
	[RC_CORE_SPEC] = { "core_spec", RC_COUNT, RC_AMOUNTS, RC_SPECIAL_CORES, "none" },
	[RC_THREAD_SPEC] = { "thread_spec", RC_COUNT, RC_AMOUNTS, RC_SPECIAL_CORES },
	[RC_OVERSUBSCRIBE] = { "oversubscribe", RC_FLAG, RC_PLACEMENT, RC_SHARING },
	[RC_OVERCOMMIT] = { "overcommit", RC_FLAG, RC_AMOUNTS },
	[RC_BURST_BUFFER] = { "burst_buffer", RC_TEXT, RC_PLACEMENT, RC_BURST_BUFFERS },
	[RC_BURST_BUFFER_FILE] = { "burst_buffer_file", RC_TEXT, RC_PLACEMENT, RC_BURST_BUFFERS },
	[RC_SITE_RESOURCES] = { "site_resources", RC_TEXT, RC_PLACEMENT },
	[RC_SPREAD_SEGMENTS] = { "spread_segments", RC_FLAG, RC_PLACEMENT },
	[RC_CONSOLIDATE_SEGMENTS] = { "consolidate_segments", RC_FLAG, RC_PLACEMENT },
	[RC_RETRY_RAM] = { "retry_ram", RC_BYTES, RC_AMOUNTS },
	[RC_RETRY_DISK] = { "retry_disk", RC_BYTES, RC_PLACEMENT },
	[RC_ARGUMENTS] = { "arguments", RC_TEXTS, RC_NO_EFFECT },
	[RC_JOB_LINES] = { "job_lines", RC_TEXTS, RC_NO_EFFECT },
	[RC_LOST] = { "lost", RC_TEXTS, RC_NO_EFFECT },
};

void rc_set_number(struct rc_request *request, enum rc_field field, int64_t number)
{
	request->at[field] = (struct rc_value){ number ? RC_GIVEN : RC_ABSENT, .number = number };
}

void rc_set_text(struct rc_request *request, enum rc_field field, const char *text)
{
	request->at[field] =
		(struct rc_value){ text && *text ? RC_GIVEN : RC_ABSENT, .text = text };
}

void rc_set_list(struct rc_arena *arena, struct rc_request *request, enum rc_field field,
		 struct rc_list list)
{
	struct rc_list *kept = rc_alloc(arena, 1, sizeof *kept);

	*kept = list;
	request->at[field] = (struct rc_value){ list.len ? RC_GIVEN : RC_ABSENT, .list = kept };
}

void rc_set_flag(struct rc_request *request, enum rc_field field)
{
	rc_set_number(request, field, 1);
}

void rc_clear(struct rc_request *request, enum rc_field field)
{
	rc_set_number(request, field, 0);
}

bool rc_set_word(struct rc_arena *arena, struct rc_request *request, enum rc_field field,
		 const char *word)
{
	if (rc_choice(rc_fields[field].words, word) < 0)
		return false;
	request->at[field].state = RC_WORD;
	request->at[field].text = rc_lower(rc_copy(arena, word, strlen(word)));
	return true;
}

bool rc_next_extra(const struct rc_request *request, const struct rc_extra **extra)
{
	const struct rc_extra *next = *extra ? *extra + 1 : request->extra;

	for (; next < request->extra + RC_MAX_SCHEDULERS && next->scheduler; next++)
		if (next->entries.len)
			return (*extra = next);
	return false;
}

struct rc_list rc_extra(const struct rc_request *request, const char *scheduler)
{
	for (const struct rc_extra *e = NULL; rc_next_extra(request, &e);)
		if (strcmp(e->scheduler, scheduler) == 0)
			return e->entries;
	return (struct rc_list){ 0 };
}

struct rc_list *rc_own_extra(struct rc_request *request, const char *scheduler)
{
	struct rc_extra *extra = request->extra;

	while (extra->scheduler && strcmp(extra->scheduler, scheduler) != 0)
		extra++;
	extra->scheduler = scheduler;
	return &extra->entries;
}

/* Each request comes here several times and states few fields, so the loop itself is the cost. */
size_t rc_stated(const struct rc_request *request, enum rc_field fields[RC_FIELD_COUNT])
{
	size_t count = 0;

#pragma GCC unroll 128
	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (__builtin_expect(request->at[field].state != RC_ABSENT, 0))
			fields[count++] = field;
	return count;
}

enum rc_field rc_unknown_field(const struct rc_request *request, enum rc_effect effect,
			       const enum rc_field *known)
{
	enum rc_field stated[RC_FIELD_COUNT];

	for (size_t i = 0, count = rc_stated(request, stated); i < count; i++) {
		const enum rc_field *field = known;

		while (*field != RC_NO_FIELD && *field != stated[i])
			field++;
		if (*field == RC_NO_FIELD && rc_has(request, stated[i]) &&
		    rc_fields[stated[i]].effect <= effect)
			return stated[i];
	}
	return RC_NO_FIELD;
}

enum rc_field rc_memory_field(const struct rc_request *request)
{
	for (enum rc_field field = RC_RAM; field <= RC_RAM_PER_NODE; field++)
		if (rc_has(request, field))
			return field;
	return RC_NO_FIELD;
}

const char *rc_field_path(struct rc_arena *arena, size_t count, size_t part, const char *name)
{
	return count > 1 ? rc_format(arena, "components[%zu].%s", part, name) : name;
}

void rc_note_loss(struct rc_arena *arena, struct rc_request *request, const char *loss)
{
	enum { ENOUGH_TO_READ = 100 };
	struct rc_list lost = rc_items(request, RC_LOST);

	if (lost.len >= ENOUGH_TO_READ || rc_list_find(&lost, loss))
		return;
	rc_list_add(arena, &lost, rc_copy(arena, loss, strlen(loss)), 0);
	rc_set_list(arena, request, RC_LOST, lost);
}

void rc_warn_of_loss(struct rc_run *run, struct rc_request *request, const char *subject,
		     const char *why)
{
	rc_warn(run, request->place, subject, "%s", why);
	rc_note_loss(&run->arena, request, rc_format(&run->arena, "%s: %s", subject, why));
}

bool rc_check_memory(const struct rc_request *request, struct rc_error *err)
{
	static const enum rc_field fields[] = { RC_RAM, RC_RAM_PER_CPU, RC_RAM_PER_GPU,
						RC_RAM_PER_NODE, RC_GPU_RAM };

	for (size_t i = 0; i < RC_LENGTH(fields); i++) {
		int64_t bytes = rc_number(request, fields[i]);

		if (bytes && bytes < RC_MIB)
			return rc_fail_in(err, rc_fields[fields[i]].name,
					  "%" PRId64 " bytes is under 1 MiB, in which no job runs "
					  "(give the unit, as in \"%" PRId64 "%s\")",
					  bytes, bytes, bytes < 1000 ? "Gi" : "Mi");
	}
	return true;
}

static bool one_of_each_group(const struct rc_request *request, struct rc_error *err)
{
	const char *seen[RC_GROUP_COUNT] = { 0 };

#pragma GCC unroll 128 /* which leaves just the few fields that have a group */
	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++) {
		enum rc_group group = rc_fields[field].group;

		if (!rc_has(request, field) || group == RC_ALONE || group == RC_GPU_COUNTS)
			continue;
		if (seen[group])
			return rc_fail_in(err, rc_fields[field].name,
					  "cannot be given together with %s (keep one)",
					  seen[group]);
		seen[group] = rc_fields[field].name;
	}
	return true;
}

struct step {
	int64_t first, last, stride; /* the last is one of the counts */
};

/* Returns its end, or NULL. */
static const char *scan_step(const char *p, struct step *step)
{
	*step = (struct step){ .stride = 1 };
	p = rc_scan_digits(p, &step->first);
	step->last = step->first;
	if (p && *p == '-' && (p = rc_scan_digits(p + 1, &step->last)) && *p == ':')
		p = rc_scan_digits(p + 1, &step->stride);
	if (!p || (*p && *p != ',') || step->first < 1 || step->last < step->first ||
	    step->stride < 1)
		return NULL;
	step->last -= (step->last - step->first) % step->stride;
	return p;
}

bool rc_parse_node_counts(const char *text, int64_t *fewest, int64_t *most, struct rc_error *err)
{
	struct step step;

	*fewest = INT64_MAX;
	*most = 0;
	for (const char *p = text; (p = scan_step(p, &step)); p++) {
		*fewest = rc_min(*fewest, step.first);
		*most = rc_max(*most, step.last);
		if (!*p)
			return true;
	}
	return rc_fail(err, RC_QUOTED " is not a list of node counts (try 1,2,4 or 2-8:2)", text);
}

bool rc_narrow_nodes(struct rc_arena *arena, struct rc_request *request, int64_t fewest,
		     int64_t most)
{
	const char *p = rc_text(request, RC_NODE_COUNTS);
	struct rc_buf kept = { 0 };
	struct step step;
	bool is_listed = p;

	for (; p && (p = scan_step(p, &step)); p = *p ? p + 1 : NULL) {
		if (step.last < fewest)
			continue;
		if (step.first < fewest)
			step.first = step.last - (step.last - fewest) / step.stride * step.stride;
		if (step.first > most)
			continue;
		rc_put_format(&kept, "%s%" PRId64, kept.len ? "," : "", step.first);
		if (rc_min(step.last, most) - step.first >= step.stride)
			rc_put_format(&kept, "-%" PRId64 ":%" PRId64, rc_min(step.last, most),
				      step.stride);
	}

	const char *counts = rc_buf_keep(arena, &kept);
	if (is_listed && !rc_parse_node_counts(counts, &fewest, &most, &(struct rc_error){ 0 }))
		return false;
	rc_set_number(request, RC_NODES, fewest);
	rc_set_number(request, RC_MAX_NODES, most > fewest ? most : 0);
	rc_set_text(request, RC_NODE_COUNTS, most > fewest ? counts : NULL);
	return true;
}

static bool settle_node_counts(struct rc_request *request, struct rc_error *err)
{
	int64_t fewest, most;
	const char *counts = rc_text(request, RC_NODE_COUNTS);

	if (!counts)
		return true;
	if (!rc_parse_node_counts(counts, &fewest, &most, err))
		return rc_blame(err, "node_counts");
	if ((rc_has(request, RC_NODES) && rc_number(request, RC_NODES) != fewest) ||
	    (rc_has(request, RC_MAX_NODES) && rc_number(request, RC_MAX_NODES) != most))
		return rc_fail_in(err, "node_counts",
				  RC_QUOTED " disagrees with nodes or max_nodes", counts);
	rc_set_number(request, RC_NODES, fewest);
	rc_set_number(request, RC_MAX_NODES, most);
	return true;
}

bool rc_request_settle(struct rc_arena *arena, struct rc_request *request, struct rc_error *err)
{
	if (!one_of_each_group(request, err) || !settle_node_counts(request, err))
		return false;

	int64_t nodes = rc_number(request, RC_NODES), most = rc_number(request, RC_MAX_NODES);
	if (rc_has(request, RC_RETRY_RAM) && rc_memory_field(request) < RC_RAM_PER_NODE)
		return rc_fail_in(err, "retry_ram",
				  "counts for each node, so it needs ram_per_node");
	if (most && most < nodes)
		return rc_fail_in(err, "max_nodes", "%" PRId64 " is less than nodes, %" PRId64,
				  most, nodes);
	return rc_gres_settle(arena, request, err);
}

const struct rc_queued_member rc_queued_members[] = {
#define MEMBER(name, kind)                                                                         \
	{                                                                                          \
#name, RC_QUEUED_##kind, offsetof(struct rc_queued, name)                          \
	}
	MEMBER(id, TEXT),         MEMBER(user, TEXT),
	MEMBER(state, TEXT),      MEMBER(reason, TEXT),
	MEMBER(priority, NUMBER), MEMBER(submitted, DATE),
	MEMBER(listed, DATE),     MEMBER(begin, DATE),
	MEMBER(dependency, TEXT), MEMBER(planned, TEXT),
	MEMBER(comment, TEXT),    MEMBER(doubt, TEXT),
	MEMBER(history, FLAG),    { NULL },
#undef MEMBER
};

bool rc_is_waiting(const struct rc_queued *job)
{
	return !job->state ||
	       rc_choice("PENDING|REQUEUED|REQUEUE_HOLD|REQUEUE_FED|RESV_DEL_HOLD|SPECIAL_EXIT",
			 job->state) >= 0;
}

struct rc_queued rc_keep_queued(struct rc_arena *arena, const struct rc_queued *job)
{
	struct rc_queued copy = *job;

	for (const struct rc_queued_member *m = rc_queued_members; m->name; m++) {
		const char **text = (void *)((char *)&copy + m->offset);

		if (m->kind == RC_QUEUED_TEXT && *text)
			*text = rc_copy(arena, *text, strlen(*text));
	}
	return copy;
}
