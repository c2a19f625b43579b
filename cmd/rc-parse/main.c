/* rc-parse: read a job's resource request in any of its dialects, and write it as JSON. */
#include <unistd.h>

#include "core/units.h"
#include "filter/command.h"
#include "profile.h"
#include "rc-parse/formats.h"

static struct {
	int format;
	bool merge, usage, keep_going, locate;
	const char *reserve_ram, *time_attribute;
} given;

static const struct rc_option options[] = {
	{ "from", NULL, "the input's format; auto tells it by content", .choice = &given.format,
	  .alternative = format_name },
	{ "merge", NULL, "lay the requests over each other, later over earlier",
	  .flag = &given.merge },
	{ "usage", NULL, "add the least and the most that each request uses",
	  .flag = &given.usage },
	{ "reserve-ram", "SIZE", "add this much memory to each task", .text = &given.reserve_ram },
	{ "time-attribute", "NAME[:s|m|h]", "take a submit file's run time from +NAME",
	  .text = &given.time_attribute },
	{ "locate", NULL, "only say which file the arguments name", .flag = &given.locate },
	{ "keep-going", NULL, "skip a bad record, and exit 2 at the end",
	  .flag = &given.keep_going },
	{ NULL },
};

static void work(struct rc_run *run, const struct rc_operands *operands)
{
	struct rc_profile site = rc_load_profile(run);
	struct sink sink = { .run = run,
			     .site = &site,
			     .time = site.time,
			     .merging = given.merge,
			     .shows_usage = given.usage };
	struct rc_error err;

	if (run->stopped)
		return;
	if (given.reserve_ram)
		site.reserve_bytes = 0;
	run->keep_going = given.keep_going;
	if (given.reserve_ram &&
	    !rc_parse_size(given.reserve_ram, RC_ROUND_UP, &sink.reserve_bytes, &err))
		rc_misuse(run, "--reserve-ram: %s", err.text);
	else if (given.time_attribute &&
		 !rc_parse_time_attribute(given.time_attribute, &sink.time, &err))
		rc_misuse(run, "--time-attribute: %s", err.text);
	else if (given.locate)
		locate_file(run, operands->words, given.format);
	else
		read_operands(operands->words, given.format, &sink);
	sink_close(&sink);
}

int main(int argc, char *argv[])
{
	static const struct rc_command command = {
		"rc-parse",
		"[OPTION...] [FILE...]\n[OPTION...] --from=sbatch-args|submit-args -- [ARGUMENT...]",
		"Read resource requests in any dialect, and write them as JSON, one a line.",
		options,
		work,
	};

	return rc_main(&command, argc, argv, STDOUT_FILENO, STDERR_FILENO);
}
