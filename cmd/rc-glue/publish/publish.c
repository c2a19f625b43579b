/* The service, and a share with its policy for each partition. */
#include "rc-glue/publish/publish.h"

#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"

enum { MAX_PARTITIONS = 1000, MAX_NODE_GROUPS = 20000, MAX_QOS = 1000 };

/* Each partition is measured run by run, and names each kind of node that it has. */
enum { MAX_RUNS = 10000000, MAX_LINKS_MIB = 32 };

static const char *encoded(struct rc_arena *arena, const char *name)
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

static void add_note(struct document *document, struct entity *share, const char *key,
		     int64_t number)
{
	add_text(document, share, OTHER_INFO,
		 rc_format(&document->arena, "%s%" PRId64, key, number));
}

static void add_free_slots(struct document *document, struct entity *share,
			   const struct queue *queue)
{
	const char *spread = bars_text(&document->arena, &queue->free);

	add_number(document, share, FREE_SLOTS, queue->free_slots);
	add_text(document, share, FREE_SLOTS_WITH_DURATION,
		 queue->max_seconds < 0 ? rc_format(&document->arena, "%" PRId64, queue->free_slots)
					: rc_format(&document->arena, "%" PRId64 ":%" PRId64,
						    queue->free_slots, queue->max_seconds));
	add_note(document, share, FREE_SLOTS_ON_ONE_NODE, spread ? queue->free.bars[0].amount : 0);
	if (spread)
		add_text(document, share, OTHER_INFO,
			 rc_format(&document->arena, FREE_SLOT_DISTRIBUTION "%s", spread));
}

/* MaxSlotsPerJob is left out where no node works, as readers take 0 for "not filled in". */
static void add_figures(struct document *document, struct entity *share, const struct queue *queue,
			bool has_nodes)
{
	add_text(document, share, OTHER_INFO, SLOT_DEFINITION);
	add_number(document, share, MAX_WALL_TIME, queue->max_seconds);
	add_number(document, share, MAX_MULTI_SLOT_WALL_TIME,
		   queue->max_slots == 1 ? RC_UNSET : queue->max_seconds);
	add_number(document, share, DEFAULT_WALL_TIME, queue->default_seconds);
	if (queue->max_slots > 0)
		add_number(document, share, MAX_SLOTS_PER_JOB, queue->max_slots);
	if (has_nodes && queue->max_node_slots >= 0)
		add_note(document, share, MAX_SLOTS_ON_ONE_NODE, queue->max_node_slots);
	if (queue->max_nodes > 0)
		add_note(document, share, MAX_NODES_PER_JOB, queue->max_nodes);
	if (queue->max_node_ram_bytes > 0)
		add_note(document, share, MAX_MEMORY_ON_ONE_NODE,
			 queue->max_node_ram_bytes / MEGABYTE);
	if (queue->max_ram_bytes > 0)
		add_number(document, share, MAX_MAIN_MEMORY, queue->max_ram_bytes / MEGABYTE);
	add_job_counts(document, share, &queue->load);
	if (queue->free_slots >= 0)
		add_free_slots(document, share, queue);
	add_number(document, share, USED_SLOTS, queue->used_slots);
	add_number(document, share, REQUESTED_SLOTS, queue->load.cpus[RC_WAITING]);
}

/* LDAP refuses a value that is there already. */
static void add_once(struct document *document, struct entity *entity, enum attribute attribute,
		     const char *text)
{
	const char *known;

	for (size_t at = 0; (known = next_value(entity, attribute, &at));)
		if (strcmp(known, text) == 0)
			return;
	add_text(document, entity, attribute, text);
}

/* The length of the QUEUE in QUEUE=RULE, or 0.  A rule's own "=" come after its ":". */
static size_t queue_length(const char *rule)
{
	size_t len = strcspn(rule, "=:");

	return rule[len] == '=' ? len : 0;
}

static void add_policy(struct publisher *p, const struct entity *share, const char *queue)
{
	struct document *document = &p->document;
	struct entity *policy = add_entity(
		document, POLICY, id_under(&document->arena, share->id, "policy", ""), share);

	for (size_t i = 0; i < p->rules.len; i++) {
		const char *rule = p->rules.items[i].text;
		size_t len = queue_length(rule);

		if (len && (strlen(queue) != len || strncmp(rule, queue, len) != 0))
			continue;
		p->rules.items[i].number = true;
		rule += len + (len > 0);
		add_once(document, policy, RULE, rule);
		if (rc_after_any_case(rule, "VO:"))
			add_once(document, policy, POLICY_USERS, rule + strlen("VO:"));
	}
	if (!value_of(policy, RULE))
		add_text(document, policy, RULE, p->rules.len ? "NONE" : "ALL");
	/* The XML and JSON schemas want a user domain, even where no VO is named. */
	if (!value_of(policy, POLICY_USERS))
		add_text(document, policy, POLICY_USERS, value_of(policy, RULE));
	add_text(document, policy, SCHEME, "basic");
	add_text(document, policy, POLICY_SHARE, share->id);
	add_text(document, policy, POLICY_DOMAIN,
		 encoded(&document->arena, value_of(policy, POLICY_USERS)));
}

static void link_environments(struct publisher *p, struct entity *share, struct rc_array runs,
			      struct rc_arena *scratch)
{
	const struct rc_nodes *groups = p->census.view->cluster.nodes.items;
	bool *linked = rc_alloc(scratch, p->document.count, sizeof *linked);

	rc_each (const struct run, run, runs) {
		size_t at = p->environments[run->group - groups];
		const char *id = p->document.entities[at]->id;

		if (linked[at])
			continue;
		linked[at] = true;
		p->link_bytes += strlen(id);
		add_text(&p->document, share, SHARE_RESOURCE, id);
	}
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
	struct census census = { &scratch, view, p->census.runs, p->census.knows_use };
	struct rc_array runs = runs_of(&census, partition);
	struct queue queue = measure_queue(&census, partition, runs);

	add_text(document, share, NAME, name);
	add_text(document, share, QUEUE, view->has_partitions ? name : NULL);
	add_text(document, share, SERVING_STATE, serving_state(partition));
	add_figures(document, share, &queue, view->cluster.nodes.len);
	link_environments(p, share, runs, &scratch);
	add_text(document, share, SHARE_SERVICE, p->service->id);
	add_text(document, p->service, SERVICE_SHARE, share->id);
	add_policy(p, share, name);
	p->runs += runs.len;
	rc_arena_free(&scratch);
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
			return rc_fail_in(err, "--rule", RC_QUOTED " names no queue of the cluster",
					  p->rules.items[i].text);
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
	if (!take_census(&p->census, err))
		return false;
	add_service(p, &view->cluster);
	describe_resources(p);
	rc_each (const struct rc_partition, partition, view->cluster.partitions) {
		for (const struct rc_partition *other = view->cluster.partitions.items;
		     other < partition; other++)
			if (strcmp(other->name, partition->name) == 0)
				return rc_fail_in(err, "partitions", RC_QUOTED " is there twice",
						  other->name);
		add_share(p, partition);
		if (p->runs > MAX_RUNS || p->link_bytes > MAX_LINKS_MIB * RC_MIB)
			return rc_fail(
				err,
				"the partitions together have more than %d runs of like nodes, or %d MiB of links to them",
				MAX_RUNS, MAX_LINKS_MIB);
	}
	return is_sound(p, err);
}
