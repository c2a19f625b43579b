/* The manager, and an execution environment for each kind of node. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-glue/publish/publish.h"

/* The standard's words for a required value that is not known. */
#define UNKNOWN_TEXT "UNDEFINEDVALUE"
#define UNKNOWN_U64 "999999999999999999"

struct kind {
	int64_t nodes, full, down;
};

static const char *lowered(struct rc_arena *arena, const char *text)
{
	return text ? rc_lower(rc_format(arena, "%s", text)) : UNKNOWN_TEXT;
}

/* A node that has not reported is taken to be like the others, if those all agree. */
static struct rc_nodes usual_system(const struct rc_cluster *cluster)
{
	struct rc_nodes usual = { 0 };

	rc_each (const struct rc_nodes, group, cluster->nodes) {
		if (!group->arch || !group->os)
			continue;
		if (usual.arch &&
		    (strcmp(usual.arch, group->arch) != 0 || strcmp(usual.os, group->os) != 0))
			return (struct rc_nodes){ 0 };
		usual = *group;
	}
	return usual;
}

static const char *platform_of(struct rc_arena *arena, const char *arch)
{
	if (arch && rc_choice("x86_64", arch) == 0)
		return "amd64";
	return arch && rc_choice("INTEL|i686", arch) >= 0 ? "i386" : lowered(arena, arch);
}

/* A group of nodes in the standard's terms. */
struct model {
	const struct rc_nodes *group;
	const char *id, *platform, *family;
	int64_t megabytes;
	const struct model *first; /* with this ID */
};

/* Its ID is made of what its nodes are, so it lasts as they come and go. */
static struct model model_of(struct publisher *p, const struct rc_nodes *group,
			     const struct rc_nodes *usual)
{
	struct rc_arena *arena = &p->document.arena;
	struct model model = {
		group,
		.platform = platform_of(arena, group->arch ? group->arch : usual->arch),
		.family = lowered(arena, group->os ? group->os : usual->os),
		.megabytes = group->ram_bytes < 0 ? RC_UNSET : group->ram_bytes / MEGABYTE,
	};

	model.id = id_under(arena, p->service->id, "nodes",
			    rc_format(arena, "%s-%s-%" PRId64 "s-%" PRId64 "c-%" PRId64 "MB",
				      model.platform, model.family, rc_max(0, group->sockets),
				      group->cpus, rc_max(0, model.megabytes)));
	return model;
}

static int by_id_then_position(const void *left, const void *right)
{
	const struct model *a = *(struct model *const *)left, *b = *(struct model *const *)right;
	int order = strcmp(a->id, b->id);

	return order ? order : (a > b) - (a < b);
}

/* One for each group. */
static const struct model *list_models(struct publisher *p, const struct rc_cluster *cluster)
{
	const struct rc_nodes *groups = cluster->nodes.items, usual = usual_system(cluster);
	size_t count = cluster->nodes.len;
	struct model *models = rc_alloc(&p->document.arena, count, sizeof *models);
	struct model **sorted = rc_alloc(&p->document.arena, count, sizeof(struct model *));

	for (size_t i = 0; i < count; i++) {
		models[i] = model_of(p, &groups[i], &usual);
		sorted[i] = &models[i];
	}
	qsort(sorted, count, sizeof(struct model *), by_id_then_position);
	for (size_t i = 0; i < count; i++)
		sorted[i]->first = i && strcmp(sorted[i - 1]->id, sorted[i]->id) == 0
					   ? sorted[i - 1]->first
					   : sorted[i];
	return models;
}

