/* What the cluster record lacks, and so cannot be checked. */
#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/checker.h"
#include "rc-check-hetjob/judge.h"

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

static void warn_of_gaps(struct rc_run *run, const char *name, const struct rc_cluster_index *view)
{
	const struct rc_cluster *cluster = &view->cluster;
	const struct rc_qos *qos = cluster->qos.len ? cluster->qos.items : NULL;
	const char *gaps = rc_format(
		&run->arena, "%s%s%s%s", cluster->config.len ? "" : ", config",
		cluster->nodes.len ? "" : ", nodes", view->has_partitions ? "" : ", partitions",
		cluster->associations.len ||
				(cluster->config.len && !rc_listed(view->config->enforce, "limits"))
			? ""
			: ", associations");

	if (*gaps)
		rc_warn(run, rc_whole_file(name), NULL, "not in the record, so not checked:%s",
			gaps + 1);
	if (!qos && cluster->associations.len && rc_listed(view->config->enforce, "limits"))
		rc_warn(run, rc_whole_file(name), NULL,
			"not in the record, so not checked: qos (add sacctmgr -P show qos)");
	if (qos && !qos->flags.items && rc_listed(view->config->enforce, "limits"))
		rc_warn(run, rc_whole_file(name), NULL,
			"scontrol shows no QOS flags and few limits per user, so those are not checked "
			"(add sacctmgr -P show qos)");
	if (lacks_parents(cluster))
		rc_warn(run, rc_whole_file(name), NULL,
			"no account names its parent, so the limits of parents are not checked "
			"(add ParentName to sacctmgr's format)");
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

/* A record written by hand is taken at its word. */
static bool lost_config(const struct rc_cluster_index *view)
{
	const struct rc_nodes *nodes = view->cluster.nodes.len ? view->cluster.nodes.items : NULL;

	return !view->cluster.config.len && nodes && nodes->cores != RC_UNSET;
}

static void *copy_of(struct rc_arena *arena, const void *items, size_t count, size_t size)
{
	return memcpy(rc_alloc(arena, count, size), items, count * size);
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

/* The configuration says whether memory is shared out at all, and how much a job gets unasked. */
static void assume_free_memory(struct rc_arena *arena, struct rc_cluster_index *view,
			       struct rc_config *config, struct rc_request *request)
{
	size_t count;
	struct rc_request *parts = rc_parts(request, &count);

	if (request->components)
		parts = request->components = copy_of(arena, parts, count, sizeof *parts);
	for (size_t i = 0; i < count; i++)
		if (rc_memory_field(&parts[i]) != RC_NO_FIELD)
			rc_clear(&parts[i], rc_memory_field(&parts[i]));
	config->rules.per_node_bytes = RC_MIB;
	rc_each (struct rc_partition, partition, view->cluster.partitions)
		partition->rules =
			(struct rc_memory_rules){ .cpus_per_gpu = partition->rules.cpus_per_gpu };
}

const char *assume_the_best(struct job *job, struct rc_request *request)
{
	bool lost_qos = rc_lost_qos(job->view);

	if (!lost_qos && !lost_config(job->view))
		return NULL;

	struct rc_cluster_index *view = copy_of(job->arena, job->view, 1, sizeof *view);
	struct rc_config *config = copy_of(job->arena, view->config, 1, sizeof *config);
	struct rc_array *partitions = &view->cluster.partitions;

	partitions->items = copy_of(job->arena, partitions->items, partitions->len,
				    sizeof(struct rc_partition));
	view->config = config;
	job->view = view;
	if (lost_qos)
		assume_generous_qos(job->arena, view, config);
	else
		assume_free_memory(job->arena, view, config, request);
	return lost_qos ? "qos" : "config";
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
			    reach_of(rule, request) >= job->verdict)
				return rule;
		}
	return NULL;
}
