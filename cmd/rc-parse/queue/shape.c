/*
 * From what Slurm shows of a job back to what the job asks for.  Slurm mixes its own estimates into
 * the counts, and where the two cannot be told apart, this takes the reading that asks for less.
 */
#include "core/text.h"
#include "rc-parse/queue/queue.h"
#include "rc-parse/sbatch/sbatch.h"
#include "record/gres.h"
#include "record/usage.h"

/* Slurm's numbers for "not set" begin here, by the width of the value. */
#define UNSET_15 INT64_C(32766)
#define UNSET_16 INT64_C(65534)
#define UNSET_32 INT64_C(4294967294)

struct shaping {
	struct rc_arena *arena;
	const char *const *at;
	struct rc_request *request;
	struct rc_error *err;
};

static int64_t count_below(const char *text, int64_t unset)
{
	return count_in(text) < unset ? count_in(text) : 0;
}

static bool has_flag(const struct shaping *s, const char *flag)
{
	return s->at[FLAGS] && strstr(s->at[FLAGS], flag);
}

static bool says(const struct shaping *s, enum key key, const char *choices)
{
	return s->at[key] && rc_choice(choices, s->at[key]) >= 0;
}

/* What follows "name=" in a list such as cpu=4,mem=8G,node=1; or NULL. */
static const char *tres_in(const char *list, const char *name)
{
	for (const char *value; list && *list; list = strchr(list + 1, ','))
		if ((value = rc_after(list + (*list == ','), name)) && *value == '=')
			return value + 1;
	return NULL;
}

/* As 1.50G, or in MiB. */
static bool read_size(const char *text, int64_t *bytes, struct rc_error *err)
{
	static const struct rc_unit units[] = { { "", RC_MIB },  { "K", RC_KIB }, { "M", RC_MIB },
						{ "G", RC_GIB }, { "T", RC_TIB }, { "P", RC_PIB },
						{ NULL, 0 } };
	struct rc_decimal decimal;
	const char *unit = rc_scan_decimal(text ? text : "0", &decimal);
	int64_t factor = unit ? rc_unit_factor(units, unit, strcspn(unit, ",")) : 0;

	return (factor && rc_scale(&decimal, factor, RC_ROUND_UP, bytes)) ||
	       rc_fail(err, RC_QUOTED " is not a size", text);
}

static bool read_time(const struct shaping *s, enum key key, enum rc_field field)
{
	const char *text = s->at[key];
	int64_t seconds;

	if (says(s, key, "UNLIMITED|4294967295"))
		return rc_set_word(s->arena, s->request, field, "unlimited");
	if (!text || says(s, key, "Partition_Limit|INVALID|4294967294"))
		return true;
	if (!rc_parse_clock(text, &seconds))
		return rc_fail(s->err, RC_QUOTED " is not a time", text);
	rc_set_number(s->request, field, seconds);
	return true;
}

static bool read_as(const struct shaping *s, const char *option, const char *value,
		    struct rc_request *request)
{
	return !value ||
	       read_value(s->arena,
			  &(struct rc_sbatch_arg){ rc_sbatch_option(option), option, value },
			  request, s->err);
}

/* Slurm spells every list of resources as it does those of a task. */
static bool read_tally(const struct shaping *s, const char *text, struct rc_list *tally)
{
	*tally = (struct rc_list){ 0 };
	if (!text)
		return true;

	struct rc_request scratch = { 0 };
	bool ok = read_as(s, "tres-per-task", text, &scratch);

	*tally = rc_items(&scratch, RC_GRES_PER_TASK);
	return ok;
}

/* Slurm fills in a partition's default for GPUs as "gpu:4", where the user's is "gres/gpu:4". */
static bool is_default(const struct shaping *s, enum key key)
{
	return s->at[key] && rc_after(s->at[key], "gpu:");
}