/* Returns its place in the document. */
static size_t add_environment(struct publisher *p, const struct model *model)
{
	struct document *document = &p->document;
	struct entity *environment = add_entity(document, ENVIRONMENT, model->id, p->service);

	add_text(document, environment, PLATFORM, model->platform);
	add_number(document, environment, PHYSICAL_CPUS, model->group->sockets);
	add_number(document, environment, LOGICAL_CPUS, model->group->cpus);
	add_number(document, environment, MAIN_MEMORY_SIZE, model->megabytes);
	add_text(document, environment, MAIN_MEMORY_SIZE,
		 model->megabytes < 0 ? UNKNOWN_U64 : NULL);
	add_text(document, environment, OS_FAMILY,
		 strcmp(model->family, "macos") == 0 ? "macosx" : model->family);
	add_text(document, environment, CONNECTIVITY_IN, "undefined");
	add_text(document, environment, CONNECTIVITY_OUT, "undefined");
	add_text(document, environment, ENVIRONMENT_MANAGER, p->manager->id);
	add_text(document, p->manager, MANAGER_RESOURCE, model->id);
	return document->count - 1;
}

/* Returns how many there are. */
static size_t add_environments(struct publisher *p)
{
	struct document *document = &p->document;
	const struct rc_cluster *cluster = &p->census.view->cluster;
	const struct rc_nodes *groups = cluster->nodes.items;
	const struct model *models = list_models(p, cluster);
	size_t first = document->count;
	struct kind *kinds = rc_alloc(&document->arena, first + cluster->nodes.len, sizeof *kinds);

	p->environments = rc_alloc(&document->arena, cluster->nodes.len, sizeof *p->environments);
	for (size_t i = 0; i < cluster->nodes.len; i++)
		p->environments[i] = models[i].first == &models[i]
					     ? add_environment(p, &models[i])
					     : p->environments[models[i].first - models];
	rc_each (const struct run, run, p->census.runs) {
		struct kind *kind = &kinds[p->environments[run->group - groups]];

		kind->nodes += node_count(run);
		if (run->group->down)
			kind->down += node_count(run);
		else if (run->busy && run->busy->cpus && !free_cpus(&p->census, run))
			kind->full += node_count(run);
	}
	for (size_t i = first; i < document->count; i++) {
		add_number(document, document->entities[i], TOTAL_INSTANCES, kinds[i].nodes);
		add_number(document, document->entities[i], USED_INSTANCES,
			   p->census.knows_use ? kinds[i].full : RC_UNSET);
		add_number(document, document->entities[i], UNAVAILABLE_INSTANCES, kinds[i].down);
	}
	return document->count - first;
}

static void add_totals(struct publisher *p)
{
	struct document *document = &p->document;
	struct histogram sizes = { 0 };
	int64_t sockets = 0, cpus = 0, slots = 0;

	rc_each (const struct run, run, p->census.runs) {
		sockets = rc_sum_if_known(sockets, run->group->sockets * node_count(run));
		cpus += run->group->cpus * node_count(run);
		slots += working_cpus(run) * node_count(run);
		add_bar(&document->arena, &sizes, run->group->cpus, node_count(run));
	}
	sort_bars(&sizes);
	add_number(document, p->manager, TOTAL_PHYSICAL_CPUS, sockets);
	add_number(document, p->manager, TOTAL_LOGICAL_CPUS, cpus);
	add_number(document, p->manager, TOTAL_SLOTS, slots);
	add_text(document, p->manager, CPU_DISTRIBUTION, bars_text(&document->arena, &sizes));
}

void describe_resources(struct publisher *p)
{
	struct document *document = &p->document;
	const struct rc_config *config = p->census.view->config;

	p->manager =
		add_entity(document, MANAGER,
			   id_under(&document->arena, p->service->id, "manager", ""), p->service);
	add_text(document, p->manager, OTHER_INFO, SLOT_DEFINITION);
	add_text(document, p->manager, PRODUCT_NAME,
		 rc_is_condor_pool(config) ? "condor" : "slurm");
	add_text(document, p->manager, PRODUCT_VERSION, config->version);
	add_text(document, p->manager, MANAGER_SERVICE, p->service->id);
	add_text(document, p->service, SERVICE_MANAGER, p->manager->id);
	if (!p->census.runs.len)
		return;
	add_totals(p);
	add_text(document, p->manager, HOMOGENEOUS, add_environments(p) == 1 ? "true" : "false");
}
