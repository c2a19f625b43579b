/* Jobs, from squeue or scontrol.  A task of an array is a job, and a heterogeneous job is one. */
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/scontrol/scontrol.h"
#include "rc-parse/scontrol/text.h"

struct component {
	int64_t job;
	enum rc_job_state state;
	const char *partitions;
};

/* Jobs in any other state have ended, or are ending. */
static const char *const states[RC_JOB_STATE_COUNT] = {
	[RC_RUNNING] = "RUNNING|CONFIGURING|RESIZING|SIGNALING",
	[RC_WAITING] = "PENDING|REQUEUED|REQUEUE_HOLD|REQUEUE_FED|RESV_DEL_HOLD|SPECIAL_EXIT",
	[RC_SUSPENDED] = "SUSPENDED|STOPPED",
};

static void add_component(struct survey *survey, struct component component)
{
	struct notes *notes = survey->notes;
	struct rc_array *all = &notes->components;

	all->items = rc_grow(&survey->arena, all->items, all->len, sizeof component);
	((struct component *)all->items)[all->len++] = component;
}

void read_no_jobs(struct entry *entry)
{
	rc_state_part(&entry->survey->arena, &entry->survey->cluster, RC_JOBS);
}

void read_queued_job(struct entry *entry)
{
	const char *word = entry_value(entry, "JobState|STATE"),
		   *tasks = entry_value(entry, "ArrayTaskId|ARRAY_TASK_ID");
	const char *partitions = entry_value(entry, "Partition"),
		   *range = entry_value(entry, "NumCPUs|CPUS");
	int64_t whole = entry_number(entry, "HetJobId|HET_JOB_ID", 1),
		count = tasks ? count_ids(tasks) : 1, cpus;
	enum rc_job_state state = 0;

	read_no_jobs(entry);
	if (!entry->keys.len)
		return;
	if (!word || !range || !rc_scan_digits(range, &cpus)) {
		entry->failed = !rc_fail(
			entry->err, "this job lacks JobState or NumCPUs: is the text cut off?");
		return;
	}
	while (state < RC_JOB_STATE_COUNT && rc_choice(states[state], word) < 0)
		state++;
	if (state == RC_JOB_STATE_COUNT)
		return;
	if (!partitions) /* it counts in the cluster all the same */
		partitions = "";
	if (count == RC_UNSET)
		rc_warn(entry->survey->run, entry->place, "ArrayTaskId",
			"the list is cut short, so the waiting jobs are not counted (set SLURM_BITSTR_LEN=0)");
	if (count == RC_UNSET || __builtin_mul_overflow(cpus, count, &cpus))
		cpus = RC_UNSET;
	add_jobs(entry->survey, partitions, state, whole > 0 ? 0 : count, cpus);
	if (whole > 0)
		add_component(entry->survey, (struct component){ whole, state,
								 rc_format(&entry->survey->arena,
									   "%s", partitions) });
}

static int by_job(const void *left, const void *right)
{
	const struct component *a = left, *b = right;

	if (a->job != b->job)
		return a->job < b->job ? -1 : 1;
	return strcmp(a->partitions, b->partitions);
}

/* The CPUs have been counted by component.  The job counts once in each partition that it uses. */
void count_heterogeneous_jobs(struct survey *survey)
{
	const struct notes *notes = survey->notes;
	struct component *all = notes->components.items;
	size_t count = notes->components.len;

	if (count)
		qsort(all, count, sizeof *all, by_job);
	for (size_t first = 0, next; first < count; first = next) {
		struct rc_buf partitions = { 0 };
		enum rc_job_state state = all[first].state;

		for (next = first; next < count && all[next].job == all[first].job; next++) {
			state = state < all[next].state ? state : all[next].state;
			if (next == first || by_job(&all[next - 1], &all[next]))
				rc_put_format(&partitions, "%s%s", next > first ? "," : "",
					      all[next].partitions);
		}
		add_jobs(survey, rc_buf_keep(&survey->arena, &partitions), state, 1, 0);
	}
}
