/* rc-parse: read a job's resource request in any of its dialects, and write it as JSON. */
#include <unistd.h>

#include "command.h"
#include "formats.h"
#include "sbatch.h"
#include "units.h"

static struct {
	int format;
	bool merge, keep_going;
	const char *reserve_ram;
} given;

static const struct rc_option options[] = {
	{ "from", FORMAT_NAMES, "the input's format; auto tells it by content",
	  .choice = &given.format },
	{ "merge", NULL, "fold all requests into one, later over earlier", .flag = &given.merge },
	{ "reserve-ram", "SIZE", "add this much memory to each task", .text = &given.reserve_ram },
	{ "keep-going", NULL, "skip a bad record, and exit 2 at the end",
	  .flag = &given.keep_going },
	{ NULL },
};

static void work(struct rc_run *run, const struct rc_operands *operands)
{
	struct sink sink = { .run = run, .merging = given.merge };
	struct rc_error err;

	if (given.reserve_ram &&
	    !rc_parse_size(given.reserve_ram, RC_ROUND_UP, &sink.reserve_bytes, &err)) {
		rc_misuse(run, "--reserve-ram: %s", err.text);
		return;
	}
	run->keep_going = given.keep_going;
	if (given.format != FORMAT_SBATCH_ARGS)
		read_files(operands->words, (enum format)given.format, &sink);
	else if (!read_sbatch_args(operands->words, &sink, &err))
		rc_report(run, RC_BAD_INPUT, &err);
	sink_close(&sink);
}

int main(int argc, char *argv[])
{
	static const struct rc_command command = {
		"rc-parse",
		"[OPTION...] [FILE...]\n[OPTION...] --from=sbatch-args -- [SBATCH-ARGUMENT...]",
		"Read resource requests in any dialect, and write them as JSON, one a line.",
		options,
		work,
	};

	return rc_main(&command, argc, argv, STDOUT_FILENO, STDERR_FILENO);
}
