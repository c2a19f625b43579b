#include "rc-parse/pool/pool.h"

#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/dialect.h"
#include "rc-parse/survey.h"

/* HTCondor has no partitions, so the pool is one. */
#define PARTITION "condor"

/* A static or partitionable slot.  The latter's ad accounts for its dynamic slots too. */
struct slot {
	const char *machine, *name, *arch, *os;
	int64_t cpus, ram_mib, idle_cpus, idle_ram_mib, gpus, disk_bytes;
	bool closed;
	bool choosy; /* its START is an expression */
};

struct slots {
	struct slot *items;
	size_t len;
};

static const char *text_of(jv ad, const char *name)
{
	return string_of(rc_json_get(ad, name));
}

static const char *kept_text(struct survey *survey, jv ad, const char *name)
{
	return *text_of(ad, name) ? rc_format(&survey->arena, "%s", text_of(ad, name)) : NULL;
}

static bool is_set(jv ad, const char *name)
{
	return rc_json_is(rc_json_get(ad, name), JV_KIND_TRUE);
}

/* RC_UNSET if it is missing or an expression.  The daemons keep these in 32 bits. */
static int64_t count_of(jv ad, const char *name)
{
	struct rc_error ignored;
	int64_t count;

	return rc_json_has(ad, name) &&
			       rc_amount_read(rc_json_get(ad, name), RC_COUNT, &count, &ignored) &&
			       count <= INT32_MAX
		       ? count
		       : RC_UNSET;
}

/* Rounded down: free disk differs a little on every machine, and would put each in a group. */
static int64_t disk_of(jv ad, const char *name)
{
	struct rc_error ignored;
	int64_t kib, step = 1;

	if (!rc_json_has(ad, name) ||
	    !rc_amount_read(rc_json_get(ad, name), RC_COUNT, &kib, &ignored) ||
	    kib > RC_JSON_MAX_EXACT / RC_KIB)
		return RC_UNSET;
	while (kib / step >= 2 * RC_POOL_DISK_STEPS)
		step *= 2;
	return (kib - kib % step) * RC_KIB;
}

static bool has_start_expression(jv ad)
{
	for (struct rc_json_member m = { .object = ad }; rc_json_next(&m);)
		if (rc_choice("Start", m.key) == 0)
			return !is_set(ad, m.key) &&
			       !rc_json_is(rc_json_get(ad, m.key), JV_KIND_FALSE);
	return false;
}

static bool is_slot(jv ad)
{
	return rc_json_has(ad, "Machine") && rc_json_has(ad, "Cpus");
}

bool is_condor_ad(jv record)
{
	return is_slot(record) ||
	       (rc_json_has(record, "JobStatus") && rc_json_has(record, "ClusterId"));
}

/* "$CondorVersion: 23.9.6 2024-08-08 ... $" */
static void describe_pool(struct survey *survey, jv ad)
{
	struct rc_config *config = find_or_add(survey, RC_CONFIG, "");
	struct rc_partition *partition = find_or_add(survey, RC_PARTITION, "");
	const char *version = rc_after(text_of(ad, "CondorVersion"), "$CondorVersion: ");

	config->system = "htcondor";
	if (version && !config->version)
		config->version = rc_copy(&survey->arena, version, strcspn(version, " "));
	partition->name = PARTITION;
	partition->max_nodes = 1;
}

