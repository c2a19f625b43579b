/* What the cluster record lacks, and so cannot be checked. */
#include "rc-check-hetjob/checker.h"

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
