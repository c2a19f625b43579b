/* A job in one partition: which nodes take it, whether they are enough, and if not, why. */
#include "rc-policy/cluster/cluster.h"

enum { MAX_STEPS = 2000 }; /* of one search for a gap */

/* The nodes that are in both sets. */
static struct rc_spans common(struct rc_arena *arena, struct rc_spans a, struct rc_spans b)
{
	struct rc_spans both = { 0 };

	for (size_t i = 0, j = 0; i < a.len && j < b.len;) {
		rc_add_span(arena, &both, rc_overlap_of(a.items[i], b.items[j]));
		if (a.items[i].end < b.items[j].end)
			i++;
		else
			j++;
	}
	return both;
}

/* A list that cannot be read is Slurm's to refuse. */
static struct rc_spans listed_nodes(const struct trial *trial, const char *list)
{
	struct rc_hosts hosts = { 0 };
	struct rc_spans nodes = { 0 };
	struct rc_error ignored;

	if (list && rc_hosts_add(trial->arena, &hosts, list, 0, &ignored)) {
		rc_hosts_sort(&hosts);
		rc_find_nodes(trial->site->view, trial->arena, hosts, &nodes);
	}
	return nodes;
}

/* Why the class is closed to the job, whatever its amounts; or NULL. */
static const char *why_closed(const struct trial *trial, const struct class *class)
{
	if (!has_class(trial->owners, class))
		return why_shut(trial->arena, class);
	if (!passes(&class->accounts, trial->account))
		return class->accounts.others;
	return passes(&class->partitions, trial->partition) ? NULL : class->partitions.others;
}

void begin_trial(struct trial *trial, const struct rc_partition *partition,
		 const struct rc_request *job)
{
	const struct site *site = trial->site;
	struct rc_spans named = listed_nodes(trial, rc_text(job, RC_NODELIST));
	struct rc_spans excluded = listed_nodes(trial, rc_text(job, RC_EXCLUDE));
	struct rc_range minutes = trial->rules.minutes;

	trial->partition = partition->name;
	trial->rules = rules_in(site->view, partition);
	trial->rules.minutes = minutes;
	trial->rules.gpus_everywhere = true;
	trial->stakes = rc_alloc(trial->arena, site->kind_count, sizeof *trial->stakes);
	for (size_t i = 0; i < site->kind_count; i++) {
		struct rc_spans all = site->kinds[i].nodes,
				wanted = common(trial->arena, all, named);
		struct rc_spans here =
			common(trial->arena, all, rc_members_of(site->view, partition));

		trial->rules.gpus_everywhere &= !here.len || site->kinds[i].node.gpus;
		trial->stakes[i] = (struct stake){
			.is_here = here.len,
			.count = rc_count_nodes(here) -
				 rc_count_nodes(common(trial->arena, here, excluded)),
			.named = wanted.len
					 ? host_name(trial->arena, site->view, wanted.items->first)
					 : NULL,
		};
	}
	trial->open.count = 0;
	for (size_t i = 0; i < trial->owners->count; i++)
		if (!why_closed(trial, trial->owners->classes[i]))
			trial->open.classes[trial->open.count++] = trial->owners->classes[i];
}

bool has_room(const struct trial *trial, const struct rc_request *asked)
{
	struct rc_request job = with_defaults(asked, &trial->rules);
	struct rc_usage usage = rc_usage_asked(&job);
	int64_t nodes = 0, tasks = 0, gpus = 0, most_tasks = 0, most_gpus = 0;

	for (size_t i = 0; i < trial->site->kind_count; i++) {
		const struct hardware *node = &trial->site->kinds[i].node;
		int64_t count = trial->stakes[i].is_barred ? 0 : trial->stakes[i].count;
		int64_t held = count ? tasks_held(&job, node) : 0;

		if (!held || !suits(trial->arena, node, &job))
			continue;
		nodes += count;
		tasks = rc_plus(tasks, rc_times(count, held));
		gpus = rc_plus(gpus, rc_times(count, node->gpus));
		most_tasks = rc_max(most_tasks, held);
		most_gpus = rc_max(most_gpus, node->gpus);
	}
	tasks = rc_min(tasks, rc_times(usage.nodes.most, most_tasks));
	gpus = rc_min(gpus, rc_times(usage.nodes.most, most_gpus));
	return nodes >= usage.nodes.least && tasks >= usage.task_count &&
	       gpus >= rc_number(&job, RC_GPUS);
}

