#include "rc-to-sbatch/writer.h"

#include "carry.h"
#include "rc-to-sbatch/buffers.h"
#include "rc-to-sbatch/script.h"
#include "requests.h"
#include "slurm/rules.h"
#include "slurm/words.h"

void writer_free(struct writer *writer)
{
	rc_buf_free(&writer->script);
	rc_buf_free(&writer->words);
	rc_buf_free(&writer->text);
}

static void put_line(struct rc_buf *out, const struct writer *writer)
{
	for (size_t at = 0; at < writer->words.len; at++) {
		if (at)
			rc_put_char(out, ' ');
		at += rc_put_shell_word(out, writer->words.data + at);
	}
	rc_put_char(out, '\n');
}

/* The empty word stands between requests, not after each, so that one request suits xargs -0. */
static void put_nul(struct rc_buf *out, const struct writer *writer)
{
	if (writer->written)
		rc_put_char(out, '\0');
	if (writer->words.len)
		rc_put_bytes(out, writer->words.data, writer->words.len);
}

static void put_header(struct rc_buf *out, const struct writer *writer)
{
	if (writer->written)
		rc_put_char(out, '\n');
	if (writer->body)
		put_script(out, writer->body, &writer->words, writer->commands);
	else
		put_directives(out, &writer->words);
}

static void put_json(struct rc_buf *out, const struct writer *writer)
{
	rc_put_char(out, '[');
	for (const char *word = NULL; rc_next_word(&writer->words, &word);) {
		rc_put_json_comma(out);
		rc_put_json_string(out, word);
	}
	rc_put(out, "]\n");
}

static void (*const formats[])(struct rc_buf *, const struct writer *) = {
	[LINE] = put_line,
	[NUL] = put_nul,
	[SCRIPT] = put_header,
	[JSON] = put_json,
};

static bool fits_on_lines(const struct writer *writer, struct rc_error *err)
{
	if (writer->format != SCRIPT && (writer->format != LINE || writer->command.len))
		return true;

	const char *word = NULL;
	do
		if (!rc_next_word(&writer->words, &word))
			return true;
	while (!strchr(word, '\n') || (writer->writes_buffer_lines && buffer_lines_in(word)));
	return rc_refuse(err, RC_QUOTED " holds a newline, which %s", word,
			 writer->format == SCRIPT
				 ? "cannot be written in an #SBATCH line"
				 : "cannot be written on one line (try --format=nul or --exec)");
}

/* #PBS lines override #SBATCH, wherever they stand; what they said is in the request by now. */
static void ignore_foreign_lines(struct rc_arena *arena, struct rc_request *first)
{
	struct rc_list *extra = rc_own_extra(first, RC_SBATCH);

	if (!rc_list_find(extra, "--ignore-pbs"))
		rc_list_add(arena, extra, "--ignore-pbs",
			    rc_sbatch_option("ignore-pbs") - rc_sbatch_options);
}

static bool plan_request(struct writer *writer, struct rc_request *request, struct rc_plan *plan,
			 struct rc_error *err)
{
	struct rc_run *run = plan->run;

	plan->style.in_script = writer->format == SCRIPT;
	plan->parts = rc_parts(request, &plan->count);
	for (size_t part = 0; part < plan->count; part++) {
		if (rc_has(request, RC_HOLD))
			rc_set_flag(&plan->parts[part], RC_HOLD);
		rc_keep_first_run(run, &plan->parts[part], plan->place);
	}
	if (plan->count > 1)
		rc_gather_licenses(&run->arena, plan->parts, plan->count);
	if (writer->script_is_foreign)
		ignore_foreign_lines(&run->arena, plan->parts);
	leave_buffers_to_script(writer, plan);
	if (writer->script.len || plan->style.gpu == RC_GPU_GPUS ||
	    !rc_has_only_fields(plan->parts, plan->count))
		return plan_move(writer, request, plan, err);
	return rc_make_plan(plan, err);
}

bool write_request(struct rc_run *run, struct rc_request *request, void *data, struct rc_error *err)
{
	struct writer *writer = data;
	struct rc_plan plan = { run, writer->style, request->place };

	if (!rc_is_writable(request, err))
		return false;
	rc_name_earlier_losses(run, request, NULL);
	if (!plan_request(writer, request, &plan, err))
		return false;
	writer->words.len = 0;
	rc_put_words(&writer->words, &plan);
	if (!fits_on_lines(writer, err))
		return false;
	if (writer->format == SCRIPT && writer->written && !writer->command.len)
		rc_lose(run, request->place, NULL,
			"a script holds one request, and this is not the first (try --exec)");
	if (writer->script_separators >= plan.count)
		rc_lose(run, request->place, NULL,
			"the script has %zu components, and the request only %zu",
			writer->script_separators + 1, plan.count);
	if (writer->command.len)
		check_command(writer, &plan);
	if (run->strict && run->lossy)
		return true;
	if (writer->command.len)
		return submit(writer, &plan, err);
	formats[writer->format](&run->out, writer);
	writer->written++;
	return true;
}
