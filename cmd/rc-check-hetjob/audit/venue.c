/* A cluster as each job's owner meets it. */
#include "rc-check-hetjob/audit/audit.h"

void open_venue(struct rc_run *run, const char *file, struct venue *venue)
{
	venue->asker.view = &venue->view;
	load_slurm_cluster(run, file, &venue->view);
	if (!run->stopped)
		prepare_asker(&venue->asker, &venue->view.arena);
}

static struct rc_spans subtract(struct rc_arena *arena, struct rc_spans all, struct rc_spans some)
{
	struct rc_spans rest = { 0 };
	size_t at = 0;

	for (size_t i = 0; i < all.len; i++) {
		struct rc_span span = all.items[i];

		for (; at < some.len && some.items[at].first < span.end; at++) {
			rc_add_span(arena, &rest,
				    (struct rc_span){ span.first, some.items[at].first });
			span.first = rc_max(span.first, some.items[at].end);
			if (span.first > span.end)
				break;
		}
		rc_add_span(arena, &rest, span);
	}
	return rest;
}

struct rc_cluster_index without(const struct rc_cluster_index *view, struct rc_arena *arena,
				struct rc_spans nodes)
{
	struct rc_spans *members = rc_alloc(arena, view->cluster.partitions.len, sizeof *members);

	for (size_t i = 0; i < view->cluster.partitions.len; i++)
		members[i] = subtract(arena, view->members[i], nodes);

	struct rc_cluster_index less = *view;
	less.members = members;
	return less;
}

bool remove_nodes(struct venue *venue, const char *list, struct rc_error *err)
{
	struct rc_cluster_index *view = &venue->view;
	struct rc_hosts hosts = { 0 };
	struct rc_spans nodes;

	if (!rc_hosts_add(&view->arena, &hosts, list, 0, err))
		return false;
	rc_hosts_sort(&hosts);
	if (!rc_find_nodes(view, &view->arena, hosts, &nodes))
		return rc_fail(err, RC_QUOTED " names a node that the cluster lacks", list);
	view->members = without(view, &view->arena, nodes).members;
	return true;
}

/* One pass for all users, where index_associations would take one for each. */
static void index_owners(struct venue *venue)
{
	struct rc_arena *arena = &venue->view.arena;

	rc_take_all(venue->view.shelf);
	venue->asker.own = venue->asker.accounts = (struct rc_list){ 0 };
	index_associations(&venue->asker, arena);

	struct rc_array all = venue->view.cluster.associations;
	venue->own = rc_alloc(arena, all.len + 1, sizeof *venue->own);
	rc_each (const struct rc_association, a, all)
		if (a->user)
			rc_list_add(arena, &venue->own[rc_map_add(arena, &venue->users, a->user)],
				    a->account, a - (const struct rc_association *)all.items);
}

void copy_venue(struct venue *venue, struct venue *copy)
{
	index_owners(venue);
	*copy = *venue;
	copy->view.arena = (struct rc_arena){ 0 };
	copy->view.shelf = NULL;
	copy->asker.view = &copy->view;
}

struct asker asker_for(struct venue *venue, const struct rc_request *request)
{
	if (!request->job)
		return venue->asker;
	if (!venue->own)
		index_owners(venue);

	struct asker asker = venue->asker;
	size_t position = venue->users.len;

	rc_map_find(&venue->users, request->job->user, &position);
	asker.user = request->job->user;
	asker.account = NULL;
	asker.own = venue->own[position];
	return asker;
}
