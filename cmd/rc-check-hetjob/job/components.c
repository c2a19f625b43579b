/* From a request to components: the flags that would be written, and what sbatch itself refuses. */
#include <inttypes.h>

#include "carry.h"
#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/job/findings.h"
#include "record/gres.h"

/* For the lists of nodes of all components together. */
enum { MAX_LISTS_MIB = 128, MAX_EXCLUSIONS = 1000000, STEPS_A_RANGE = 8 };

/* As a command line if that can be done, or else as a script, or else a component at a time. */
static bool plan_flags(struct job *job, const struct rc_request *parts, struct rc_error *err)
{
	struct rc_request *copies = rc_alloc(job->arena, job->count, sizeof *copies);
	struct rc_plan plan = {
		job->run, { job->asker->memory }, .parts = copies, .count = job->count
	};
	bool ok = false;

	job->run->muted = true;
	for (int attempt = job->queued ? 2 : 0; attempt < 3 && !ok; attempt++) {
		memcpy(copies, parts, job->count * sizeof *copies);
		for (size_t i = 0; i < job->count; i++)
			rc_keep_first_run(job->run, &copies[i], plan.place);
		plan.style.in_script = attempt > 0;
		plan.count = attempt < 2 ? job->count : 1;
		for (plan.parts = copies, ok = true; ok && plan.parts < copies + job->count;
		     plan.parts += plan.count)
			ok = rc_make_plan(&plan, err);
	}
	job->run->muted = false;
	for (size_t i = 0; i < job->count; i++)
		job->components[i].request = copies[i];
	for (struct component *c = job->components; c < job->components + job->count; c++)
		c->usage = rc_usage_asked(&c->request);
	return ok;
}

static struct resource *resource_named(struct job *job, struct component *c, const char *name)
{
	for (size_t i = 0; i < c->resource_count; i++)
		if (strcmp(c->resources[i].name, name) == 0)
			return &c->resources[i];
	c->resources = rc_grow(job->arena, c->resources, c->resource_count, sizeof *c->resources);
	c->resources[c->resource_count] = (struct resource){ name, gres_label(job->arena, name),
							     .is_gpu = rc_gpu_type(name) };
	return &c->resources[c->resource_count++];
}

static void add_resource(struct job *job, struct component *c, const char *name,
			 enum rc_scope scope, int64_t count)
{
	struct resource *resource = resource_named(job, c, name);
	int64_t *const counts[] = { [RC_PER_JOB] = &resource->per_job,
				    [RC_PER_NODE] = &resource->per_node,
				    [RC_PER_SOCKET] = &resource->per_socket,
				    [RC_PER_TASK] = &resource->per_task };

	*counts[scope] = count;
}

static bool read_resources(struct job *job, struct component *c)
{
	const struct rc_request *request = &c->request;
	const char *type = rc_text(request, RC_GPU_TYPE);
	bool typed = false, untyped = false;

	for (enum rc_scope scope = 0; scope < RC_SCOPE_COUNT; scope++) {
		struct rc_list tally = rc_items(request, rc_scopes[scope].tally);

		if (tally.len > MAX_NEEDS)
			return find(job, UNKNOWN,
				    "%s asks for too many kinds of generic resource to be checked",
				    called(job, c));
		if (rc_has(request, rc_scopes[scope].gpus))
			add_resource(job, c, type ? rc_format(job->arena, "gpu:%s", type) : "gpu",
				     scope, rc_number(request, rc_scopes[scope].gpus));
		for (size_t i = 0; i < tally.len; i++)
			add_resource(job, c, tally.items[i].text, scope, tally.items[i].number);
	}
	if (c->usage.gpus.job.least && !rc_has_gpu_count(request) && !rc_has_gpu_gres(request))
		add_resource(job, c, "gpu", RC_PER_JOB, c->usage.gpus.job.least);
	for (size_t i = 0; i < c->resource_count; i++)
		if ((type = rc_gpu_type(c->resources[i].name)))
			*(*type ? &typed : &untyped) = true;
	if (typed && untyped)
		return find(
			job, REJECTED,
			"%s asks for GPUs both with and without a type, which Slurm does not allow",
			called(job, c));
	if (!typed && !untyped &&
	    (rc_has(request, RC_RAM_PER_GPU) || rc_has(request, RC_VCPUS_PER_GPU)))
		return find(job, REJECTED, "%s asks for %s per GPU, but for no GPU", called(job, c),
			    rc_has(request, RC_RAM_PER_GPU) ? "memory" : "CPUs");
	for (size_t i = 0; (typed || untyped) && i < c->resource_count; i++)
		if (is_share(c->resources[i].name))
			return find(
				job, REJECTED,
				"%s asks for both whole GPUs and %.80s, which Slurm does not allow",
				called(job, c), c->resources[i].name);
	if (rc_has(request, RC_GPUS_PER_SOCKET) && !rc_has(request, RC_SOCKETS_PER_NODE))
		return find(
			job, REJECTED,
			"%s asks for GPUs per socket, but gives no number of sockets (add --sockets-per-node)",
			called(job, c));
	return true;
}

