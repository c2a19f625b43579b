/* Which jobs a set of classes takes between them. */
#include "rc-policy/policy.h"

#include "core/units.h"

enum { GROUPS_NAMED = 4 };

const char *members_only(struct rc_arena *arena, const struct selector *selector)
{
	const struct rc_list *groups = &selector->groups;
	const char *text = "only for";

	for (size_t i = 0; i < groups->len && i <= GROUPS_NAMED; i++)
		text = rc_format(arena, "%s %s%s", text, i ? "or " : "",
				 i < GROUPS_NAMED ? groups->items[i].text : "others");
	return text;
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
