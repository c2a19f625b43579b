#include "slurm/options.h"

#define MAX_16 RC_SBATCH_MAX_16
#define EXTRA RC_NO_FIELD
#define BLANK (RC_CARRIED | RC_BLANKABLE)
#define WHOLE (RC_CARRIED | RC_JOB_WIDE)
#define FIRST (RC_CARRIED | RC_FIRST_ONLY)
#define EARLY (WHOLE | RC_NOT_IN_SCRIPT)

const struct rc_sbatch_option rc_sbatch_options[] = {
	{ "job-name", 'J', RC_NAME, BLANK, "SBATCH_JOB_NAME" },
	{ "account", 'A', RC_ACCOUNT, RC_CARRIED, "SBATCH_ACCOUNT" },
	{ "partition", 'p', RC_PARTITIONS, 0, "SBATCH_PARTITION" },
	{ "qos", 'q', RC_QOS, RC_CARRIED, "SBATCH_QOS" },
	{ "nodes", 'N', RC_NODES, RC_OWN_SYNTAX, NULL, RC_SBATCH_MAX_NODES },
	{ "ntasks", 'n', RC_TASKS, 0, NULL, RC_SBATCH_MAX_INT },
	{ "ntasks-per-node", 0, RC_TASKS_PER_NODE, 0, NULL, MAX_16 },
	{ "cpus-per-task", 'c', RC_VCPUS, 0, NULL, MAX_16 },
	{ "cpus-per-gpu", 0, RC_VCPUS_PER_GPU, 0, "SBATCH_CPUS_PER_GPU", MAX_16 },
	{ "mem", 0, RC_RAM_PER_NODE, RC_CARRIED, "SBATCH_MEM_PER_NODE" },
	{ "mem-per-cpu", 0, RC_RAM_PER_CPU, 0, "SBATCH_MEM_PER_CPU" },
	{ "mem-per-gpu", 0, RC_RAM_PER_GPU, 0, "SBATCH_MEM_PER_GPU" },
	{ "gpus", 'G', RC_GPUS, RC_OWN_SYNTAX, "SBATCH_GPUS" },
	{ "gpus-per-node", 0, RC_GPUS_PER_NODE, RC_OWN_SYNTAX, "SBATCH_GPUS_PER_NODE" },
	{ "gpus-per-socket", 0, RC_GPUS_PER_SOCKET, RC_OWN_SYNTAX, "SBATCH_GPUS_PER_SOCKET" },
	{ "gpus-per-task", 0, RC_GPUS_PER_TASK, RC_OWN_SYNTAX, "SBATCH_GPUS_PER_TASK" },
	{ "gres", 0, RC_GRES, RC_OWN_SYNTAX, "SBATCH_GRES" },
	{ "tres-per-task", 0, RC_GRES_PER_TASK, RC_OWN_SYNTAX, "SBATCH_TRES_PER_TASK" },
	{ "gres-flags", 0, RC_GRES_FLAGS, 0, "SBATCH_GRES_FLAGS" },
	{ "tmp", 0, RC_DISK, 0, NULL, RC_SBATCH_MAX_TMP_MIB },
	{ "time", 't', RC_TIME, RC_CARRIED, "SBATCH_TIMELIMIT", RC_SBATCH_MAX_MINUTES },
	{ "time-min", 0, RC_MIN_TIME, RC_CARRIED, NULL, RC_SBATCH_MAX_MINUTES },
	{ "licenses", 'L', RC_LICENSES, 0, NULL, INT32_MAX },
	{ "exclusive", 0, RC_EXCLUSIVE, RC_MAYBE_VALUE, "SBATCH_EXCLUSIVE" },
	{ "hold", 'H', RC_HOLD, RC_NO_VALUE | WHOLE },
	{ "array", 'a', RC_ARRAY, BLANK, "SBATCH_ARRAY_INX" },
	{ "constraint", 'C', RC_FEATURES, 0, "SBATCH_CONSTRAINT" },
	{ "prefer", 0, RC_PREFERRED_FEATURES, BLANK },
	{ "batch", 0, RC_BATCH_FEATURES, RC_CARRIED, "SBATCH_BATCH" },
	{ "nodelist", 'w', RC_NODELIST },
	{ "nodefile", 'F', RC_NODEFILE },
	{ "exclude", 'x', RC_EXCLUDE, BLANK },
	{ "reservation", 0, RC_RESERVATION, BLANK, "SBATCH_RESERVATION" },
	{ "clusters", 'M', RC_CLUSTERS, RC_CARRIED, "SBATCH_CLUSTERS" },
	{ "cluster-constraint", 0, RC_CLUSTER_FEATURES, BLANK, "SBATCH_CLUSTER_CONSTRAINT" },
	{ "use-min-nodes", 0, RC_USE_MIN_NODES, RC_NO_VALUE, "SBATCH_USE_MIN_NODES" },
	{ "spread-job", 0, RC_SPREAD, RC_NO_VALUE, "SBATCH_SPREAD_JOB" },
	{ "contiguous", 0, RC_CONTIGUOUS, RC_NO_VALUE },
	{ "switches", 0, RC_SWITCHES, 0, "SBATCH_REQ_SWITCH" },
	{ "segment", 0, RC_SEGMENT, 0, "SBATCH_SEGMENT_SIZE", MAX_16 },
	{ "spread-segments", 0, RC_SPREAD_SEGMENTS, RC_NO_VALUE | RC_RECENT,
	  "SBATCH_SPREAD_SEGMENTS" },
	{ "consolidate-segments", 0, RC_CONSOLIDATE_SEGMENTS, RC_NO_VALUE | RC_RECENT,
	  "SBATCH_CONSOLIDATE_SEGMENTS" },
	{ "resources", 0, RC_SITE_RESOURCES, RC_RECENT },
	{ "distribution", 'm', RC_DISTRIBUTION, 0, "SBATCH_DISTRIBUTION" },
	{ "ntasks-per-socket", 0, RC_TASKS_PER_SOCKET, 0, NULL, MAX_16 },
	{ "ntasks-per-core", 0, RC_TASKS_PER_CORE, 0, NULL, MAX_16 },
	{ "ntasks-per-gpu", 0, RC_TASKS_PER_GPU, 0, NULL, MAX_16 },
	{ "mincpus", 0, RC_MIN_CPUS_PER_NODE, 0, NULL, MAX_16 },
	{ "sockets-per-node", 0, RC_SOCKETS_PER_NODE, 0, NULL, MAX_16 },
	{ "cores-per-socket", 0, RC_CORES_PER_SOCKET, 0, NULL, MAX_16 },
	{ "threads-per-core", 0, RC_THREADS_PER_CORE, 0, "SBATCH_THREADS_PER_CORE", MAX_16 },
	{ "hint", 0, RC_HINT, 0, "SBATCH_HINT" },
	/* The top bit of 16 tells threads from cores. */
	{ "core-spec", 'S', RC_CORE_SPEC, 0, "SBATCH_CORE_SPEC", MAX_16 - 0x8000 },
	{ "thread-spec", 0, RC_THREAD_SPEC, 0, "SBATCH_THREAD_SPEC", MAX_16 - 0x8000 },
	{ "oversubscribe", 's', RC_OVERSUBSCRIBE, RC_NO_VALUE },
	{ "overcommit", 'O', RC_OVERCOMMIT, RC_NO_VALUE, "SBATCH_OVERCOMMIT" },
	{ "bb", 0, RC_BURST_BUFFER, 0, "SBATCH_BURST_BUFFER" },
	{ "bbf", 0, RC_BURST_BUFFER_FILE, RC_CARRIED },

	/* Other ways to say some of the above. */
	{ "cluster", 0, RC_CLUSTERS, RC_CARRIED | RC_OWN_SYNTAX, "SLURM_CLUSTERS" },
	{ "extra-node-info", 'B', RC_SOCKETS_PER_NODE, RC_OWN_SYNTAX, NULL, MAX_16 },
	{ "ntasks-per-tres", 0, RC_TASKS_PER_GPU, RC_OWN_SYNTAX, NULL, MAX_16 },
	{ "tasks-per-node", 0, RC_TASKS_PER_NODE, RC_OWN_SYNTAX, NULL, MAX_16 },

	{ "acctg-freq", 0, EXTRA, RC_CARRIED, "SBATCH_ACCTG_FREQ" },
	{ "autocomplete", 0, EXTRA, WHOLE },
	{ "begin", 'b', EXTRA, WHOLE },
	{ "chdir", 'D', EXTRA, FIRST },
	{ "comment", 0, EXTRA, RC_CARRIED },
	{ "container", 0, EXTRA, RC_CARRIED, "SBATCH_CONTAINER" },
	{ "container-id", 0, EXTRA, RC_CARRIED, "SBATCH_CONTAINER_ID" },
	{ "container-type", 0, EXTRA, RC_CARRIED | RC_RECENT, "SBATCH_CONTAINER_TYPE" },
	{ "context", 0, EXTRA, RC_CARRIED },
	{ "cpu-freq", 0, EXTRA, 0, "SBATCH_CPU_FREQ_REQ" },
	{ "deadline", 0, EXTRA, RC_CARRIED },
	{ "delay-boot", 0, EXTRA, RC_CARRIED, "SBATCH_DELAY_BOOT" },
	{ "dependency", 'd', EXTRA, WHOLE },
	{ "error", 'e', EXTRA, FIRST, "SBATCH_ERROR" },
	{ "export", 0, EXTRA, FIRST, "SBATCH_EXPORT" },
	{ "export-file", 0, EXTRA, FIRST },
	{ "external", 0, EXTRA, RC_NO_VALUE | RC_RECENT },
	{ "extra", 0, EXTRA, RC_CARRIED },
	{ "get-user-env", 0, EXTRA, RC_MAYBE_VALUE | FIRST, "SBATCH_GET_USER_ENV" },
	{ "gid", 0, EXTRA, WHOLE },
	{ "gpu-bind", 0, EXTRA, 0, "SBATCH_GPU_BIND" },
	{ "gpu-freq", 0, EXTRA, 0, "SBATCH_GPU_FREQ" },
	{ "help", 'h', EXTRA, RC_NO_VALUE | EARLY },
	{ "ignore-pbs", 0, EXTRA, RC_NO_VALUE | WHOLE, "SBATCH_IGNORE_PBS" },
	{ "input", 'i', EXTRA, FIRST, "SBATCH_INPUT" },
	{ "kill-on-invalid-dep", 0, EXTRA, WHOLE },
	{ "mail-type", 0, EXTRA, RC_ADDS_UP },
	{ "mail-user", 0, EXTRA },
	{ "mcs-label", 0, EXTRA, RC_CARRIED },
	{ "mem-bind", 0, EXTRA, 0, "SBATCH_MEM_BIND" },
	{ "mem-update", 0, EXTRA, RC_CARRIED | RC_RECENT },
	{ "network", 0, EXTRA, 0, "SBATCH_NETWORK" },
	{ "nice", 0, EXTRA, RC_MAYBE_VALUE | RC_CARRIED },
	{ "no-kill", 'k', EXTRA, RC_MAYBE_VALUE | RC_CARRIED, "SBATCH_NO_KILL" },
	{ "no-requeue", 0, EXTRA, RC_NO_VALUE | FIRST, "SBATCH_NO_REQUEUE" },
	{ "oom-kill-step", 0, EXTRA, RC_MAYBE_VALUE | RC_CARRIED },
	{ "open-mode", 0, EXTRA, FIRST, "SBATCH_OPEN_MODE" },
	{ "output", 'o', EXTRA, FIRST, "SBATCH_OUTPUT" },
	{ "parsable", 0, EXTRA, RC_NO_VALUE | WHOLE },
	{ "priority", 0, EXTRA, RC_CARRIED },
	{ "profile", 0, EXTRA, RC_CARRIED, "SBATCH_PROFILE" },
	{ "propagate", 0, EXTRA, RC_MAYBE_VALUE | FIRST },
	{ "quiet", 'Q', EXTRA, RC_NO_VALUE | WHOLE },
	{ "reboot", 0, EXTRA, RC_NO_VALUE | RC_CARRIED },
	{ "requeue", 0, EXTRA, RC_NO_VALUE | FIRST, "SBATCH_REQUEUE" },
	{ "resv-ports", 0, EXTRA, RC_MAYBE_VALUE },
	{ "signal", 0, EXTRA, RC_CARRIED, "SBATCH_SIGNAL" },
	{ "stepmgr", 0, EXTRA, RC_NO_VALUE | RC_CARRIED },
	{ "test-only", 0, EXTRA, RC_NO_VALUE | WHOLE },
	{ "tres-bind", 0, EXTRA, 0, "SBATCH_TRES_BIND" },
	{ "uid", 0, EXTRA, WHOLE },
	{ "usage", 0, EXTRA, RC_NO_VALUE | EARLY },
	{ "verbose", 'v', EXTRA, RC_NO_VALUE | RC_JOB_WIDE | RC_ADDS_UP },
	{ "version", 'V', EXTRA, RC_NO_VALUE | EARLY },
	{ "wait", 'W', EXTRA, RC_NO_VALUE | WHOLE, "SBATCH_WAIT" },
	{ "wait-all-nodes", 0, EXTRA, FIRST, "SBATCH_WAIT_ALL_NODES" },
	{ "wckey", 0, EXTRA, RC_CARRIED, "SBATCH_WCKEY" },
	{ "wrap", 0, EXTRA, EARLY },
	{ NULL, 0, EXTRA },
};

const struct rc_sbatch_option *rc_sbatch_option(const char *name)
{
	const struct rc_sbatch_option *option = rc_sbatch_options;

	while (option->name && strcmp(option->name, name) != 0)
		option++;
	return option;
}

const struct rc_sbatch_option *rc_sbatch_option_for(enum rc_field field)
{
	for (const struct rc_sbatch_option *option = rc_sbatch_options; option->name; option++)
		if (option->field == field)
			return option;
	return NULL;
}

bool rc_rivals_tasks_per_gpu(enum rc_field field)
{
	return field == RC_TASKS_PER_NODE || field == RC_GPUS_PER_TASK ||
	       field == RC_GPUS_PER_SOCKET || field == RC_GRES_PER_TASK ||
	       field == RC_LICENSES_PER_TASK;
}