static bool read_slot(struct survey *survey, jv ad, struct rc_error *err)
{
	const char *state = text_of(ad, "State"), *type = text_of(ad, "SlotType");
	bool divisible = is_set(ad, "PartitionableSlot") || rc_choice("Partitionable", type) == 0;

	/* A backfill slot offers a machine's resources a second time. */
	if (is_set(ad, "DynamicSlot") || rc_choice("Dynamic", type) == 0 ||
	    is_set(ad, "BackfillSlot"))
		return true;

	struct slot slot = {
		kept_text(survey, ad, "Machine"),
		kept_text(survey, ad, "Name"),
		kept_text(survey, ad, "Arch"),
		kept_text(survey, ad, "OpSys"),
		count_of(ad, divisible ? "TotalSlotCpus" : "Cpus"),
		count_of(ad, divisible ? "TotalSlotMemory" : "Memory"),
		count_of(ad, "Cpus"),
		count_of(ad, "Memory"),
		rc_max(0, count_of(ad, divisible ? "TotalSlotGPUs" : "GPUs")),
		disk_of(ad, divisible ? "TotalSlotDisk" : "Disk"),
		rc_choice("Owner|Drained", state) >= 0 || is_set(ad, "Draining") ||
			is_set(ad, "Offline") || is_set(ad, "Absent") ||
			rc_json_is(rc_json_get(ad, "Start"), JV_KIND_FALSE),
		has_start_expression(ad),
	};
	if (!slot.machine || !slot.name || !*state || slot.idle_cpus < 0 || slot.idle_ram_mib < 0 ||
	    slot.cpus < slot.idle_cpus || slot.ram_mib < slot.idle_ram_mib)
		return rc_fail(err,
			       "this slot lacks a valid Name, Machine, State, Cpus or Memory%s",
			       divisible ? ", TotalSlotCpus or TotalSlotMemory" : "");
	if (!divisible && rc_choice("Claimed|Preempting|Matched", state) >= 0)
		slot.idle_cpus = slot.idle_ram_mib = 0;

	struct slots *all = survey->notes;
	all->items = rc_grow(&survey->arena, all->items, all->len, sizeof slot);
	all->items[all->len++] = slot;
	return true;
}

/* Held jobs do not wait for a slot, and the scheduler, grid and local universes use none. */
static bool read_job_ad(struct survey *survey, jv ad, struct rc_error *err)
{
	enum { IDLE = 1, RUNNING, TRANSFERRING = 6, SUSPENDED };
	enum { SCHEDULER = 7, GRID = 9, LOCAL = 12 };
	int64_t status = count_of(ad, "JobStatus"), universe = count_of(ad, "JobUniverse");
	int64_t cpus = count_of(ad, "RequestCpus");

	if (status == RC_UNSET)
		return rc_fail(err,
			       "this is neither a slot of condor_status nor a job of condor_q");
	rc_state_part(&survey->arena, &survey->cluster, RC_JOBS);
	if (universe == SCHEDULER || universe == GRID || universe == LOCAL)
		return true;
	if (cpus != RC_UNSET)
		cpus = rc_max(1, cpus) * rc_max(1, count_of(ad, "MaxHosts"));
	if (status == IDLE || status == SUSPENDED)
		add_jobs(survey, PARTITION, status == IDLE ? RC_WAITING : RC_SUSPENDED, 1, cpus);
	else if (status == RUNNING || status == TRANSFERRING)
		add_jobs(survey, PARTITION, RC_RUNNING, 1, cpus);
	return true;
}

static int by_machine(const void *left, const void *right)
{
	const struct slot *a = left, *b = right;
	int order = strcmp(a->machine, b->machine);

	return order ? order : strcmp(a->name, b->name);
}

static void add_slot(const struct slot *slot, struct rc_nodes *node, struct rc_busy *use)
{
	int64_t free_cpus = slot->closed || !slot->idle_ram_mib ? 0 : slot->idle_cpus;

	node->cpus += slot->cpus;
	node->ram_bytes = rc_sum_if_known(node->ram_bytes, slot->ram_mib * RC_MIB);
	node->job_cpus = rc_max(node->job_cpus, slot->cpus);
	node->job_ram_bytes = rc_max(node->job_ram_bytes, slot->ram_mib * RC_MIB);
	node->job_gpus = rc_max(node->job_gpus, slot->gpus);
	node->disk_bytes = rc_max(node->disk_bytes, slot->disk_bytes);
	node->down &= slot->closed;
	use->cpus += slot->cpus - slot->idle_cpus;
	use->ram_bytes =
		rc_sum_if_known(use->ram_bytes, (slot->ram_mib - slot->idle_ram_mib) * RC_MIB);
	use->closed_cpus += slot->closed ? slot->idle_cpus : 0;
	use->free_cpus += free_cpus;
	if (free_cpus > use->job_cpus ||
	    (free_cpus == use->job_cpus && slot->idle_ram_mib * RC_MIB > use->job_ram_bytes))
		use->job_ram_bytes = free_cpus ? slot->idle_ram_mib * RC_MIB : 0;
	use->job_cpus = rc_max(use->job_cpus, free_cpus);
}

