/* What each form of list calls a job's values, from Slurm 22.05 to 26.05. */
#include <time.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/queue/queue.h"
#include "record/cluster_values.h"

/* In JSON the queue's names come first, and then those of sacct, which lie deeper. */
static const char *const names[KEY_COUNT][FORM_COUNT] = {
	[ID] = { "JobId", "job_id", "JobID" },
	[ARRAY_ID] = { "ArrayJobId", "array_job_id|array.job_id" },
	[TASK] = { "ArrayTaskId", "array_task_id|array.task_id" },
	[TASKS_LEFT] = { NULL, "array_task_string|array.task" },
	[THROTTLE] = { "ArrayTaskThrottle", "array_max_tasks" },
	[WHOLE_ID] = { "HetJobId", "het_job_id|het.job_id" },
	[OFFSET] = { "HetJobOffset", "het_job_offset|het.job_offset" },
	[COMPONENT_IDS] = { NULL, "het_job_id_set" },
	[STATE] = { "JobState", "job_state|state.current", "State" },
	[REASON] = { "Reason", "state_reason|state.reason", "Reason" },
	[PRIORITY] = { "Priority", "priority", "Priority" },
	[SUBMITTED] = { "SubmitTime", "submit_time|time.submission", "Submit" },
	[ELIGIBLE] = { "EligibleTime", "eligible_time" },
	[CONSIDERED] = { "LastSchedEval", "last_sched_evaluation" },
	[PLANNED] = { "SchedNodeList", "scheduled_nodes" },
	[COMMENT] = { "Comment", "comment" },
	[NAME] = { NULL, "name", "JobName" },
	[BATCH] = { "BatchFlag" },
	[FLAGS] = { NULL, "flags" },
	[NODES] = { "NumNodes", "node_count" },
	[MAX_NODES] = { NULL, "max_nodes" },
	[NODE_COUNTS] = { NULL, "job_size_str" },
	[CPUS] = { "NumCPUs", "cpus" },
	[ALLOCATED] = { NULL, "tres.allocated", "AllocTRES" },
	[USER] = { "UserId", "user_name|user", "User" },
	[DEPENDENCY] = { "Dependency", "dependency" },
	[ACCOUNT] = { "Account", "account", "Account" },
	[QOS] = { "QOS", "qos", "QOS" },
	[PARTITIONS] = { "Partition", "partition", "Partition" },
	[RESERVATION] = { "Reservation", "resv_name|reservation.name", "Reservation" },
	[TIME] = { "TimeLimit", "time_limit|time.limit", "Timelimit|TimelimitRaw" },
	[MIN_TIME] = { "TimeMin", "time_minimum" },
	[REQUESTED] = { "ReqTRES|TRES", "tres_req_str|tres.requested", "ReqTRES" },
	[TASKS] = { "NumTasks", "tasks" },
	[TASK_CPUS] = { "CPUs/Task", "cpus_per_task" },
	[NODE_CPUS] = { "MinCPUsNode", "minimum_cpus_per_node" },
	[CPU_MEMORY] = { "MinMemoryCPU", "memory_per_cpu|required.memory_per_cpu" },
	[NODE_MEMORY] = { "MinMemoryNode", "memory_per_node|required.memory_per_node" },
	[DISK] = { "MinTmpDiskNode", "minimum_tmp_disk_per_node" },
	[SOCKETS] = { "Socks/Node", "sockets_per_node" },
	[CORES] = { "ReqB:S:C:T", "cores_per_socket" },
	[THREADS] = { NULL, "threads_per_core" },
	[NODE_TASKS] = { "NtasksPerN:B:S:C", "tasks_per_node" },
	[SOCKET_TASKS] = { NULL, "tasks_per_socket" },
	[CORE_TASKS] = { NULL, "tasks_per_core" },
	[CORE_SPEC] = { "CoreSpec", "core_spec" },
	[THREAD_SPEC] = { "ThreadSpec", "thread_spec" },
	[LISTED] = { "ReqNodeList", "required_nodes" },
	[EXCLUDED] = { "ExcNodeList", "excluded_nodes" },
	[FEATURES] = { "Features", "features|constraints", "Constraints" },
	[PREFERRED] = { "Prefer", "prefer" },
	[BATCH_FEATURES] = { "BatchFeatures", "batch_features" },
	[CLUSTER_FEATURES] = { "ClusterFeatures", "cluster_features" },
	[SHARING] = { "OverSubscribe", "shared" },
	[EXCLUSIVE] = { "Exclusive", "exclusive", "Exclusive" },
	[CONTIGUOUS] = { "Contiguous", "contiguous" },
	[LICENSES] = { "Licenses", "licenses", "Licenses" },
	[SEGMENT] = { "SegmentSize", "segment_size", "SegmentSize" },
	[SWITCHES] = { "Switches", "required_switches" },
	[BURST_BUFFER] = { "BurstBuffer", "burst_buffer" },
	[BINDING] = { "GresEnforceBind" },
	[SPREAD] = { "SpreadJob" },
	[GPU_CPUS] = { "CpusPerTres", "cpus_per_tres" },
	[GPU_MEMORY] = { "MemPerTres", "memory_per_tres" },
	[GPU_TASKS] = { "NtasksPerTRES", "tasks_per_tres" },
	[JOB_TRES] = { "TresPerJob", "tres_per_job" },
	[NODE_TRES] = { "TresPerNode", "tres_per_node" },
	[SOCKET_TRES] = { "TresPerSocket", "tres_per_socket" },
	[TASK_TRES] = { "TresPerTask", "tres_per_task" },
};

/* The slot that holds the name, or else the empty one that would. */
static size_t slot_for(const struct vocabulary *words, const char *name, size_t len)
{
	const unsigned char *c = (const unsigned char *)name;

	for (size_t at = len ? ((len * 31 + c[0]) * 31 + c[len / 2]) * 31 + c[len - 1] : 0;; at++) {
		const struct word *word = &words->slots[at %= RC_LENGTH(words->slots)];

		if (!word->name || (word->len == len && memcmp(word->name, name, len) == 0))
			return at;
	}
}

void learn_words(enum form form, struct vocabulary *words)
{
	for (enum key key = 0; key < KEY_COUNT; key++)
		for (const char *name = names[key][form]; name && *name; name += *name == '|') {
			size_t len = strcspn(name, "|");

			words->slots[slot_for(words, name, len)] = (struct word){ name, len, key };
			name += len;
		}
}

enum key key_named(const struct vocabulary *words, const char *name, size_t len)
{
	const struct word *word = &words->slots[slot_for(words, name, len)];

	return word->name ? word->key : KEY_COUNT;
}

int64_t count_in(const char *text)
{
	int64_t count;

	return text && rc_scan_digits(text, &count) ? count : 0;
}

int64_t date_in(const char *text)
{
	enum { LAST_YEAR = 9999 - 1900 };
	struct rc_error ignored;
	int64_t date = count_in(text);
	struct tm local;

	if (!date)
		return 0;
	if (text[strspn(text, RC_DIGITS)])
		return rc_parse_date(text, &date, &ignored) ? date : 0;
	return localtime_r(&(time_t){ (time_t)date }, &local) && local.tm_year < LAST_YEAR
		       ? date + local.tm_gmtoff
		       : 0;
}
