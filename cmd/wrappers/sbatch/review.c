/*
 * A plug-in may mend any job, and only Slurm knows what it has made of one.  So the job is
 * submitted, and judged again by what squeue shows.  That is only a part of its demands, so a job
 * is cancelled only if the part is impossible for the very reason that the whole was.
 */
#include <stdlib.h>
#include <unistd.h>

#include "core/text.h"
#include "wrappers/sbatch/sbatch.h"

static const struct {
	const char *column, *option;
} demands[] = {
	{ "Partition", "--partition" },
	{ "Account", "--account" },
	{ "QOS", "--qos" },
	{ "Reservation", "--reservation" },
	{ "NumNodes", "--nodes" },
	{ "NumTasks", "--ntasks" },
	{ "cpus-per-task", "--cpus-per-task" },
	{ "tres-per-node", "--gres" },
	{ "Feature", "--constraint" },
	{ "ReqNodes", "--nodelist" },
	{ "ExcNodes", "--exclude" },
	{ "TimeLimit", "--time" },
	{ "tres-per-job", "--gpus" },
};

/* NULL where squeue shows none. */
static const char *option_for(struct wrapper *w, size_t demand, const char *cell,
			      const char *request)
{
	const char *option = demands[demand].option, *gpus = strstr(cell, "gpu:");

	if (rc_choice("|(null)|N/A|NOT_SET|UNLIMITED|INVALID", cell) >= 0)
		return strcmp(option, "--exclude") == 0 ? "--exclude=" : NULL;
	if (strcmp(option, "--gpus") == 0)
		return gpus ? rc_format(w->arena, "--gpus=%s", gpus + strlen("gpu:")) : NULL;
	if (strcmp(option, "--nodes") == 0) /* the least, which its tasks may have to exceed */
		cell = rc_format(w->arena, "%.*s-1000000", (int)strcspn(cell, "-"), cell);
	if (strcmp(option, "--time") == 0 && strstr(request, "\"min_time\""))
		return "--time=1";
	return rc_format(w->arena, "%s=%s", option, cell);
}

static void add_row(struct wrapper *w, struct rc_list *args, const char *row, const char *request)
{
	add_all(w, args,
		rc_split(w->arena,
			 args->len ? ": --use-min-nodes --mem=1M" : "--use-min-nodes --mem=1M",
			 " "));
	for (size_t i = 0; i < RC_LENGTH(demands) && *row; i++) {
		size_t len = strcspn(row, ";");
		const char *option = option_for(w, i, rc_copy(w->arena, row, len), request);

		if (option)
			add(w, args, option);
		row += len + (row[len] == ';');
	}
}

static struct rc_list command_for(struct wrapper *w, const char *format, const char *id)
{
	return rc_split(w->arena, rc_format(w->arena, "%s%s", format, id), " ");
}

/* NULL unless it is waiting. */
static const char *queued_request(struct wrapper *w, const char *id, const char *request)
{
	struct rc_list command = command_for(w, "squeue -ah --states=PENDING --sort=i --jobs=", id);
	struct rc_list args = { 0 };
	const char *format = "--Format=";

	hide_variables(w, "SBATCH_");
	hide_variables(w, "SQUEUE_");
	for (size_t i = 0; i < RC_LENGTH(demands); i++)
		format = rc_format(w->arena, "%s%s%s:;", format, i ? "," : "", demands[i].column);
	add(w, &command, format);

	const char *table = output_of(w, command, NULL);
	struct rc_list rows = rc_split(w->arena, table ? table : "", "\n");
	bool has_parts = is_heterogeneous(request);
	for (size_t i = 0; i < rows.len && (has_parts || i == 0); i++)
		add_row(w, &args, rows.items[i].text, request);
	return args.len ? requests_of(w, "sbatch-args", args) : NULL;
}

static bool hold(struct wrapper *w, const char *id, const char *comment)
{
	struct rc_list note = command_for(w, "scontrol update JobId=", id);

	add(w, &note, rc_format(w->arena, "Comment=%s", comment));
	return output_of(w, note, NULL) &&
	       output_of(w, command_for(w, "scontrol uhold ", id), NULL);
}

static void review(struct wrapper *w, const struct cluster *cluster, const char *id,
		   const char *request, const struct verdict *verdict)
{
	const char *queued = queued_request(w, id, request);
	struct verdict again =
		queued ? full_verdict(w, cluster->path, queued) : (struct verdict){ STARTS };

	if (again.fate != verdict->fate || again.rejected ||
	    (again.fate == IMPOSSIBLE && strcmp(again.reason, verdict->reason) != 0))
		return;
	if (verdict->fate == IMPOSSIBLE) {
		if (w->site.wrappers.mode == RC_TRIAL ||
		    output_of(w, command_for(w, "scancel ", id), NULL))
			refuse_by(w, verdict);
	} else if (may(w, "held", verdict->reason) &&
		   hold(w, id, comment_for(w, request, verdict->reason))) {
		tell_of_hold(w, verdict);
	}
}

void submit_and_review(struct wrapper *w, const struct cluster *cluster, const char *request,
		       const struct verdict *verdict)
{
	struct rc_buf output = { 0 };
	int status = submit_and_wait(w, w->args, &output);
	const char *text = rc_buf_keep(w->arena, &output);
	const char *id = rc_after(text, "Submitted batch job ");
	size_t len = strspn(id = id ? id : text, RC_DIGITS);

	if (status == 0 && len)
		review(w, cluster, rc_copy(w->arena, id, len), request, verdict);
	exit(rc_write_all(STDOUT_FILENO, text, strlen(text)) ? status : EXIT_FAILURE);
}
