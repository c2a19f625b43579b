/* What the cluster record lacks, and so cannot be checked. */
#include "rc-check-hetjob/checker.h"
#include "rc-check-hetjob/job/findings.h"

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

/* The part that might overturn the reason, or NULL.  A record written by hand is taken at its word.
 */
static const char *lacking_for(const struct rc_cluster_index *view, const char *reason)
{
	const struct rc_nodes *nodes = view->cluster.nodes.len ? view->cluster.nodes.items : NULL;
	bool from_slurm = nodes && nodes->cores != RC_UNSET;

	if (rc_lost_partitions(view))
		return "partitions";
	if (from_slurm && !view->cluster.config.len && strstr(reason, "memory"))
		return "config";
	/* A QOS can lift a partition's bounds, and counts over an association's limits. */
	if (rc_lost_qos(view) && (strstr(reason, " allows ") || strstr(reason, "(MinNodes)")))
		return "qos";
	return NULL;
}

static const char *lacking_part(const struct job *job)
{
	const char *lacking = NULL;

	for (size_t i = 0; job->verdict >= IMPOSSIBLE && i < job->reasons.len; i++)
		if (job->reasons.items[i].number >= IMPOSSIBLE &&
		    !(lacking = lacking_for(job->view, job->reasons.items[i].text)))
			break;
	return lacking;
}

/* An unmodelled rule that might overturn the verdict, in a partition that the job may use. */
static const char *lacking_rule(const struct job *job)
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

void doubt_if_partial(struct job *job)
{
	const char *lacking = lacking_part(job);

	if (!lacking && !(lacking = lacking_rule(job)))
		return;
	for (size_t i = 0; i < job->reasons.len; i++)
		job->reasons.items[i].number = rc_min(job->reasons.items[i].number, UNKNOWN);
	job->verdict = UNKNOWN;
	job->rejected = false;
	find(job, UNKNOWN, "but that depends on the cluster's %s, which the record lacks", lacking);
}
