/* Whether some nodes hold a component.  Publishers round sizes down, so a job's are too, lest it
 * just miss.  An amount that a kind of node leaves unknown is taken to be enough. */
#include <stdlib.h>

#include "core/text.h"
#include "rc-glue/query/query.h"

static bool is_enough(int64_t amount, int64_t wanted)
{
	return amount < 0 || amount >= wanted;
}

/* Of the component's model, if it names one. */
static int64_t gpus_for(const struct node_kind *kind, const struct need *need)
{
	if (!need->gpu_model || !kind->gpu_models)
		return kind->gpus;
	for (const char *item = kind->gpu_models; item; item = strchr(item, ',')) {
		const char *rest = rc_after(item += *item == ',', need->gpu_model);
		int64_t count;

		if (rest && *rest == ':' && rc_scan_digits(rest + 1, &count))
			return count;
	}
	return 0;
}

static bool has_room(const struct node_kind *kind, const struct need *need, struct room room)
{
	int64_t bytes = rc_max(room.ram_bytes, rc_times(need->slot_bytes, rc_max(0, kind->cpus)));

	return is_enough(kind->cpus, room.slots) && is_enough(kind->megabytes, megabytes(bytes)) &&
	       is_enough(gpus_for(kind, need), room.gpus) &&
	       is_enough(kind->disk_megabytes, megabytes(need->disk_bytes)) &&
	       (!kind->is_booked || need->seconds <= kind->seconds);
}

int64_t nodes_for(struct rc_array kinds, const struct need *need, struct room room)
{
	int64_t count = kinds.len ? 0 : RC_UNSET;

	rc_each (const struct node_kind, kind, kinds)
		if (has_room(kind, need, room))
			count = rc_sum_if_known(count, kind->count);
	return count;
}

struct node_kind largest_of(struct rc_array kinds)
{
	struct node_kind largest = { 0 };

	rc_each (const struct node_kind, kind, kinds) {
		largest.cpus = rc_max(largest.cpus, kind->cpus);
		largest.megabytes = rc_max(largest.megabytes, kind->megabytes);
		largest.gpus = rc_max(largest.gpus, kind->gpus);
	}
	return largest;
}

static int64_t times_within(int64_t amount, int64_t each)
{
	return amount < 0 || !each ? RC_ENDLESS : amount / each;
}

static int64_t gpus_on(const struct share *share, const struct node_kind *kind,
		       const struct need *need)
{
	return times_within(tighter(gpus_for(kind, need), share->at[MAX_NODE_GPUS]), 1);
}

/* A task never spans nodes. */
static int64_t tasks_on(const struct share *share, const struct node_kind *kind,
			const struct need *need)
{
	int64_t mb = tighter(kind->megabytes, share->at[MAX_NODE_MEMORY]);
	int64_t by_cpus =
		times_within(tighter(kind->cpus, share->at[MAX_NODE_SLOTS]), need->task.slots);
	int64_t by_memory = times_within(mb < 0 ? mb : rc_times(rc_plus(mb, 1), MEGABYTE),
					 need->task.ram_bytes);
	int64_t by_gpus = times_within(gpus_on(share, kind, need), need->task.gpus);

	return rc_min(rc_min(by_cpus, by_memory), rc_min(by_gpus, need->most_node_tasks));
}

static int more_first(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return (a->slots < b->slots) - (a->slots > b->slots);
}

/* On the best nodes, of which the component may have only so many. */
static int64_t total(const struct share *share, struct rc_array kinds, const struct need *need,
		     int64_t (*on_one)(const struct share *, const struct node_kind *,
				       const struct need *))
{
	struct pair *offers = rc_alloc(share->arena, kinds.len, sizeof *offers);
	int64_t sum = 0, nodes = tighter(need->most_nodes, share->at[MAX_NODES]);
	size_t count = 0;

	rc_each (const struct node_kind, kind, kinds)
		if (has_room(kind, need, need->every))
			offers[count++] = (struct pair){ on_one(share, kind, need), kind->count };
	qsort(offers, count, sizeof *offers, more_first);
	for (size_t i = 0; i < count; i++) {
		int64_t taken = tighter(nodes, offers[i].number);

		sum = rc_plus(sum, rc_times(taken, offers[i].slots));
		nodes -= taken;
	}
	return sum;
}

static const char *gpus_text(struct rc_arena *arena, const struct need *need, int64_t gpus)
{
	return rc_format(arena, "%" PRId64 " GPU%s%s%s", gpus, gpus == 1 ? "" : "s",
			 need->gpu_model ? " of type " : "",
			 need->gpu_model ? need->gpu_model : "");
}

