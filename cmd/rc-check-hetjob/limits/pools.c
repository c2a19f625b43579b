/* What belongs to the whole cluster rather than to a node: licenses and burst buffers. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-check-hetjob/limits/limits.h"

bool check_licenses(struct job *job)
{
	const struct rc_list *known = &job->view->cluster.licenses;

	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		struct rc_list wanted = rc_items(&c->request, RC_LICENSES);

		/* Before 23.02 any component could ask, and Slurm did not add them up. */
		if (wanted.len && c > job->components && job->asker->release >= 2302)
			return find(job, unless_newer(job, REJECTED),
				    "%s asks for licenses, which Slurm allows only component 0",
				    called(job, c));
		if (rc_has(&c->request, RC_LICENSES_PER_TASK))
			find(job, UNCHECKED, "%s has licenses_per_task, which is not modelled",
			     called(job, c));
		for (const struct rc_item *want = wanted.items;
		     want && want < wanted.items + wanted.len; want++) {
			const struct rc_item *have = rc_list_find(known, want->text);

			if (!known->items || strchr(want->text, '|'))
				find(job, UNCHECKED,
				     "%s needs license %.80s, of which the cluster record says nothing",
				     called(job, c), want->text);
			else if (!have || want->number > have->number)
				return find(job, REJECTED,
					    "%s needs %" PRId64
					    " of license %.80s, and the cluster has %" PRId64,
					    called(job, c), want->number, want->text,
					    have ? have->number : 0);
		}
	}
	return true;
}

static const char *word_after(struct rc_arena *arena, const char *line, const char *key)
{
	const char *at = strstr(line, key);

	return at ? rc_copy(arena, at + strlen(key), strcspn(at + strlen(key), RC_SPACES ","))
		  : NULL;
}

/* Adds a line such as "#BB_LUA pool=fast capacity=10GiB" to its pool's sum. */
static bool add_buffer(struct job *job, const struct component *c, const char *line, int64_t *sums)
{
	const struct rc_array *pools = &job->view->cluster.pools;
	const char *name = word_after(job->arena, line, "pool="),
		   *capacity = word_after(job->arena, line, "capacity=");
	struct rc_error err;
	int64_t bytes;

	if (!capacity || !pools->len || !rc_parse_size(capacity, RC_ROUND_UP, &bytes, &err)) {
		find(job, UNCHECKED,
		     "the burst buffer of %s is not modelled, or the cluster record has no pools",
		     called(job, c));
		return true;
	}
	rc_each (const struct rc_pool, pool, *pools) {
		int64_t grain = rc_max(1, pool->granularity_bytes),
			*sum = &sums[pool - (const struct rc_pool *)pools->items];

		if (name ? strcmp(name, pool->name) == 0 : pool->is_default) {
			*sum = rc_plus(*sum, rc_times(rc_divide_up(bytes, grain), grain));
			return true;
		}
	}
	return find(job, name ? IMPOSSIBLE : UNKNOWN,
		    "%s needs burst buffer pool %.80s, which the cluster lacks", called(job, c),
		    name ? name : "(default)");
}

bool check_burst_buffers(struct job *job)
{
	const struct rc_array *pools = &job->view->cluster.pools;
	int64_t *sums = rc_alloc(job->arena, pools->len, sizeof *sums);

	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		const char *text = rc_text(&c->request, RC_BURST_BUFFER);
		struct rc_list lines = rc_split(job->arena, text ? text : "", "\n");

		for (size_t i = 0; i < lines.len; i++)
			if (!add_buffer(job, c, lines.items[i].text, sums))
				return false;
	}
	rc_each (const struct rc_pool, pool, *pools) {
		int64_t sum = sums[pool - (const struct rc_pool *)pools->items];

		if (sum > pool->bytes)
			return find(job, IMPOSSIBLE,
				    "the job needs %s of burst buffer pool %s, which has %s",
				    size_text(job->arena, sum), pool->name,
				    size_text(job->arena, pool->bytes));
	}
	return true;
}
