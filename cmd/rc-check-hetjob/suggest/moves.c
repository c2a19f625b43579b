/* The changes that take nothing from a job: another place to run it in, or more of something. */
#include "core/text.h"
#include "rc-check-hetjob/suggest/dials.h"

enum { MAX_CHOICES = 64, MAX_RAISES = 4 };

static void add_choice(const struct job *job, struct dial *dial, struct choice choice)
{
	for (const struct choice *c = dial->choices; c && c < dial->choices + dial->top; c++)
		if (c->text ? strcmp(c->text, choice.text) == 0 : c->number == choice.number)
			return;
	if (dial->top >= (choice.text ? MAX_CHOICES : MAX_RAISES))
		return;
	dial->choices = rc_grow(job->arena, dial->choices, (size_t)dial->top, sizeof choice);
	dial->choices[dial->top++] = choice;
}

/* The name that was asked for is no move.  If there is none such, the nearest was likely meant. */
static void add_names(const struct job *job, struct dials *dials, struct dial dial,
		      const char *asked)
{
	struct rc_guess guess = { asked };
	int64_t kept = 0;

	for (int64_t i = 0; i < dial.top; i++)
		if (!asked || strcmp(dial.choices[i].text, asked) != 0)
			dial.choices[kept++] = dial.choices[i];
	for (int64_t i = 0; asked && kept == dial.top && i < kept; i++)
		rc_guess_offer(&guess, dial.choices[i].text);
	for (int64_t i = 0; i < kept; i++)
		if (dial.choices[i].text == guess.best)
			dial.choices[i].loss = LOSS_TYPO;
	dial.top = kept;
	add_dial(job, dials, dial);
}

/* What all components have for a field, or NULL. */
static const char *common_text(const struct job *job, struct rc_request *request,
			       enum rc_field field)
{
	const char *text = rc_text(part_of(request, 0), field);

	for (size_t i = 1; text && i < job->count; i++)
		if (!rc_has(part_of(request, i), field) ||
		    strcmp(rc_text(part_of(request, i), field), text) != 0)
			return NULL;
	return text;
}

/* Whether most of the partition's nodes have GPUs. */
static bool is_for_gpus(const struct job *job, const struct rc_partition *p)
{
	const struct rc_cluster_index *view = job->view;
	int64_t with_gpus = 0;

	for (size_t i = 0; i < view->hosts.len; i++)
		if (rc_gres_count(nodes_at(view, i), "gpu") > 0)
			with_gpus += members_at(view, p, i);
	return 2 * with_gpus > rc_count_nodes(rc_members_of(view, p));
}

/* A partition is a worse home if it charges for, or is kept for, what the job does not want. */
static int64_t loss_in(const struct component *c, const struct rc_partition *p, bool for_gpus)
{
	int64_t loss = LOSS_MOVE - p->is_default;

	if (for_gpus && !c->usage.gpus.job.least && !rc_has(&c->request, RC_GRES))
		loss += LOSS_NEED;
	if (p->exclusive && !rc_takes_whole_nodes(&c->request))
		loss += LOSS_WISH;
	if (p->preempt_mode.len && !rc_listed(p->preempt_mode, "off"))
		loss += LOSS_MOVE;
	return loss;
}

static void add_partitions(const struct job *job, struct dials *dials)
{
	const struct rc_partition *all = job->view->cluster.partitions.items;
	size_t count = job->view->has_partitions ? job->view->cluster.partitions.len : 0;
	bool for_gpus[MAX_CHOICES];

	count = (size_t)rc_min((int64_t)count, MAX_CHOICES);
	for (size_t i = 0; i < count; i++)
		for_gpus[i] = is_for_gpus(job, &all[i]);
	for (size_t part = 0; part < job->count; part++) {
		const struct component *c = &job->components[part];
		struct rc_list asked = rc_items(part_of(dials->request, part), RC_PARTITIONS);
		struct dial dial = { RC_PARTITIONS, part };

		for (size_t i = 0; i < count; i++)
			if (!all[i].hidden)
				add_choice(job, &dial,
					   (struct choice){
						   all[i].name,
						   .loss = loss_in(c, &all[i], for_gpus[i]) });
		add_names(job, dials, dial, asked.len == 1 ? asked.items[0].text : NULL);
	}
}

static void add_qos(const struct job *job, struct dial *dial, const char *name)
{
	const struct rc_qos *qos = rc_qos_named(job->view, name);
	bool costs_more = qos && qos->usage_millionths > RC_UNIT_FACTOR;

	add_choice(job, dial, (struct choice){ name, .loss = costs_more ? LOSS_WISH : LOSS_MOVE });
}

