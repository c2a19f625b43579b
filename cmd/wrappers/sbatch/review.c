/*
 * A plug-in may mend any job, and only Slurm knows what it has made of one.  So the job is
 * submitted, and judged as it stands in the queue.
 */
#include <stdlib.h>
#include <unistd.h>

#include "core/text.h"
#include "wrappers/sbatch/sbatch.h"

static struct rc_list command_for(struct wrapper *w, const char *words, const char *id)
{
	return rc_split(w->arena, rc_format(w->arena, "%s%s", words, id), " ");
}

/* NULL unless it is waiting. */
static const char *queued_request(struct wrapper *w, const char *id)
{
	const char *text = output_of(w, command_for(w, "scontrol -a show job ", id), NULL);

	text = text ? output_of(w, ours(w, "rc-parse --from=slurm-jobs"), text) : NULL;
	return text && strstr(text, "\"state\":\"PENDING\"") ? text : NULL;
}

static bool hold(struct wrapper *w, const char *id, const char *comment)
{
	struct rc_list note = command_for(w, "scontrol update JobId=", id);

	add(w, &note, rc_format(w->arena, "Comment=%s", comment));
	return output_of(w, note, NULL) &&
	       output_of(w, command_for(w, "scontrol uhold ", id), NULL);
}

static void review(struct wrapper *w, const struct cluster *cluster, const char *id,
		   const char *request)
{
	const char *queued = queued_request(w, id);
	struct verdict verdict =
		queued ? full_verdict(w, cluster->path, queued) : (struct verdict){ STARTS };

	if (verdict.jobs != 1 || !is_stuck(&verdict, request))
		return;
	if (verdict.fate == IMPOSSIBLE) {
		if (w->site.wrappers.mode == RC_TRIAL ||
		    output_of(w, command_for(w, "scancel ", id), NULL))
			refuse_by(w, &verdict);
	} else if (may(w, "held", verdict.reason) &&
		   hold(w, id, comment_for(w, request, verdict.reason))) {
		tell_of_hold(w, &verdict);
	}
}

void submit_and_review(struct wrapper *w, const struct cluster *cluster, const char *request)
{
	struct rc_buf output = { 0 };
	int status = submit_and_wait(w, w->args, &output);
	const char *text = rc_buf_keep(w->arena, &output);
	const char *id = rc_after(text, "Submitted batch job ");
	size_t len = strspn(id = id ? id : text, RC_DIGITS);

	if (status == 0 && len)
		review(w, cluster, rc_copy(w->arena, id, len), request);
	exit(rc_write_all(STDOUT_FILENO, text, strlen(text)) ? status : EXIT_FAILURE);
}
