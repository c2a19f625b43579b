/* The cluster's nodes, sorted into kinds. */
#include <stdio.h>
#include <stdlib.h>

#include "core/text.h"
#include "rc-policy/cluster/cluster.h"
#include "record/gres.h"

struct hardware hardware_of(struct rc_arena *arena, const struct rc_cluster_index *view,
			    const struct rc_nodes *group)
{
	struct hardware node = {
		.cpus = group->cpus,
		.ram_bytes = group->ram_bytes < 0 ? RC_ENDLESS : group->ram_bytes / RC_MIB * RC_MIB,
		.threads = group->threads,
		.unit = rc_selects(view, "CR_CORE") ? group->threads : 1,
		.spare_cpus = rc_max(0, group->spec_cpus),
	};

	if (rc_selects(view, "CR_SOCKET"))
		node.unit = rc_max(group->threads, group->cpus / rc_max(1, group->sockets));
	for (size_t i = 0; i < group->features.len; i++)
		rc_list_add(arena, &node.offers, group->features.items[i].text, 0);
	for (size_t i = 0; i < group->gres.len; i++)
		if (rc_gpu_type(group->gres.items[i].text)) {
			node.gpus = rc_plus(node.gpus, group->gres.items[i].number);
			rc_list_add(arena, &node.offers, group->gres.items[i].text, 0);
		}
	return node;
}

const char *host_name(struct rc_arena *arena, const struct rc_cluster_index *view, int64_t number)
{
	size_t i = 0;

	while (view->starts[i + 1] <= number)
		i++;
	return host_in(arena, &view->hosts.ranges[i],
		       view->hosts.ranges[i].first + number - view->starts[i]);
}

bool suits(struct rc_arena *arena, const struct hardware *node, const struct rc_request *job)
{
	const char *type = rc_text(job, RC_GPU_TYPE), *features = rc_text(job, RC_FEATURES);
	bool any = false, all = true;

	if (type && !rc_is_digit(*type) &&
	    !rc_list_find(&node->offers, rc_format(arena, "gpu:%s", type)))
		return false;
	if (!features || strpbrk(features, "*("))
		return true;

	struct rc_list names = rc_split(arena, features, "&|,[]");
	for (size_t i = 0; i < names.len; i++) {
		bool has = rc_list_find(&node->offers, names.items[i].text);

		any |= has;
		all &= has;
	}
	return all || (any && strpbrk(features, "|["));
}

struct survey {
	struct rc_arena *arena;
	struct site *site;
	struct host_test tests[MAX_RULES];
	struct rc_map keys; /* numbers the kinds */
};

static struct kind *kind_of(struct survey *survey, size_t group, const char *host)
{
	struct site *site = survey->site;
	size_t count = site->policy->class_count, at;
	char key[MAX_RULES + 32];

	for (size_t i = 0; i < count; i++)
		key[i] = site->policy->classes[i].everywhere || has_host(&survey->tests[i], host)
				 ? 'x'
				 : '-';
	snprintf(key + count, sizeof key - count, "%zu", group);
	if (rc_map_find(&survey->keys, key, &at))
		return &site->kinds[at];

	const struct rc_nodes *groups = site->view->cluster.nodes.items;
	struct kind kind = { hardware_of(survey->arena, site->view, &groups[group]),
			     .is_free = !strchr(key, 'x') };
	for (size_t i = 0; i < count; i++)
		kind.in_class[i] = kind.is_free || key[i] == 'x';
	rc_map_add(survey->arena, &survey->keys, rc_copy(survey->arena, key, strlen(key)));
	site->kinds = rc_grow(survey->arena, site->kinds, site->kind_count, sizeof kind);
	site->kinds[site->kind_count] = kind;
	return &site->kinds[site->kind_count++];
}

static void add_range(struct survey *survey, const struct rc_host_range *range, int64_t start)
{
	struct rc_buf name = { 0 };

	for (int64_t n = range->first; n <= range->last; n++, start++) {
		name.len = 0;
		rc_put_format(&name, "%s%.*" PRId64 "%s%c", range->prefix, range->digits, n,
			      range->suffix, '\0');

		struct rc_spans *nodes = &kind_of(survey, range->tag, name.data)->nodes;
		if (nodes->len && nodes->items[nodes->len - 1].end == start)
			nodes->items[nodes->len - 1].end++;
		else
			rc_add_span(survey->arena, nodes, (struct rc_span){ start, start + 1 });
	}
	rc_buf_free(&name);
}

static int by_size(const void *left, const void *right)
{
	const struct kind *a = left, *b = right;
	const int64_t pairs[][2] = { { a->node.cpus, b->node.cpus },
				     { a->node.ram_bytes, b->node.ram_bytes },
				     { a->node.gpus, b->node.gpus },
				     { a->nodes.items->first, b->nodes.items->first } };

	for (size_t i = 0; i < RC_LENGTH(pairs); i++)
		if (pairs[i][0] != pairs[i][1])
			return pairs[i][0] < pairs[i][1] ? -1 : 1;
	return 0;
}

static void add_wall(struct survey *survey, const char *kind, const char *name,
		     const struct rc_limits *limits)
{
	const struct rc_item *wall = rc_list_find(&limits->of[RC_EACH_JOB], "time");
	int64_t cpus = RC_ENDLESS;

	for (int scope = RC_GROUP; scope <= RC_EACH_JOB; scope++) {
		const struct rc_item *limit = rc_list_find(&limits->of[scope], "cpu");

		cpus = limit && limit->number > 0 ? rc_min(cpus, limit->number) : cpus;
	}
	if (cpus < RC_ENDLESS)
		rc_list_add(survey->arena, &survey->site->walls,
			    rc_format(survey->arena, "cpu %s %s", kind, name), cpus);
	if (wall && wall->number >= RC_MINUTE)
		rc_list_add(survey->arena, &survey->site->walls,
			    rc_format(survey->arena, "time %s %s", kind, name),
			    wall->number / RC_MINUTE);
}

static void find_walls(struct survey *survey, const struct rc_cluster_index *view)
{
	const struct rc_qos *own;

	rc_each (const struct rc_qos, qos, view->cluster.qos)
		add_wall(survey, "qos", qos->name, &qos->limits);
	rc_each (const struct rc_partition, partition, view->cluster.partitions)
		if ((own = rc_qos_named(view, partition->qos)))
			add_wall(survey, "partition", partition->name, &own->limits);
	rc_each (const struct rc_association, association, view->cluster.associations)
		if (!association->user)
			add_wall(survey, "account", association->account, &association->limits);
}

const struct site *survey_cluster(struct policy *policy)
{
	const struct rc_cluster_index *view = policy->cluster;

	if (!view || rc_is_condor_pool(view->config) || !view->hosts.len)
		return NULL;

	struct survey survey = { &policy->arena, rc_alloc(&policy->arena, 1, sizeof(struct site)) };
	*survey.site = (struct site){ policy, view };
	for (size_t i = 0; i < policy->class_count; i++)
		survey.tests[i] = host_test_of(survey.arena, &policy->classes[i].nodes);
	for (size_t i = 0; i < view->hosts.len; i++)
		add_range(&survey, &view->hosts.ranges[i], view->starts[i]);
	if (survey.site->kinds)
		qsort(survey.site->kinds, survey.site->kind_count, sizeof(struct kind), by_size);
	if (rc_enforces_limits(view))
		find_walls(&survey, view);
	return survey.site;
}
