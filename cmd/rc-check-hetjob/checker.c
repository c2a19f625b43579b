#include "rc-check-hetjob/checker.h"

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

static const char *const verdict_names[] = { "starts",  "unknown",    "waits",     "stalls",
					     "unknown", "impossible", "impossible" };

/* Those that made the verdict; lesser findings no longer matter. */
static struct rc_list reasons_of(const struct job *job)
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
	const struct rc_item *gpus = rc_list_find(&given->gres, "gpu");
	const struct rc_item amounts[] = { { "nodes", given->nodes },
					   { "cpus", given->cpus },
					   { "ram", given->ram_bytes },
					   { "gpus", gpus ? gpus->number : 0 },
					   { "billing", given->billing } };

	rc_put(out, ",\"allocated\":{");
	for (size_t i = 0; i < RC_LENGTH(amounts); i++) {
		rc_put_json_key(out, amounts[i].text);
		rc_put_json_number(out, amounts[i].number);
	}
	rc_put_char(out, '}');
}

static bool put_verdict(struct rc_buf *out, const struct job *job,
			const struct rc_request *repaired, struct rc_error *err)
{
	struct rc_list reasons = reasons_of(job);
	size_t start = out->len;

	rc_put_format(out, "{\"verdict\":\"%s\",\"reasons\":", verdict_names[job->verdict]);
	rc_put_json_list(out, &reasons, false);
	rc_put(out, ",\"placement\":[");
	for (size_t i = 0; job->placed && job->verdict < IMPOSSIBLE && i < job->count; i++) {
		rc_put_json_comma(out);
		rc_put_format(out, "{\"component\":%zu,\"partition\":", i);
		rc_put_json_string(out, job->components[i].chosen->partition->name);
		rc_put_json_key(out, "nodes");
		rc_put_json_string(out,
				   node_names(job->view, job->arena, job->components[i].nodes));
		if (job->components[i].given.nodes)
			put_allocation(out, &job->components[i].given);
		rc_put_char(out, '}');
	}
	rc_put_char(out, ']');
	if (job->verdict != STARTS)
		rc_put_format(out, ",\"rejected\":%s", job->rejected ? "true" : "false");
	if (repaired) {
		rc_put_json_key(out, "repaired");
		rc_put_request(out, repaired);
	}
	rc_put_char(out, '}');
	return rc_end_json_record(out, start, RC_MAX_RECORD_MIB, err);
}

static enum rc_action action_for(const struct checker *checker, enum verdict verdict)
{
	if (verdict == STARTS || verdict >= IMPOSSIBLE)
		return verdict == STARTS ? RC_ACTION_PASS : RC_ACTION_REFUSE;
	return verdict == STALLS ? checker->on_stall : checker->on_doubt;
}

static void announce(const struct job *job, const struct rc_request *request, enum rc_action action,
		     bool repaired)
{
	if (action == RC_ACTION_REFUSE) {
		rc_tell(job->run, RC_REFUSED, request->place, summary_of(job));
	} else if (job->verdict != STARTS) {
		rc_warn(job->run, request->place,
			repaired                   ? "repaired"
			: action == RC_ACTION_HOLD ? "held"
						   : verdict_names[job->verdict],
			"%s", summary_of(job));
	}
	for (size_t i = 0; i < job->edits.len; i++)
		rc_warn(job->run, request->place, "repaired", "%s", job->edits.items[i].text);
}

bool check_request(struct rc_run *run, struct rc_request *request, void *data, struct rc_error *err)
{
	const struct checker *checker = data;
	struct job job = { run, &run->arena, &checker->asker, checker->asker.view };

	if (request->refused) {
		rc_raise(run, RC_REFUSED);
		return rc_request_write(&run->out, request, err);
	}
	judge(&job, request);

	bool repaired = checker->fix && job.verdict == STALLS && fix(&job, request);
	enum rc_action action = repaired ? RC_ACTION_PASS : action_for(checker, job.verdict);
	if (!checker->verdicts)
		announce(&job, request, action, repaired);
	if (checker->explain)
		explain(&job);
	if (action == RC_ACTION_REFUSE) {
		rc_raise(run, RC_REFUSED);
		request->refused = summary_of(&job);
	}
	if (checker->verdicts)
		return put_verdict(&run->out, &job, repaired ? request : NULL, err);
	if (action == RC_ACTION_HOLD)
		rc_set_flag(request, RC_HOLD);
	return rc_request_write(&run->out, request, err);
}
