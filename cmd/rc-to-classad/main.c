/* rc-to-classad: write requests as HTCondor submit commands or job ads, or submit them. */
#include <unistd.h>

#include "filter/exec.h"
#include "profile.h"
#include "rc-to-classad/writer.h"
#include "requests.h"

static struct {
	int format;
	const char *executable, *time_attribute;
	bool exec, strict, keep_going;
} given;

static const struct rc_option options[] = {
	{ "format", FORMAT_NAMES, "submit commands, a job ad, or that ad as JSON",
	  .choice = &given.format },
	{ "executable", "FILE", "write a whole submit file that runs FILE",
	  .text = &given.executable },
	{ "time-attribute", "NAME[:s|m|h]", "write the run time as +NAME, in that unit",
	  .text = &given.time_attribute },
	{ "exec", NULL, "run COMMAND, such as condor_submit, once for each request",
	  .flag = &given.exec },
	{ "strict", NULL, "refuse a request rather than lose a part of it", .flag = &given.strict },
	{ "keep-going", NULL, "go on after a bad record or a failed COMMAND",
	  .flag = &given.keep_going },
	{ NULL },
};

static void work(struct rc_run *run, const struct rc_operands *operands)
{
	struct rc_list files = operands->words;
	struct writer writer = { (enum format)given.format, given.executable };
	struct rc_error err;

	writer.time = rc_load_profile(run).time;
	if (given.time_attribute &&
	    !rc_parse_time_attribute(given.time_attribute, &writer.time, &err))
		rc_misuse(run, "--time-attribute: %s", err.text);
	else if (given.executable && !check_executable(given.executable, &err))
		rc_misuse(run, "--executable: %s", err.text);
	else if (given.exec && given.format != SUBMIT)
		rc_misuse(run, "--exec passes submit commands, so it takes no other --format");
	else if (given.exec)
		rc_exec_prepare(run, operands, &files, &writer.command);
	writer.stdin_is_input = files.len == 0 || rc_list_find(&files, "-");
	run->strict = given.strict;
	run->keep_going = given.keep_going;
	rc_each_request(run, files, write_request, &writer);
}

int main(int argc, char *argv[])
{
	static const struct rc_command command = {
		"rc-to-classad",
		"[OPTION...] [FILE...]\n[OPTION...] [FILE...] --exec -- COMMAND [ARG...]",
		"Write JSON resource requests for HTCondor, never asking for less.",
		options,
		work,
	};

	return rc_main(&command, argc, argv, STDOUT_FILENO, STDERR_FILENO);
}