static void note_unmodelled(struct survey *survey, const char *rule)
{
	struct rc_partition *pool = find_or_add(survey, RC_PARTITION, "");

	if (!rc_list_find(&pool->unmodelled, rule))
		rc_list_add(&survey->arena, &pool->unmodelled, rule, 0);
}

/* The record has the most of each resource that a slot has, as if one slot had them all. */
static void note_what_is_lost(struct survey *survey, const struct slot *slots, size_t count,
			      const struct rc_nodes *node)
{
	bool one_has_all = false;

	for (const struct slot *slot = slots; slot < slots + count; slot++) {
		if (slot->choosy)
			note_unmodelled(survey, "START");
		one_has_all |= slot->cpus == node->job_cpus && slot->gpus == node->job_gpus &&
			       slot->ram_mib * RC_MIB == node->job_ram_bytes;
	}
	if (!one_has_all)
		note_unmodelled(survey, "SLOT_TYPE");
}

static void leave_out_what_follows(struct rc_nodes *node, struct rc_busy *use, int64_t gpus)
{
	if (node->down || !use->job_cpus ||
	    use->job_ram_bytes == rc_min(node->ram_bytes - use->ram_bytes, node->job_ram_bytes))
		use->job_ram_bytes = RC_UNSET;
	if (node->down || use->job_cpus == rc_min(use->free_cpus, node->job_cpus))
		use->job_cpus = RC_UNSET;
	if (node->down || use->free_cpus == node->cpus - use->cpus - use->closed_cpus)
		use->free_cpus = RC_UNSET;
	if (node->down || !use->closed_cpus)
		use->closed_cpus = RC_UNSET;
	if (node->job_cpus == node->cpus)
		node->job_cpus = RC_UNSET;
	if (node->job_ram_bytes == node->ram_bytes)
		node->job_ram_bytes = RC_UNSET;
	if (node->job_gpus == gpus)
		node->job_gpus = RC_UNSET;
}

static bool add_machine(struct survey *survey, const struct slot *slots, size_t count,
			struct rc_error *err)
{
	struct rc_nodes node = { .arch = slots->arch,
				 .cores = RC_UNSET,
				 .hardware_threads = RC_UNSET,
				 .spec_cpus = RC_UNSET,
				 .spec_ram_bytes = RC_UNSET,
				 .os = slots->os,
				 .down = true,
				 .sockets = RC_UNSET,
				 .threads = RC_UNSET,
				 .disk_bytes = RC_UNSET,
				 .weight = RC_UNSET };
	struct rc_busy use = { 0 };
	int64_t gpus = 0;

	for (size_t i = 0; i < count; i++)
		if (i == 0 || by_machine(&slots[i - 1], &slots[i])) {
			add_slot(&slots[i], &node, &use);
			gpus += slots[i].gpus;
		}
	if (gpus)
		rc_list_add(&survey->arena, &node.gres, "gpu", gpus);
	note_what_is_lost(survey, slots, count, &node);
	leave_out_what_follows(&node, &use, gpus);
	return add_node(survey, slots->machine, &node, rc_format(&survey->arena, "%" PRId64, gpus),
			&(bool){ false }, err) &&
	       add_busy_node(survey, slots->machine, use, err);
}

static bool count_machines(struct survey *survey, struct rc_error *err)
{
	const struct slots *all = survey->notes;
	struct slot *slots = all->items;
	size_t count = all->len;

	if (!count)
		return rc_fail(
			err,
			"the input holds no static or partitionable slot (add condor_status -json)");
	qsort(slots, count, sizeof *slots, by_machine);
	for (size_t first = 0, next = 0; first < count; first = next) {
		while (next < count && strcmp(slots[next].machine, slots[first].machine) == 0)
			next++;
		if (!add_machine(survey, slots + first, next - first, err) ||
		    !survey_fits(survey, err))
			return false;
	}
	return true;
}

bool read_condor_ad(struct sink *sink, jv record, struct rc_error *err)
{
	static const struct surveyor surveyor = { "an HTCondor pool", sizeof(struct slots),
						  .blank_is_no_jobs = true,
						  .finish = count_machines };

	if (!begin_survey(sink, &surveyor, err))
		return false;
	describe_pool(sink->survey, is_slot(record) ? record : jv_null());
	return (is_slot(record) ? read_slot : read_job_ad)(sink->survey, record, err) &&
	       survey_fits(sink->survey, err);
}
