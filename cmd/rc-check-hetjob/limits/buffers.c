/* Burst buffers: who may have one, and whether the pools can hold what all components ask for. */
#include "core/text.h"
#include "rc-check-hetjob/limits/limits.h"

/* A record of 0.1.0 does not name the plug-in, and one that does may lack the pools. */
static bool may_have_buffers(const struct job *job)
{
	const struct rc_config *config = job->view->config;

	return job->view->cluster.pools.len || config->burst_buffer ||
	       !config->scheduler_options.items;
}

bool waits_for_buffer(const struct job *job, const struct component *c)
{
	return rc_has(&c->request, RC_BURST_BUFFER) &&
	       (job->view->cluster.pools.len || job->view->config->burst_buffer);
}

static const char *word_after(struct rc_arena *arena, const char *line, const char *key)
{
	const char *at = strstr(line, key);

	return at ? rc_copy(arena, at + strlen(key), strcspn(at + strlen(key), RC_SPACES ","))
		  : NULL;
}

static const struct rc_pool *pool_named(const struct job *job, const char *name)
{
	rc_each (const struct rc_pool, pool, job->view->cluster.pools)
		if (name ? strcmp(name, pool->name) == 0 : pool->is_default)
			return pool;
	return NULL;
}

/* The lists are the plug-in's, and so the same in each of its pools. */
static bool check_user(struct job *job, const struct component *c)
{
	const struct rc_pool *pool = job->view->cluster.pools.items;
	const char *user = job->asker->user;

	if (!user || !job->view->cluster.pools.len)
		return true;
	if (is_root(job))
		return find(job, REJECTED,
			    "%s asks for a burst buffer, which Slurm does not give to root",
			    called(job, c));
	if (pool->allow_users.len ? !rc_list_find(&pool->allow_users, user)
				  : rc_list_find(&pool->deny_users, user) != NULL)
		return find(
			job, REJECTED, "%s asks for a burst buffer, which %.80s may not use (%s)",
			called(job, c), user, pool->allow_users.len ? "AllowUsers" : "DenyUsers");
	return true;
}

/* Adds a line such as "#BB_LUA pool=fast capacity=10GiB" to its pool's sum. */
static bool add_buffer(struct job *job, const struct component *c, const char *line, int64_t *sums)
{
	const struct rc_array *pools = &job->view->cluster.pools;
	const char *name = word_after(job->arena, line, "pool="),
		   *capacity = word_after(job->arena, line, "capacity=");
	const struct rc_pool *pool = pool_named(job, name);
	bool is_lua = rc_after(line, "#BB_LUA");
	struct rc_error err;
	int64_t bytes;

	if (!capacity && is_lua && pools->len)
		return true;
	if (!capacity || !pools->len || !rc_parse_size(capacity, RC_ROUND_UP, &bytes, &err)) {
		find(job, UNCHECKED, "the burst buffer of %s is not checked, as %s", called(job, c),
		     pools->len ? "its capacity cannot be read"
				: "the cluster record has no pools");
		return true;
	}
	if (!bytes || (!name && is_lua))
		return find(job, REJECTED, "%s asks for a burst buffer with no %s", called(job, c),
			    bytes ? "pool" : "capacity");
	if (!pool)
		return find(job, name ? REJECTED : UNKNOWN,
			    "%s needs burst buffer pool %.80s, which the cluster lacks",
			    called(job, c), name ? name : "(default)");

	int64_t grain = rc_max(1, pool->granularity_bytes),
		*sum = &sums[pool - (const struct rc_pool *)pools->items];
	*sum = rc_plus(*sum, rc_times(rc_divide_up(bytes, grain), grain));
	return true;
}

bool check_burst_buffers(struct job *job)
{
	const struct rc_array *pools = &job->view->cluster.pools;
	int64_t *sums = rc_alloc(job->arena, pools->len, sizeof *sums);

	for (const struct component *c = job->components; c < job->components + job->count; c++) {
		const char *text = rc_text(&c->request, RC_BURST_BUFFER);
		struct rc_list lines =
			rc_split(job->arena, text && may_have_buffers(job) ? text : "", "\n");

		if (lines.len && !check_user(job, c))
			return false;
		for (size_t i = 0; i < lines.len; i++)
			if (!add_buffer(job, c, lines.items[i].text, sums))
				return false;
	}
	rc_each (const struct rc_pool, pool, *pools) {
		int64_t sum = sums[pool - (const struct rc_pool *)pools->items];

		if (sum > pool->bytes)
			find(job, IMPOSSIBLE,
			     "the job needs %s of burst buffer pool %s, which has %s",
			     size_text(job->arena, sum), pool->name,
			     size_text(job->arena, pool->bytes));
	}
	return true;
}
