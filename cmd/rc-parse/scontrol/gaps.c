/* Nodes and partitions name each other, so each shows what a dump lacks of the other. */
#include "rc-parse/scontrol/scontrol.h"

#define ADVICE "is the text cut off, or was scontrol run without -a?"

/* A warning is worth only so much work, and never a refusal. */
enum { MAX_RANGES_SEEN = 1000000 };

void expect_partitions(struct survey *survey, struct rc_list names)
{
	struct notes *notes = survey->notes;

	for (size_t i = 0; i < names.len; i++) {
		const char *name = names.items[i].text;

		if (add_key(survey, &notes->expected_names, name))
			rc_list_add(&survey->arena, &notes->expected,
				    rc_copy(&survey->arena, name, strlen(name)), 0);
	}
}

static void warn_of_partitions(const struct survey *survey)
{
	const struct notes *notes = survey->notes;

	for (size_t i = 0; i < notes->expected.len; i++) {
		const char *name = notes->expected.items[i].text;

		if (!rc_map_find(&survey->keys[RC_PARTITION], name, &(size_t){ 0 })) {
			rc_warn(survey->run, (struct rc_place){ 0 }, NULL,
				"a node is in partition " RC_QUOTED
				", which the input lacks: " ADVICE,
				name);
			return;
		}
	}
}

/* The nodes of the survey, sorted, without regard to their groups. */
static struct rc_hosts known_nodes(struct survey *survey)
{
	struct rc_hosts hosts = { 0 };

	for (size_t i = 0; i < survey->hosts.len; i++) {
		struct rc_host_range range = survey->hosts.ranges[i];

		range.tag = 0;
		rc_hosts_push(&survey->arena, &hosts, range);
	}
	rc_hosts_sort(&hosts);
	return hosts;
}

/* Narrows a range to its first node that is not known.  *at goes on from one range to the next. */
static bool find_unknown(const struct rc_hosts *known, size_t *at, struct rc_host_range *range)
{
	for (; *at < known->len; ++*at) {
		const struct rc_host_range *have = &known->ranges[*at];
		int order = rc_host_family_order(have, range);

		if (order > 0 || (order == 0 && have->first > range->first))
			break;
		if (order == 0 && have->last >= range->last)
			return false;
		if (order == 0 && have->last >= range->first)
			range->first = have->last + 1;
	}
	range->last = range->first;
	return true;
}

/* The name of a node on the list that is not known, or NULL.  Adds the ranges seen to *work. */
static const char *first_unknown(struct rc_arena *arena, const struct rc_hosts *known,
				 const char *list, size_t *work)
{
	struct rc_hosts named = { 0 };
	struct rc_error ignored;
	bool is_list = rc_hosts_add(arena, &named, list, 0, &ignored);

	*work += named.len + known->len;
	rc_hosts_sort(&named);
	for (size_t i = 0, at = 0; is_list && i < named.len; i++)
		if (find_unknown(known, &at, &named.ranges[i]))
			return rc_hosts_text(arena, &(struct rc_hosts){ &named.ranges[i], 1 });
	return NULL;
}

static void warn_of_nodes(struct survey *survey)
{
	struct rc_hosts known = known_nodes(survey);
	size_t work = 0;

	rc_each (struct rc_partition, partition, survey->cluster.partitions) {
		struct rc_arena scratch = { 0 };
		const char *name = first_unknown(&scratch, &known, partition->nodes, &work);
		bool done = name || work > MAX_RANGES_SEEN;

		if (name)
			rc_warn(survey->run, (struct rc_place){ 0 }, NULL,
				"a partition has node " RC_QUOTED
				", which the input lacks: " ADVICE,
				name);
		rc_arena_free(&scratch);
		if (done)
			break;
	}
}

void warn_of_gaps(struct survey *survey)
{
	if (survey->cluster.nodes.len && survey->cluster.partitions.len) {
		warn_of_partitions(survey);
		warn_of_nodes(survey);
	}
}
