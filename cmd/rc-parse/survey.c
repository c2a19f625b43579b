#include "rc-parse/survey.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/units.h"
#include "rc-parse/encoding.h"

enum { MAX_SURVEY_MIB = 384 };

bool begin_survey(struct sink *sink, const struct surveyor *surveyor, struct rc_error *err)
{
	if (!sink->survey) {
		sink->survey = rc_realloc(NULL, sizeof *sink->survey);
		*sink->survey = (struct survey){ sink->run, surveyor };
		sink->survey->notes = rc_alloc(&sink->survey->arena, 1, surveyor->notes_bytes);
		sink->run->may_be_empty = true;
	}
	return sink->survey->surveyor == surveyor ||
	       rc_fail(err, "one record cannot hold both %s and %s",
		       sink->survey->surveyor->subject, surveyor->subject);
}

bool survey_fits(const struct survey *survey, struct rc_error *err)
{
	return survey->arena.bytes < (size_t)(MAX_SURVEY_MIB * RC_MIB) ||
	       rc_fail(err, "the cluster is too large for one record");
}

bool add_key(struct survey *survey, struct rc_map *map, const char *key)
{
	map->exact = true;
	if (rc_map_find(map, key, &(size_t){ 0 }))
		return false;
	rc_map_add(&survey->arena, map, rc_copy(&survey->arena, key, strlen(key)));
	return true;
}

void *find_or_add(struct survey *survey, enum rc_part part, const char *key)
{
	struct rc_map *keys = &survey->keys[part];

	if (add_key(survey, keys, key))
		return rc_cluster_add(&survey->arena, &survey->cluster, part);
	return rc_cluster_item(&survey->cluster, part, rc_map_add(&survey->arena, keys, key));
}

struct rc_nodes *add_node(struct survey *survey, const char *name, const struct rc_nodes *node,
			  const char *other_traits, bool *is_new, struct rc_error *err)
{
	struct rc_buf key = { 0 };
	const int64_t numbers[] = { node->cpus,      node->sockets,          node->cores,
				    node->threads,   node->hardware_threads, node->spec_cpus,
				    node->ram_bytes, node->spec_ram_bytes,   node->disk_bytes,
				    node->weight,    node->job_cpus,         node->down,
				    node->reserved,  node->job_ram_bytes,    node->job_gpus };

	for (size_t i = 0; i < RC_LENGTH(numbers); i++)
		rc_put_format(&key, "%" PRId64 " ", numbers[i]);
	rc_put_format(&key, "%s %s %s%c", node->arch ? node->arch : "", node->os ? node->os : "",
		      other_traits, 0);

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
	char key[160];

	if (use.cpus <= 0 && use.ram_bytes <= 0 && use.closed_cpus < 0 && use.free_cpus < 0)
		return true;
	snprintf(key, sizeof key,
		 "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64, use.cpus,
		 use.ram_bytes, use.closed_cpus, use.free_cpus, use.job_cpus, use.job_ram_bytes);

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

/* Text that is not UTF-8 does no harm in a dump's comments, so only the result is checked. */
static bool check_encoding(struct rc_buf *out, size_t start, struct rc_error *err)
{
	const char *record = out->data + start;
	size_t len = out->len - start, valid = rc_utf8_span(record, len);

	if (valid == len)
		return true;

	const char *name = (const char *)memrchr(record, '"', valid) + 1;
	out->len = start;
	return rc_fail(err, "\"%.*s\" " NOT_UTF8, (int)rc_min(80, (int64_t)strcspn(name, "\"")),
		       name);
}

static bool write_survey(struct survey *survey, struct rc_error *err)
{
	struct rc_buf *out = &survey->run->out;
	size_t start = out->len;

	if (!survey->surveyor->finish(survey, err))
		return false;
	name_the_groups(survey, RC_NODES_PART, &survey->hosts);
	name_the_groups(survey, RC_BUSY, &survey->busy_hosts);
	if (!survey->cluster.name)
		survey->cluster.name = "";
	return rc_cluster_write(out, &survey->cluster, err) && check_encoding(out, start, err);
}

void end_survey(struct rc_run *run, struct survey *survey)
{
	struct rc_error err;

	if (run->status < RC_BAD_INPUT && !write_survey(survey, &err))
		rc_report(run, RC_BAD_INPUT, &err);
	rc_arena_free(&survey->arena);
	free(survey);
}
