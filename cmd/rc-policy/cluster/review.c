/* Warnings about a policy that does not fit its cluster. */
#include "rc-policy/cluster/cluster.h"

static bool has_partition(const struct rc_cluster_index *view, const char *name)
{
	rc_each (const struct rc_partition, partition, view->cluster.partitions)
		if (strcmp(partition->name, name) == 0)
			return true;
	return !view->has_partitions;
}

static void review_class(struct rc_run *run, const struct site *site, const struct rc_list *hosts,
			 size_t index)
{
	const struct class *class = &site->policy->classes[index];
	struct rc_place place = rc_whole_file(site->policy->file);
	const char *path = rc_format(&run->arena, "classes[%zu]", index);
	const char *missing = missing_nodes(&run->arena, &class->nodes, hosts);

	if (missing)
		rc_lose(run, place, path, "the cluster has no node %s", missing);
	for (size_t i = 0; i < class->partitions.names.len; i++)
		if (!has_partition(site->view, class->partitions.names.items[i].text))
			rc_lose(run, place, path, "the cluster has no partition " RC_QUOTED,
				class->partitions.names.items[i].text);
	if (class->accounts.others && site->view->cluster.config.len &&
	    !rc_listed(site->view->config->enforce, "associations"))
		rc_lose(run, place, path,
			"any user can name any account, because AccountingStorageEnforce lacks "
			"associations (set that, or use groups)");
}

static void review_names(struct rc_run *run, const struct site *site, const char *path,
			 const char *kind, const struct rc_list *names, const struct rc_map *known)
{
	struct rc_list missing = { 0 };
	size_t at;

	for (size_t i = 0; i < names->len && known->len; i++)
		if (!rc_map_find(known, names->items[i].text, &at))
			rc_list_add(&run->arena, &missing, names->items[i].text, 0);
	if (missing.len)
		rc_lose(run, rc_whole_file(site->policy->file), path, "the cluster has no %s %s",
			kind, some_of(&run->arena, &missing));
}

static void review_owners(struct rc_run *run, const struct site *site)
{
	const struct policy *policy = site->policy;
	struct rc_map users = { .exact = true }, accounts = { 0 };

	rc_each (const struct rc_association, association, site->view->cluster.associations) {
		if (association->user)
			rc_map_add(&run->arena, &users, association->user);
		if (association->account)
			rc_map_add(&run->arena, &accounts, association->account);
	}
	for (size_t i = 0; i < policy->group_count; i++)
		if (!policy->groups[i].is_unix)
			review_names(run, site,
				     rc_format(&run->arena, "groups.%s", policy->groups[i].name),
				     "user", &policy->groups[i].users, &users);
	for (size_t i = 0; i < policy->class_count; i++)
		review_names(run, site, rc_format(&run->arena, "classes[%zu]", i), "account",
			     &policy->classes[i].accounts.names, &accounts);
}

void review_site(struct rc_run *run, const struct site *site)
{
	const struct rc_hosts *ranges = &site->view->hosts;
	struct rc_list hosts = { 0 };

	for (size_t i = 0; i < ranges->len; i++)
		for (int64_t n = ranges->ranges[i].first; n <= ranges->ranges[i].last; n++)
			rc_list_add(&run->arena, &hosts,
				    host_in(&run->arena, &ranges->ranges[i], n), 0);
	for (size_t i = 0; i < site->policy->class_count; i++)
		review_class(run, site, &hosts, i);
	/* Otherwise jobs need no association. */
	if (rc_listed(site->view->config->enforce, "associations"))
		review_owners(run, site);
}
