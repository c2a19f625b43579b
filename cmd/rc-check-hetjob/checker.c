#include "rc-check-hetjob/checker.h"

#include "rc-check-hetjob/fix.h"
#include "rc-check-hetjob/job/tally.h"
#include "requests.h"

void prepare_asker(struct asker *asker, struct rc_arena *arena)
{
	const struct rc_cluster *cluster = &asker->view->cluster;
	const char *version = asker->view->config->version;
	int64_t year = 0, month = 0;
	bool by_user = cluster->associations.len || cluster->reservations.len;

	if (version && (version = rc_scan_digits(version, &year)) && *version == '.')
		rc_scan_digits(version + 1, &month);
	asker->release = year ? (int)(rc_min(year, 999) * 100 + rc_min(month, 99)) : USUAL_RELEASE;
	rc_each (const struct rc_partition, p, cluster->partitions)
		by_user |= p->allow_groups.len || p->root_only;
	/* Looking up the caller can cost more than the whole check. */
	if (!asker->user && by_user)
		asker->user = rc_caller();
	index_associations(asker, arena);
}

const char *const verdict_names[] = { "starts",  "unknown",    "waits",     "stalls",
				      "unknown", "impossible", "impossible" };

struct rc_list reasons_of(const struct job *job)
{
	struct rc_list reasons = { 0 };

	for (size_t i = 0; i < job->reasons.len; i++)
		if (job->reasons.items[i].number == job->verdict)
			rc_list_add(job->arena, &reasons, job->reasons.items[i].text, 0);
	return reasons;
}

static const char *summary_of(const struct job *job)
{
	struct rc_list reasons = reasons_of(job);
	const char *text = "";

	for (size_t i = 0; i < reasons.len && i < 4; i++)
		text = rc_format(job->arena, "%s%s%s", text, i ? "; " : "", reasons.items[i].text);
	return text;
}

static void put_allocation(struct rc_buf *out, const struct allocation *given)
{

	const struct rc_item amounts[] = { { "nodes", given->nodes },
					   { "cpus", given->cpus },
					   { "ram", given->ram_bytes },
					   { "gpus", amount_in(given->gres, "gpu") },
					   { "billing", given->billing } };

	rc_put(out, ",\"allocated\":{");
	for (size_t i = 0; i < RC_LENGTH(amounts); i++) {
		rc_put_json_key(out, amounts[i].text);
		rc_put_json_number(out, amounts[i].number);
	}
	rc_put_char(out, '}');
}

static void put_placement(struct rc_buf *out, const struct job *job)
{
	rc_put(out, ",\"placement\":[");
	for (size_t i = 0; job->placed && job->verdict < IMPOSSIBLE && i < job->count; i++) {
		const struct component *c = &job->components[i];

		rc_put_json_comma(out);
		rc_put_format(out, "{\"component\":%zu,\"partition\":", i);
		rc_put_json_string(out, c->chosen->partition->name);
		rc_put_json_key(out, "nodes");
		rc_put_json_string(out, node_names(job->view, job->arena, c->nodes));
		if (c->given.nodes)
			put_allocation(out, &c->given);
		rc_put_char(out, '}');
	}
	rc_put_char(out, ']');
}

/* What leaves the verdict open may also decide whether Slurm takes the job. */
static const char *rejection_of(const struct job *job)
{
	if (job->queued)
		return "false";
	if (job->verdict == UNCHECKED || job->verdict == UNKNOWN)
		return "null";
	return job->rejected ? "true" : "false";
}

void put_details(struct rc_buf *out, const struct ruling *ruling, const struct rc_request *request)
{
	const struct job *job = &ruling->asked;

	put_placement(out, &ruling->final);
	if (job->verdict != STARTS)
		rc_put_format(out, ",\"rejected\":%s", rejection_of(job));
	if (ruling->final.edits.len) {
		rc_put_json_key(out, "repaired");
		rc_put_request(out, request);
	}
	if (ruling->suggestion.advice) {
		rc_put_json_key(out, "suggestion");
		rc_put_request(out, ruling->suggestion.request);
		rc_put_json_key(out, "advice");
		rc_put_json_string(out, ruling->suggestion.advice);
	}
}

static bool put_verdict(struct rc_buf *out, const struct ruling *ruling,
			const struct rc_request *request, struct rc_error *err)
{
	const struct job *job = &ruling->asked;
	struct rc_list reasons = reasons_of(job);
	size_t start = out->len;

	rc_put_format(out, "{\"verdict\":\"%s\",\"reasons\":", verdict_names[job->verdict]);
	rc_put_json_list(out, &reasons, false);
	put_details(out, ruling, request);
	rc_put_char(out, '}');
	return rc_end_json_record(out, start, RC_MAX_RECORD_MIB, err);
}

