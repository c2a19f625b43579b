#include "rc-policy/usage.h"

#include "core/units.h"
#include "record/gres.h"
#include "record/shape.h"

static const struct span one = { 1, 1 };

/* Too large a bound is no bound.  usage_of rules out a least amount that is too large. */
static int64_t product(int64_t a, int64_t b)
{
	return __builtin_mul_overflow(a, b, &a) ? ENDLESS : a;
}

static struct span times(struct span a, struct span b)
{
	return (struct span){ product(a.least, b.least), product(a.most, b.most) };
}

static struct span larger(struct span a, struct span b)
{
	return (struct span){ rc_max(a.least, b.least), rc_max(a.most, b.most) };
}

/* An expression may be anything, and so may "all" of a node that is not known. */
static struct span span_of(const struct rc_request *request, enum rc_field field)
{
	int64_t number = rc_number(request, field);

	return (struct span){ number, rc_has(request, field) && !number ? ENDLESS : number };
}

/* The fullest node's share of a job's total. */
static struct span share_of(struct span total, struct span nodes)
{
	return (struct span){ rc_divide_up(total.least, nodes.most),
			      total.most == ENDLESS || !total.most
				      ? total.most
				      : rc_max(1, total.most - nodes.least + 1) };
}

/* Where a site lets jobs set cores aside, those jobs are exclusive. */
static bool may_take_whole_nodes(const struct rc_request *request)
{
	return rc_takes_whole_nodes(request) || rc_has(request, RC_CORE_SPEC) ||
	       rc_has(request, RC_THREAD_SPEC);
}

static bool is_expr(const struct rc_request *request, enum rc_field field)
{
	return request->at[field].state == RC_EXPR;
}

static bool find_layout(const struct rc_request *request, struct usage *usage, struct rc_error *err)
{
	const char *counts = rc_text(request, RC_NODE_COUNTS);
	struct span nodes = { rc_max(1, rc_number(request, RC_NODES)),
			      rc_number(request, RC_MAX_NODES) };
	struct rc_shape shape;

	if (!rc_shape_of(request, &shape, err) ||
	    (counts && !rc_parse_node_counts(counts, &nodes.least, &nodes.most, err)))
		return false;
	if (shape.nodes && !counts)
		nodes = (struct span){ shape.nodes, shape.nodes };
	if (!nodes.most)
		nodes.most = shape.tasks ? rc_max(shape.tasks, nodes.least) : ENDLESS;
	*usage = (struct usage){ request, nodes };
	usage->tasks = shape.tasks
			       ? share_of((struct span){ shape.tasks, shape.tasks }, usage->nodes)
			       : (struct span){ 1, ENDLESS };
	if (is_expr(request, RC_TASKS_PER_NODE) || !shape.tasks_per_node)
		return true;
	usage->tasks.most = shape.tasks_per_node;
	usage->tasks.least = shape.even ? shape.tasks_per_node
					: rc_min(usage->tasks.least, shape.tasks_per_node);
	return true;
}

/* The GPUs asked for in one scope, be they of one type or of several. */
static struct span gpus_in(const struct rc_request *request, enum rc_scope scope)
{
	struct rc_list tally = rc_items(request, rc_scopes[scope].tally);
	int64_t sum = 0;

	for (size_t i = 0; i < tally.len; i++)
		if (rc_gpu_type(tally.items[i].text) &&
		    __builtin_add_overflow(sum, tally.items[i].number, &sum))
			sum = ENDLESS;
	return larger(span_of(request, rc_scopes[scope].gpus), (struct span){ sum, sum });
}

static struct span node_gpus(const struct usage *usage, struct span tasks)
{
	const struct rc_request *request = usage->request;
	struct span sockets = span_of(request, RC_SOCKETS_PER_NODE);
	struct span share = share_of(gpus_in(request, RC_PER_JOB), usage->nodes);
	struct span gpus =
		larger(gpus_in(request, RC_PER_NODE), times(gpus_in(request, RC_PER_TASK), tasks));

	gpus = larger(gpus,
		      times(gpus_in(request, RC_PER_SOCKET),
			    sockets.most ? larger(one, sockets) : (struct span){ 1, ENDLESS }));
	int64_t per_gpu = rc_number(request, RC_TASKS_PER_GPU);
	if (per_gpu && !gpus.most && !share.most)
		return (struct span){ rc_divide_up(tasks.least, per_gpu),
				      rc_divide_up(tasks.most, per_gpu) };
	if (gpus.most)
		share.most = share.least;
	return larger(gpus, share);
}

static struct span node_cpus(const struct rc_request *request, struct span tasks, struct span gpus)
{
	struct span task_cpus = larger(one, span_of(request, RC_VCPUS));
	struct span cpus =
		larger(times(task_cpus, tasks), times(span_of(request, RC_VCPUS_PER_GPU), gpus));

	if (rc_has(request, RC_OVERCOMMIT))
		cpus.least = task_cpus.least;
	return larger(cpus, span_of(request, RC_MIN_CPUS_PER_NODE));
}

struct box amounts_for(const struct usage *usage, struct span tasks)
{
	const struct rc_request *request = usage->request;
	enum rc_field memory = rc_memory_field(request);
	struct span of[RESOURCE_COUNT] = {
		[GPUS] = node_gpus(usage, tasks),
		[DISK] = span_of(request, RC_DISK),
		[TIME] = span_of(request, RC_TIME),
	};
	struct box box;

	of[VCPUS] = node_cpus(request, tasks, of[GPUS]);
	if (may_take_whole_nodes(request))
		of[VCPUS].most = of[GPUS].most = ENDLESS;

	const struct span per[] = { [RC_RAM] = tasks,
				    [RC_RAM_PER_CPU] = of[VCPUS],
				    [RC_RAM_PER_GPU] = of[GPUS],
				    [RC_RAM_PER_NODE] = one };
	if (memory != RC_NO_FIELD)
		of[RAM] = times(span_of(request, memory), per[memory]);
	if (request->at[RC_TIME].state == RC_WORD)
		of[TIME].least = ENDLESS;
	for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
		int64_t grain = resources[r].grain;

		box.least[r] = of[r].least == ENDLESS ? ENDLESS : rc_divide_up(of[r].least, grain);
		box.most[r] = of[r].most == ENDLESS ? ENDLESS : rc_divide_up(of[r].most, grain);
	}
	return box;
}

bool usage_of(const struct rc_request *request, struct usage *usage, struct rc_error *err)
{
	if (!find_layout(request, usage, err))
		return false;

	struct box box = amounts_for(usage, usage->tasks);
	for (enum resource r = 0; r < RESOURCE_COUNT; r++)
		if (box.least[r] == ENDLESS && r != TIME)
			return rc_fail_in(err, resources[r].name,
					  "the total for a node is too large");
	return true;
}

const char *why_open(const struct usage *usage, enum resource resource)
{
	const struct rc_request *request = usage->request;

	if (resource == RAM && request->at[RC_RAM_PER_NODE].state == RC_WORD)
		return "it asks for all of a node's memory";
	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (is_expr(request, field))
			return "an expression has its value only at match time";
	if (rc_has(request, RC_OVERCOMMIT))
		return "overcommitted tasks may share CPUs";
	return may_take_whole_nodes(request) ? "an exclusive job gets whole nodes"
					     : "say how many tasks and GPUs each node gets";
}
