#include "rc-check-hetjob/checker.h"

static const char *const verdict_names[] = { "starts", "unknown", "waits",
					     "stalls", "unknown", "impossible" };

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

static bool put_verdict(struct rc_buf *out, const struct job *job,
			const struct rc_request *repaired, struct rc_error *err)
{
	struct rc_list reasons = reasons_of(job);
	size_t start = out->len;

	rc_put_format(out, "{\"verdict\":\"%s\",\"reasons\":", verdict_names[job->verdict]);
	rc_put_json_list(out, &reasons, false);
	rc_put(out, ",\"placement\":[");
	for (size_t i = 0; job->placed && job->verdict != IMPOSSIBLE && i < job->count; i++) {
		rc_put_json_comma(out);
		rc_put_format(out, "{\"component\":%zu,\"partition\":", i);
		rc_put_json_string(out, job->components[i].chosen->partition->name);
		rc_put_json_key(out, "nodes");
		rc_put_json_string(out,
				   node_names(job->view, job->arena, job->components[i].nodes));
		rc_put_char(out, '}');
	}
	rc_put_char(out, ']');
	if (repaired) {
		rc_put_json_key(out, "repaired");
		rc_put_request(out, repaired);
	}
	rc_put_char(out, '}');
	return rc_end_json_record(out, start, RC_MAX_RECORD_MIB, err);
}

static enum rc_action action_for(const struct checker *checker, enum verdict verdict)
{
	if (verdict == STARTS || verdict == IMPOSSIBLE)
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