static bool read_node_list(struct job *job, struct component *c, enum rc_field field,
			   struct rc_spans *nodes)
{
	const char *list = rc_text(&c->request, field);
	struct rc_hosts hosts = { 0 };
	struct rc_error err;

	if (!list || !job->view->cluster.nodes.len)
		return true;
	if (strpbrk(list, "/{") || !rc_hosts_add(job->arena, &hosts, list, 0, &err))
		return find(job, UNKNOWN,
			    "the --%s of %s is not a plain list of nodes, so it cannot be checked",
			    rc_fields[field].name, called(job, c));
	if (job->arena->bytes > MAX_LISTS_MIB * RC_MIB)
		return find(job, UNKNOWN, TOO_LARGE);
	job->budget -= STEPS_A_RANGE * (long)hosts.len;
	rc_hosts_sort(&hosts);
	return rc_find_nodes(job->view, job->arena, hosts, nodes) ||
	       find(job, rc_listed(job->view->config->private_data, "nodes") ? UNKNOWN : REJECTED,
		    "the --%s of %s, %.100s, names a node that the cluster lacks",
		    rc_fields[field].name, called(job, c), list);
}

/* With any of these the record is too partial a view to prove anything. */
static bool check_modelled(struct job *job, const struct component *c)
{
	static const enum rc_field beyond[] = { RC_CLUSTERS, RC_NODEFILE };
	/* clang-format off */
	static const enum rc_field modelled[] = {
		RC_RAM_PER_CPU, RC_RAM_PER_GPU, RC_RAM_PER_NODE, RC_VCPUS, RC_VCPUS_PER_GPU,
		RC_TASKS, RC_TASKS_PER_NODE, RC_NODES, RC_MAX_NODES, RC_GPUS, RC_GPUS_PER_NODE,
		RC_GPUS_PER_SOCKET, RC_GPUS_PER_TASK, RC_GPU_TYPE, RC_GPU_RAM, RC_DISK, RC_TIME,
		RC_MIN_TIME, RC_PARTITIONS, RC_ACCOUNT, RC_QOS, RC_EXCLUSIVE, RC_LICENSES,
		RC_LICENSES_PER_TASK, RC_ARRAY, RC_GRES, RC_GRES_PER_JOB, RC_GRES_PER_SOCKET,
		RC_GRES_PER_TASK, RC_GRES_FLAGS, RC_FEATURES, RC_PREFERRED_FEATURES, RC_NODELIST,
		RC_EXCLUDE, RC_CLUSTER_FEATURES, RC_NODE_COUNTS, RC_USE_MIN_NODES, RC_SPREAD,
		RC_DISTRIBUTION, RC_TASKS_PER_SOCKET, RC_TASKS_PER_CORE, RC_TASKS_PER_GPU,
		RC_MIN_CPUS_PER_NODE, RC_SOCKETS_PER_NODE, RC_CORES_PER_SOCKET,
		RC_THREADS_PER_CORE, RC_HINT, RC_OVERSUBSCRIBE, RC_OVERCOMMIT, RC_BURST_BUFFER,
		RC_RESERVATION, RC_CONTIGUOUS, RC_CORE_SPEC, RC_THREAD_SPEC, RC_SEGMENT,
		RC_BATCH_FEATURES, RC_NO_FIELD,
	};
	/* clang-format on */
	enum rc_field unknown = rc_unknown_field(&c->request, RC_PLACEMENT, modelled);

	for (size_t i = 0; i < RC_LENGTH(beyond); i++)
		if (rc_has(&c->request, beyond[i]))
			return find(job, UNKNOWN, "%s uses the field %s, which is not modelled",
				    called(job, c), rc_fields[beyond[i]].name);
	if (rc_lists_tasks(&c->request))
		return find(job, UNKNOWN,
			    "%s has an arbitrary distribution of tasks, which is not modelled",
			    called(job, c));
	if (unknown != RC_NO_FIELD)
		find(job, UNKNOWN, "%s uses the field %s, which is not modelled", called(job, c),
		     rc_fields[unknown].name);
	return true;
}