static enum verdict verdict_of(const struct trial *trial, const struct kind *kind,
			       const struct rc_request *job)
{
	struct box box = amounts_on(job, &trial->rules, &kind->node);
	struct choice choice;

	choice.count = 0;
	for (size_t i = 0; i < trial->open.count; i++)
		if (kind->in_class[trial->open.classes[i] - trial->site->policy->classes])
			choice.classes[choice.count++] = trial->open.classes[i];
	return verdict_on(&choice, &box, MAX_STEPS);
}

struct outcome try_job(const struct trial *trial, const struct rc_request *asked)
{
	struct rc_request job = with_defaults(asked, &trial->rules);
	struct outcome outcome = { 0 };

	for (size_t i = 0; i < trial->site->kind_count; i++) {
		const struct kind *kind = &trial->site->kinds[i];
		struct stake *stake = &trial->stakes[i];

		if (!stake->is_here && !stake->named)
			continue;

		enum verdict verdict = verdict_of(trial, kind, &job);
		stake->is_barred = verdict != ADMITTED && !kind->is_free;
		outcome.is_taken |= stake->is_here && verdict == ADMITTED;
		outcome.in_doubt |= stake->is_here && verdict == IN_DOUBT;
		if (stake->is_barred && !outcome.named)
			outcome.named = stake->named;
	}
	outcome.has_room = has_room(trial, asked);
	return outcome;
}

/* The class's smallest node in the partition that holds the job, or else its largest, or NULL. */
static const struct hardware *typical_node(const struct trial *trial, size_t class,
					   const struct rc_request *job)
{
	const struct hardware *node = NULL;

	for (size_t i = 0; i < trial->site->kind_count && !(node && tasks_held(job, node)); i++)
		if (trial->stakes[i].is_here && trial->site->kinds[i].in_class[class])
			node = &trial->site->kinds[i].node;
	return node;
}

static bool has_suitable_node(const struct trial *trial, size_t class, const struct rc_request *job)
{
	for (size_t i = 0; i < trial->site->kind_count; i++)
		if (trial->stakes[i].is_here && trial->site->kinds[i].in_class[class] &&
		    suits(trial->arena, &trial->site->kinds[i].node, job))
			return true;
	return false;
}

/* A default is no objection, as it could have been lowered. */
static void lower(struct box *box, const struct class *class, enum resource r)
{
	box->least[r] = 0;
	box->most[r] = rc_min(box->most[r], class->jobs.box.most[r]);
}

/* Returns the class's objection to the job, or else sets its doubt. */
static const char *opinion_of(const struct trial *trial, size_t index,
			      const struct rc_request *asked, const char **doubt)
{
	const struct class *class = &trial->site->policy->classes[index];
	struct rc_request job = with_defaults(asked, &trial->rules);
	const struct hardware *node = typical_node(trial, index, &job);
	const char *objection = why_closed(trial, class);

	if (objection || !node)
		return objection ? objection
				 : rc_format(trial->arena, ELSEWHERE "%s", trial->partition);

	struct box box = amounts_on(&job, &trial->rules, node);
	if (rc_memory_field(asked) == RC_NO_FIELD) {
		lower(&box, class, RAM);
		lower(&box, class, RAM_PER_CPU);
	}
	if (!rc_has(asked, RC_TIME))
		lower(&box, class, TIME);
	if ((objection = objection_of(trial->arena, class, &box)))
		return objection;
	if (!has_suitable_node(trial, index, &job))
		return UNSUITED;
	*doubt = doubt_of(trial->arena, class, &box);
	return NULL;
}

struct ruling why_not(const struct trial *trial, const struct rc_request *asked, bool is_short)
{
	const struct policy *policy = trial->site->policy;
	struct rc_buf text = { 0 };

	for (size_t i = 0; i < policy->class_count; i++) {
		const char *name = policy->classes[i].name, *doubt = NULL;
		const char *objection = opinion_of(trial, i, asked, &doubt);

		if (doubt && !is_short) {
			rc_buf_free(&text);
			return (struct ruling){ IN_DOUBT,
						rc_format(trial->arena, DOUBT "%s: %s (" ADVICE ")",
							  name, doubt) };
		}
		rc_put_format(&text, "%s%s: %s", i ? "; " : NO_CLASS, name,
			      objection ? objection : TOO_FEW);
	}
	return (struct ruling){ REFUSED, rc_buf_keep(trial->arena, &text) };
}
