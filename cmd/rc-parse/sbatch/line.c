/* sbatch's command line: line = group (":" group)* [script argument*] */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "rc-parse/sbatch/sbatch.h"

static bool is_file(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

/* A pipe is not read, so as not to drain it. */
static bool looks_like_script(const char *path)
{
	struct stat status;
	char start[sizeof RC_BOM "#!"] = "";

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return false;

	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool has_start = fd >= 0 && read(fd, start, sizeof start - 1) > 0;
	if (fd >= 0)
		close(fd);
	return has_start && (rc_after(start, "#!") || rc_after(start, RC_BOM "#!"));
}

static const struct rc_sbatch_arg *last_arg(const struct groups *line, const char *name)
{
	const struct rc_sbatch_arg *last = NULL;

	for (size_t g = 0; g < line->len; g++)
		for (size_t i = 0; i < line->items[g].len; i++)
			if (arg_is(&line->items[g].items[i], name))
				last = &line->items[g].items[i];
	return last;
}

/* sbatch seeks a name that begins with neither "." nor "/" under --chdir, and then along PATH. */
static const char *find_script(struct rc_arena *arena, const struct groups *line, const char *name)
{
	const struct rc_sbatch_arg *chdir = last_arg(line, "chdir");
	const char *search = getenv("PATH");

	if (*name == '.' || *name == '/')
		return name;
	if (!chdir && is_file(name))
		return strcmp(name, "-") == 0 ? "./-" : name;

	struct rc_list folders = rc_split(arena, search ? search : "", ":");
	const char *path = chdir ? rc_format(arena, "%s/%s", chdir->value, name) : name;
	for (size_t i = 0; !is_file(path) && i < folders.len; i++)
		path = rc_format(arena, "%s/%s", folders.items[i].text, name);
	return is_file(path) ? path : strcmp(name, "-") == 0 ? "./-" : name;
}

/* Reading a pipe, or our own stdin, would take the script away from the sbatch that comes next. */
static bool can_be_read_twice(const char *path, struct rc_error *err)
{
	struct stat status;

	if (stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
		return true;
	return rc_fail_at(err, rc_whole_file(path),
			  "is not a regular file, and reading it would use it up (save it first)");
}

static bool read_script(struct rc_run *run, const char *path, struct script *script,
			struct rc_error *err)
{
	struct rc_input in;

	if (!can_be_read_twice(path, err))
		return false;

	bool ok = rc_input_open(&in, run, path, err) && rc_input_rest(&in, err) &&
		  read_directives(&in, script, err);
	rc_input_close(&in);
	return ok;
}

struct so_far {
	struct rc_run *run;
	const struct groups *line;
	const char *last_word;
};

/* Tells the script from the value of a plug-in's option. */
static bool is_the_script(const char *word, void *data)
{
	const struct so_far *so_far = data;

	if (last_arg(so_far->line, "wrap"))
		return false;
	if (looks_like_script(find_script(&so_far->run->arena, so_far->line, word)))
		return true;
	if (word == so_far->last_word && strpbrk(word, "./"))
		rc_warn(so_far->run, (struct rc_place){ 0 }, NULL,
			RC_QUOTED
			" is not a batch script, so it is taken for the value of the option before it",
			word);
	return false;
}

static bool needs_script(const struct groups *line)
{
	for (const struct rc_sbatch_option *option = rc_sbatch_options; option->name; option++)
		if (option->traits & RC_NOT_IN_SCRIPT && last_arg(line, option->name))
			return false;
	return true;
}

static bool split_line(struct rc_run *run, struct rc_list words, struct groups *line,
		       struct operand *script, struct rc_error *err)
{
	struct so_far so_far = { run, line, words.len ? words.items[words.len - 1].text : NULL };
	struct rc_sbatch_cursor cursor = { .words = words,
					   .is_operand = is_the_script,
					   .data = &so_far };

	*line = (struct groups){ 0 };
	do {
		if (!add_group(run, line, &cursor, err))
			return false;
		*script = (struct operand){ needs_script(line) ? "-" : NULL, cursor.next };
		if (cursor.next == words.len)
			return true;
	} while (strcmp(words.items[cursor.next++].text, ":") == 0);

	const char *name = words.items[cursor.next - 1].text;
	if (last_arg(line, "wrap"))
		return rc_fail(err,
			       RC_QUOTED " is not an option, and --wrap takes the script's place",
			       name);
	*script = (struct operand){ find_script(&run->arena, line, name), cursor.next };
	return true;
}

bool locate_script(struct rc_run *run, struct rc_list words, struct operand *script,
		   struct rc_error *err)
{
	struct groups line;

	return split_line(run, words, &line, script, err);
}

bool read_sbatch_args(struct rc_list words, struct sink *sink, struct rc_error *err)
{
	struct groups line;
	struct operand file;
	struct script script = { 0 };

	if (!split_line(sink->run, words, &line, &file, err) ||
	    (file.path && strcmp(file.path, "-") != 0 &&
	     !read_script(sink->run, file.path, &script, err)))
		return false;
	if (file.words < words.len)
		script.arguments =
			(struct rc_list){ words.items + file.words, words.len - file.words };
	return read_job(&script, &line, sink, err);
}
