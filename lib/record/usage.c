#include "record/usage.h"

#include "record/gres.h"
#include "record/hostlist.h"

const enum rc_field rc_counted_fields[] = {
	RC_RAM,
	RC_RAM_PER_CPU,
	RC_RAM_PER_GPU,
	RC_RAM_PER_NODE,
	RC_RETRY_RAM,
	RC_VCPUS,
	RC_VCPUS_PER_GPU,
	RC_TASKS,
	RC_TASKS_PER_NODE,
	RC_TASKS_PER_GPU,
	RC_NODES,
	RC_MAX_NODES,
	RC_NODE_COUNTS,
	RC_NODELIST,
	RC_NODEFILE,
	RC_DISTRIBUTION,
	RC_GPUS,
	RC_GPUS_PER_NODE,
	RC_GPUS_PER_SOCKET,
	RC_GPUS_PER_TASK,
	RC_GRES,
	RC_GRES_PER_JOB,
	RC_GRES_PER_SOCKET,
	RC_GRES_PER_TASK,
	RC_MIN_CPUS_PER_NODE,
	RC_SOCKETS_PER_NODE,
	RC_CORES_PER_SOCKET,
	RC_THREADS_PER_CORE,
	RC_EXCLUSIVE,
	RC_CORE_SPEC,
	RC_THREAD_SPEC,
	RC_OVERCOMMIT,
	RC_NO_FIELD,
};

static const struct rc_range any_count = { 1, RC_ENDLESS };

static struct rc_range just(int64_t number)
{
	return (struct rc_range){ number, number };
}

static struct rc_range times(struct rc_range a, struct rc_range b)
{
	return (struct rc_range){ rc_times(a.least, b.least), rc_times(a.most, b.most) };
}

static struct rc_range at_least(struct rc_range range, int64_t least)
{
	return (struct rc_range){ rc_max(range.least, least), rc_max(range.most, least) };
}

static struct rc_range at_most(struct rc_range range, int64_t most)
{
	return (struct rc_range){ rc_min(range.least, most), rc_min(range.most, most) };
}

struct rc_range rc_range_of(const struct rc_request *request, enum rc_field field)
{
	int64_t number = rc_number(request, field);
	enum rc_field retry = field == RC_RAM_PER_NODE ? RC_RETRY_RAM
			      : field == RC_DISK       ? RC_RETRY_DISK
						       : RC_NO_FIELD;

	if (rc_has(request, field) && !number)
		return (struct rc_range){ 0, RC_ENDLESS };
	if (retry == RC_NO_FIELD)
		return just(number);
	return (struct rc_range){ number, rc_max(number, rc_range_of(request, retry).most) };
}

/* The same for a count that is at least one if it is there at all. */
static struct rc_range count_of(const struct rc_request *request, enum rc_field field)
{
	return at_least(rc_range_of(request, field), rc_has(request, field));
}

static struct rc_share on_each(struct rc_range amount, struct rc_range nodes)
{
	return (struct rc_share){ times(amount, nodes), amount, amount.least };
}

static struct rc_share scaled(struct rc_share share, struct rc_range factor)
{
	return (struct rc_share){ times(share.job, factor), times(share.node, factor),
				  rc_times(share.floor, factor.least) };
}

/* Every node takes at least one of the total, and at most the cap. */
static struct rc_share spread(struct rc_range total, struct rc_range nodes, int64_t cap)
{
	int64_t most = total.most == RC_ENDLESS ? RC_ENDLESS : total.most - nodes.least + 1;
	struct rc_range node = { rc_divide_up(total.least, nodes.most), rc_max(1, most) };

	node = at_most(node, cap);
	return (struct rc_share){ total, node,
				  rc_max(total.least > 0,
					 total.least - rc_times(nodes.most - 1, node.most)) };
}

/* Each node has the larger of two amounts, and the two may peak on different nodes. */
static struct rc_share larger(struct rc_share a, struct rc_share b, struct rc_range nodes)
{
	if (b.node.most <= a.floor || a.node.most <= b.floor)
		return b.node.most <= a.floor ? a : b;

	int64_t node_most = rc_max(a.node.most, b.node.most);
	return (struct rc_share){
		{ rc_max(a.job.least, b.job.least),
		  rc_min(rc_plus(a.job.most, b.job.most), rc_times(nodes.most, node_most)) },
		{ rc_max(a.node.least, b.node.least), node_most },
		rc_max(a.floor, b.floor),
	};
}