/* At submission, the nodes that one component lists are excluded from all others. */
static bool exclude_listed(struct job *job)
{
	struct component *all = job->components;
	size_t listed = 0;

	for (size_t i = 0; i < job->count; i++)
		listed += all[i].listed.len;
	if (listed * (job->count - 1) > MAX_EXCLUSIONS)
		return find(job, UNKNOWN, TOO_LARGE);
	for (struct component *c = all; c < all + job->count; c++) {
		for (const struct component *other = all; other < all + job->count; other++) {
			for (size_t i = 0; other != c && i < other->listed.len; i++) {
				struct rc_span span = other->listed.items[i];

				if (!c->list_is_pool && count_within(c->listed, span))
					return find(
						job, REJECTED,
						"components %td and %td list the same node, but components never share a node",
						c - all, other - all);
				rc_add_span(job->arena, &c->excluded, span);
			}
		}
		rc_sort_spans(&c->excluded);
	}
	return true;
}

/* A list of more nodes than the fewest that the component asks for is one to choose from. */
static bool lists_a_pool(const struct component *c)
{
	int64_t nodes = rc_number(&c->request, RC_NODES), tasks = rc_number(&c->request, RC_TASKS);
	int64_t count = rc_count_nodes(c->listed);

	return (nodes && count > nodes) || (tasks && count > tasks);
}

int64_t least_minutes(const struct component *c)
{
	int64_t least = rc_number(&c->request, RC_MIN_TIME), most = rc_number(&c->request, RC_TIME);

	if (!least && !most && rc_has(&c->request, RC_TIME))
		return ENDLESS_MINUTES;
	return rc_divide_up(least ? least : most, RC_MINUTE);
}

bool read_components(struct job *job, struct rc_request *request)
{
	const struct rc_request *parts = rc_parts(request, &job->count);
	const char *scheduler = job->view->config->scheduler;
	struct rc_error err;

	job->queued = request->job && !request->job->history;
	job->components = rc_alloc(job->arena, job->count, sizeof *job->components);
	if (!plan_flags(job, parts, &err))
		return find(job, UNKNOWN,
			    "the job cannot be written for sbatch, so it is not checked (%s: %s)",
			    err.field, err.text);
	for (struct component *c = job->components; c < job->components + job->count; c++)
		if (!check_modelled(job, c))
			return false;
	if (job->count > 1 && scheduler && strstr(scheduler, "builtin"))
		return find(
			job, REJECTED,
			"only the backfill scheduler starts heterogeneous jobs, and this cluster has the %s scheduler",
			scheduler);
	for (struct component *c = job->components; c < job->components + job->count; c++) {
		if (job->count > 1 && rc_has(&c->request, RC_ARRAY))
			return find(job, REJECTED,
				    "Slurm does not allow a heterogeneous job to be an array");
		if (!read_resources(job, c) || !read_node_list(job, c, RC_NODELIST, &c->listed) ||
		    !read_node_list(job, c, RC_EXCLUDE, &c->excluded))
			return false;
		c->list_is_pool = lists_a_pool(c);
		/* The plan has added the count, but sbatch may get the line as it was typed. */
		if (rc_has(&c->request, RC_TASKS) && !rc_has(&parts[c - job->components], RC_TASKS))
			return find(
				job, REJECTED,
				"%s asks for an amount per task, but lacks the --ntasks that sbatch needs for that",
				called(job, c));
		if (!count_tasks_and_nodes(job, c))
			return false;
	}
	return exclude_listed(job);
}