static bool read_resources(const struct shaping *s)
{
	static const enum key keys[] = {
		[RC_PER_JOB] = JOB_TRES, [RC_PER_NODE] = NODE_TRES, [RC_PER_SOCKET] = SOCKET_TRES
	};
	struct rc_list tally, cpus, memory;

	for (enum rc_scope scope = 0; scope < RC_LENGTH(keys); scope++) {
		if (!read_tally(s, s->at[keys[scope]], &tally))
			return false;
		rc_set_list(s->arena, s->request, rc_scopes[scope].tally, tally);
	}
	if (!read_as(s, "tres-per-task", s->at[TASK_TRES], s->request) ||
	    !read_tally(s, is_default(s, GPU_CPUS) ? NULL : s->at[GPU_CPUS], &cpus) ||
	    !read_tally(s, is_default(s, GPU_MEMORY) ? NULL : s->at[GPU_MEMORY], &memory))
		return false;
	rc_clear(s->request, RC_LICENSES_PER_TASK); /* Slurm has added them to the job's */
	rc_set_number(s->request, RC_VCPUS_PER_GPU, cpus.len ? cpus.items->number : 0);
	rc_set_number(s->request, RC_RAM_PER_GPU,
		      memory.len ? rc_times(memory.items->number, RC_MIB) : 0);
	return true;
}

/* No amount at all is Slurm's way to say all of it. */
static bool read_memory(const struct shaping *s)
{
	const char *per_cpu = s->at[CPU_MEMORY];
	int64_t bytes;

	if (rc_has(s->request, RC_RAM_PER_GPU))
		return true;
	if (!read_size(per_cpu ? per_cpu : s->at[NODE_MEMORY], &bytes, s->err))
		return false;
	rc_set_number(s->request, per_cpu ? RC_RAM_PER_CPU : RC_RAM_PER_NODE, bytes);
	return bytes || rc_set_word(s->arena, s->request, RC_RAM_PER_NODE, "all");
}

/* Before 26.05, OverSubscribe=NO is what marks an exclusive job. */
static void read_sharing(const struct shaping *s)
{
	enum key key = s->at[EXCLUSIVE] ? EXCLUSIVE : SHARING;

	if (says(s, key, key == EXCLUSIVE ? "NODE|true" : "NO|none"))
		rc_set_flag(s->request, RC_EXCLUSIVE);
	else if (says(s, SHARING, "YES|oversubscribe|shared"))
		rc_set_flag(s->request, RC_OVERSUBSCRIBE);
	else if (s->at[key])
		rc_set_word(s->arena, s->request, RC_EXCLUSIVE, s->at[key]);
}

static void read_flags(const struct shaping *s)
{
	struct rc_request *request = s->request;
	bool binds = says(s, BINDING, "Yes") || has_flag(s, "GRES_BINDING_ENFORCED") ||
		     has_flag(s, "GRES_ENFORCE_BIND");
	bool unbinds = says(s, BINDING, "No") || has_flag(s, "GRES_BINDING_DISABLED") ||
		       has_flag(s, "GRES_DISABLE_BIND");

	rc_set_number(request, RC_CONTIGUOUS, says(s, CONTIGUOUS, "1|true"));
	rc_set_number(request, RC_SPREAD, s->at[SPREAD] || has_flag(s, "SPREAD_JOB"));
	if (binds || unbinds)
		rc_set_list(s->arena, request, RC_GRES_FLAGS,
			    rc_split(s->arena, binds ? "enforce-binding" : "disable-binding", ","));
	if (count_in(s->at[SWITCHES]))
		rc_set_text(request, RC_SWITCHES,
			    rc_format(s->arena, "%" PRId64, count_in(s->at[SWITCHES])));
	if (says(s, CORE_SPEC, "0") && !count_in(s->at[THREAD_SPEC]))
		rc_set_word(s->arena, request, RC_CORE_SPEC, "none");
}

