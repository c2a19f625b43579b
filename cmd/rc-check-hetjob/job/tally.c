#include "rc-check-hetjob/job/tally.h"

#include <string.h>
#include <strings.h>

#include "core/units.h"

int64_t amount_in(struct rc_list tally, const char *name)
{
	for (size_t i = 0; i < tally.len; i++)
		if (strcasecmp(tally.items[i].text, name) == 0)
			return tally.items[i].number;
	return 0;
}

void add_amount(struct rc_arena *arena, struct rc_list *tally, const char *name, int64_t amount)
{
	struct rc_item *known = rc_list_find(tally, name);

	if (known)
		known->number = rc_plus(known->number, amount);
	else
		rc_list_add(arena, tally, name, amount);
}

void add_gres(struct rc_arena *arena, struct rc_list *tally, const char *name, int64_t count)
{
	if (!count)
		return;
	add_amount(arena, tally, name, count);
	if (strchr(name, ':'))
		add_amount(arena, tally, rc_copy(arena, name, strcspn(name, ":")), count);
}
