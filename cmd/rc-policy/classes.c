/* Which jobs a set of classes takes between them. */
#include "rc-policy/policy.h"

#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"

enum { NAMED = 4 };

const char *only_for(struct rc_arena *arena, const char *kind, const struct rc_list *names)
{
	const char *text = "only for";

	for (size_t i = 0; i < names->len && i <= NAMED; i++)
		text = rc_format(arena, "%s %s%s", text, i ? "or " : kind,
				 i < NAMED ? names->items[i].text : "others");
	return text;
}

const char *why_shut(struct rc_arena *arena, const struct class *class)
{
	return class->closed ? class->closed : only_for(arena, "", &class->jobs.groups);
}

const char *account_of(struct rc_arena *arena, const struct rc_request *request)
{
	const char *account = rc_text(request, RC_ACCOUNT);

	return account ? rc_lower(rc_copy(arena, account, strlen(account))) : NULL;
}

bool has_limit(const struct policy *policy, enum resource r)
{
	for (size_t i = 0; i < policy->class_count; i++)
		if (policy->classes[i].jobs.max[r].text)
			return true;
	return false;
}

void open_classes(const struct policy *policy, const bool *member, struct choice *choice)
{
	choice->count = 0;
	for (size_t i = 0; i < policy->class_count; i++) {
		const struct class *class = &policy->classes[i];
		bool open = !class->jobs.restricted;

		for (size_t j = 0; j < class->jobs.groups.len; j++)
			open |= member[class->jobs.groups.items[j].number];
		if (open && !class->closed)
			choice->classes[choice->count++] = class;
	}
}

bool has_class(const struct choice *choice, const struct class *class)
{
	for (size_t i = 0; i < choice->count; i++)
		if (choice->classes[i] == class)
			return true;
	return false;
}

bool passes(const struct filter *filter, const char *name)
{
	return !filter->others || (name && rc_list_find(&filter->names, name));
}

static int64_t share_of(int64_t amount, int64_t parts)
{
	return amount == RC_ENDLESS ? RC_ENDLESS : rc_divide_up(amount, rc_max(1, parts));
}

/* Where memory and CPUs rise together, their ratio is narrower than their ranges suggest. */
static struct rc_range ram_per_cpu(const struct rc_usage *usage)
{
	const struct rc_request *request = usage->request;
	struct rc_range ram = usage->ram_bytes.node, cpus = usage->cpus.node;
	enum rc_field field = rc_memory_field(request);
	int64_t bytes = rc_number(request, field), most = share_of(ram.most, cpus.least);

	if (bytes && field == RC_RAM_PER_CPU)
		return (struct rc_range){ bytes, bytes };
	if (bytes && field == RC_RAM && !rc_has(request, RC_OVERCOMMIT))
		most = rc_min(most, share_of(bytes, usage->task_cpus.least));
	if (bytes && field == RC_RAM_PER_GPU && rc_has(request, RC_VCPUS_PER_GPU))
		most = rc_min(most, share_of(bytes, rc_number(request, RC_VCPUS_PER_GPU)));
	return (struct rc_range){ rc_min(most, share_of(ram.least, cpus.most)), most };
}

struct box box_of(const struct rc_usage *usage)
{
	const struct rc_request *request = usage->request;
	struct rc_range of[RESOURCE_COUNT] = {
		[VCPUS] = usage->cpus.node,
		[GPUS] = usage->gpus.node,
		[DISK] = rc_range_of(request, RC_DISK),
		[TIME] = rc_range_of(request, RC_TIME),
		[NODES] = usage->nodes,
	};
	struct box box;

	if (rc_memory_field(request) != RC_NO_FIELD) {
		of[RAM] = usage->ram_bytes.node;
		of[RAM_PER_CPU] = ram_per_cpu(usage);
	}
	if (request->at[RC_TIME].state == RC_WORD)
		of[TIME].least = RC_ENDLESS;
	if (rc_unknown_field(request, RC_AMOUNTS, rc_counted_fields) != RC_NO_FIELD)
		of[VCPUS] = of[GPUS] = of[RAM] = of[NODES] = of[RAM_PER_CPU] =
			(struct rc_range){ 0, RC_ENDLESS };
	for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
		box.least[r] = share_of(of[r].least, resources[r].grain);
		box.most[r] = share_of(of[r].most, resources[r].grain);
	}
	return box;
}