/* Slurm keeps the other nodes of a heterogeneous job idle for as long as it waits. */
static enum rc_action action_for(const struct checker *checker, const struct ruling *ruling)
{
	const struct job *job = &ruling->final;

	if (job->verdict == STARTS ||
	    (job->verdict == UNCHECKED && ruling->asked.verdict == STALLS))
		return RC_ACTION_PASS;
	if (job->verdict >= IMPOSSIBLE)
		return RC_ACTION_REFUSE;
	if (job->verdict == WAITS && job->count > 1 && !job->rejected)
		return checker->on_wait;
	return job->verdict == STALLS ? checker->on_stall : checker->on_doubt;
}

/* Half a flag would mislead, so advice that is too long for a message is left out whole. */
static const char *brief_advice(const struct ruling *ruling)
{
	enum { MAX_ADVICE_BYTES = 300 };
	const char *advice = ruling->suggestion.advice;

	return !advice || strlen(advice) <= MAX_ADVICE_BYTES
		       ? advice
		       : "try the suggestion that rc-check-hetjob --format=json gives";
}

static const char *refusal_of(const struct ruling *ruling)
{
	const char *summary = summary_of(&ruling->final), *advice = brief_advice(ruling);

	return advice ? rc_format(ruling->final.arena, "%s; %s", summary, advice) : summary;
}

static void warn(const struct ruling *ruling, const struct rc_request *request)
{
	struct rc_place place = request->place;
	const struct job *job = &ruling->final;
	bool held = ruling->action == RC_ACTION_HOLD;

	if (ruling->asked.verdict > job->verdict)
		rc_warn(job->run, place, "repaired", "%s", summary_of(&ruling->asked));
	for (size_t i = 0; i < job->edits.len; i++)
		rc_warn(job->run, place, "repaired", "%s", job->edits.items[i].text);
	if (job->verdict != STARTS)
		rc_warn(job->run, place, held ? "held" : verdict_names[job->verdict], "%s",
			rc_with_owner(job->arena, request, summary_of(job)));
	if (held && job->verdict == WAITS)
		rc_warn(job->run, place, "held",
			"when the wait is over, release it with scontrol release JOBID");
	if (ruling->suggestion.advice)
		rc_warn(job->run, place, "suggestion", "%s", brief_advice(ruling));
}

struct ruling rule_on(const struct checker *checker, struct rc_run *run, struct rc_request *request)
{
	struct ruling ruling = { .asked = { run, &run->arena, &checker->asker,
					    checker->asker.view } };

	judge(&ruling.asked, request);
	ruling.final = checker->fix ? fix(&ruling.asked, request) : ruling.asked;
	if (checker->suggest)
		ruling.suggestion = suggest(&ruling.final, request);
	ruling.action = action_for(checker, &ruling);
	return ruling;
}

/* The requests go on to rc-to-sbatch, so what that corrects is no reason to refuse one. */
static void allow_for_writer(const struct checker *checker, struct ruling *ruling,
			     struct rc_request *request)
{
	const struct job *job = &ruling->final;
	struct rc_request *written = as_written(job, request);

	if (!written)
		return;

	struct ruling second = rule_on(checker, job->run, written);
	if (second.action == RC_ACTION_REFUSE)
		return;
	rc_warn(job->run, request->place, NULL,
		"%s; rc-to-sbatch corrects this, but sbatch alone rejects the job",
		summary_of(job));
	*ruling = second;
}

bool check_request(struct rc_run *run, struct rc_request *request, void *data, struct rc_error *err)
{
	const struct checker *checker = data;

	if (request->refused) {
		rc_raise(run, RC_REFUSED);
		return rc_request_write(&run->out, request, err);
	}

	struct ruling ruling = rule_on(checker, run, request);
	if (!checker->verdicts && !checker->fix && ruling.final.verdict == REJECTED)
		allow_for_writer(checker, &ruling, request);
	if (ruling.action == RC_ACTION_REFUSE)
		rc_raise(run, RC_REFUSED);
	if (!checker->verdicts && ruling.action == RC_ACTION_REFUSE)
		rc_tell(run, RC_REFUSED, request->place,
			rc_with_owner(&run->arena, request,
				      request->refused = refusal_of(&ruling)));
	else if (!checker->verdicts)
		warn(&ruling, request);
	if (checker->explain)
		explain(&ruling.final);
	if (checker->verdicts)
		return put_verdict(&run->out, &ruling, request, err);
	if (ruling.action == RC_ACTION_HOLD)
		rc_set_flag(request, RC_HOLD);
	return rc_request_write(&run->out, request, err);
}
