/* The service, and a share for each partition. */
#include "rc-glue/publish/publish.h"

#include <inttypes.h>

#include "core/text.h"
#include "slurm/rules.h"

enum { MAX_PARTITIONS = 1000, MAX_NODE_GROUPS = 20000, MAX_QOS = 1000, MAX_RESERVATIONS = 10000 };

/* Each partition is measured run by run, and names each kind of node that it has. */
enum { MAX_RUNS = 10000000, MAX_LINKS_MIB = 32 };

/* A busy cluster has nearly as many amounts of free memory as it has nodes. */
enum { MAX_MEMORY_BARS = 256 };

const char *encoded(struct rc_arena *arena, const char *name)
{
	struct rc_buf text = { 0 };

	for (; *name; name++)
		rc_put_format(&text, strchr(RC_LETTERS RC_DIGITS "-._", *name) ? "%c" : "%%%02X",
			      (unsigned char)*name);
	return rc_buf_keep(arena, &text);
}

const char *id_under(struct rc_arena *arena, const char *id, const char *kind, const char *name)
{
	return rc_format(arena, "%s:%s%s%s", id, kind, *name ? ":" : "", encoded(arena, name));
}

static void add_job_counts(struct document *document, struct entity *entity,
			   const struct load *load)
{
	static const enum attribute counts[][RC_JOB_STATE_COUNT] = {
		[SERVICE] = { SERVICE_RUNNING_JOBS, SERVICE_WAITING_JOBS, SERVICE_SUSPENDED_JOBS },
		[SHARE] = { RUNNING_JOBS, WAITING_JOBS, SUSPENDED_JOBS },
	};
	int64_t sum = 0;

	for (enum rc_job_state state = 0; state < RC_JOB_STATE_COUNT; state++) {
		add_number(document, entity, counts[entity->class][state], load->jobs[state]);
		sum = rc_sum_if_known(sum, load->jobs[state]);
	}
	add_number(document, entity, entity->class == SHARE ? TOTAL_JOBS : SERVICE_TOTAL_JOBS, sum);
}

static const char *serving_state(const struct rc_partition *partition)
{
	static const char *const states[] = { "production", "queueing", "draining" };
	int state = partition->state ? rc_choice("UP|DOWN|DRAIN", partition->state) : 0;

	return state < 0 ? "closed" : states[state];
}

/* "SLOTS:SECONDS ...": so many are free for a job of that time.  The most come first. */
static const char *durations_text(struct rc_arena *arena, const struct queue *queue)
{
	struct histogram lasting = queue->lasting;
	struct bar none = { queue->max.seconds < 0 ? RC_ENDLESS : queue->max.seconds };
	struct rc_buf text = { 0 };
	int64_t slots = 0;

	if (!lasting.len)
		lasting = (struct histogram){ &none, 1 };
	for (size_t i = 0; i < lasting.len; i++)
		slots += lasting.bars[i].nodes;
	for (size_t i = lasting.len; i-- > 0; slots -= lasting.bars[i].nodes) {
		rc_put_format(&text, "%s%" PRId64, text.len ? " " : "",
			      rc_min(slots, queue->free_slots));
		if (lasting.bars[i].amount < RC_ENDLESS)
			rc_put_format(&text, ":%" PRId64, lasting.bars[i].amount);
	}
	return rc_buf_keep(arena, &text);
}

static void add_free_slots(struct document *document, struct entity *share,
			   const struct queue *queue)
{
	struct rc_arena *arena = &document->arena;
	struct histogram memory = queue->free_memory;

	add_number(document, share, FREE_SLOTS, queue->free_slots);
	add_text(document, share, FREE_SLOTS_WITH_DURATION, durations_text(arena, queue));
	add_number(document, share, FREE_NODE_SLOTS,
		   queue->free.len ? queue->free.bars[0].amount : 0);
	add_text(document, share, FREE_SLOT_DISTRIBUTION, bars_text(arena, &queue->free, false));
	memory.len = memory.len < MAX_MEMORY_BARS ? memory.len : MAX_MEMORY_BARS;
	add_text(document, share, FREE_MEMORY_DISTRIBUTION, bars_text(arena, &memory, true));
}

