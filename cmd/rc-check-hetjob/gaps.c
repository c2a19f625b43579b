/* What the cluster record lacks, and so cannot be checked. */
#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/checker.h"
#include "rc-check-hetjob/trial.h"

/* Slurm's accounts all descend from root, but sacctmgr does not show how unless it is asked to. */
static bool lacks_parents(const struct rc_cluster *cluster)
{
	bool root = false, others = false, parents = false;

	rc_each (const struct rc_association, a, cluster->associations) {
		*(strcmp(a->account, "root") == 0 ? &root : &others) = true;
		parents |= a->parent != NULL;
	}
	return root && others && !parents;
}

/* scontrol shows each QOS without its flags. */
static bool lost_flags(const struct rc_cluster_index *view)
{
	const struct rc_qos *qos = view->cluster.qos.len ? view->cluster.qos.items : NULL;

	return qos && !qos->flags.items && !is_by_hand(view);
}

static void warn_of_gaps(struct rc_run *run, const char *name, const struct rc_cluster_index *view)
{
	const struct rc_cluster *cluster = &view->cluster;
	bool has_limits = rc_listed(view->config->enforce, "limits");
	const struct {
		bool lacking;
		const char *part, *source;
	} gaps[] = {
		{ !cluster->config.len, "the configuration", "scontrol show config" },
		{ !cluster->nodes.len, "the nodes", "scontrol -a show nodes" },
		{ !view->has_partitions, "the partitions", "scontrol -a show partitions" },
		{ !cluster->associations.len && has_limits, "the associations",
		  "scontrol show assoc_mgr" },
		{ !cluster->qos.len && cluster->associations.len && has_limits, "the QOS",
		  "sacctmgr -P show qos" },
		{ lost_flags(view) && has_limits, "the QOS flags and most limits per user",
		  "sacctmgr -P show qos" },
		{ lacks_parents(cluster), "the parents of accounts",
		  "sacctmgr -P show assoc with ParentName in its format" },
	};

	for (size_t i = 0; i < RC_LENGTH(gaps); i++)
		if (gaps[i].lacking)
			rc_warn(run, rc_whole_file(name), NULL,
				"the record lacks %s, so some checks are left out (add the output of %s)",
				gaps[i].part, gaps[i].source);
}

void load_slurm_cluster(struct rc_run *run, const char *name, struct rc_cluster_index *view)
{
	rc_load_cluster(run, (struct rc_list){ &(struct rc_item){ name, 0 }, 1 }, view);
	if (run->stopped)
		return;
	if (rc_is_condor_pool(view->config))
		rc_tell(run, RC_BAD_INPUT, rc_whole_file(name),
			"this is an HTCondor pool, not a Slurm cluster");
	else
		warn_of_gaps(run, name, view);
}

bool lost_config(const struct rc_cluster_index *view)
{
	return !view->cluster.config.len && !is_by_hand(view);
}

static void *copy_of(struct rc_arena *arena, const void *items, size_t count, size_t size)
{
	return memcpy(rc_alloc(arena, count, size), items, count * size);
}

static void own_copy(struct rc_arena *arena, struct rc_array *array, size_t size)
{
	if (array->len)
		array->items = copy_of(arena, array->items, array->len, size);
}

/* A QOS can lift a partition's bounds, and counts over an association's limits. */
static void assume_generous_qos(struct rc_arena *arena, struct rc_cluster_index *view,
				struct rc_config *config)
{
	struct rc_list enforced = config->enforce;

	config->enforce = (struct rc_list){ 0 };
	for (size_t i = 0; i < enforced.len; i++)
		if (rc_choice("limits|safe", enforced.items[i].text) < 0)
			rc_list_add(arena, &config->enforce, enforced.items[i].text, 0);
	rc_each (struct rc_partition, partition, view->cluster.partitions)
		partition->max_seconds = partition->min_nodes = partition->max_nodes = RC_UNSET;
}

/* DenyOnLimit helps a job that states no time, by giving it no more than its limits allow. */
static void assume_generous_flags(struct rc_arena *arena, struct rc_cluster_index *view)
{
	struct rc_list flags = rc_split(
		arena,
		"PartitionTimeLimit,PartitionMinNodes,PartitionMaxNodes,OverPartQOS,DenyOnLimit",
		",");

	own_copy(arena, &view->cluster.qos, sizeof(struct rc_qos));
	rc_each (struct rc_qos, qos, view->cluster.qos)
		qos->flags = flags;
}

/*
 * The configuration says whether limits are enforced, whether memory is shared out at all, and how
 * much of it a job gets unasked.
 */
static void assume_lax_config(struct rc_cluster_index *view, struct rc_config *config,
			      struct rc_request *request)
{
	size_t count;
	struct rc_request *parts = rc_parts(request, &count);

	for (size_t i = 0; i < count; i++)
		if (rc_memory_field(&parts[i]) != RC_NO_FIELD)
			rc_clear(&parts[i], rc_memory_field(&parts[i]));
	view->cluster.config = (struct rc_array){ config, 1 };
	config->rules.per_node_bytes = RC_MIB;
	rc_each (struct rc_partition, partition, view->cluster.partitions)
		partition->rules =
			(struct rc_memory_rules){ .cpus_per_gpu = partition->rules.cpus_per_gpu };
}

const char *assume_the_best(struct job *job, struct rc_request **request)
{
	bool no_config = lost_config(job->view), no_flags = lost_flags(job->view);
	bool no_qos = rc_lost_qos(job->view) || (no_config && !job->view->cluster.qos.len &&
						 job->view->cluster.associations.len);

	if (!no_config && !no_flags && !no_qos)
		return NULL;

	struct rc_cluster_index *view = copy_of(job->arena, job->view, 1, sizeof *view);
	struct rc_config *config = copy_of(job->arena, view->config, 1, sizeof *config);

	own_copy(job->arena, &view->cluster.partitions, sizeof(struct rc_partition));
	view->config = config;
	job->view = view;
	if (no_qos)
		assume_generous_qos(job->arena, view, config);
	if (no_flags)
		assume_generous_flags(job->arena, view);
	if (no_config)
		assume_lax_config(view, config, *request = copy_request(job->arena, *request));
	return no_config ? "configuration" : no_qos ? "QOS" : "QOS flags";
}

const char *lacking_rule(const struct job *job)
{
	if (job->verdict < STALLS || job->verdict == UNKNOWN || !job->components)
		return NULL;
	rc_each (const struct rc_partition, p, job->view->cluster.partitions)
		for (size_t i = 0; i < p->unmodelled.len * job->count; i++) {
			const struct rc_request *request = &job->components[i % job->count].request;
			const char *rule = p->unmodelled.items[i / job->count].text;
			struct rc_list names = rc_items(request, RC_PARTITIONS);

			if ((!names.len || rc_list_find(&names, p->name)) &&
			    reach_of(rule, p, request) >= job->verdict)
				return rule;
		}
	return NULL;
}