/* Those of the user's own associations.  Another account is another payer, and so a larger step. */
static void add_accounting(const struct job *job, struct dials *dials)
{
	const struct rc_association *all = job->view->cluster.associations.items;
	struct dial qos = { RC_QOS, EVERY_PART }, account = { RC_ACCOUNT, EVERY_PART };

	for (size_t i = 0; i < job->asker->own.len; i++) {
		const struct rc_association *a = &all[job->asker->own.items[i].number];

		add_choice(job, &account,
			   (struct choice){ a->account, .loss = LOSS_WISH + !a->is_default });
		add_qos(job, &qos, a->default_qos ? a->default_qos : "normal");
		for (size_t q = 0; q < a->qos.len; q++)
			add_qos(job, &qos, a->qos.items[q].text);
	}
	add_names(job, dials, qos, common_text(job, dials->request, RC_QOS));
	if (account.top > 1 || rc_has(part_of(dials->request, 0), RC_ACCOUNT) ||
	    job->asker->account)
		add_names(job, dials, account, common_text(job, dials->request, RC_ACCOUNT));
}

static void add_feature_typo(const struct job *job, struct dials *dials, size_t part)
{
	struct rc_guess guess = { rc_text(&job->components[part].request, RC_FEATURES) };
	struct dial dial = { RC_FEATURES, part };

	if (!guess.word)
		return;
	rc_each (const struct rc_nodes, node, job->view->cluster.nodes) {
		if (rc_list_find(&node->features, guess.word))
			return;
		for (size_t i = 0; i < node->features.len; i++)
			rc_guess_offer(&guess, node->features.items[i].text);
	}
	if (guess.best)
		add_choice(job, &dial, (struct choice){ guess.best, .loss = LOSS_WISH });
	add_dial(job, dials, dial);
}

static void add_gpu_typo(const struct job *job, struct dials *dials, size_t part)
{
	struct rc_guess guess = { rc_text(part_of(dials->request, part), RC_GPU_TYPE) };
	struct rc_list types =
		guess.word ? gpu_types(job->view, job->arena, NULL) : (struct rc_list){ 0 };
	struct dial dial = { RC_GPU_TYPE, part };

	if (!types.len || rc_list_find(&types, guess.word))
		return;
	for (size_t i = 0; i < types.len; i++)
		rc_guess_offer(&guess, types.items[i].text);
	if (guess.best)
		add_choice(job, &dial, (struct choice){ guess.best, .loss = LOSS_WISH });
	add_dial(job, dials, dial);
}

static void raise_to(const struct job *job, struct dial *dial, int64_t number)
{
	if (number > (dial->field != RC_GPUS))
		add_choice(
			job, dial,
			(struct choice){ NULL, number, LOSS_WISH + rc_min(number, LOSS_WISH - 1) });
}

static int64_t least_under(const struct variant *v, const char *name)
{
	const struct rc_item *limit = rc_qos_limit(v->qos, RC_LEAST, name);

	return limit ? limit->number : 0;
}

/*
 * To the least that its partition and QOS take, and to the nodes that its tasks would fill.  Tasks
 * that follow from its GPUs are stated, as Slurm may count too few CPUs without that.
 */
static void add_raises(const struct job *job, struct dials *dials, size_t part)
{
	const struct component *c = &job->components[part];
	const struct variant *v = c->variants;
	struct dial nodes = { RC_NODES, part }, cpus = { RC_VCPUS, part }, gpus = { RC_GPUS, part };
	struct dial tasks = { RC_TASKS, part };

	if (!c->variant_count)
		return;
	raise_to(job, &nodes, rc_max(v->partition->min_nodes, least_under(v, "node")));
	for (size_t s = 0; s < job->segment_count && rc_has(&c->request, RC_NODES); s++) {
		int64_t tasks_a_node = job->segments[s].node->cpus / rc_max(1, v->task_cpus);

		if (tasks_a_node > 0 && rc_divide_up(v->tasks, tasks_a_node) > c->asked.max_nodes)
			raise_to(job, &nodes, rc_divide_up(v->tasks, tasks_a_node));
	}
	if (!rc_has(&c->request, RC_VCPUS_PER_GPU))
		raise_to(job, &cpus,
			 rc_divide_up(least_under(v, "cpu"), rc_max(1, c->usage.tasks.job.least)));
	if (rc_has(&c->request, RC_GPUS))
		raise_to(job, &gpus, least_under(v, "gres/gpu"));
	if (rc_has(&c->request, RC_GPUS) && !rc_has(&c->request, RC_TASKS))
		raise_to(job, &tasks, c->usage.task_count);
	add_dial(job, dials, tasks);
	add_dial(job, dials, nodes);
	add_dial(job, dials, cpus);
	add_dial(job, dials, gpus);
}

void add_moves(const struct job *job, struct dials *dials)
{
	add_partitions(job, dials);
	add_accounting(job, dials);
	for (size_t part = 0; part < job->count; part++) {
		add_feature_typo(job, dials, part);
		add_gpu_typo(job, dials, part);
		add_raises(job, dials, part);
	}
}