/* The values that stand as they were asked for. */
static void read_plain(const struct shaping *s)
{
	static const struct {
		enum key key;
		enum rc_field field;
		int64_t unset;
	} plain[] = {
		{ NAME, RC_NAME },
		{ ACCOUNT, RC_ACCOUNT },
		{ QOS, RC_QOS },
		{ RESERVATION, RC_RESERVATION },
		{ LISTED, RC_NODELIST },
		{ EXCLUDED, RC_EXCLUDE },
		{ FEATURES, RC_FEATURES },
		{ PREFERRED, RC_PREFERRED_FEATURES },
		{ BATCH_FEATURES, RC_BATCH_FEATURES },
		{ CLUSTER_FEATURES, RC_CLUSTER_FEATURES },
		{ BURST_BUFFER, RC_BURST_BUFFER },
		{ SOCKETS, RC_SOCKETS_PER_NODE, UNSET_16 },
		{ CORES, RC_CORES_PER_SOCKET, UNSET_16 },
		{ THREADS, RC_THREADS_PER_CORE, UNSET_16 },
		{ NODE_TASKS, RC_TASKS_PER_NODE, UNSET_16 },
		{ SOCKET_TASKS, RC_TASKS_PER_SOCKET, UNSET_16 },
		{ CORE_TASKS, RC_TASKS_PER_CORE, UNSET_16 },
		{ GPU_TASKS, RC_TASKS_PER_GPU, UNSET_16 },
		{ SEGMENT, RC_SEGMENT, UNSET_16 },
		{ CORE_SPEC, RC_CORE_SPEC, UNSET_15 },
		{ THREAD_SPEC, RC_THREAD_SPEC, UNSET_15 },
	};

	for (size_t i = 0; i < RC_LENGTH(plain); i++) {
		const char *text = s->at[plain[i].key];

		if (plain[i].unset)
			rc_set_number(s->request, plain[i].field,
				      count_below(text, plain[i].unset));
		else
			rc_set_text(s->request, plain[i].field, text);
	}
}

/* The JSON of 22.05 lacks it. */
static int64_t task_cpus(const struct shaping *s, int64_t tasks, int64_t cpus)
{
	int64_t by_node =
		count_in(s->at[NODE_CPUS]) / rc_max(1, rc_number(s->request, RC_TASKS_PER_NODE));

	if (s->at[TASK_CPUS])
		return rc_max(1, count_below(s->at[TASK_CPUS], UNSET_16));
	return has_flag(s, "JOB_CPUS_SET") ? rc_max(1, rc_min(cpus / tasks, by_node)) : 1;
}

/* A job without a number of tasks is shown with one for each of its fewest nodes. */
static bool states_tasks(const struct shaping *s, int64_t tasks, int64_t nodes)
{
	const struct rc_request *request = s->request;
	int64_t per_node = rc_number(request, RC_TASKS_PER_NODE);

	if (has_flag(s, "EXACT_TASK_COUNT_REQUESTED") || rc_has(request, RC_GRES_PER_TASK) ||
	    rc_number(request, RC_SOCKETS_PER_NODE) > 1 ||
	    rc_number(request, RC_CORES_PER_SOCKET) > 1 ||
	    rc_number(request, RC_THREADS_PER_CORE) > 1)
		return true;
	return tasks != nodes && tasks != per_node * nodes;
}

static void read_cpus(const struct shaping *s, int64_t nodes)
{
	struct rc_request *request = s->request;
	int64_t tasks = rc_max(1, count_below(s->at[TASKS], UNSET_32));
	int64_t cpus = count_in(tres_in(s->at[REQUESTED], "cpu")), each = task_cpus(s, tasks, cpus);
	int64_t per_node = rc_max(1, rc_number(request, RC_TASKS_PER_NODE));

	if (states_tasks(s, tasks, nodes))
		rc_set_number(request, RC_TASKS, tasks);
	if (rc_has(request, RC_VCPUS_PER_GPU))
		rc_clear(request, RC_VCPUS);
	else if (each > 1 || has_flag(s, "EXACT_CPU_COUNT_REQUESTED"))
		rc_set_number(request, RC_VCPUS, each);
	if (tasks > nodes && count_in(s->at[CPUS]) < tasks)
		rc_set_flag(request, RC_OVERCOMMIT);
	if (count_in(s->at[NODE_CPUS]) >
	    rc_times(each, rc_has(request, RC_OVERCOMMIT) ? 1 : per_node))
		rc_set_number(request, RC_MIN_CPUS_PER_NODE, count_in(s->at[NODE_CPUS]));
}

/*
 * The most nodes that the job has asked for, or 0.  26.05 shows the number of tasks if it has not.
 * Until Slurm has tried to place a job, it shows a guess as both the least and the most.
 */
