/* The groups as an HTCondor map file: a line for each user. */
#include <stdlib.h>

#include "rc-policy/emit.h"

bool fits_a_map(const struct compiler *c)
{
	for (size_t i = 0; i < c->policy->group_count; i++) {
		const char *name = c->policy->groups[i].name;

		if (!strchr(name, ','))
			continue;
		rc_tell(c->run, RC_BAD_INPUT, rc_whole_file(c->policy->file),
			rc_format(c->arena,
				  "groups: a map file cannot hold the comma of " RC_QUOTED
				  " (rename the group)",
				  name));
		return false;
	}
	return true;
}

static int by_user(const void *left, const void *right)
{
	const struct rc_item *a = left, *b = right;
	int order = strcmp(a->text, b->text);

	return order ? order : (a->number > b->number) - (a->number < b->number);
}

void emit_map(const struct compiler *c)
{
	struct rc_list pairs = { 0 };

	if (!fits_a_map(c))
		return;
	for (size_t i = 0; i < c->policy->group_count; i++)
		for (size_t j = 0; j < c->policy->groups[i].users.len; j++)
			rc_list_add(c->arena, &pairs, c->policy->groups[i].users.items[j].text,
				    (int64_t)i);
	if (pairs.len)
		qsort(pairs.items, pairs.len, sizeof *pairs.items, by_user);
	rc_put(c->out,
	       "# Each user's groups, compiled by rc-policy.  Change the policy, not this file.\n");
	for (size_t i = 0, first = 0; i < pairs.len; i++) {
		const struct rc_item *pair = &pairs.items[i];

		if (i == first)
			rc_put_format(c->out, "* \"%s\" \"", pair->text);
		rc_put(c->out, c->policy->groups[pair->number].name);
		if (i + 1 == pairs.len || strcmp(pair->text, pair[1].text) != 0)
			first = i + 1;
		rc_put(c->out, first > i ? "\"\n" : ",");
	}
}
