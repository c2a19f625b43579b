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

void doubt_if_partial(struct job *job)
{
	const char *lacking = NULL;

	for (size_t i = 0; job->verdict >= IMPOSSIBLE && i < job->reasons.len; i++)
		if (job->reasons.items[i].number >= IMPOSSIBLE &&
		    !(lacking = lacking_for(job->view, job->reasons.items[i].text)))
			return;
	if (!lacking)
		return;
	for (size_t i = 0; i < job->reasons.len; i++)
		job->reasons.items[i].number = rc_min(job->reasons.items[i].number, UNKNOWN);
	job->verdict = UNKNOWN;
	job->rejected = false;
	find(job, UNKNOWN, "but that depends on the cluster's %s, which the record lacks", lacking);
}
