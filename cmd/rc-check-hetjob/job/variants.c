/* A component in each of its partitions. */
#include "core/text.h"
#include "rc-check-hetjob/job/findings.h"

enum { MAX_VARIANTS = 256 };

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
	const struct rc_config *config = job->view->config;
	struct variant v = c->asked;

	v.partition = p;
	v.whole_nodes = rc_takes_whole_nodes(&c->request) || p->exclusive ||
			(config->select && rc_choice("linear", config->select) == 0) ||
			(config->jobs_specialize && (rc_has(&c->request, RC_CORE_SPEC) ||
						     rc_has(&c->request, RC_THREAD_SPEC)));
	choose_unit(job, &v);
	return v;
}

/* Where it stands among the component's partitions, or -1. */
static long place_of(const struct job *job, struct rc_list names, const struct rc_partition *p)
{
	const struct rc_item *name = rc_list_find(&names, p->name);

	if (names.len && job->view->has_partitions)
		return name ? name - names.items : -1;
	return job->anywhere || p->is_default || job->view->cluster.partitions.len == 1 ? 0 : -1;
}

static bool check_names(struct job *job, const struct component *c, struct rc_list names)
{
	for (size_t i = 0; i < names.len; i++) {
		bool known = false;

		rc_each (const struct rc_partition, p, job->view->cluster.partitions)
			known |= strcmp(p->name, names.items[i].text) == 0;
		if (!job->view->has_partitions)
			find(job, UNKNOWN, "%s names a partition, and the cluster record has none",
			     called(job, c));
		else if (!known)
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
	struct rc_list names = rc_items(&c->request, RC_PARTITIONS);

	if (!check_names(job, c, names))
		return false;
	c->asked.floor_nodes = RC_ENDLESS;
	rc_each (const struct rc_partition, p, job->view->cluster.partitions)
		if (place_of(job, names, p) >= 0)
			c->asked.floor_nodes = rc_min(c->asked.floor_nodes, p->min_nodes);

	rc_each (const struct rc_partition, p, job->view->cluster.partitions) {
		struct variant v = variant_in(job, c, p);

		if ((v.place = place_of(job, names, p)) >= 0 && !add_account_variants(job, c, v))
			return false;
		if (c->variant_count > MAX_VARIANTS)
			return find(job, UNKNOWN,
				    "%s has more than %d partitions and features to choose from",
				    called(job, c), MAX_VARIANTS);
	}
	return c->variant_count ||
	       find(job, REJECTED, "%s names no partition, and the cluster has no default",
		    called(job, c));
}