/* The GPUs asked for in one scope, be they of one type or of several. */
static struct rc_range gpus_in(const struct rc_request *request, enum rc_scope scope)
{
	struct rc_list tally = rc_items(request, rc_scopes[scope].tally);
	int64_t sum = 0;

	for (size_t i = 0; i < tally.len; i++)
		if (rc_gpu_type(tally.items[i].text))
			sum = rc_plus(sum, tally.items[i].number);
	return sum ? just(sum) : rc_range_of(request, rc_scopes[scope].gpus);
}

/* How many of one count go into another, where both are given. */
static int64_t ratio(const struct rc_request *request, enum rc_field whole, enum rc_field part)
{
	int64_t each = rc_number(request, part);

	return each ? rc_divide_up(rc_number(request, whole), each) : 0;
}

/* The nodes in the request's list, with and without repeats.  A file's are not known. */
static struct rc_range count_listed(const struct rc_request *request, bool with_repeats)
{
	const char *list = rc_text(request, RC_NODELIST);
	struct rc_arena arena = { 0 };
	struct rc_hosts hosts = { 0 };
	struct rc_error ignored;
	int64_t count = 0;

	if (list && !strpbrk(list, "/{ ") && rc_hosts_add(&arena, &hosts, list, 0, &ignored)) {
		rc_hosts_sort(&hosts);
		for (size_t i = 0; i < hosts.len; i++)
			count += hosts.ranges[i].last - hosts.ranges[i].first + 1;
		count = with_repeats ? hosts.mentions : count;
	}
	rc_arena_free(&arena);
	return count ? just(count) : any_count;
}

static bool lists_nodes(const struct rc_request *request)
{
	return rc_has(request, RC_NODELIST) || rc_has(request, RC_NODEFILE);
}

/* Up to 0 if the request does not speak of nodes. */
static struct rc_range stated_nodes(const struct rc_request *request)
{
	struct rc_range nodes = rc_range_of(request, RC_NODES);
	int64_t by_gpus = ratio(request, RC_GPUS, RC_GPUS_PER_NODE);
	int64_t tasks = rc_number(request, RC_TASKS);

	if (rc_has(request, RC_MAX_NODES))
		nodes.most = rc_range_of(request, RC_MAX_NODES).most;
	if (tasks && tasks < nodes.least)
		nodes = just(tasks);
	if (by_gpus && (!nodes.most || (nodes.least <= by_gpus && by_gpus <= nodes.most)))
		return just(by_gpus);
	if (!nodes.most && lists_nodes(request))
		return count_listed(request, false);
	return nodes.most ? at_least(nodes, 1) : nodes;
}

bool rc_lists_tasks(const struct rc_request *request)
{
	const char *distribution = rc_text(request, RC_DISTRIBUTION);

	return distribution &&
	       (strcasestr(distribution, "arbitrary") || strcasestr(distribution, "hostfile"));
}

/* The total that sbatch works out if it is given none; up to 0 if tasks just follow the nodes. */
static struct rc_range implied_tasks(const struct rc_request *request, struct rc_range nodes)
{
	int64_t threads = 1, by_gpus = ratio(request, RC_GPUS, RC_GPUS_PER_TASK);
	bool counted = by_gpus || rc_has(request, RC_TASKS_PER_NODE);

	if (rc_lists_tasks(request) && (!counted || rc_is_fixed(count_listed(request, true))))
		return count_listed(request, true);
	if (counted || (!rc_is_fixed(nodes) && rc_has(request, RC_MAX_NODES)))
		return just(by_gpus);
	for (enum rc_field field = RC_SOCKETS_PER_NODE; field <= RC_THREADS_PER_CORE; field++)
		threads = rc_times(threads, rc_max(1, rc_number(request, field)));
	if (threads > 1)
		return times(nodes, just(threads));
	return times(nodes, count_of(request, RC_TASKS_PER_GPU));
}

/* With tasks_per_gpu, the GPUs decide.  A stated total can still make Slurm take more nodes. */
static struct rc_range total_tasks(const struct rc_request *request, struct rc_range nodes)
{
	struct rc_range tasks = count_of(request, RC_TASKS), gpus = just(0);

	if (rc_has(request, RC_TASKS_PER_GPU) && !(gpus = gpus_in(request, RC_PER_JOB)).most)
		gpus = times(gpus_in(request, RC_PER_NODE), at_least(nodes, 1));
	if (!gpus.most)
		return tasks.most ? tasks : implied_tasks(request, nodes);
	gpus = at_least(times(gpus, rc_range_of(request, RC_TASKS_PER_GPU)), 1);
	return (struct rc_range){ gpus.least, rc_max(gpus.most, tasks.most) };
}

