/* The amounts that can be cut and the fields that can be dropped, and what follows from that. */
#include "rc-check-hetjob/suggest/dials.h"

#include "core/text.h"
#include "record/gres.h"

/* In the order of the dials.  Whatever else sbatch is told about a job's nodes is a wish. */
static const struct cut {
	enum rc_field field;
	int64_t drop_loss;
} cuts[] = {
	{ RC_GPUS_PER_TASK, LOSS_NEED },
	{ RC_GPUS_PER_NODE, LOSS_NEED },
	{ RC_GPUS_PER_SOCKET, LOSS_NEED },
	{ RC_GPUS, LOSS_NEED },
	{ RC_GRES, LOSS_NEED },
	{ RC_GRES_PER_TASK, LOSS_NEED },
	{ RC_GRES_PER_SOCKET, LOSS_NEED },
	{ RC_GRES_PER_JOB, LOSS_NEED },
	{ RC_LICENSES, LOSS_NEED },
	{ RC_LICENSES_PER_TASK, LOSS_NEED },
	{ RC_BURST_BUFFER, LOSS_NEED },
	{ RC_RAM },
	{ RC_RAM_PER_CPU },
	{ RC_RAM_PER_NODE },
	{ RC_RAM_PER_GPU, LOSS_NEED },
	{ RC_VCPUS },
	{ RC_VCPUS_PER_GPU, LOSS_NEED },
	{ RC_TASKS_PER_GPU, LOSS_NEED },
	{ RC_TASKS_PER_NODE },
	{ RC_NODES },
	{ RC_TASKS },
	{ RC_TIME },
	{ RC_ARRAY, LOSS_NEED },
	{ RC_GPU_TYPE, LOSS_KIND },
	{ RC_FEATURES, LOSS_KIND },
	{ RC_DISK, 6 * LOSS_CUT },
	{ RC_MAX_NODES },
	{ RC_MIN_CPUS_PER_NODE, 6 * LOSS_CUT },
	{ RC_MIN_TIME, LOSS_WISH },
	{ RC_RESERVATION, LOSS_CUT },
	{ RC_NODELIST, LOSS_CUT },
	{ RC_EXCLUDE, LOSS_CUT },
	{ RC_EXCLUSIVE, LOSS_CUT },
};

static const enum rc_field wishes[] = {
	RC_SOCKETS_PER_NODE,
	RC_CORES_PER_SOCKET,
	RC_THREADS_PER_CORE,
	RC_TASKS_PER_SOCKET,
	RC_TASKS_PER_CORE,
	RC_HINT,
	RC_CORE_SPEC,
	RC_THREAD_SPEC,
	RC_GRES_FLAGS,
	RC_CONTIGUOUS,
	RC_SEGMENT,
	RC_SWITCHES,
	RC_SPREAD,
	RC_DISTRIBUTION,
	RC_OVERCOMMIT,
	RC_BATCH_FEATURES,
	RC_PREFERRED_FEATURES,
};

static int64_t unit_of(enum rc_field field)
{
	enum rc_kind kind = rc_fields[field].kind;

	return kind == RC_BYTES ? RC_MIB : kind == RC_SECONDS ? RC_MINUTE : 1;
}

/* array = first "-" last [":" step] ["%" limit].  Returns what follows the last, or NULL. */
static const char *scan_array(const char *text, int64_t *first, int64_t *last)
{
	text = rc_scan_digits(text, first);
	text = text && *text == '-' ? rc_scan_digits(text + 1, last) : NULL;
	return text && *first <= *last && *last < INT32_MAX && !strchr(text, ',') ? text : NULL;
}

/* What stands for "all" and "unlimited", and for a default: more than any limit in use. */
static int64_t plenty_of(enum rc_field field)
{
	return rc_fields[field].kind == RC_SECONDS ? 366 * 24 * 60 : 64 * RC_MIB;
}

static int64_t top_of(const struct rc_request *part, enum rc_field field)
{
	int64_t first, last;

	if (field == RC_ARRAY && scan_array(rc_text(part, field), &first, &last))
		return last - first + 1;
	if (rc_fields[field].kind > RC_SECONDS)
		return 1;
	return stated_or(rc_divide_up(rc_number(part, field), unit_of(field)), plenty_of(field));
}

