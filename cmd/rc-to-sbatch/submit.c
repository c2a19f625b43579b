/* --exec: hands a request to sbatch, or to whatever stands in for it. */
#include <stdlib.h>
#include <unistd.h>

#include "foreign/directives.h"
#include "rc-to-sbatch/script.h"
#include "rc-to-sbatch/writer.h"
#include "record/gres.h"
#include "slurm/words.h"

/* Whether the request has something to say about what the option, with this value, would set. */
static bool decides(const struct rc_request *request, const struct rc_sbatch_option *option,
		    const char *value)
{
	if (strstr(option->name, "requeue"))
		return rc_has_extra(request, rc_sbatch_option("requeue")) ||
		       rc_has_extra(request, rc_sbatch_option("no-requeue"));
	if (option->field == RC_NO_FIELD)
		return rc_has_extra(request, option);

	enum rc_group group = rc_fields[option->field].group;
	bool about_gpus = group == RC_GPU_COUNTS || (rc_fields[option->field].kind == RC_TALLY &&
						     value && strstr(value, "gpu"));
	if (about_gpus && (rc_has_gpu_count(request) || rc_has_gpu_gres(request)))
		return true;
	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (rc_has(request, field) &&
		    (field == option->field ||
		     (group != RC_ALONE && rc_fields[field].group == group)))
			return true;
	return false;
}

static bool any_decides(const struct rc_plan *plan, const struct rc_sbatch_option *option,
			const char *value)
{
	for (size_t part = 0; part < plan->count; part++)
		if (decides(&plan->parts[part], option, value))
			return true;
	return false;
}

/* SBATCH_* overrides a script and adds to a command line.  It may fill gaps, but change nothing. */
static struct rc_list overriding_variables(const struct rc_plan *plan)
{
	struct rc_list names = { 0 };

	for (const struct rc_sbatch_option *option = rc_sbatch_options; option->name; option++) {
		const char *value = option->variable ? getenv(option->variable) : NULL;

		if (value && any_decides(plan, option, value))
			rc_list_add(&plan->run->arena, &names, option->variable, 0);
	}
	if (any_decides(plan, rc_sbatch_option("hint"), NULL))
		rc_list_add(&plan->run->arena, &names, "SLURM_HINT", 0);
	if (any_decides(plan, rc_sbatch_option("switches"), NULL))
		rc_list_add(&plan->run->arena, &names, "SBATCH_WAIT4SWITCH", 0);
	/* It makes a task of each line, so it changes even a request that states nothing. */
	rc_list_add(&plan->run->arena, &names, "SLURM_HOSTFILE", 0);
	return names;
}

/* What follows the generated arguments belongs to the last component, and reaches the others only
 * as far as they inherit it. */
static bool check_job_wide(const struct rc_plan *plan, struct rc_list command, struct rc_error *err)
{
	struct rc_sbatch_cursor cursor = { .words = command, .next = 1 };
	struct rc_sbatch_arg arg;
	struct rc_error ignored; /* the command need not be sbatch */

	while (rc_sbatch_more(&cursor) && rc_sbatch_next(&cursor, &arg, &ignored))
		if (arg.option && !(arg.option->traits & RC_JOB_WIDE) &&
		    (!(arg.option->traits & RC_CARRIED) ||
		     any_decides(plan, arg.option, arg.value)))
			return rc_fail(
				err,
				"--%s is not job-wide, so in the command it would miss some components (put it in the request)",
				arg.option->name);
	return true;
}

void check_command(const struct writer *writer, const struct rc_plan *plan)
{
	if (writer->named_script && rc_dialects_of(writer->named_script))
		rc_lose(plan->run, plan->place, "script",
			"it is for another scheduler, and nothing will set that one's variables "
			"(name it with --script)");
	if (rc_has(plan->parts, RC_ARGUMENTS) && !writer->script.len && !writer->words_from_script)
		rc_lose(plan->run, plan->place, "arguments",
			"only a script can take them (try --script)");
	/* An absolute path may exist only on the nodes. */
	if (writer->only_calls_program && *writer->program != '/' &&
	    access(writer->program, F_OK) != 0)
		rc_warn(plan->run, plan->place, "--executable",
			"there is no file " RC_QUOTED " here, and the job will not search PATH",
			writer->program);
}

/* Arguments in the command count over the request's. */
static struct rc_list command_for(const struct writer *writer, const struct rc_plan *plan)
{
	struct rc_list arguments = rc_items(plan->parts, RC_ARGUMENTS), all = { 0 };

	if (writer->words_from_script != 1)
		return writer->command;
	for (size_t i = 0; i < writer->command.len; i++)
		rc_list_add(&plan->run->arena, &all, writer->command.items[i].text, 0);
	for (size_t i = 0; i < arguments.len; i++)
		rc_list_add(&plan->run->arena, &all, arguments.items[i].text, 0);
	return all;
}

bool submit(struct writer *writer, const struct rc_plan *plan, struct rc_error *err)
{
	struct rc_exec exec = { .command = command_for(writer, plan),
				.unset = overriding_variables(plan),
				.keep_stdin = !writer->stdin_is_input };

	if (plan->count > 1 && !check_job_wide(plan, writer->command, err))
		return false;
	if (writer->body) {
		writer->text.len = 0;
		put_script(&writer->text, writer->body, &writer->words, writer->commands);
		exec.input = &writer->text;
		/* sbatch would name the job after the file, had it not come on stdin. */
		if (writer->script_name && !any_decides(plan, rc_sbatch_option("job-name"), NULL))
			exec.fallback = rc_format(&plan->run->arena, "SBATCH_JOB_NAME=%s",
						  writer->script_name);
	} else {
		for (const char *word = NULL; rc_next_word(&writer->words, &word);)
			rc_list_add(&plan->run->arena, &exec.arguments, word, 0);
	}
	rc_exec_run(plan->run, &exec, plan->place);
	return true;
}
