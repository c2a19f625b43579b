#include "rc-rank/modes.h"

#include "core/text.h"
#include "rc-rank/check/check.h"
#include "rc-rank/classad/ads.h"
#include "rc-rank/explain/explain.h"
#include "rc-rank/match/terms.h"
#include "rc-rank/report.h"

static bool keep_first(struct ad *ad, void *data, struct rc_error *err)
{
	struct pool *pool = data;

	(void)err;
	if (!pool->job)
		pool->job = ad;
	return true;
}

static void load_job(struct pool *pool, const char *name, const char *user)
{
	struct ad_reader reader = { keep_first, pool, &pool->arena };

	rc_each_input(pool->run, (struct rc_list){ &(struct rc_item){ name, 0 }, 1 }, read_ads,
		      &reader);
	if (reader.count > 1 && !pool->run->stopped)
		rc_warn(pool->run, rc_whole_file(pool->job->place.file), NULL,
			"only the first of its %zu ads is used", reader.count);
	if (user && pool->job && !pool->run->stopped) {
		pool->job = overlay(&pool->arena, pool->job);
		give_owner(&(struct evaluation){ &pool->arena }, pool->job, user);
	}
}

/* As in condor_config_val, NEGOTIATOR.NAME is what that daemon sees, and NAME what a tool does. */
static bool show_param(struct pool *pool, const struct query *query, struct rc_error *err)
{
	const char *dot = strchr(query->param, '.');
	const char *subsystem =
		dot ? rc_copy(&pool->arena, query->param, (size_t)(dot - query->param)) : "TOOL";
	struct setting setting;

	pool->config->sought = dot ? dot + 1 : query->param;
	if (!load_config(pool->config, pool->run, query->configs, subsystem, err) ||
	    !expand_setting(pool->config, subsystem, pool->config->sought, &setting, err))
		return false;
	if (!*setting.text)
		return rc_refuse(err, "%.80s is not defined", query->param);
	rc_put_format(&pool->run->out, "%s\n", setting.text);
	return true;
}

struct printer {
	struct pool *pool;
	const struct node *node;
	bool warned;
};

static bool print_for_slot(struct ad *ad, void *data, struct rc_error *err)
{
	struct printer *printer = data;
	struct rc_run *run = printer->pool->run;
	struct match match;

	begin_match(&match, &run->arena, ad, printer->pool->job);

	struct value value = evaluate(&match.ev, printer->node, &match.slot);
	*err = match.ev.err;
	if (match.ev.broken)
		return false;
	if (match.ev.failed)
		rc_warn(run, ad->place, "--eval",
			"the evaluation fails: attributes refer to each other in a circle");
	if (match.ev.unknown && !printer->warned)
		rc_warn(run, ad->place, "--eval", "the pool's own answer may differ: this uses %s",
			match.ev.unknown);
	printer->warned |= match.ev.unknown != NULL;
	rc_print_value(&run->out, value, OLD_SYNTAX);
	rc_put_char(&run->out, '\n');
	return true;
}

static bool show_values(struct pool *pool, const struct query *query, struct rc_error *err)
{
	struct printer printer = { pool };
	const char *fault;

	if (!(printer.node = parse(&pool->arena, slice_of(query->eval), OLD_SYNTAX, &fault, err)))
		return rc_blame(err, "--eval");
	rc_each_input(pool->run, query->slots, read_ads,
		      &(struct ad_reader){ print_for_slot, &printer });
	return true;
}

/* Beside JSON, the explanation goes with the messages. */
static bool report(struct pool *pool, const struct query *query, struct rc_error *err)
{
	struct rc_buf words = { 0 };
	bool ok = !query->explain || explain(pool, &words, err);

	if (ok && query->json) {
		put_json(pool, query->top);
		rc_flush(pool->run);
		rc_write_all(pool->run->log_fd, words.data, words.len);
	} else if (ok) {
		put_table(pool, query->top);
		rc_put(&pool->run->out, rc_buf_keep(&pool->arena, &words));
	}
	rc_buf_free(&words);
	return ok;
}

static bool rank_slots(struct pool *pool, const struct query *query, struct rc_error *err)
{
	if (!set_up_negotiator(pool, err))
		return false;
	if (query->explain)
		pool->terms = split_ranks(pool);
	rc_each_input(pool->run, query->slots, read_ads,
		      &(struct ad_reader){ consider_slot, pool });
	if (pool->run->stopped)
		return true;
	sort_slots(pool);
	if (pool->slots[0].standing == NO_MATCH)
		rc_raise(pool->run, RC_REFUSED);
	for (size_t i = 0; i < pool->reasons[UNSURE].len; i++)
		rc_warn(pool->run, (struct rc_place){ 0 }, NULL,
			"cannot tell whether %zu of the slots match: %s",
			pool->reasons[UNSURE].items[i]->count,
			pool->reasons[UNSURE].items[i]->text);
	return report(pool, query, err);
}

static bool dispatch(struct pool *pool, const struct query *query, struct rc_error *err)
{
	if (query->param)
		return show_param(pool, query, err);
	if (!load_config(pool->config, pool->run, query->configs,
			 query->check ? "SCHEDD" : "NEGOTIATOR", err))
		return false;
	if (query->check) {
		check_jobs(pool->run, pool->config, query->job, query->slots, query->user,
			   query->json);
		return true;
	}
	return query->eval ? show_values(pool, query, err) : rank_slots(pool, query, err);
}

void answer(struct rc_run *run, const struct query *query)
{
	struct config config = { 0 };
	struct pool pool = { run, .config = &config };
	struct rc_error err = { 0 };

	if (query->job && !query->check)
		load_job(&pool, query->job, query->user);
	if (!run->stopped && !dispatch(&pool, query, &err))
		rc_report(run, err.refusal ? RC_REFUSED : RC_BAD_INPUT, &err);
	free_config(&config);
	rc_arena_free(&pool.arena);
}