/* Readers take 0 in the standard's limits for "not filled in", so it is left out of those. */
static void add_limits(struct document *document, struct entity *share, const struct queue *queue)
{
	const struct limits *max = &queue->max, *usual = &queue->usual;
	const struct {
		enum attribute max_name, usual_name;
		int64_t max, usual;
	} rows[] = {
		{ MAX_WALL_TIME, USUAL_WALL_TIME, max->seconds, usual->seconds },
		{ MAX_SLOTS_PER_JOB, USUAL_SLOTS, max->slots, usual->slots },
		{ MAX_MAIN_MEMORY, USUAL_MEMORY, max->megabytes, usual->megabytes },
		{ MAX_NODE_SLOTS, USUAL_NODE_SLOTS, max->node_slots, usual->node_slots },
		{ MAX_NODES, USUAL_NODES, max->nodes, usual->nodes },
		{ MAX_NODE_MEMORY, USUAL_NODE_MEMORY, max->node_megabytes, usual->node_megabytes },
		{ MAX_GPUS, USUAL_GPUS, max->gpus, usual->gpus },
		{ MAX_NODE_GPUS, USUAL_NODE_GPUS, max->node_gpus, usual->node_gpus },
	};

	add_text(document, share, ACCELERATOR_TYPE, max->gpus >= 0 ? "GPU" : NULL);
	for (size_t i = 0; i < RC_LENGTH(rows); i++) {
		bool fits = rows[i].max || !(attributes[rows[i].max_name].traits & LIMIT);

		if (fits)
			add_number(document, share, rows[i].max_name, rows[i].max);
		if (!fits || rows[i].usual != rows[i].max ||
		    (rows[i].usual_name == USUAL_WALL_TIME && queue->qos_limits_time))
			add_number(document, share, rows[i].usual_name, rows[i].usual);
	}
	add_number(document, share, USUAL_SLOT_MINUTES, queue->usual_slot_minutes);
	add_number(document, share, USUAL_LEAST_GPUS, queue->usual_least_gpus);
	add_number(document, share, MAX_MULTI_SLOT_WALL_TIME,
		   max->slots == 1 ? RC_UNSET : max->seconds);
	add_text(document, share, UNLIMITED,
		 queue->knows_limits && max->seconds < 0 ? "WallTime" : NULL);
}

static void add_figures(struct document *document, struct entity *share, const struct queue *queue)
{
	add_text(document, share, SLOT_DEFINITION, ONE_LOGICAL_CPU);
	add_limits(document, share, queue);
	if (queue->unit == RC_ENDLESS)
		add_text(document, share, ALLOCATION_UNIT, "node");
	else if (queue->unit > 1)
		add_number(document, share, ALLOCATION_UNIT, queue->unit);
	add_number(document, share, DEFAULT_WALL_TIME, queue->default_seconds);
	add_job_counts(document, share, &queue->load);
	if (queue->free_slots >= 0)
		add_free_slots(document, share, queue);
	add_number(document, share, USED_SLOTS, queue->used_slots);
	add_number(document, share, REQUESTED_SLOTS, queue->load.cpus[RC_WAITING]);
}

/* What Slurm may add to a job.  Without a default, one that states no memory gets all there is. */
static void add_defaults(struct publisher *p, struct entity *share,
			 const struct rc_partition *partition)
{
	const struct rc_cluster_index *view = p->census.view;
	struct rc_memory_rules rules = rc_memory_rules_in(view, partition);
	const char *enforced = view->config->enforce_part_limits;

	if (enforced && rc_choice("ALL|ANY", enforced) >= 0)
		add_text(&p->document, share, STRICT_LIMITS, enforced);
	if (rules.cpus_per_gpu)
		add_number(&p->document, share, DEFAULT_GPU_SLOTS, rules.cpus_per_gpu);
	if (rules.max_per_cpu_bytes && rules.max_per_cpu_bytes < RC_EIB)
		add_number(&p->document, share, MAX_SLOT_MEMORY,
			   megabytes(rules.max_per_cpu_bytes));
	if (!hands_out_memory(view))
		add_text(&p->document, share, UNALLOCATED, "MainMemory");
	if (!hands_out_memory(view) || p->census.lost_config)
		return;
	if (rules.per_gpu_bytes)
		add_number(&p->document, share, DEFAULT_GPU_MEMORY, megabytes(rules.per_gpu_bytes));
	if (rules.per_cpu_bytes)
		add_number(&p->document, share, DEFAULT_SLOT_MEMORY,
			   megabytes(rules.per_cpu_bytes));
	else if (rules.per_node_bytes)
		add_number(&p->document, share, DEFAULT_NODE_MEMORY,
			   megabytes(rules.per_node_bytes));
	else if (view->config->select_options.len)
		add_text(&p->document, share, DEFAULT_NODE_MEMORY, "all");
}

