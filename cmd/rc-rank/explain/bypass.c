/* The settings under which jobs reach a slot without the rank having chosen it. */
#include "rc-rank/explain/study.h"

enum { LEFTOVERS, REUSE, CONSUMPTION, DEPTH_FIRST, CACHING, SETTING_COUNT };

static const struct {
	const char *subsystem, *name;
} settings[SETTING_COUNT] = {
	[LEFTOVERS] = { "SCHEDD", "CLAIM_PARTITIONABLE_LEFTOVERS" },
	[REUSE] = { "STARTD", "CLAIM_WORKLIFE" },
	[CONSUMPTION] = { "STARTD", "CONSUMPTION_POLICY" },
	[DEPTH_FIRST] = { "NEGOTIATOR", "NEGOTIATOR_DEPTH_FIRST" },
	[CACHING] = { "NEGOTIATOR", "NEGOTIATOR_MATCHLIST_CACHING" },
};

static void advise(const struct pool *pool, struct rc_list *findings, int which,
		   const char *finding, const char *value)
{
	struct rc_arena *arena = &pool->run->arena;

	pool->config->macros.subsystem = settings[which].subsystem;

	bool written = rc_resolve_macro(&pool->config->macros, settings[which].name)->written;
	rc_list_add(arena, findings,
		    rc_format(arena, "%s Set %s = %s%s.", finding, settings[which].name, value,
			      written ? "" : " (the files given leave the default)"),
		    0);
}

bool find_bypasses(const struct pool *pool, struct rc_list *findings, struct rc_error *err)
{
	bool on[SETTING_COUNT];

	for (size_t i = 0; i < SETTING_COUNT; i++)
		if (!test_setting(pool->config, settings[i].subsystem, settings[i].name, &on[i],
				  err))
			return false;
	if (pool->any_not_consuming && !on[CONSUMPTION] && !(on[DEPTH_FIRST] && on[LEFTOVERS]))
		advise(pool, findings, CONSUMPTION,
		       "One match a cycle: a partitionable slot takes one job in each cycle, so the rest of a burst bypasses the rank and goes to worse nodes.",
		       pool->any_gpus
			       ? "true on the nodes without GPUs only, since under it a job may get a GPU that require_gpus rules out"
			       : "true");
	if (pool->any_partitionable && on[LEFTOVERS])
		advise(pool, findings, LEFTOVERS,
		       "Leftovers: the schedd fills the rest of a matched node with any of the user's jobs, which bypass the rank.",
		       "false");
	if (on[REUSE])
		advise(pool, findings, REUSE,
		       "Claim reuse: the user's next job takes over a finished job's slot, and bypasses the rank.",
		       "0");
	if ((pool->any_consuming || (pool->any_partitionable && on[CONSUMPTION])) && on[CACHING])
		advise(pool, findings, CACHING,
		       "Match-list cache: under a consumption policy, a node that took a job is put back behind worse nodes.",
		       "false");
	return true;
}
