/* condor_submit's command line: options with one dash or two, name=value, and the file. */
#include "condor/queue.h"

enum effect { IGNORED, APPEND, BATCH_NAME, QUEUE, FILE_NAME, NO_FILE };

/* Those that take a value or need no file, each with the fewest letters that name it. */
static const struct option {
	const char *name;
	size_t least;
	enum effect effect;
} options[] = {
	{ "file", 2, FILE_NAME },        { "digest", 6, IGNORED },   { "address", 2, IGNORED },
	{ "remote", 1, IGNORED },        { "name", 1, IGNORED },     { "append", 1, APPEND },
	{ "batch-name", 1, BATCH_NAME }, { "batch-id", 1, IGNORED }, { "queue", 1, QUEUE },
	{ "pool", 2, IGNORED },          { "maxjobs", 3, IGNORED },  { "dump", 2, IGNORED },
	{ "dry-run", 3, IGNORED },       { "help", 1, NO_FILE },     { "capabilities", 3, NO_FILE },
	{ "interactive", 1, NO_FILE },
};

static const struct option *find_option(const char *word)
{
	const char *name = word + 1 + (word[1] == '-');
	size_t len = strlen(name);

	for (size_t i = 0; i < RC_LENGTH(options); i++)
		if (len >= options[i].least && strncmp(options[i].name, name, len) == 0)
			return &options[i];
	return NULL;
}

static bool is_option(const char *word)
{
	return word[0] == '-' && word[1];
}

static void apply(struct rc_arena *arena, enum effect effect, const char *value,
		  struct rc_submit_line *line)
{
	if (effect == APPEND && rc_after_keyword(value, "queue"))
		line->queue = value;
	else if (effect == APPEND)
		rc_list_add(arena, &line->append, value, 0);
	else if (effect == BATCH_NAME)
		rc_list_add(arena, &line->append, rc_format(arena, "batch_name = %s", value), 0);
	else if (effect == QUEUE)
		line->queue = rc_format(arena, "%s %s", line->queue ? line->queue : "queue", value);
	else if (effect == FILE_NAME)
		line->path = value;
}

bool rc_split_submit_line(struct rc_arena *arena, struct rc_list words, struct rc_submit_line *line,
			  struct rc_error *err)
{
	*line = (struct rc_submit_line){ .path = "-" };
	for (size_t i = 0; i < words.len; i++) {
		const char *word = words.items[i].text;
		const struct option *option = is_option(word) ? find_option(word) : NULL;

		if (!is_option(word) && strchr(word, '='))
			rc_list_add(arena, &line->before, word, 0);
		else if (!is_option(word))
			line->path = word;
		if (option && option->effect == NO_FILE)
			line->needs_no_file = true;
		if (!option || option->effect == NO_FILE)
			continue;
		if (i + 1 == words.len)
			return rc_fail_in(err, word, "needs a value");
		do /* -queue takes every word up to the next option */
			apply(arena, option->effect, words.items[++i].text, line);
		while (option->effect == QUEUE && i + 1 < words.len &&
		       !is_option(words.items[i + 1].text));
	}
	/* With a queue statement and commands of its own, the line needs no file. */
	line->needs_no_file |= line->queue && (line->before.len || line->append.len);
	if (line->needs_no_file && strcmp(line->path, "-") == 0 && !rc_list_find(&words, "-"))
		line->path = NULL;
	return true;
}
