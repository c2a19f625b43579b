/* A component in each of its partitions. */
#include "core/text.h"
#include "rc-check-hetjob/job/findings.h"

enum { MAX_VARIANTS = 256, MAX_ALTERNATES = 16 /* which also ends a circle of them */ };

static const struct selection {
	const char *name;
	enum unit unit;
	bool counts_memory;
} selections[] = {
	{ "CR_CPU", CPUS, false },       { "CR_CPU_Memory", CPUS, true },
	{ "CR_Core", CORES, false },     { "CR_Core_Memory", CORES, true },
	{ "CR_Socket", SOCKETS, false }, { "CR_Socket_Memory", SOCKETS, true },
	{ "CR_Memory", CPUS, true },
};

static const struct selection *selection_among(struct rc_list options)
{
	for (size_t i = 0; i < options.len; i++)
		for (size_t s = 0; s < RC_LENGTH(selections); s++)
			if (rc_choice(selections[s].name, options.items[i].text) == 0)
				return &selections[s];
	return NULL;
}

/* Where the record does not say, the reading that refuses least, but with memory counted. */
static void choose_unit(const struct job *job, struct variant *v)
{
	const struct selection *site = selection_among(job->view->config->select_options);
	const struct selection *own = selection_among(v->partition->select_options);
	const struct selection *chosen = own && (!site || site->unit != CPUS) ? own : site;

	v->unit = chosen ? chosen->unit : CPUS;
	v->counts_memory = !chosen || chosen->counts_memory;
}

static struct variant variant_in(const struct job *job, const struct component *c,
				 const struct rc_partition *p)
{
	struct variant v = c->asked;

	v.partition = p;
	v.whole_nodes =
		rc_takes_whole_nodes(&c->request) || rc_gives_whole_nodes(job->view, p) ||
		(job->view->config->jobs_specialize &&
		 (rc_has(&c->request, RC_CORE_SPEC) || rc_has(&c->request, RC_THREAD_SPEC)));
	choose_unit(job, &v);
	return v;
}

static const struct rc_partition *partition_named(const struct job *job, const char *name)
{
	rc_each (const struct rc_partition, p, job->view->cluster.partitions)
		if (name && strcmp(p->name, name) == 0)
			return p;
	return NULL;
}

/* A job that names no partition goes to that of its reservation, or else to the default. */
static const char *usual_partition(const struct job *job, const char *reservation)
{
	const struct rc_reservation *r = reservation_named(job, reservation);

	if (r && partition_named(job, r->partition))
		return r->partition;
	rc_each (const struct rc_partition, p, job->view->cluster.partitions)
		if (p->is_default || job->view->cluster.partitions.len == 1)
			return p->name;
	return NULL;
}

/* A partition that is closed passes new jobs along its alternates, to the first that is open. */
static const char *destination(const struct job *job, const char *name)
{
	const struct rc_partition *p = partition_named(job, name);

	for (int hops = 0; p && is_closed(p) && hops < MAX_ALTERNATES; hops++)
		p = partition_named(job, p->alternate);
	return p && !is_closed(p) ? p->name : name;
}

static void add_destination(const struct job *job, struct rc_list *names, const char *name)
{
	if (name)
		rc_list_add(job->arena, names, job->queued ? name : destination(job, name), 0);
}

/* Those in which Slurm tries the component, as far as it and the record name them. */
static struct rc_list partitions_of(const struct job *job, const struct component *c)
{
	const char *text = rc_text(&c->request, RC_RESERVATION);
	struct rc_list reservations = rc_split(job->arena, text ? text : "", ",");
	struct rc_list asked = rc_items(&c->request, RC_PARTITIONS), names = { 0 };

	if (!job->view->has_partitions || (job->anywhere && !asked.len))
		return names;
	for (size_t i = 0; i < asked.len; i++)
		add_destination(job, &names, asked.items[i].text);
	for (size_t i = 0; !asked.len && i < reservations.len && i <= MAX_VARIANTS; i++)
		add_destination(job, &names, usual_partition(job, reservations.items[i].text));
	if (!names.len)
		add_destination(job, &names, usual_partition(job, ""));
	return names;
}

/* Where it stands among them, or -1. */
static long place_of(const struct job *job, struct rc_list names, const struct rc_partition *p)
{
	const struct rc_item *name = rc_list_find(&names, p->name);

	if (names.len)
		return name ? name - names.items : -1;
	return job->anywhere || !job->view->has_partitions ? !p->is_default : -1;
}

static bool check_names(struct job *job, const struct component *c, struct rc_list names)
{
	for (size_t i = 0; i < names.len; i++) {
		if (!job->view->has_partitions)
			find(job, UNKNOWN,
			     "%s names a partition, and the cluster record lists no partitions",
			     called(job, c));
		else if (!partition_named(job, names.items[i].text))
			return find(job,
				    rc_listed(job->view->config->private_data, "partitions")
					    ? UNKNOWN
					    : REJECTED,
				    "%s names partition %.80s, which the cluster lacks",
				    called(job, c), names.items[i].text);
	}
	return true;
}

bool make_variants(struct job *job, struct component *c)
{
	if (!check_names(job, c, rc_items(&c->request, RC_PARTITIONS)))
		return false;

	struct rc_list names = partitions_of(job, c);
	c->asked.floor_nodes = RC_ENDLESS;
	rc_each (const struct rc_partition, p, job->view->cluster.partitions)
		if (place_of(job, names, p) >= 0)
			c->asked.floor_nodes = rc_min(c->asked.floor_nodes, p->min_nodes);

	rc_each (const struct rc_partition, p, job->view->cluster.partitions) {
		struct variant v = variant_in(job, c, p);

		if ((v.place = place_of(job, names, p)) >= 0 && !add_account_variants(job, c, v))
			return false;
		if (c->variant_count > MAX_VARIANTS)
			return find(
				job, UNKNOWN,
				"%s has more than %d combinations of partitions and features, which are too many to be checked",
				called(job, c), MAX_VARIANTS);
	}
	return c->variant_count ||
	       find(job, REJECTED,
		    "%s names no partition, and the cluster has no default partition",
		    called(job, c));
}
