/* The script that sbatch gets: the file of --script, or a new one that calls a program. */
#include "carry.h"
#include "core/text.h"
#include "foreign/directives.h"
#include "rc-to-sbatch/writer.h"
#include "slurm/buffers.h"
#include "slurm/script.h"
#include "slurm/words.h"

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

void find_named_script(struct rc_run *run, struct writer *writer)
{
	struct rc_sbatch_cursor cursor = { .words = writer->command, .next = 1 };
	struct rc_sbatch_arg arg;
	struct rc_error ignored; /* the command need not be sbatch */

	while (rc_sbatch_more(&cursor))
		if (!rc_sbatch_next(&cursor, &arg, &ignored))
			return;
	if (cursor.next >= writer->command.len)
		return;

	const char *path = writer->command.items[cursor.next].text;
	writer->words_from_script = writer->command.len - cursor.next;
	rc_read_named_file(run, &run->lasting, path, &writer->named_script, &ignored);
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

/* Commands can go only into a script for a shell. */
void choose_body(struct writer *writer, struct rc_arena *arena, struct rc_list *losses)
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