static struct rc_range tasks_per_node(const struct rc_request *request)
{
	if (rc_has(request, RC_TASKS_PER_NODE))
		return count_of(request, RC_TASKS_PER_NODE);
	if (rc_has(request, RC_TASKS_PER_GPU))
		return times(gpus_in(request, RC_PER_NODE), rc_range_of(request, RC_TASKS_PER_GPU));
	return just(ratio(request, RC_GPUS_PER_NODE, RC_GPUS_PER_TASK));
}

/* Unless tasks_per_gpu is what asks for them, those that are stated for the whole job. */
static struct rc_range total_gpus(const struct rc_request *request, struct rc_range tasks)
{
	int64_t per_gpu = rc_number(request, RC_TASKS_PER_GPU);

	if (!rc_has(request, RC_TASKS_PER_GPU) || rc_has_gpu_count(request) ||
	    rc_has_gpu_gres(request))
		return gpus_in(request, RC_PER_JOB);
	if (!per_gpu || tasks.most == RC_ENDLESS)
		return any_count;
	return (struct rc_range){ rc_divide_up(tasks.least, per_gpu),
				  rc_divide_up(tasks.most, per_gpu) };
}

/* Slurm takes more nodes than it must only for what one cannot hold: tasks, GPUs or features. */
static struct rc_range count_nodes(const struct rc_request *request, struct rc_range stated,
				   struct rc_range tasks, struct rc_range per_node)
{
	const char *features = rc_text(request, RC_FEATURES);
	struct rc_range nodes = at_least(stated, 1);
	int64_t gpus = total_gpus(request, tasks).most;
	bool open = !rc_has(request, RC_NODES) && !rc_has(request, RC_MAX_NODES) &&
		    !ratio(request, RC_GPUS, RC_GPUS_PER_NODE);
	bool loose_gpus =
		gpus && !rc_has(request, RC_GPUS_PER_TASK) && !rc_has(request, RC_TASKS_PER_GPU);

	if (open) {
		if ((features && strchr(features, '*')) || rc_has(request, RC_GRES_PER_JOB) ||
		    loose_gpus || (tasks.most ? !per_node.least : gpus > 0))
			nodes.most = RC_ENDLESS;
		else if (tasks.most)
			nodes.most = rc_max(nodes.most, rc_divide_up(tasks.most, per_node.least));
	}
	if (tasks.most && per_node.most)
		nodes.least = rc_min(nodes.most,
				     rc_max(nodes.least, rc_divide_up(tasks.least, per_node.most)));
	/* Every node gets a GPU, but for those that Slurm adds on its own to hold the tasks. */
	if (gpus && !(open && loose_gpus && tasks.most && !per_node.least))
		nodes.most = rc_max(nodes.least, rc_min(nodes.most, gpus));
	return tasks.most ? at_most(nodes, tasks.most) : nodes;
}

static struct rc_share count_gpus(const struct rc_usage *usage)
{
	const struct rc_request *request = usage->request;
	struct rc_range total = total_gpus(request, usage->tasks.job);
	struct rc_range sockets = rc_range_of(request, RC_SOCKETS_PER_NODE);
	struct rc_range per_socket = gpus_in(request, RC_PER_SOCKET);
	struct rc_share gpus =
		larger(on_each(gpus_in(request, RC_PER_NODE), usage->nodes),
		       scaled(usage->tasks, gpus_in(request, RC_PER_TASK)), usage->nodes);

	if (per_socket.most)
		gpus = larger(gpus,
			      on_each(times(per_socket, sockets.least ? sockets : any_count),
				      usage->nodes),
			      usage->nodes);
	if (!total.most)
		return gpus;

	/* Where a finer count says how the total is spread, the total can only raise it. */
	struct rc_share all = spread(total, usage->nodes, RC_ENDLESS);
	if (!gpus.job.most || rc_has_gpu_gres(request))
		return larger(all, gpus, usage->nodes);
	return (struct rc_share){ at_least(gpus.job, total.least),
				  at_least(gpus.node, all.node.least), gpus.floor };
}

