#include "rc-to-sbatch/writer.h"

#include "condor/commands.h"
#include "core/map.h"
#include "core/text.h"
#include "core/units.h"
#include "foreign/directives.h"
#include "rc-to-sbatch/buffers.h"
#include "rc-to-sbatch/launch.h"
#include "rc-to-sbatch/script.h"
#include "record/gres.h"
#include "requests.h"
#include "slurm/buffers.h"
#include "slurm/launch.h"
#include "slurm/script.h"
#include "slurm/words.h"

/* sbatch sets it for --gpus-per-node, but not for --gres. */
#define GPUS_VARIABLE "SLURM_GPUS_PER_NODE"

static bool read_script(struct rc_input *in, void *data, struct rc_error *err)
{
	struct writer *writer = data;
	bool crlf = false;

	if (!rc_input_rest(in, err))
		return false;

	const char *text = in->window;
	if (rc_dialects_of(text))
		text = writer->cleaned = rc_without_directives(&in->run->lasting, text);
	if (!rc_after(text, "#!"))
		return rc_fail_at(err, in->place,
				  "a batch script must begin with #!, as in #!/bin/sh");
	for (struct rc_script_line line = { .next = text }; rc_script_next(&line);) {
		writer->script_is_foreign |= line.kind == RC_LINE_PBS || line.kind == RC_LINE_BSUB;
		writer->script_separators += line.kind == RC_LINE_SEPARATOR;
		crlf |= line.crlf;
	}
	if (crlf || in->had_bom)
		rc_warn(in->run, rc_whole_file(in->place.file), NULL,
			"the script is written without its %s, which sbatch refuses",
			crlf ? "CRLF line breaks" : "byte-order mark");
	if (writer->style.gpu == RC_GPU_AUTO && strstr(in->window, GPUS_VARIABLE))
		writer->style.gpu = RC_GPU_GPUS;
	writer->writes_buffer_lines = rc_header_is_unbroken(text);
	rc_put_bytes(&writer->script, in->window, in->len + 1);
	return true;
}

static void name_program(const char *name, struct writer *writer)
{
	const char *slash = strrchr(name, '/');

	writer->program = name;
	writer->script_name = slash ? slash + 1 : name;
}

void load_executable(const char *name, struct writer *writer)
{
	name_program(name, writer);
	writer->only_calls_program = true;
	rc_put_bytes(&writer->script, "#!/bin/sh\n", sizeof "#!/bin/sh\n");
}

void load_script(struct rc_run *run, const char *name, struct writer *writer)
{
	if (strcmp(name, "-") != 0)
		name_program(name, writer);
	else if (writer->stdin_is_input)
		rc_misuse(run, "the script and the requests cannot both come from stdin");
	rc_each_input(run, (struct rc_list){ &(struct rc_item){ name, 0 }, 1 }, read_script,
		      writer);
}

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

/* The interpreter is the first word of the #! line, or a later one after env. */
static bool is_shell_script(struct rc_arena *arena, const char *script)
{
	struct rc_list words =
		rc_split(arena, rc_copy(arena, script, strcspn(script, "\r\n")), "#! \t");

	for (size_t i = 0; i < words.len; i++) {
		const char *word = words.items[i].text, *slash = strrchr(word, '/');

		if (rc_choice("sh|bash|dash|ash|ksh|mksh|zsh", slash ? slash + 1 : word) >= 0)
			return true;
	}
	return false;
}

/* HTCondor too takes a relative path from where the job was submitted, not from where it runs. */
static const char *script_that_calls(struct rc_arena *arena, const char *program,
				     const char *cleaned)
{
	struct rc_list interpreter = rc_interpreter_for(arena, program);
	struct rc_buf script = { 0 };

	if (cleaned) /* whose #! line the file itself may lack */
		interpreter = rc_split(
			arena, rc_copy(arena, cleaned + 2, strcspn(cleaned + 2, "\n")), RC_SPACES);
	rc_put(&script, "#!/bin/sh\nexec ");
	for (size_t i = 0; i < interpreter.len; i++) {
		rc_put_quoted(&script, interpreter.items[i].text);
		rc_put_char(&script, ' ');
	}
	rc_put(&script, *program == '/' ? "" : "\"$SLURM_SUBMIT_DIR\"/");
	rc_put_quoted(&script, program);
	rc_put(&script, " \"$@\"\n");
	return rc_buf_keep(arena, &script);
}

/* A command that names the script gives its arguments too. */
static void add_own_arguments(const struct writer *writer, const struct rc_request *first,
			      struct rc_carry *carry)
{
	struct rc_list words = rc_items(first, RC_ARGUMENTS);

	if (!writer->script.len || !words.len || rc_list_find(&writer->command, "/dev/stdin"))
		return;
	carry->launch.arguments = rc_plain_templates(&carry->run->arena, words);
}

/* Chooses the script that sbatch gets.  Commands can go only into one for a shell. */
static void choose_body(struct writer *writer, struct rc_arena *arena, struct rc_list *losses)
{
	writer->body = writer->cleaned      ? writer->cleaned
		       : writer->script.len ? writer->script.data
					    : NULL;
	if (!writer->body)
		return;
	if (!writer->only_calls_program &&
	    (!*writer->commands || is_shell_script(arena, writer->body)))
		return;
	if (writer->program) {
		writer->body = script_that_calls(arena, writer->program, writer->cleaned);
		return;
	}
	writer->commands = "";
	rc_list_add(arena, losses,
		    "files, arguments and variables cannot be carried into a script that is not "
		    "for a shell and comes on stdin (name its file)",
		    0);
}