static const char *too_few_nodes(struct rc_arena *arena, struct rc_array kinds,
				 const struct need *need, struct room room, int64_t nodes)
{
	int64_t fitting = nodes_for(kinds, need, room);
	struct rc_buf text = { 0 };

	if (is_enough(fitting, nodes))
		return NULL;
	rc_put_format(&text, "the job needs %" PRId64 " node%s with %" PRId64 " slot%s", nodes,
		      nodes == 1 ? "" : "s", room.slots, room.slots == 1 ? "" : "s");
	if (room.gpus)
		rc_put_format(&text, " and %s", gpus_text(arena, need, room.gpus));
	if (need->disk_bytes)
		rc_put_format(&text, " and %" PRId64 " MB of disk", megabytes(need->disk_bytes));
	if (need->slot_bytes || room.ram_bytes)
		rc_put_format(&text, " and %" PRId64 " MB of memory%s",
			      megabytes(need->slot_bytes ? need->slot_bytes : room.ram_bytes),
			      need->slot_bytes ? " for each slot that it has" : "");
	rc_put_format(&text, ", but the share has %" PRId64, fitting);
	return rc_buf_keep(arena, &text);
}

static const char *too_little(struct rc_arena *arena, int64_t wanted, const char *unit,
			      int64_t room)
{
	return wanted <= room
		       ? NULL
		       : rc_format(arena,
				   "the job needs %" PRId64
				   " %s, and the nodes that it may use have room for %" PRId64,
				   wanted, unit, room);
}

static const char *no_gpus(struct rc_arena *arena, struct rc_array kinds, const struct need *need)
{
	if (!need->gpus || nodes_for(kinds, &(struct need){ .gpu_model = need->gpu_model },
				     (struct room){ .gpus = 1 }))
		return NULL;
	return rc_format(arena, "the job needs %s, but the share has none",
			 gpus_text(arena, need, need->gpus));
}

const char *shortage(const struct share *share, struct rc_array kinds, const struct need *need)
{
	const char *lack = no_gpus(share->arena, kinds, need);

	if (!lack)
		lack = too_few_nodes(share->arena, kinds, need, need->every, need->nodes);
	if (!lack)
		lack = too_few_nodes(share->arena, kinds, need, need->fullest, 1);
	if (!lack && kinds.len)
		lack = too_little(share->arena, need->tasks, "tasks",
				  total(share, kinds, need, tasks_on));
	if (!lack && kinds.len && need->gpus)
		lack = too_little(share->arena, need->gpus, "GPUs",
				  total(share, kinds, need, gpus_on));
	return lack;
}

/* Such as "2" or "node".  0 for none, and RC_ENDLESS for a word. */
static int64_t amount_in(const struct share *share, enum attribute note)
{
	const char *text = value_of(share->entity, note);
	int64_t number = 0;

	return text && !rc_scan_digits(text, &number) ? RC_ENDLESS : number;
}

/* A core seldom has more than two threads. */
static bool may_give_sockets(const struct share *share)
{
	return amount_in(share, ALLOCATION_UNIT) > 2;
}

static struct room filled(const struct share *share, const struct need *need, struct room room,
			  int64_t unit)
{
	int64_t gpu_mb = need->states_memory
				 ? 0
				 : rc_times(room.gpus, rc_max(0, share->at[DEFAULT_GPU_MEMORY]));

	if (!need->states_cpus)
		room.slots = rc_max(room.slots,
				    rc_times(room.gpus, rc_max(0, share->at[DEFAULT_GPU_SLOTS])));
	room.ram_bytes = rc_max(
		room.ram_bytes,
		gpu_mb ? rc_times(gpu_mb, MEGABYTE)
		       : rc_times(need->cpu_bytes, rc_times(rc_divide_up(room.slots, unit), unit)));
	return room;
}

struct need as_given(const struct share *share, struct need need)
{
	int64_t unit = rc_max(1, amount_in(share, ALLOCATION_UNIT));
	int64_t node_mb = need.states_memory ? 0 : amount_in(share, DEFAULT_NODE_MEMORY);

	if (!need.states_memory) {
		need.cpu_bytes = rc_times(rc_max(0, share->at[DEFAULT_SLOT_MEMORY]), MEGABYTE);
		need.all_memory = node_mb == RC_ENDLESS;
		need.every.ram_bytes = need.fullest.ram_bytes =
			need.all_memory ? 0 : rc_times(node_mb, MEGABYTE);
	}
	if (!need.seconds)
		need.seconds = tighter(RC_ENDLESS, tighter(share->at[DEFAULT_WALL_TIME],
							   share->at[MAX_WALL_TIME]));
	need.exclusive |= unit == RC_ENDLESS;
	if (need.exclusive || (may_give_sockets(share) && need.tasks > 1))
		need.slot_bytes = need.cpu_bytes;
	if (need.exclusive)
		unit = 1;
	need.every.slots = rc_max(need.every.slots, need.sought_slots);
	need.every = filled(share, &need, need.every, unit);
	need.fullest = filled(share, &need, need.fullest, unit);
	need.task = filled(share, &need, need.task, 1);
	return need;
}