/* Slurm looks for a node with min_cpus_per_node, but does not always give the job that many. */
static struct rc_share count_cpus(const struct rc_usage *usage, bool gets_minimum)
{
	const struct rc_request *request = usage->request;
	struct rc_share least = on_each(rc_range_of(request, RC_MIN_CPUS_PER_NODE), usage->nodes);
	struct rc_share cpus = rc_has(request, RC_OVERCOMMIT)
				       ? on_each(usage->task_cpus, usage->nodes)
				       : scaled(usage->tasks, usage->task_cpus);

	if (rc_has(request, RC_VCPUS_PER_GPU) && !rc_has(request, RC_GPUS_PER_TASK))
		cpus = larger(scaled(usage->gpus, rc_range_of(request, RC_VCPUS_PER_GPU)), cpus,
			      usage->nodes);
	if (!gets_minimum)
		least.job.least = least.node.least = least.floor = 0;
	return larger(cpus, least, usage->nodes);
}

static struct rc_share count_memory(const struct rc_usage *usage)
{
	enum rc_field field = rc_memory_field(usage->request);

	if (field == RC_NO_FIELD)
		return on_each((struct rc_range){ 0, RC_ENDLESS }, usage->nodes);

	struct rc_range bytes = rc_range_of(usage->request, field);
	return field == RC_RAM_PER_NODE ? on_each(bytes, usage->nodes)
					: scaled(field == RC_RAM           ? usage->tasks
						 : field == RC_RAM_PER_CPU ? usage->cpus
									   : usage->gpus,
						 bytes);
}

/* Where a site lets jobs set cores aside, those jobs are exclusive. */
static bool may_take_whole_nodes(const struct rc_request *request)
{
	return rc_takes_whole_nodes(request) || rc_has(request, RC_CORE_SPEC) ||
	       rc_has(request, RC_THREAD_SPEC);
}

/*
 * Slurm settles a node's CPUs by the GPUs and tasks that it could take, before it deals those out.
 * So each node may get as many as the fullest, and from 26.05 on overcommitting saves none.
 */
static void add_spare_cpus(struct rc_usage *usage)
{
	const struct rc_request *request = usage->request;
	struct rc_share *cpus = &usage->cpus;
	bool by_gpus = rc_has(request, RC_VCPUS_PER_GPU) ||
		       (rc_has(request, RC_GPUS_PER_NODE) && rc_has(request, RC_GPUS_PER_TASK));

	if (usage->gpus.job.most && rc_has(request, RC_OVERCOMMIT) && rc_has(request, RC_VCPUS)) {
		struct rc_share all = scaled(usage->tasks, usage->task_cpus);

		cpus->job.most = rc_max(cpus->job.most, all.job.most);
		cpus->node.most = rc_max(cpus->node.most, all.node.most);
	}
	if (by_gpus)
		cpus->job.most =
			rc_max(cpus->job.most, rc_times(usage->nodes.most, cpus->node.most));
}

enum extent { AS_ASKED, AS_GIVEN };

/* Everything else follows from the nodes and the tasks. */
static void measure(struct rc_usage *usage, enum extent extent)
{
	usage->gpus = count_gpus(usage);
	usage->cpus =
		count_cpus(usage, !usage->task_count && !rc_has(usage->request, RC_OVERCOMMIT));
	if (extent == AS_GIVEN && may_take_whole_nodes(usage->request))
		usage->cpus.job.most = usage->cpus.node.most = usage->gpus.job.most =
			usage->gpus.node.most = RC_ENDLESS;
	else if (extent == AS_GIVEN)
		add_spare_cpus(usage);
	usage->ram_bytes = count_memory(usage);
}

static struct rc_usage lay_out(const struct rc_request *request)
{
	struct rc_range stated = stated_nodes(request), tasks = total_tasks(request, stated);
	struct rc_range per_node = tasks_per_node(request);
	struct rc_range by_gpus =
		times(gpus_in(request, RC_PER_TASK), rc_range_of(request, RC_VCPUS_PER_GPU));
	struct rc_range nodes = count_nodes(request, stated, tasks, per_node);

	return (struct rc_usage){
		request,
		nodes,
		at_least(by_gpus.most ? by_gpus : rc_range_of(request, RC_VCPUS), 1),
		tasks.most ? spread(tasks, nodes, per_node.most ? per_node.most : RC_ENDLESS)
			   : on_each(at_least(per_node, 1), nodes),
		.task_count = tasks.least,
		.tasks_per_node = per_node.least,
	};
}

static struct rc_range plus(struct rc_range a, struct rc_range b)
{
	return (struct rc_range){ rc_plus(a.least, b.least), rc_plus(a.most, b.most) };
}