/* Slurm takes licenses from the first component only.  They are the cluster's, so that will do. */
static void gather_licenses(struct rc_arena *arena, const struct rc_plan *plan)
{
	struct rc_map positions = { .exact = true };
	struct rc_list all = { 0 };

	for (struct rc_request *part = plan->parts; part < plan->parts + plan->count; part++) {
		struct rc_list own = rc_items(part, RC_LICENSES);

		for (size_t i = 0; i < own.len; i++) {
			size_t at = rc_map_add(arena, &positions, own.items[i].text);

			if (at == all.len)
				rc_list_add(arena, &all, own.items[i].text, 0);
			all.items[at].number = rc_plus(all.items[at].number, own.items[i].number);
		}
		rc_clear(part, RC_LICENSES);
	}
	rc_set_list(arena, plan->parts, RC_LICENSES, all);
}

/*
 * Slurm 26.05 refuses --gpus-per-node beside a --gres that it takes to name a GPU, even in another
 * component.  Such a job's GPUs go into --gres, and its script must set what sbatch would have.
 * Returns that variable, or NULL.
 */
static const char *avoid_gpus_per_node(const struct writer *writer, struct rc_plan *plan)
{
	const char *rival = NULL;
	bool has_gpus = false;
	struct rc_buf variable = { 0 };

	for (size_t part = 0; plan->style.gpu == RC_GPU_GPUS && part < plan->count; part++) {
		const struct rc_request *request = &plan->parts[part];

		rival = rival ? rival : rc_taken_for_gpu(rc_items(request, RC_GRES));
		has_gpus |= rc_has(request, RC_GPUS_PER_NODE) || rc_has_gpu_gres(request);
	}
	if (!rival || !has_gpus)
		return NULL;
	plan->style.gpu = RC_GPU_AUTO;
	if (!writer->script.len || plan->count > 1 || !rc_number(plan->parts, RC_GPUS_PER_NODE)) {
		rc_lose(plan->run, plan->place, NULL,
			GPUS_VARIABLE " will not be set, because Slurm 26.05 refuses "
				      "--gpus-per-node beside " RC_QUOTED,
			rival);
		return NULL;
	}
	rc_put(&variable, GPUS_VARIABLE "=");
	rc_put_gpu_count(&variable, plan->parts, RC_GPUS_PER_NODE);
	return rc_plain_template(&plan->run->arena, rc_buf_keep(&plan->run->arena, &variable));
}

/* Plans the request, with what it needs of the scheduler that it comes from. */
static bool plan_move(struct writer *writer, struct rc_request *request, struct rc_plan *plan,
		      struct rc_error *err)
{
	struct rc_run *run = plan->run;
	struct rc_carry carry = { run, &rc_sbatch_habits,
				  writer->only_calls_program
					  ? rc_peek_at_script(&run->arena, writer->program)
				  : writer->script.len ? writer->script.data
						       : NULL };
	struct rc_list losses = { 0 };

	if (carry.script && !strstr(carry.script, "srun") && rc_extra(plan->parts, RC_CONDOR).len &&
	    (plan->count > 1 || rc_number(plan->parts, RC_NODES) > 1))
		rc_lose(run, plan->place, "script",
			"Slurm runs it on the first node, not in every slot (start the rest with srun)");
	if (!rc_carry_over(&carry, request, err))
		return false;
	add_own_arguments(writer, plan->parts, &carry);

	const char *variable = avoid_gpus_per_node(writer, plan);
	if (variable)
		rc_list_add(&run->arena, &carry.launch.environment, variable, 0);
	writer->commands =
		spell_launch(&run->arena, &carry.launch, plan->parts, writer->script.len, &losses);
	choose_body(writer, &run->arena, &losses);
	if (!rc_make_plan(plan, err))
		return false;
	rc_name_losses(&carry, plan->place, false);
	for (size_t i = 0; i < losses.len; i++)
		rc_lose(run, plan->place, NULL, "%s", losses.items[i].text);
	return true;
}

bool write_request(struct rc_run *run, struct rc_request *request, void *data, struct rc_error *err)
{
	struct writer *writer = data;
	struct rc_plan plan = { run, writer->style, request->place };

	if (!rc_is_writable(request, err))
		return false;
	rc_name_earlier_losses(run, request, NULL);
	plan.style.in_script = writer->format == SCRIPT;
	plan.parts = rc_parts(request, &plan.count);
	for (size_t part = 0; rc_has(request, RC_HOLD) && part < plan.count; part++)
		rc_set_flag(&plan.parts[part], RC_HOLD);
	if (writer->script_is_foreign)
		ignore_foreign_lines(&run->arena, plan.parts);
	leave_buffers_to_script(writer, &plan);
	for (size_t part = 0; part < plan.count; part++)
		rc_keep_first_run(run, &plan.parts[part], plan.place);
	if (plan.count > 1)
		gather_licenses(&run->arena, &plan);

	bool is_plain = !writer->script.len && plan.style.gpu != RC_GPU_GPUS &&
			rc_has_only_fields(plan.parts, plan.count);
	if (!(is_plain ? rc_make_plan(&plan, err) : plan_move(writer, request, &plan, err)))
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
	if (run->strict && run->lossy)
		return true;
	if (writer->command.len)
		return submit(writer, &plan, err);
	formats[writer->format](&run->out, writer);
	writer->written++;
	return true;
}
