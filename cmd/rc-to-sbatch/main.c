/* rc-to-sbatch: write requests as the arguments or directives of sbatch, or run it with them. */
#include <unistd.h>

#include "filter/command.h"
#include "profile.h"
#include "rc-to-sbatch/writer.h"
#include "requests.h"

static struct {
	int format, memory, gpu;
	const char *script, *executable;
	bool exec, strict, keep_going;
} given = { .format = -1, .memory = -1, .gpu = -1 };

static const struct rc_option options[] = {
	{ "format", FORMAT_NAMES, "shell words, NUL-ended words, #SBATCH lines or an array",
	  .choice = &given.format },
	{ "memory", RC_MEMORY_MODES, "which memory option to write", .choice = &given.memory },
	{ "gpu", RC_GPU_MODES, "which GPU options to write", .choice = &given.gpu },
	{ "script", "FILE", "write FILE with the request as its directives",
	  .text = &given.script },
	{ "executable", "FILE", "write a script that runs FILE", .text = &given.executable },
	{ "exec", NULL, "run COMMAND, such as sbatch, once for each request", .flag = &given.exec },
	{ "strict", NULL, "refuse a request rather than lose a part of it", .flag = &given.strict },
	{ "keep-going", NULL, "go on after a bad record or a failed COMMAND",
	  .flag = &given.keep_going },
	{ NULL },
};

static void work(struct rc_run *run, const struct rc_operands *operands)
{
	struct rc_profile site = rc_load_profile(run);
	struct rc_list files = operands->words;
	bool whole = given.script || given.executable;
	struct writer writer = {
		.format = whole              ? SCRIPT
			  : given.format < 0 ? LINE
					     : (enum format)given.format,
		.style = { (enum rc_memory_mode)rc_chosen(given.memory, site.memory),
			   (enum rc_gpu_mode)rc_chosen(given.gpu, site.gpu) },
	};

	if (given.script && given.executable)
		rc_misuse(run, "--script and --executable cannot be given together");
	else if (whole && given.format >= 0 && given.format != SCRIPT)
		rc_misuse(run, "--%s writes a script, so it takes no other --format",
			  given.script ? "script" : "executable");
	else if (given.exec && !whole && given.format >= 0)
		rc_misuse(run, "--exec passes arguments, so it takes no --format");
	else if (given.exec)
		rc_exec_prepare(run, operands, &files, &writer.command);
	writer.stdin_is_input = files.len == 0 || rc_list_find(&files, "-");
	writer.writes_buffer_lines = writer.format == SCRIPT;
	if (given.script && !run->stopped)
		load_script(run, given.script, &writer);
	else if (given.executable)
		load_executable(given.executable, &writer);
	else
		find_named_script(run, &writer);
	run->strict = given.strict;
	run->keep_going = given.keep_going;
	rc_each_request(run, files, write_request, &writer);
	writer_free(&writer);
}

int main(int argc, char *argv[])
{
	static const struct rc_command command = {
		"rc-to-sbatch",
		"[OPTION...] [FILE...]\n[OPTION...] [FILE...] --exec -- COMMAND [ARG...]",
		"Write JSON resource requests as options for sbatch, never asking for less.",
		options,
		work,
	};

	return rc_main(&command, argc, argv, STDOUT_FILENO, STDERR_FILENO);
}