void add_dial(const struct job *job, struct dials *dials, struct dial dial)
{
	if (dial.top <= (dial.choices || dial.drop_loss ? 0 : 1))
		return;
	dials->items = rc_grow(job->arena, dials->items, dials->len, sizeof dial);
	dials->items[dials->len++] = dial;
}

/*
 * The memory and time that a job gets by default can be too much, so they are cut by stating them.
 */
static bool can_cut(const struct rc_request *part, enum rc_field field)
{
	return rc_has(part, field) || field == RC_TIME ||
	       (field == RC_RAM_PER_CPU && rc_memory_field(part) == RC_NO_FIELD);
}

void add_edge(struct dial *dial, int64_t level)
{
	size_t i = 0;

	while (i < MAX_EDGES && dial->edges[i] && dial->edges[i] != level)
		i++;
	if (i < MAX_EDGES && level > 0 && level < dial->top)
		dial->edges[i] = level;
}

/* Memory and time have too many levels to bisect cheaply, but mostly end where the cluster does. */
static void find_edges(const struct job *job, struct dial *dial)
{
	const struct component *c = &job->components[dial->part];
	const struct rc_cluster *cluster = &job->view->cluster;

	if (dial->field == RC_RAM_PER_NODE && cluster->nodes.len <= MAX_EDGES)
		rc_each (const struct rc_nodes, node, cluster->nodes)
			add_edge(dial, node->ram_bytes / RC_MIB);
	for (size_t i = 0; dial->field == RC_TIME && i < c->variant_count; i++)
		add_edge(dial, c->variants[i].partition->max_seconds / RC_MINUTE);
}

static void add_cuts(const struct job *job, struct dials *dials, size_t i, struct cut cut)
{
	const struct rc_request *part = part_of(dials->request, i);
	struct dial dial = { cut.field, i, .drop_loss = cut.drop_loss };

	if (!can_cut(part, cut.field))
		return;
	if (rc_fields[cut.field].kind != RC_TALLY) {
		dial.top = top_of(part, cut.field);
		find_edges(job, &dial);
		add_dial(job, dials, dial);
		return;
	}
	/* Backwards, so that dropping an item moves none that is yet to be turned. */
	for (dial.item = rc_items(part, cut.field).len; dial.item-- > 0;) {
		dial.top = rc_items(part, cut.field).items[dial.item].number;
		add_dial(job, dials, dial);
	}
}

struct dials list_dials(const struct job *job, struct rc_request *request)
{
	struct dials dials = { request };

	add_moves(job, &dials);
	dials.moves = dials.len;
	for (size_t i = 0; i < RC_LENGTH(cuts); i++)
		for (size_t part = 0; part < job->count; part++)
			add_cuts(job, &dials, part, cuts[i]);
	for (size_t i = 0; i < RC_LENGTH(wishes); i++)
		for (size_t part = 0; part < job->count; part++)
			if (rc_has(part_of(request, part), wishes[i]))
				add_dial(job, &dials,
					 (struct dial){ wishes[i], part, 0, 1, LOSS_WISH });
	return dials;
}

static void cut_tally(struct rc_arena *arena, struct rc_request *part, const struct dial *dial,
		      int64_t level)
{
	struct rc_list old = rc_items(part, dial->field), tally = { 0 };

	for (size_t i = 0; i < old.len; i++)
		if (i != dial->item || level)
			rc_list_add(arena, &tally, old.items[i].text,
				    i == dial->item ? level : old.items[i].number);
	rc_set_list(arena, part, dial->field, tally);
}

static void cut(struct rc_arena *arena, struct rc_request *part, const struct dial *dial,
		int64_t level)
{
	int64_t first = 0, last;

	if (rc_fields[dial->field].kind == RC_TALLY) {
		cut_tally(arena, part, dial, level);
	} else if (dial->field == RC_ARRAY && level) {
		const char *rest = scan_array(rc_text(part, RC_ARRAY), &first, &last);

		rc_set_text(part, RC_ARRAY,
			    rc_format(arena, "%" PRId64 "-%" PRId64 "%s", first, first + level - 1,
				      rest ? rest : ""));
	} else {
		rc_set_number(part, dial->field, level * unit_of(dial->field));
	}
}