bool needs_best_nodes(const struct share *share, const struct need *need)
{
	int64_t nodes = tighter(need->most_nodes, share->at[MAX_NODES]);

	rc_each (const struct node_kind, kind, share->sure_kinds)
		if (nodes > 1 && kind->count && has_room(kind, need, need->every) &&
		    rc_times(nodes, gpus_on(share, kind, need)) < need->gpus)
			return true;
	return false;
}

/* Slurm may pick the nodes that hold the least of it. */
static int64_t most_nodes_given(const struct share *share, const struct need *need)
{
	int64_t nodes = need->spreads ? need->most_nodes : need->nodes;

	rc_each (const struct node_kind, kind, share->sure_kinds) {
		int64_t tasks = tasks_on(share, kind, need), gpus = gpus_on(share, kind, need);

		if (kind->count && has_room(kind, need, need->every))
			nodes = rc_max(nodes, rc_max(rc_divide_up(need->tasks, rc_max(1, tasks)),
						     rc_divide_up(need->gpus, rc_max(1, gpus))));
	}
	nodes = tighter(tighter(nodes, need->most_nodes), share->at[MAX_NODES]);
	return rc_max(need->nodes, tighter(nodes, nodes_for(share->sure_kinds, need, need->every)));
}

static int64_t all_slots(const struct share *share, const struct node_kind *kind,
			 const struct need *need)
{
	(void)share, (void)need;
	return kind->cpus;
}

static int64_t all_gpus(const struct share *share, const struct node_kind *kind,
			const struct need *need)
{
	(void)share, (void)need;
	return kind->gpus;
}

static int64_t all_bytes(const struct share *share, const struct node_kind *kind,
			 const struct need *need)
{
	(void)share, (void)need;
	return rc_times(kind->megabytes, MEGABYTE);
}

/* Each node rounds its slots up to whole cores.  Each task may go to sockets of its own. */
static int64_t in_units(const struct share *share, const struct need *need, int64_t slots,
			int64_t nodes)
{
	int64_t unit = rc_max(1, amount_in(share, ALLOCATION_UNIT));

	if (may_give_sockets(share))
		return rc_plus(slots, rc_times(rc_max(nodes, slots / rc_max(1, need->task.slots)),
					       unit - 1));
	if (nodes == 1 || slots == rc_times(nodes, need->every.slots))
		return rc_times(nodes, rc_times(rc_divide_up(slots / nodes, unit), unit));
	return slots == rc_times(need->tasks, need->task.slots) && need->task.slots % unit == 0
		       ? slots
		       : rc_plus(slots, rc_times(nodes, unit - 1)) / unit * unit;
}

struct room most_given(const struct share *share, const struct need *need)
{
	int64_t nodes = most_nodes_given(share, need), slot_mb = share->at[MAX_SLOT_MEMORY];
	struct need wide = *need;

	wide.most_nodes = nodes;

	struct room whole = { total(share, share->sure_kinds, &wide, all_slots),
			      total(share, share->sure_kinds, &wide, all_bytes),
			      total(share, share->sure_kinds, &wide, all_gpus) };
	struct room most = {
		rc_max(rc_times(nodes, need->every.slots), rc_times(need->tasks, need->task.slots)),
		rc_max(rc_times(nodes, need->every.ram_bytes),
		       rc_times(need->tasks, need->task.ram_bytes)),
		rc_max(rc_times(nodes, need->every.gpus), need->gpus),
	};

	if (!largest_of(share->kinds).cpus)
		whole.slots = rc_times(nodes, rc_max(0, share->at[MAX_NODE_SLOTS]));
	/* Slurm settles a node's slots by the GPUs that it could take, not those that it gets. */
	if (!need->states_cpus && need->gpus > rc_times(need->nodes, need->every.gpus))
		most.slots =
			rc_max(most.slots, rc_times(rc_min(whole.gpus, rc_times(nodes, need->gpus)),
						    rc_max(0, share->at[DEFAULT_GPU_SLOTS])));
	most = filled(share, need, most, 1);
	most.slots = need->exclusive ? rc_max(most.slots, whole.slots)
				     : in_units(share, need, most.slots, nodes);
	most.gpus = rc_max(most.gpus, need->exclusive ? whole.gpus : 0);
	most.ram_bytes = need->all_memory
				 ? whole.ram_bytes
				 : rc_max(most.ram_bytes, rc_times(most.slots, need->cpu_bytes));
	/* Slurm adds slots to pay for memory. */
	if (slot_mb > 0 && !need->exclusive && megabytes(most.ram_bytes / most.slots) > slot_mb)
		most.slots = rc_times(
			most.slots, rc_divide_up(megabytes(most.ram_bytes / most.slots), slot_mb));
	most.slots = whole.slots ? rc_min(most.slots, whole.slots) : most.slots;
	return most;
}