bool overlap(const struct box *a, const struct box *b)
{
	for (enum resource r = 0; r < RESOURCE_COUNT; r++)
		if (a->most[r] < b->least[r] || b->most[r] < a->least[r])
			return false;
	return true;
}

struct search {
	const struct choice *choice;
	struct box *gap;
	long steps; /* that are left */
};

/* Cuts off what sticks out of the next class on each side, and leaves that to the later ones. */
static enum cover search_from(struct search *search, size_t next, struct box box)
{
	const struct choice *choice = search->choice;
	enum cover cover = COVERED;

	for (; next < choice->count && !overlap(&choice->classes[next]->jobs.box, &box); next++)
		search->steps--;
	if (next == choice->count) {
		*search->gap = box;
		return HAS_GAP;
	}
	if (--search->steps < 0)
		return GAVE_UP;

	const struct box *taken = &choice->classes[next]->jobs.box;
	for (enum resource r = 0; r < RESOURCE_COUNT && cover == COVERED; r++) {
		struct box below = box, beyond = box;

		if (box.least[r] < taken->least[r]) {
			below.most[r] = taken->least[r] - 1;
			cover = search_from(search, next + 1, below);
		}
		if (box.most[r] > taken->most[r] && cover == COVERED) {
			beyond.least[r] = taken->most[r] + 1;
			cover = search_from(search, next + 1, beyond);
		}
		box.least[r] = rc_max(box.least[r], taken->least[r]);
		box.most[r] = rc_min(box.most[r], taken->most[r]);
	}
	return cover;
}

enum cover find_gap(const struct choice *choice, const struct box *box, struct box *gap,
		    long *steps)
{
	struct search search = { choice, gap, *steps };
	enum cover cover = search_from(&search, 0, *box);

	*steps = search.steps;
	return cover;
}

enum verdict verdict_on(const struct choice *choice, const struct box *box, long steps)
{
	struct box gap;

	for (size_t i = 0; i < choice->count; i++)
		if (overlap(&choice->classes[i]->jobs.box, box))
			return find_gap(choice, box, &gap, &steps) == COVERED ? ADMITTED : IN_DOUBT;
	return REFUSED;
}

static const char *amount_text(struct rc_arena *arena, enum resource r, int64_t grains)
{
	return grains == RC_ENDLESS ? "unlimited"
				    : rc_format(arena, "%" PRId64 "%s", grains, resources[r].unit);
}

const char *objection_of(struct rc_arena *arena, const struct class *class, const struct box *box)
{
	const struct selector *jobs = &class->jobs;

	for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
		bool over = box->least[r] > jobs->box.most[r];

		if (over || box->most[r] < jobs->box.least[r])
			return rc_format(arena, "%s %s%s%s", resources[r].name,
					 amount_text(arena, r, over ? box->least[r] : box->most[r]),
					 over ? OVER_MAX : NOT_ABOVE,
					 over ? jobs->max[r].text : jobs->above[r].text);
	}
	return NULL;
}

const char *doubt_of(struct rc_arena *arena, const struct class *class, const struct box *box)
{
	const struct selector *jobs = &class->jobs;

	for (enum resource r = 0; r < RESOURCE_COUNT; r++) {
		bool over = box->most[r] > jobs->box.most[r];

		if (over || (jobs->above[r].text && box->least[r] < jobs->box.least[r]))
			return rc_format(arena, "%s%s %s %s", resources[r].name,
					 r == NODES ? "" : " on a node",
					 over ? "may be over the limit of" : "may not be above",
					 (over ? jobs->max : jobs->above)[r].text);
	}
	return NULL;
}
