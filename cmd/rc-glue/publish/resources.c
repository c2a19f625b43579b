/* The manager, and an execution environment for each kind of node. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-glue/publish/publish.h"
#include "record/gres.h"
#include "record/usage.h"

/* The standard's words for a required value that is not known. */
#define UNKNOWN_TEXT "UNDEFINEDVALUE"
#define UNKNOWN_U64 "999999999999999999"

struct kind {
	int64_t nodes, full, down;
	struct rc_range disk_bytes;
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
	const char *id, *platform, *family, *gpu_models;
	int64_t megabytes;
	const struct model *first; /* with this ID */
};

/* "MODEL:COUNT,...", or NULL if none has a name. */
static const char *gpu_models_of(struct rc_arena *arena, const struct rc_nodes *group)
{
	struct rc_buf text = { 0 };

	for (size_t i = 0; i < group->gres.len; i++) {
		const char *type = rc_gpu_type(group->gres.items[i].text);

		if (type && *type)
			rc_put_format(&text, "%s%s:%" PRId64, text.len ? "," : "", type,
				      group->gres.items[i].number);
	}
	return rc_buf_keep_any(arena, &text);
}

/* What most nodes lack.  HTCondor's disk is what happens to be free, and so makes no ID. */
static const char *special_traits(struct publisher *p, const struct model *model)
{
	const struct rc_nodes *group = model->group;
	const struct rc_item traits[] = {
		{ "MB.disk",
		  rc_is_condor_pool(p->census.view->config) ? 0 : megabytes(group->disk_bytes) },
		{ "c.slot", group->job_cpus },
		{ "MB.slot", megabytes(group->job_ram_bytes) },
		{ "gpu.slot", group->job_gpus },
		{ "gpu", gpus_of(group) },
	};
	struct rc_buf text = { 0 };

	for (size_t i = 0; i < RC_LENGTH(traits); i++)
		if (traits[i].number > 0)
			rc_put_format(&text, "-%" PRId64 "%s", traits[i].number, traits[i].text);
	if (model->gpu_models)
		rc_put_format(&text, "-%s", model->gpu_models);
	return rc_buf_keep(&p->document.arena, &text);
}

/* Its ID is made of what its nodes are, so it lasts as they come and go. */
static struct model model_of(struct publisher *p, const struct rc_nodes *group,
			     const struct rc_nodes *usual)
{
	struct rc_arena *arena = &p->document.arena;
	struct model model = {
		group,
		.platform = platform_of(arena, group->arch ? group->arch : usual->arch),
		.family = lowered(arena, group->os ? group->os : usual->os),
		.gpu_models = gpu_models_of(arena, group),
		.megabytes = megabytes(group->ram_bytes),
	};

	model.id = id_under(arena, p->service->id, "nodes",
			    rc_format(arena, "%s-%s-%" PRId64 "s-%" PRId64 "c-%" PRId64 "MB%s",
				      model.platform, model.family, rc_max(0, group->sockets),
				      group->cpus, rc_max(0, model.megabytes),
				      special_traits(p, &model)));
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
	add_number(document, environment, MAX_NODE_SLOTS, model->group->job_cpus);
	add_number(document, environment, MAX_NODE_MEMORY, megabytes(model->group->job_ram_bytes));
	add_number(document, environment, MAX_NODE_GPUS, model->group->job_gpus);
	add_text(document, environment, ACCELERATOR_TYPE, gpus_of(model->group) ? "GPU" : NULL);
	add_number(document, environment, GPUS, gpus_of(model->group));
	add_text(document, environment, GPU_MODELS, model->gpu_models);
	add_text(document, environment, ENVIRONMENT_MANAGER, p->manager->id);
	add_text(document, p->manager, MANAGER_RESOURCE, model->id);
	return document->count - 1;
}

int64_t most_disk_bytes(const struct publisher *p, const struct rc_nodes *group)
{
	if (group->disk_bytes < 0)
		return RC_ENDLESS;
	return rc_is_condor_pool(p->census.view->config)
		       ? rc_plus(group->disk_bytes, group->disk_bytes / RC_POOL_DISK_STEPS)
		       : group->disk_bytes;
}

static void count_run(const struct publisher *p, const struct run *run, struct kind *kind)
{
	int64_t disk_bytes = run->group->disk_bytes;

	kind->disk_bytes.least =
		kind->nodes ? rc_min(kind->disk_bytes.least, disk_bytes) : disk_bytes;
	kind->disk_bytes.most = rc_max(kind->disk_bytes.most, most_disk_bytes(p, run->group));
	kind->nodes += node_count(run);
	if (run->group->down)
		kind->down += node_count(run);
	else if (run->busy && run->busy->cpus && !free_cpus(&p->census, run).most)
		kind->full += node_count(run);
}

static void add_counts(struct publisher *p, struct entity *environment, const struct kind *kind)
{
	struct document *document = &p->document;

	add_number(document, environment, TOTAL_INSTANCES, kind->nodes);
	add_number(document, environment, USED_INSTANCES,
		   p->census.knows_use ? kind->full : RC_UNSET);
	add_number(document, environment, UNAVAILABLE_INSTANCES, kind->down);
	add_number(document, environment, MIN_SCRATCH, megabytes(kind->disk_bytes.least));
	if (kind->disk_bytes.most < RC_ENDLESS)
		add_number(document, environment, MAX_SCRATCH, megabytes(kind->disk_bytes.most));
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
	rc_each (const struct run, run, p->census.runs)
		count_run(p, run, &kinds[p->environments[run->group - groups]]);
	p->in_service = rc_alloc(&document->arena, document->count, sizeof *p->in_service);
	for (size_t i = first; i < document->count; i++) {
		add_counts(p, document->entities[i], &kinds[i]);
		p->in_service[i] = kinds[i].nodes - kinds[i].down;
	}
	return document->count - first;
}

static void add_totals(struct publisher *p)
{
	struct document *document = &p->document;
	struct histogram sizes = { 0 };
	int64_t sockets = 0, cpus = 0, slots = 0, gpus = 0;
	bool any_closed = rc_is_condor_pool(p->census.view->config);

	rc_each (const struct run, run, p->census.runs) {
		sockets = rc_sum_if_known(sockets, run->group->sockets * node_count(run));
		cpus += run->group->cpus * node_count(run);
		slots += working_cpus(run) * node_count(run);
		add_bar(&document->arena, &sizes,
			(struct bar){ run->group->cpus, node_count(run) });
		gpus = rc_plus(gpus, rc_times(gpus_of(run->group), node_count(run)));
		any_closed |= run->group->down || run->group->reserved;
	}
	sort_bars(&sizes);
	add_number(document, p->manager, TOTAL_PHYSICAL_CPUS, sockets);
	add_number(document, p->manager, TOTAL_LOGICAL_CPUS, cpus);
	add_number(document, p->manager, TOTAL_SLOTS,
		   any_closed && !p->census.knows_use ? RC_UNSET : slots);
	add_text(document, p->manager, ACCELERATOR_TYPE, gpus ? "GPU" : NULL);
	add_number(document, p->manager, TOTAL_GPUS, gpus);
	add_text(document, p->manager, CPU_DISTRIBUTION,
		 bars_text(&document->arena, &sizes, false));
}

void describe_resources(struct publisher *p)
{
	struct document *document = &p->document;
	const struct rc_config *config = p->census.view->config;

	p->manager =
		add_entity(document, MANAGER,
			   id_under(&document->arena, p->service->id, "manager", ""), p->service);
	add_text(document, p->manager, SLOT_DEFINITION, ONE_LOGICAL_CPU);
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