static int64_t stated_max_nodes(const struct shaping *s, int64_t nodes)
{
	const struct rc_request *request = s->request;
	int64_t most = count_below(s->at[MAX_NODES], UNSET_32), tasks = count_in(s->at[TASKS]);
	bool tried = !s->at[REASON] || s->at[PLANNED] ||
		     rc_after(s->at[REASON], "ReqNodeNotAvail") ||
		     rc_after(s->at[REASON], "Nodes") ||
		     says(s, REASON, "Resources|Priority|None|PartitionNodeLimit");
	bool may_spread = tasks > most || rc_has(request, RC_GRES_PER_JOB) ||
			  (s->at[FEATURES] && strchr(s->at[FEATURES], '*'));

	if (has_flag(s, "JOB_IMPLICIT_MAX_NODES") || (most > nodes && most == tasks))
		return 0;
	if (!tried && nodes == 1 && most == count_in(s->at[NODES]) && may_spread &&
	    !rc_has(request, RC_VCPUS) && !rc_has(request, RC_TASKS_PER_NODE))
		return 0;
	return most;
}

/* NumNodes begins with Slurm's estimate, so the least is taken from ReqTRES. */
static void read_nodes(const struct shaping *s, int64_t nodes)
{
	struct rc_request *request = s->request;
	int64_t most = stated_max_nodes(s, nodes);
	/* Text has no flag for it, but shows the estimate. */
	bool takes_least = s->at[FLAGS] ? has_flag(s, "PREFER_MINIMUM_NODE_COUNT") ||
						  has_flag(s, "USE_MIN_NODES")
					: count_in(s->at[NODES]) == nodes && s->at[PLANNED];

	/* More nodes than tasks are the doing of a partition's MinNodes. */
	if (!most &&
	    (rc_usage_asked(request).nodes.least >= nodes || count_in(s->at[TASKS]) < nodes))
		return;
	takes_least |= !most;
	most = most ? most : rc_number(request, RC_TASKS);
	rc_set_number(request, RC_NODES, nodes);
	rc_set_number(request, RC_MAX_NODES, most > nodes ? most : 0);
	rc_set_number(request, RC_USE_MIN_NODES, most > nodes && takes_least);
}

/* A default for each GPU is shown in place of the job's own memory, of which the total is left. */
static bool read_hidden_memory(const struct shaping *s, int64_t nodes)
{
	struct rc_usage usage = rc_usage_asked(s->request);
	int64_t by_gpus =
		rc_times(count_in(strchr(s->at[GPU_MEMORY], ':') + 1), usage.gpus.job.least);
	int64_t shares = rc_is_fixed(usage.nodes) ? nodes : rc_max(nodes, usage.task_count), bytes;

	if (!read_size(tres_in(s->at[REQUESTED], "mem"), &bytes, s->err))
		return false;
	if (s->at[FLAGS] ? has_flag(s, "EXACT_MEMORY_REQUESTED") || has_flag(s, "JOB_MEM_SET")
			 : bytes / RC_MIB != by_gpus)
		rc_set_number(s->request, RC_RAM_PER_NODE, bytes / RC_MIB / shares * RC_MIB);
	return true;
}

/* The partition that was tried last may have traded memory for CPUs, which the others do not. */
static void undo_trade(const struct shaping *s)
{
	struct rc_request *request = s->request;
	int64_t asked = count_in(tres_in(s->at[REQUESTED], "cpu")),
		each = rc_number(request, RC_VCPUS);
	int64_t ratio =
		asked && count_in(s->at[CPUS]) % asked == 0 ? count_in(s->at[CPUS]) / asked : 0;

	if (rc_items(request, RC_PARTITIONS).len < 2 || ratio < 2 || !each || each % ratio)
		return;
	rc_set_number(request, RC_VCPUS, each / ratio);
	rc_set_number(request, RC_RAM_PER_CPU, rc_times(rc_number(request, RC_RAM_PER_CPU), ratio));
}

static bool read_queued(const struct shaping *s)
{
	int64_t nodes = rc_max(1, count_in(tres_in(s->at[REQUESTED], "node"))), disk;

	if (!tres_in(s->at[REQUESTED], "node") && !count_in(s->at[NODES]))
		return rc_fail(s->err, "it asks for no nodes");
	if (!read_resources(s) || !read_size(s->at[DISK], &disk, s->err))
		return false;
	rc_set_number(s->request, RC_DISK, disk);
	read_cpus(s, nodes);
	if (s->at[NODE_COUNTS])
		rc_set_text(s->request, RC_NODE_COUNTS, s->at[NODE_COUNTS]);
	else
		read_nodes(s, nodes);
	if (!(is_default(s, GPU_MEMORY) ? read_hidden_memory(s, nodes) : read_memory(s)))
		return false;
	undo_trade(s);
	return true;
}

