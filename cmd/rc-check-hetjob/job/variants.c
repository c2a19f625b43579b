/* A component in each of its partitions. */
#include "core/text.h"
#include "rc-check-hetjob/job/findings.h"

enum { MAX_VARIANTS = 256 };

static bool selects(struct rc_list options, const char *beginning)
{
	for (size_t i = 0; i < options.len; i++)
		if (rc_after_any_case(options.items[i].text, beginning))
			return true;
	return false;
}

/* Where the record does not say, the reading that refuses least, but with memory counted. */
static void choose_unit(const struct job *job, struct variant *v)
{
	struct rc_list options = job->view->config->select_options;

	if (v->partition->select_options.len && !selects(options, "CR_CPU"))
		options = v->partition->select_options;
	v->unit = selects(options, "CR_SOCKET") ? SOCKETS
		  : selects(options, "CR_CORE") ? CORES
						: CPUS;
	v->counts_memory = !options.len || selects(options, "CR_CORE_MEM") ||
			   selects(options, "CR_CPU_MEM") || selects(options, "CR_SOCKET_MEM") ||
			   selects(options, "CR_MEM");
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