/* A share's nodes of one environment. */
struct holding {
	bool linked;
	int64_t in_service, reserved, reserved_later;
	int64_t seconds; /* until the first of those later reservations */
};

static void count_holding(struct holding *holding, const struct run *run)
{
	holding->in_service += node_count(run);
	if (run->reserved_cpus) {
		holding->reserved += node_count(run);
	} else if (run->later_seconds < RC_ENDLESS) {
		holding->seconds = holding->reserved_later
					   ? rc_min(holding->seconds, run->later_seconds)
					   : run->later_seconds;
		holding->reserved_later += node_count(run);
	}
}

/* An environment counts the nodes of the whole cluster, so a share that has fewer says so. */
static void link_environment(struct publisher *p, struct entity *share, size_t at,
			     const struct holding *holding)
{
	struct document *document = &p->document;
	const char *id = document->entities[at]->id;

	p->link_bytes += strlen(id);
	add_text(document, share, SHARE_RESOURCE, id);
	if (holding->in_service != p->in_service[at])
		add_text(document, share, SHARE_INSTANCES,
			 rc_format(&document->arena, "%" PRId64 " %s", holding->in_service, id));
	if (holding->reserved)
		add_text(document, share, RESERVED_INSTANCES,
			 rc_format(&document->arena, "%" PRId64 " %s", holding->reserved, id));
	if (holding->reserved_later)
		add_text(document, share, LATER_INSTANCES,
			 rc_format(&document->arena, "%" PRId64 ":%" PRId64 " %s",
				   holding->reserved_later, holding->seconds, id));
}

static void link_environments(struct publisher *p, struct entity *share, struct rc_array runs,
			      struct rc_arena *scratch)
{
	const struct rc_nodes *groups = p->census.view->cluster.nodes.items;
	struct holding *holdings = rc_alloc(scratch, p->document.count, sizeof *holdings);

	rc_each (const struct run, run, runs)
		if (!run->group->down)
			count_holding(&holdings[p->environments[run->group - groups]], run);
	rc_each (const struct run, run, runs) {
		size_t at = p->environments[run->group - groups];

		if (!holdings[at].linked)
			link_environment(p, share, at, &holdings[at]);
		holdings[at].linked = true;
	}
}

/* In GB. */
static int64_t largest_disk(const struct publisher *p, struct rc_array runs)
{
	int64_t bytes = 0;

	rc_each (const struct run, run, runs)
		bytes = rc_max(bytes, most_disk_bytes(p, run->group));
	return bytes < 1000 * MEGABYTE || bytes == RC_ENDLESS ? RC_UNSET : megabytes(bytes) / 1000;
}

static bool is_omitted(struct publisher *p, const struct rc_partition *partition)
{
	bool omitted = false;

	for (size_t i = 0; p->census.view->has_partitions && i < p->omitted.len; i++)
		if (strcmp(p->omitted.items[i].text, partition->name) == 0)
			omitted = (p->omitted.items[i].number = true);
	return omitted;
}

static void add_share(struct publisher *p, const struct rc_partition *partition)
{
	struct document *document = &p->document;
	const struct rc_cluster_index *view = p->census.view;
	const char *name = view->has_partitions ? partition->name : "default";
	struct entity *share =
		add_entity(document, SHARE,
			   id_under(&document->arena, p->service->id, "share", name), p->service);
	struct rc_arena scratch = { 0 };
	struct census census = p->census;
	struct rc_array runs = runs_among(&scratch, census.runs, rc_members_of(view, partition));

	census.arena = &scratch;

	struct queue queue = measure_queue(&census, partition, runs);

	add_text(document, share, NAME, name);
	add_text(document, share, QUEUE, view->has_partitions ? name : NULL);
	add_text(document, share, SERVING_STATE, serving_state(partition));
	if (rc_choice("draining|closed", serving_state(partition)) >= 0)
		add_text(document, share, ALTERNATE, partition->alternate);
	add_figures(document, share, &queue);
	add_number(document, share, USUAL_QUEUES, census.limits_lists ? 1 : RC_UNSET);
	add_number(document, share, MIN_NODES,
		   partition->min_nodes > 1 ? partition->min_nodes : RC_UNSET);
	add_number(document, share, MAX_DISK_SPACE, largest_disk(p, runs));
	add_defaults(p, share, partition);
	add_text(document, share, MEASURED, p->measured);
	link_environments(p, share, runs, &scratch);
	add_text(document, share, SHARE_SERVICE, p->service->id);
	add_text(document, p->service, SERVICE_SHARE, share->id);
	describe_access(p, share, partition, queue.unpublished);
	p->runs += runs.len;
	rc_arena_free(&scratch);
}