/* A GPU is counted once under its type, if the site tracks that, and once more under "gpu". */
static bool read_totals(const struct shaping *s)
{
	struct rc_list items = rc_split(s->arena, s->at[REQUESTED] ? s->at[REQUESTED] : "", ",");
	struct rc_list tally, all = { 0 };
	struct rc_map typed = { .exact = true };

	if (items.len > RC_MAX_LIST)
		return rc_fail(s->err, "it asks for more than %d resources", RC_MAX_LIST);
	for (size_t i = 0; i < items.len; i++) {
		const char *item = items.items[i].text, *colon = strchr(item, ':');

		if (colon)
			rc_map_add(s->arena, &typed,
				   rc_copy(s->arena, item, (size_t)(colon - item)));
	}
	for (size_t i = 0; i < items.len; i++) {
		const char *item = items.items[i].text;

		if (!rc_after(item, "gres/") ||
		    rc_map_find(&typed, rc_copy(s->arena, item, strcspn(item, "=")),
				&(size_t){ 0 }))
			continue;
		if (!read_tally(s, item, &tally))
			return false;
		if (tally.len)
			rc_list_add(s->arena, &all, tally.items->text, tally.items->number);
	}
	rc_set_list(s->arena, s->request, RC_GRES_PER_JOB, all);
	return true;
}

/* The table does not say whether memory was asked for by the CPU, but its totals may rule it out.
 */
static bool may_be_by_cpu(const struct shaping *s, int64_t cpus, int64_t bytes)
{
	struct rc_error ignored;
	int64_t had_cpus = count_in(tres_in(s->at[ALLOCATED], "cpu")), had_bytes;

	return bytes / RC_MIB % cpus == 0 &&
	       read_size(tres_in(s->at[ALLOCATED], "mem"), &had_bytes, &ignored) &&
	       had_bytes == rc_times(had_cpus, bytes / cpus);
}

/*
 * The accounts have only totals, and the fewest nodes.  A job that needed only one and did not run
 * on one has most likely left the number open.  Any other gets as many as it had.
 */
static bool read_past(const struct shaping *s)
{
	struct rc_request *request = s->request;
	int64_t nodes = rc_max(1, count_in(tres_in(s->at[REQUESTED], "node"))), bytes;
	int64_t cpus = rc_max(nodes, count_in(tres_in(s->at[REQUESTED], "cpu")));
	int64_t had = count_in(tres_in(s->at[ALLOCATED], "node"));

	rc_set_number(request, RC_TASKS, cpus > 1 ? cpus : 0);
	if (had == 1 || nodes > 1) {
		rc_set_number(request, RC_NODES, nodes);
		rc_set_number(request, RC_MAX_NODES, had > nodes ? had : 0);
		rc_set_number(request, RC_USE_MIN_NODES, had > nodes);
	}
	if (!read_totals(s) || !read_size(tres_in(s->at[REQUESTED], "mem"), &bytes, s->err))
		return false;
	if (s->at[CPU_MEMORY] || s->at[NODE_MEMORY])
		return read_memory(s);
	if (had <= nodes &&
	    (cpus == nodes || (rc_has(request, RC_NODES) && !may_be_by_cpu(s, cpus, bytes))))
		rc_set_number(request, RC_RAM_PER_NODE, bytes / RC_MIB / nodes * RC_MIB);
	else
		rc_set_number(request, RC_RAM_PER_CPU, bytes / RC_MIB / cpus * RC_MIB);
	return true;
}

bool read_shape(struct rc_arena *arena, const struct row *row, bool history,
		struct rc_request *request, struct rc_error *err)
{
	const struct shaping s = { arena, row->at, request, err };

	read_plain(&s);
	read_sharing(&s);
	read_flags(&s);
	return read_as(&s, "partition", row->at[PARTITIONS], request) &&
	       read_as(&s, "licenses", row->at[LICENSES], request) &&
	       read_time(&s, TIME, RC_TIME) && read_time(&s, MIN_TIME, RC_MIN_TIME) &&
	       (history ? read_past(&s) : read_queued(&s)) &&
	       rc_request_settle(arena, request, err);
}