/* Components never share a node. */
static struct rc_share beside(struct rc_share a, struct rc_share b)
{
	return (struct rc_share){ plus(a.job, b.job),
				  { rc_max(a.node.least, b.node.least),
				    rc_max(a.node.most, b.node.most) },
				  rc_min(a.floor, b.floor) };
}

static struct rc_usage sum_of_components(const struct rc_request *request)
{
	struct rc_usage sum = rc_usage_of(request->components);

	for (size_t i = 1; i < request->component_count; i++) {
		struct rc_usage part = rc_usage_of(&request->components[i]);

		sum = (struct rc_usage){ request,
					 plus(sum.nodes, part.nodes),
					 .tasks = beside(sum.tasks, part.tasks),
					 .cpus = beside(sum.cpus, part.cpus),
					 .gpus = beside(sum.gpus, part.gpus),
					 .ram_bytes = beside(sum.ram_bytes, part.ram_bytes) };
	}
	return sum;
}

struct rc_usage rc_usage_of(const struct rc_request *request)
{
	if (request->components)
		return sum_of_components(request);

	struct rc_usage usage = lay_out(request);

	measure(&usage, AS_GIVEN);
	return usage;
}

struct rc_usage rc_usage_with(const struct rc_usage *usage, struct rc_range node_tasks)
{
	struct rc_usage some = *usage;

	some.tasks.node = node_tasks;
	measure(&some, AS_GIVEN);
	return some;
}

struct rc_usage rc_usage_within(const struct rc_request *request, int64_t tasks, int64_t gpus,
				int64_t cpus)
{
	struct rc_usage usage = lay_out(request);

	usage.tasks.node = rc_up_to(usage.tasks.node, tasks);
	usage.gpus = count_gpus(&usage);
	usage.gpus.node = rc_up_to(usage.gpus.node, gpus);
	usage.cpus = count_cpus(&usage, !usage.task_count && !rc_has(request, RC_OVERCOMMIT));
	usage.cpus.node = rc_up_to(usage.cpus.node, cpus);
	usage.ram_bytes = count_memory(&usage);
	return usage;
}

struct rc_usage rc_usage_asked(const struct rc_request *request)
{
	struct rc_usage usage = lay_out(request);

	measure(&usage, AS_ASKED);
	return usage;
}

struct rc_usage rc_usage_packed(const struct rc_request *request)
{
	struct rc_usage usage = lay_out(request);
	int64_t tasks = usage.tasks.job.most < RC_ENDLESS ? usage.tasks.job.most : usage.task_count;

	if (usage.task_count && usage.tasks_per_node)
		usage.nodes.least =
			rc_max(usage.nodes.least, rc_divide_up(tasks, usage.tasks_per_node));
	usage.nodes.most = usage.nodes.least;
	usage.tasks = on_each(
		just(usage.task_count ? rc_divide_up(tasks, usage.nodes.least) : usage.tasks.floor),
		usage.nodes);
	usage.task_count = 0;
	usage.gpus = on_each(just(count_gpus(&usage).node.least), usage.nodes);
	usage.cpus = count_cpus(&usage, true);
	usage.ram_bytes = count_memory(&usage);
	return usage;
}

bool rc_takes_whole_nodes(const struct rc_request *request)
{
	return request->at[RC_EXCLUSIVE].state == RC_GIVEN;
}

bool rc_usage_fits(const struct rc_usage *usage, struct rc_error *err)
{
	const struct {
		const char *name;
		const struct rc_share *share;
	} all[] = { { "vcpus", &usage->cpus },
		    { "gpus", &usage->gpus },
		    { "ram", &usage->ram_bytes } };

	for (size_t i = 0; i < RC_LENGTH(all); i++)
		if (all[i].share->job.least == RC_ENDLESS)
			return rc_fail_in(err, all[i].name, "the total%s is too large",
					  all[i].share->node.least == RC_ENDLESS ? " for a node"
										 : "");
	return true;
}

const char *rc_why_open(const struct rc_request *request)
{
	if (request->at[RC_RAM_PER_NODE].state == RC_WORD)
		return "it asks for all of a node's memory";
	if (rc_has(request, RC_RETRY_RAM) || rc_has(request, RC_RETRY_DISK))
		return "a retry asks for more than the first run";
	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (request->at[field].state == RC_EXPR)
			return "an expression has its value only at match time";
	return may_take_whole_nodes(request) ? "an exclusive job gets whole nodes"
					     : "say how many tasks and GPUs each node gets";
}
