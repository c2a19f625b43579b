#include "filter/command.h"

#include <errno.h>
#include <getopt.h>
#include <jv.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "core/text.h"

enum { OPERAND = 1, HELP = 'h', VERSION = 256, PROFILE, FIRST_OPTION };
enum { HELP_COLUMN = 24 };

void rc_misuse(struct rc_run *run, const char *format, ...)
{
	struct rc_error err;
	char problem[sizeof err.text];
	va_list args;

	va_start(args, format);
	vsnprintf(problem, sizeof problem, format, args);
	va_end(args);
	rc_error_set(&err, "%s (see %s --help)", problem, run->program);
	rc_report(run, RC_BAD_INPUT, &err);
	run->stopped = true;
}

/* NULL for a flag. */
static const char *value_shown(struct rc_arena *arena, const struct rc_option *option)
{
	const char *value = option->value, *next;

	for (size_t i = 0; option->alternative && (next = option->alternative(i)); i++)
		value = i ? rc_format(arena, "%s|%s", value, next) : next;
	return value;
}

static void put_option(struct rc_run *run, const struct rc_option *option)
{
	const char *value = value_shown(&run->arena, option);
	struct rc_buf *out = &run->out;
	size_t start = out->len;

	rc_put_format(out, "  --%s%s%s", option->name, value ? "=" : "", value ? value : "");
	int width = (int)(out->len - start);
	if (width + 2 > HELP_COLUMN) {
		rc_put_char(out, '\n');
		width = 0;
	}
	rc_put_format(out, "%*s%s%s\n", HELP_COLUMN - width, "", option->help,
		      option->texts ? " (may be repeated)" : "");
}

static void put_help(struct rc_run *run, const struct rc_command *command)
{
	struct rc_list lines = rc_split(&run->arena, command->usage, "\n");

	for (size_t i = 0; i < lines.len; i++)
		rc_put_format(&run->out, "%s %s %s\n", i ? "      " : "usage:", command->name,
			      lines.items[i].text);
	rc_put_format(&run->out, "%s\n\n", command->summary);
	for (const struct rc_option *option = command->options; option->name; option++)
		put_option(run, option);
	put_option(run, &(struct rc_option){ "profile", "FILE", "the site's settings" });
	put_option(run, &(struct rc_option){ "help", NULL, "show this help" });
	put_option(run, &(struct rc_option){ "version", NULL, "show the version" });
	rc_put_format(&run->out, "\nSee %s(1), and rc-tools(7) for the exit statuses.\n",
		      command->name);
}

static struct option *getopt_table(struct rc_arena *arena, const struct rc_option *options)
{
	int count = 0;

	while (options[count].name)
		count++;
	struct option *table = rc_alloc(arena, (size_t)count + 4, sizeof *table);
	for (int i = 0; i < count; i++)
		table[i] = (struct option){ options[i].name,
					    options[i].flag ? no_argument : required_argument, NULL,
					    FIRST_OPTION + i };
	table[count] = (struct option){ "help", no_argument, NULL, HELP };
	table[count + 1] = (struct option){ "version", no_argument, NULL, VERSION };
	table[count + 2] = (struct option){ "profile", required_argument, NULL, PROFILE };
	return table;
}

static void set_option(struct rc_run *run, struct rc_arena *arena, const struct rc_option *option,
		       const char *value)
{
	if (option->flag)
		*option->flag = true;
	else if (!*value && !option->may_be_empty)
		rc_misuse(run, "--%s needs a value", option->name);
	else if (option->text)
		*option->text = value;
	else if (option->texts)
		rc_list_add(arena, option->texts, value, 0);
	else if ((*option->choice = rc_choice(value_shown(arena, option), value)) < 0)
		rc_misuse(run, "--%s: " RC_QUOTED " is not one of %s", option->name, value,
			  value_shown(arena, option));
}

/* Stops the run if nothing is left to do. */
static void read_options(struct rc_run *run, const struct rc_command *command, int argc,
			 char *argv[], struct rc_arena *arena, struct rc_operands *operands)
{
	const struct option *table = getopt_table(arena, command->options);
	int at = 1, code;

	for (const struct rc_option *option = command->options; option->name; option++)
		if (option->texts)
			*option->texts = (struct rc_list){ 0 };

	/* "-" keeps operands in place, whatever POSIXLY_CORRECT says; ":" keeps getopt quiet. */
	for (; !run->stopped && (code = getopt_long(argc, argv, "-:h", table, NULL)) != -1;
	     at = optind) {
		if (code == OPERAND)
			rc_list_add(arena, &operands->words, optarg, 0);
		else if (code >= FIRST_OPTION)
			set_option(run, arena, &command->options[code - FIRST_OPTION], optarg);
		else if (code == PROFILE)
			set_option(run, arena,
				   &(struct rc_option){ "profile", .text = &run->profile }, optarg);
		else if (code == HELP)
			put_help(run, command);
		else if (code == VERSION)
			rc_put_format(&run->out, "%s (rc-tools) %s\n", command->name, RC_VERSION);
		else if (code == ':')
			rc_misuse(run, "%.80s needs a value", argv[at]);
		else if (optopt == HELP || optopt >= VERSION)
			rc_misuse(run, RC_QUOTED " takes no value", argv[at]);
		else
			rc_misuse(run, "unknown or ambiguous option " RC_QUOTED "%s", argv[at],
				  strstr(command->usage, " -- ")
					  ? "; another command's options go after --"
					  : "");
		run->stopped |= code == HELP || code == VERSION;
	}
	operands->before_dashes = operands->words.len;
	for (int i = optind; i < argc; i++)
		rc_list_add(arena, &operands->words, argv[i], 0);
}

static int run_command(const struct rc_command *command, int argc, char *argv[], struct rc_run *run)
{
	struct rc_operands operands = { 0 };
	struct rc_error err;

	read_options(run, command, argc, argv, &run->lasting, &operands);
	if (!run->stopped)
		command->work(run, &operands);
	rc_flush(run);
	/* A network file system may report a full disk only now. */
	if (close(run->out_fd) != 0 && errno != EBADF) {
		rc_error_set(&err, "cannot write the output: %s", strerror(errno));
		rc_report(run, RC_BAD_INPUT, &err);
	}
	rc_buf_free(&run->out);
	rc_arena_free(&run->arena);
	rc_arena_free(&run->lasting);
	return (int)run->status;
}

static void libjq_starved(void *unused)
{
	(void)unused;
	longjmp(rc_no_memory, 1);
}

int rc_main(const struct rc_command *command, int argc, char *argv[], int out_fd, int log_fd)
{
	static const char no_memory[] = ": out of memory\n";

	if (setjmp(rc_no_memory)) {
		/* What is still buffered may end in half a record, so none of it is written. */
		rc_write_all(log_fd, command->name, strlen(command->name));
		rc_write_all(log_fd, no_memory, strlen(no_memory));
		return RC_BAD_INPUT;
	}
	jv_nomem_handler(libjq_starved, NULL);
	return run_command(command, argc, argv,
			   &(struct rc_run){ command->name, out_fd, log_fd, .status = RC_DONE });
}
