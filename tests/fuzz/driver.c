/*
 * libFuzzer's way into a whole command, whose main has been renamed.  RC_FUZZ_ARGS has its
 * arguments, in which the input is "@" as a file, "@1" as one word, and "@@" as a word for each
 * line.
 */
#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "filter/run.h"

int command_main(int argc, char *argv[]);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct rc_list arguments(struct rc_arena *arena, const char *input, int fd)
{
	const char *given = getenv("RC_FUZZ_ARGS");
	struct rc_list words = rc_split(arena, given ? given : "@", " "), args = { 0 };

	rc_list_add(arena, &args, "fuzz", 0);
	for (size_t i = 0; i < words.len; i++) {
		const char *word = words.items[i].text, *at = strchr(word, '@');
		struct rc_list lines = rc_split(arena, at && at[1] == '@' ? input : "", "\n");

		for (size_t j = 0; j < lines.len; j++)
			rc_list_add(arena, &args, lines.items[j].text, 0);
		if (at && !at[1])
			word = rc_format(arena, "%.*s/proc/self/fd/%d", (int)(at - word), word, fd);
		else if (at && at[1] == '1')
			word = rc_format(arena, "%.*s%s", (int)(at - word), word, input);
		if (!at || at[1] != '@')
			rc_list_add(arena, &args, word, 0);
	}
	return args;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct rc_arena arena = { 0 };
	int fd = memfd_create("input", 0), nowhere = open("/dev/null", O_RDWR);
	struct rc_list args = arguments(&arena, rc_copy(&arena, (const char *)data, size), fd);
	char **argv = rc_alloc(&arena, args.len + 1, sizeof *argv);

	/* A command closes its output. */
	if (!rc_write_all(fd, (const char *)data, size) || dup2(nowhere, STDOUT_FILENO) < 0)
		abort();
	for (size_t i = 0; i < args.len; i++)
		argv[i] = rc_format(&arena, "%s", args.items[i].text);
	optind = 0;
	if (command_main((int)args.len, argv) > RC_BAD_INPUT)
		abort();
	dup2(nowhere, STDOUT_FILENO);
	close(nowhere);
	close(fd);
	rc_arena_free(&arena);
	return 0;
}