static bool add_shares(struct publisher *p, struct rc_error *err)
{
	struct rc_map names = { .exact = true };

	rc_each (const struct rc_partition, partition, p->census.view->cluster.partitions) {
		if (!is_new(&p->document.arena, &names, partition->name))
			return rc_fail_in(err, "partitions", RC_QUOTED " is there twice",
					  partition->name);
		if (!is_omitted(p, partition))
			add_share(p, partition);
		if (p->runs > MAX_RUNS || p->link_bytes > MAX_LINKS_MIB * RC_MIB)
			return rc_fail(
				err,
				"the partitions have over %d ranges of like nodes or %d MiB of links "
				"to them (leave some out with --omit)",
				MAX_RUNS, MAX_LINKS_MIB);
	}
	return true;
}

static void add_service(struct publisher *p, const struct rc_cluster *cluster)
{
	struct document *document = &p->document;
	const char *name = cluster->name ? cluster->name : "";
	struct load load = load_of(cluster, NULL);

	p->service =
		add_entity(document, SERVICE,
			   p->service_id ? p->service_id
					 : id_under(&document->arena, "urn:glue2:ComputingService",
						    encoded(&document->arena, p->site), name),
			   NULL);
	add_text(document, p->service, NAME, p->site);
	add_text(document, p->service, CAPABILITY, "executionmanagement.jobexecution");
	add_text(document, p->service, SERVICE_TYPE, p->service_type ? p->service_type : "CE");
	add_text(document, p->service, QUALITY, "production");
	add_job_counts(document, p->service, &load);
	add_text(document, p->service, SERVICE_DOMAIN, p->site);
}

/* XML can hold neither a control character nor U+FFFE and U+FFFF, and LDAP wants UTF-8. */
static bool is_publishable(const char *text, struct rc_error *err)
{
	size_t len = strlen(text);
	bool ok = rc_utf8_span(text, len) == len && !strstr(text, "\xEF\xBF\xBE") &&
		  !strstr(text, "\xEF\xBF\xBF");

	for (const char *c = text; *c; c++)
		ok &= (unsigned char)*c >= ' ';
	return ok || rc_fail(err,
			     RC_QUOTED
			     " cannot be published: it holds a control character, or is not UTF-8",
			     text);
}

static bool is_sound(const struct publisher *p, struct rc_error *err)
{
	for (size_t i = 0; i < p->document.count; i++)
		for (size_t j = 0; j < p->document.entities[i]->values.len; j++)
			if (!is_publishable(p->document.entities[i]->values.items[j].text, err))
				return false;
	for (size_t i = 0; i < p->rules.len; i++)
		if (!p->rules.items[i].number)
			return rc_fail_in(err, "--rule",
					  RC_QUOTED " names no queue that is published",
					  p->rules.items[i].text);
	for (size_t i = 0; i < p->omitted.len; i++)
		if (!p->omitted.items[i].number)
			return rc_fail_in(err, "--omit", RC_QUOTED " names no queue of the cluster",
					  p->omitted.items[i].text);
	return true;
}

bool describe_cluster(struct publisher *p, const struct rc_cluster_index *view,
		      struct rc_error *err)
{
	p->census = (struct census){ &p->document.arena, view };
	if (!view->has_partitions && !view->cluster.nodes.len)
		return rc_fail(err, "the record has neither nodes nor partitions");
	if (rc_lost_partitions(view))
		return rc_fail(
			err,
			"the record lacks the cluster's partitions (make it with rc-snapshot)");
	if (view->cluster.partitions.len > MAX_PARTITIONS ||
	    view->cluster.nodes.len > MAX_NODE_GROUPS || view->cluster.qos.len > MAX_QOS)
		return rc_fail(
			err, "the record has more than %d partitions, %d groups of nodes or %d QOS",
			MAX_PARTITIONS, MAX_NODE_GROUPS, MAX_QOS);
	if (view->cluster.reservations.len > MAX_RESERVATIONS)
		return rc_fail(err, "the record has more than %d reservations", MAX_RESERVATIONS);
	if (!take_census(&p->census, err))
		return false;
	add_service(p, &view->cluster);
	describe_resources(p);
	if (!add_shares(p, err))
		return false;
	describe_endpoints(p);
	return is_sound(p, err);
}
