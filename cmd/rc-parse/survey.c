#include "survey.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "units.h"

bool begin_survey(struct sink *sink, bool of_condor, struct rc_error *err)
{
	if (!sink->survey) {
		sink->survey = rc_realloc(NULL, sizeof *sink->survey);
		*sink->survey = (struct survey){ sink->run, .of_condor = of_condor,
						 .positions = jv_object() };
		sink->run->may_be_empty = true;
	}
	return sink->survey->of_condor == of_condor ||
	       rc_fail(err, "one record cannot hold both a Slurm cluster and an HTCondor pool");
}

void *find_or_add(struct survey *survey, enum rc_part part, const char *key)
{
	jv name = jv_string_append_str(jv_string_fmt("%d ", (int)part), key);
	jv position = jv_object_get(jv_copy(survey->positions), jv_copy(name));
	size_t count = rc_cluster_part(&survey->cluster, part)->len;
	size_t index = jv_is_valid(position) ? (size_t)jv_number_value(position) : count;

	jv_free(position);
	survey->positions = jv_object_set(survey->positions, name, jv_number((double)index));
	if (index == count)
		rc_cluster_add(&survey->arena, &survey->cluster, part);
	return rc_cluster_item(&survey->cluster, part, index);
}

struct rc_nodes *add_node(struct survey *survey, const char *name, const struct rc_nodes *node,
			  const char *other_traits, bool *is_new, struct rc_error *err)
{
	struct rc_buf key = { 0 };

	rc_put_format(&key,
		      "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64
		      " %" PRId64 " %d %s %s %s%c",
		      node->cpus, node->sockets, node->threads, node->ram_bytes, node->disk_bytes,
		      node->weight, node->job_cpus, node->down, node->arch ? node->arch : "",
		      node->os ? node->os : "", other_traits, 0);

	struct rc_nodes *group = find_or_add(survey, RC_NODES_PART, key.data);
	rc_buf_free(&key);
	if ((*is_new = group->cpus == RC_UNSET))
		*group = *node;
	rc_state_part(&survey->arena, &survey->cluster, RC_BUSY);
	return rc_hosts_add(&survey->arena, &survey->hosts, name,
			    (size_t)(group - (struct rc_nodes *)survey->cluster.nodes.items), err)
		       ? group
		       : NULL;
}

bool add_busy_node(struct survey *survey, const char *name, struct rc_busy use,
		   struct rc_error *err)
{
	char key[128];

	if (use.cpus <= 0 && use.ram_bytes <= 0 && use.closed_cpus < 0 && use.free_cpus < 0)
		return true;
	snprintf(key, sizeof key, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64,
		 use.cpus, use.ram_bytes, use.closed_cpus, use.free_cpus, use.job_cpus);

	struct rc_busy *group = find_or_add(survey, RC_BUSY, key);
	*group = use;
	return rc_hosts_add(&survey->arena, &survey->busy_hosts, name,
			    (size_t)(group - (struct rc_busy *)survey->cluster.busy.items), err);
}

void add_jobs(struct survey *survey, const char *partitions, enum rc_job_state state, int64_t count,
	      int64_t cpus)
{
	struct rc_buf key = { 0 };

	rc_put_format(&key, "%d %s%c", state, partitions, 0);

	struct rc_jobs *jobs = find_or_add(survey, RC_JOBS, key.data);
	rc_buf_free(&key);
	if (!jobs->state) {
		*jobs = (struct rc_jobs){
			rc_split(&survey->arena, partitions, ","),
			rc_split(&survey->arena, RC_JOB_STATES, "|").items[state].text
		};
		rc_state_list(&survey->arena, &jobs->partitions);
	}
	jobs->count = rc_sum_if_known(jobs->count, count);
	jobs->cpus = rc_sum_if_known(jobs->cpus, cpus);
}

/* The names are the first member of both kinds of group. */
static void name_the_groups(struct survey *survey, enum rc_part part, struct rc_hosts *all)
{
	size_t count = rc_cluster_part(&survey->cluster, part)->len;
	struct rc_hosts *hosts = rc_alloc(&survey->arena, count, sizeof *hosts);

	rc_hosts_sort(all);
	for (size_t i = 0; i < all->len; i++)
		rc_hosts_push(&survey->arena, &hosts[all->ranges[i].tag], all->ranges[i]);
	for (size_t i = 0; i < count; i++)
		*(const char **)rc_cluster_item(&survey->cluster, part, i) =
			rc_hosts_text(&survey->arena, &hosts[i]);
}

void end_survey(struct rc_run *run, struct survey *survey)
{
	struct rc_error err;

	count_heterogeneous_jobs(survey);
	if (run->status < RC_BAD_INPUT && survey->of_condor && !count_machines(survey, &err))
		rc_report(run, RC_BAD_INPUT, &err);
	name_the_groups(survey, RC_NODES_PART, &survey->hosts);
	name_the_groups(survey, RC_BUSY, &survey->busy_hosts);
	rc_each (struct rc_association, association, survey->cluster.associations)
		if (association->user && !association->is_default)
			association->is_default = rc_json_is(
				jv_object_get(jv_copy(survey->positions),
					      jv_string(rc_format(
						      &survey->arena, DEFAULT_ACCOUNT_KEY,
						      association->user, association->account))),
				JV_KIND_TRUE);
	if (!survey->cluster.name)
		survey->cluster.name = "";
	if (run->status < RC_BAD_INPUT && !rc_cluster_write(&run->out, &survey->cluster, &err))
		rc_report(run, RC_BAD_INPUT, &err);
	jv_free(survey->positions);
	rc_arena_free(&survey->arena);
	free(survey);
}
