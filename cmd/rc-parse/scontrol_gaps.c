/* Nodes and partitions name each other, so each shows what a dump lacks of the other. */
#include "survey.h"

#define ADVICE "is the text cut off, or was scontrol run without -a?"

void expect_partitions(struct survey *survey, struct rc_list names)
{
	for (size_t i = 0; i < names.len; i++) {
		const char *name = names.items[i].text;

		if (add_mark(survey, EXPECTED_PARTITION, name))
			rc_list_add(&survey->arena, &survey->expected,
				    rc_copy(&survey->arena, name, strlen(name)), 0);
	}
}

static void warn_of_partitions(const struct survey *survey)
{
	for (size_t i = 0; i < survey->expected.len; i++) {
		const char *name = survey->expected.items[i].text;

		if (!survey_has(survey, RC_PARTITION, name)) {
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

static bool warn_of_nodes(struct survey *survey, struct rc_error *err)
{
	struct rc_hosts known = known_nodes(survey), named = { 0 };

	rc_each (struct rc_partition, partition, survey->cluster.partitions)
		if (!rc_hosts_add(&survey->arena, &named, partition->nodes, 0, err) ||
		    !survey_fits(survey, err))
			return rc_blame(err, "partition %.40s", partition->name);
	rc_hosts_sort(&named);
	for (size_t i = 0, at = 0; i < named.len; i++)
		if (find_unknown(&known, &at, &named.ranges[i])) {
			rc_warn(survey->run, (struct rc_place){ 0 }, NULL,
				"a partition has node " RC_QUOTED
				", which the input lacks: " ADVICE,
				rc_hosts_text(&survey->arena,
					      &(struct rc_hosts){ &named.ranges[i], 1 }));
			break;
		}
	return true;
}

bool warn_of_gaps(struct survey *survey, struct rc_error *err)
{
	if (!survey->cluster.nodes.len || !survey->cluster.partitions.len)
		return true;
	warn_of_partitions(survey);
	return warn_of_nodes(survey, err);
}