static void move(struct rc_arena *arena, struct rc_request *part, enum rc_field field,
		 const struct choice *choice)
{
	struct rc_list names = { 0 };

	if (!choice->text) {
		rc_set_number(part, field, rc_max(rc_number(part, field), choice->number));
	} else if (rc_is_list(rc_fields[field].kind)) {
		rc_list_add(arena, &names, choice->text, 0);
		rc_set_list(arena, part, field, names);
	} else {
		rc_set_text(part, field, choice->text);
	}
}

/* Keeps a count that was no less than the nodes so. */
static void cover_nodes(struct rc_request *part, const struct rc_request *asked,
			enum rc_field field)
{
	if (rc_has(part, field) && rc_number(asked, field) >= rc_number(asked, RC_NODES))
		rc_set_number(part, field,
			      rc_max(rc_number(part, field), rc_number(part, RC_NODES)));
}

static bool differs(const struct rc_request *a, const struct rc_request *b, enum rc_field field)
{
	return rc_number(a, field) != rc_number(b, field);
}

/* Brings the fields that depend on a changed one into line. */
static void reconcile(struct rc_request *part, const struct rc_request *asked)
{
	cover_nodes(part, asked, RC_TASKS);
	cover_nodes(part, asked, RC_MAX_NODES);
	cover_nodes(part, asked, RC_GPUS);
	if (differs(part, asked, RC_NODES) || differs(part, asked, RC_MAX_NODES))
		rc_clear(part, RC_NODE_COUNTS);
	if (differs(part, asked, RC_TIME) &&
	    rc_number(part, RC_MIN_TIME) > rc_number(part, RC_TIME))
		part->at[RC_MIN_TIME] = part->at[RC_TIME];
	if (rc_has_gpu_count(asked) && !rc_has_gpu_count(part))
		rc_clear(part, RC_GPU_TYPE);
}

/* sbatch gives these to the components that have none, so a request has to say so. */
static void pass_on(struct rc_request *request)
{
	static const enum rc_field fields[] = { RC_ACCOUNT, RC_QOS, RC_TIME, RC_MIN_TIME };
	size_t count;
	struct rc_request *parts = rc_parts(request, &count);

	for (size_t f = 0; f < RC_LENGTH(fields); f++) {
		size_t from = 0;

		while (from < count && !rc_has(&parts[from], fields[f]))
			from++;
		for (size_t i = 0; from < count && i < count; i++)
			if (!rc_has(&parts[i], fields[f]))
				parts[i].at[fields[f]] = parts[from].at[fields[f]];
	}
}

struct rc_request *turn_dials(struct rc_arena *arena, const struct dials *dials,
			      const int64_t *levels)
{
	struct rc_request *request = copy_request(arena, dials->request);
	size_t count;
	struct rc_request *parts = rc_parts(request, &count);

	for (size_t i = dials->moves; i < dials->len; i++)
		if (levels[i] < dials->items[i].top)
			cut(arena, &parts[dials->items[i].part], &dials->items[i], levels[i]);
	for (size_t i = 0; i < dials->moves; i++) {
		const struct dial *dial = &dials->items[i];

		for (size_t part = 0; levels[i] < dial->top && part < count; part++)
			if (dial->part == part || dial->part == EVERY_PART)
				move(arena, &parts[part], dial->field, &dial->choices[levels[i]]);
	}
	for (size_t part = 0; part < count; part++)
		reconcile(&parts[part], part_of(dials->request, part));
	pass_on(request);
	return request;
}

/* Where the job named no amount, or only the most that it could use, a cut is a small matter. */
static int64_t loss_of_cut(const struct rc_request *part, const struct dial *dial, int64_t level)
{
	bool is_vague = part->at[dial->field].state != RC_GIVEN || dial->field == RC_MAX_NODES;
	int64_t share_lost = 100 - rc_times(level, 100) / dial->top;

	return is_vague ? LOSS_CUT + share_lost : LOSS_CUT + 4 * LOSS_CUT * share_lost / 100;
}

int64_t loss_at(const struct dials *dials, const int64_t *levels)
{
	int64_t loss = 0;

	for (size_t i = 0; i < dials->len; i++) {
		const struct dial *dial = &dials->items[i];

		if (levels[i] == dial->top)
			continue;
		if (dial->choices)
			loss += dial->choices[levels[i]].loss;
		else if (levels[i])
			loss += loss_of_cut(part_of(dials->request, dial->part), dial, levels[i]);
		else
			loss += dial->drop_loss;
	}
	return loss;
}
