/* A job in all its partitions. */
#include "core/text.h"
#include "rc-policy/cluster/cluster.h"
#include "rc-policy/job.h"
#include "slurm/plan.h"

const struct rc_request *as_for_sbatch(struct rc_run *run, const struct rc_request *parts,
				       size_t count)
{
	struct rc_request *copies = rc_alloc(&run->arena, count, sizeof *copies);
	struct rc_error ignored;

	for (size_t i = 0; i < count; i++) {
		for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
			if (parts[i].at[field].state == RC_EXPR)
				return NULL;
		copies[i] = in_run(&parts[i], FIRST_RUN);
	}
	if (!rc_plan_memory(&(struct rc_plan){ run, .parts = copies, .count = count }, &ignored))
		return NULL;
	for (size_t i = 0; i < count; i++) {
		enum rc_field field = rc_memory_field(&copies[i]);
		int64_t bytes = field == RC_NO_FIELD ? 0 : rc_number(&copies[i], field);

		if (bytes)
			rc_set_number(&copies[i], field,
				      rc_times(rc_divide_up(bytes, RC_MIB), RC_MIB));
	}
	return copies;
}

/* Slurm gives a job with a reservation that one's partition. */
static const char *usual_partition(const struct rc_cluster *cluster, const struct rc_request *job)
{
	const char *wanted = rc_text(job, RC_RESERVATION);

	rc_each (const struct rc_reservation, reservation, cluster->reservations)
		if (wanted && reservation->partition && strcmp(reservation->name, wanted) == 0)
			return reservation->partition;
	rc_each (const struct rc_partition, partition, cluster->partitions)
		if (partition->is_default || cluster->partitions.len == 1)
			return partition->name;
	return "";
}

/* Those that the job names or will be given, each numbered by its place in the record. */
static struct rc_list partitions_of(struct rc_arena *arena, const struct rc_cluster_index *view,
				    const struct rc_request *job)
{
	const struct rc_partition *all = view->cluster.partitions.items;
	struct rc_list names = rc_items(job, RC_PARTITIONS), found = { 0 };

	if (!names.len || !view->has_partitions) {
		names = (struct rc_list){ 0 };
		rc_list_add(arena, &names, usual_partition(&view->cluster, job), 0);
	}
	for (size_t i = 0; i < names.len; i++)
		rc_each (const struct rc_partition, partition, view->cluster.partitions)
			if (strcmp(partition->name, names.items[i].text) == 0)
				rc_list_add(arena, &found, partition->name, partition - all);
	return found;
}

/* A job in several partitions may get the default time of any. */
static struct rc_range default_minutes(const struct rc_partition *all, struct rc_list partitions)
{
	struct rc_range range = { RC_ENDLESS, 0 };

	for (size_t i = 0; i < partitions.len; i++) {
		const struct rc_partition *partition = &all[partitions.items[i].number];
		int64_t seconds = partition->default_seconds >= 0 ? partition->default_seconds
								  : partition->max_seconds;
		int64_t minutes = seconds < 0 || seconds == RC_ENDLESS
					  ? RC_ENDLESS
					  : rc_divide_up(seconds, RC_MINUTE);

		range = (struct rc_range){ rc_min(range.least, minutes),
					   rc_max(range.most, minutes) };
	}
	return range;
}

/* A job waits for ever if its range of nodes goes beyond its partition's. */
static struct rc_range allowed_nodes(const struct rc_partition *all, struct rc_list partitions)
{
	struct rc_range range = { RC_ENDLESS, RC_ENDLESS };

	for (size_t i = 0; i < partitions.len; i++) {
		const struct rc_partition *partition = &all[partitions.items[i].number];

		range.least = rc_min(range.least, partition->min_nodes);
		if (partition->max_nodes > 0)
			range.most = rc_min(range.most, partition->max_nodes);
	}
	return range;
}

static void find_account(struct trial *trial, const struct rc_request *job)
{
	const char *user = trial->site->policy->user, *qos = rc_text(job, RC_QOS);

	trial->account = account_of(trial->arena, job);
	trial->qos = qos ? rc_lower(rc_copy(trial->arena, qos, strlen(qos))) : NULL;
	rc_each (const struct rc_association, own, trial->site->view->cluster.associations) {
		if (!user || !own->user || strcmp(own->user, user) != 0 ||
		    (trial->account ? strcmp(own->account, trial->account) != 0 : !own->is_default))
			continue;
		trial->account = own->account;
		trial->qos = trial->qos ? trial->qos : own->default_qos;
		return;
	}
}

/* As options of sbatch, or NULL if there are none. */
static const char *describe(struct rc_arena *arena, const struct changes *changes)
{
	const char *range = changes->max_nodes > changes->nodes
				    ? rc_format(arena, "-%" PRId64 "%s", changes->max_nodes,
						changes->use_min_nodes ? " --use-min-nodes" : "")
				    : "";
	const struct {
		const char *option, *unit;
		int64_t value;
	} all[] = { { "nodes", range, changes->nodes },
		    { "ntasks-per-node", "", changes->node_tasks },
		    { "gpus-per-node", "", changes->node_gpus },
		    { "mem", "M", changes->node_mib },
		    { "mem-per-cpu", "M", changes->cpu_mib },
		    { "time", "", changes->minutes } };
	const char *text = NULL;

	for (size_t i = 0; i < RC_LENGTH(all); i++)
		if (all[i].value)
			text = rc_format(arena, "%s%s--%s=%" PRId64 "%s", text ? text : FITTED,
					 text ? " " : "", all[i].option, all[i].value, all[i].unit);
	return text;
}

/* The first partition that takes the job as it is decides its shape, or else the first that can. */
static struct ruling judge_in(struct trial *trial, struct rc_list partitions,
			      const struct rc_request *job, struct changes *chosen)
{
	const struct rc_partition *all = trial->site->view->cluster.partitions.items;
	struct ruling best = { 0 };

	trial->rules.minutes = default_minutes(all, partitions);
	trial->nodes = allowed_nodes(all, partitions);
	for (size_t i = 0; i < partitions.len && (!i || best.reason); i++) {
		struct changes changes;

		begin_trial(trial, &all[partitions.items[i].number], job);

		struct ruling ruling = fit(trial, job, &changes);
		if (ruling.verdict == ADMITTED)
			ruling.reason = describe(trial->arena, &changes);
		if (!i || !ruling.reason ||
		    (ruling.verdict == ADMITTED && best.verdict != ADMITTED)) {
			best = ruling;
			*chosen = changes;
		}
	}
	return best;
}

bool record_settles(struct rc_arena *arena, const struct site *site, const struct rc_request *job)
{
	const struct rc_config *config = site->view->config;

	return partitions_of(arena, site->view, job).len &&
	       (!sets_cores_aside(job) || config->jobs_specialize ||
		config->scheduler_options.items);
}

struct ruling judge_on_cluster(struct rc_arena *arena, const struct site *site,
			       const struct choice *owners, const struct rc_request *written,
			       struct rc_request *request)
{
	struct trial trial = { arena, site, .owners = owners };
	struct rc_list partitions = partitions_of(arena, site->view, written);
	struct changes changes = { 0 };
	struct rc_request job = *written;

	if (!site->view->config->jobs_specialize) {
		rc_clear(&job, RC_CORE_SPEC);
		rc_clear(&job, RC_THREAD_SPEC);
	}
	find_account(&trial, &job);

	struct ruling ruling = judge_in(&trial, partitions, &job, &changes);
	if (ruling.verdict == ADMITTED)
		apply_changes(trial.arena, request, &changes);
	return ruling;
}
