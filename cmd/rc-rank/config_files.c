/* Which files make up a configuration, and in which order. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "filter/input.h"
#include "rc-rank/config.h"

enum { MAX_FILES = 10000 };

struct loader {
	struct rc_macro_reader reader;
	struct config *config;
	struct rc_map given;   /* the files of the command line, which are read in their own turn */
	struct rc_map sought;  /* the names in LOCAL_CONFIG_FILE that have had their turn */
	const char *folders;   /* LOCAL_CONFIG_DIR, when it was last followed */
	struct rc_place place; /* of the setting that is being followed */
	const char *dump;      /* the name of a file that already holds all that it names */
	size_t files;
	bool found; /* a file, in the folder at hand */
};

/* HTCondor takes the first word for the name, passes over any others, and still accepts ":". */
static bool read_statement(void *data, const char *line, struct rc_lines *lines,
			   struct rc_error *err)
{
	struct loader *loader = data;
	struct rc_arena *arena = &loader->config->arena;
	const char *sign = strpbrk(line, "=:");
	const char *name = rc_copy(arena, line, strcspn(line, RC_SPACES "=:"));
	const char *rest = line + strlen(name);

	if (*line == '[' && !*rest)
		return true;
	if (!sign)
		return rc_fail(err, RC_QUOTED " is not of the form NAME = value", line);
	if (*sign == ':' && strcasecmp(name, "use") == 0)
		return use_templates(loader->config, &loader->reader,
				     rc_trimmed(arena, rest, (size_t)(sign - rest)), sign + 1,
				     lines->place, err);
	rc_warn(loader->reader.run, lines->place, NULL,
		"HTCondor reads this line as \"%.80s = ...\"", name);
	return rc_read_definition(&loader->reader, name, sign + 1, lines->place, err);
}

/* Always true: what is left out does not end the reading. */
static bool leave_out(struct loader *loader, struct rc_place place, const char *why)
{
	rc_warn(loader->reader.run, place, NULL, "%s", why);
	loader->config->gap = why;
	return true;
}

/* Unlike other input, a configuration file may be empty. */
static bool read_file(struct loader *loader, const char *name, struct rc_error *err)
{
	struct rc_run *run = loader->reader.run;
	struct rc_input in;

	if (++loader->files > MAX_FILES)
		return rc_fail(err, "the configuration has more than %d files", MAX_FILES);
	run->may_be_empty = true;
	bool ok = rc_input_open(&in, run, name, err) && rc_input_rest(&in, err) &&
		  rc_read_macro_text(&loader->reader, in.window, in.place, err);
	run->may_be_empty = false;
	if (ok && rc_after(in.window, "# Configuration from ")) {
		loader->dump = in.place.file;
		if (!strstr(in.window, "\n# Contributing configuration file"))
			leave_out(loader, rc_whole_file(loader->dump),
				  "the dump of the configuration is cut short");
	}
	rc_input_close(&in);
	return ok;
}

static const char *identity(struct loader *loader, const struct stat *status)
{
	return rc_format(&loader->config->arena, "%jx:%jx", (uintmax_t)status->st_dev,
			 (uintmax_t)status->st_ino);
}

static bool read_found_file(struct loader *loader, const char *path, struct rc_error *err)
{
	struct stat status;

	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return true;
	loader->found = true;
	return rc_map_find(&loader->given, identity(loader, &status), &(size_t){ 0 }) ||
	       read_file(loader, strcmp(path, "-") == 0 ? "./-" : path, err);
}

static bool is_excluded(struct config *config, const char *pattern, const char *name)
{
	struct evaluation ev = { &config->arena };
	const struct node *arguments[] = { rc_literal(ev.arena, string_value(pattern)),
					   rc_literal(ev.arena, string_value(name)) };
	struct node call = { CALL, .kids = arguments, .count = 2,
			     .function = find_function("regexp") };

	return *pattern && is_true(evaluate(&ev, &call, NULL));
}

/* The commands set no locale, so alphasort gives the order of bytes, as HTCondor does. */
static bool read_folder(struct loader *loader, const char *path, struct rc_error *err)
{
	struct config *config = loader->config;
	struct setting exclude;
	struct dirent **entries = NULL;
	bool ok = expand_setting(config, config->macros.subsystem,
				 "LOCAL_CONFIG_DIR_EXCLUDE_REGEXP", &exclude, err);
	int count = scandir(path, &entries, NULL, alphasort);

	if (count < 0 && errno != ENOENT && errno != ENOTDIR)
		return rc_fail_at(err, rc_whole_file(path), "%s", strerror(errno));
	for (int i = 0; i < count; free(entries[i++]))
		if (ok && !is_excluded(config, exclude.text, entries[i]->d_name))
			ok = read_found_file(
				loader,
				rc_format(&config->arena, "%s/%s", path, entries[i]->d_name), err);
	free(entries);
	return ok;
}

/* Names of files often hold what HTCondor detects for itself.  Of that, only HOSTNAME is known. */
static bool expand_names(struct loader *loader, const char *name, const char **text,
			 struct rc_error *err)
{
	static const char *const detected[] = { "FULL_HOSTNAME", "IP_ADDRESS", "ARCH",
						"OPSYS",         "TILDE",      "OPSYSANDVER" };
	struct rc_macros *macros = &loader->config->macros;
	struct rc_expansion x = { macros, macros->arena };
	struct rc_macro *macro = rc_resolve_macro(macros, name);

	*text = "";
	if (!macro || macro->place.file == loader->dump)
		return true;
	loader->place = macro->place;

	const char *value = macro->value;
	for (size_t i = 0; i < RC_LENGTH(detected); i++) {
		if (!rc_add_macro(macros, detected[i], &macro, err))
			return false;
		macro->value = macro->written ? macro->value : NULL;
	}

	bool ok = rc_expand(&x, value, text, err) || rc_blame_at(err, loader->place, name);
	for (size_t i = 0; i < RC_LENGTH(detected); i++)
		if (!(macro = rc_find_macro(macros, detected[i]))->value)
			macro->value = "";
	return ok;
}

/* Whether the text is in the map for the first time. */
static bool is_new(struct loader *loader, struct rc_map *map, const char *text)
{
	size_t known = map->len;

	return rc_map_add(&loader->config->arena, map, text) == known;
}

static bool cannot_follow(struct loader *loader, const char *name, const char *why)
{
	return leave_out(loader, loader->place,
			 rc_format(&loader->config->arena,
				   RC_QUOTED " is left out of the configuration: %s", name, why));
}

#define ONLY_HTCONDOR "only HTCondor can tell what it holds (give condor_config_val -dump)"

static bool follow_folders(struct loader *loader, struct rc_error *err)
{
	const char *text;

	if (!expand_names(loader, "LOCAL_CONFIG_DIR", &text, err))
		return false;
	if (strcmp(text, loader->folders) == 0)
		return true;

	struct rc_list names = rc_split(&loader->config->arena, loader->folders = text, ", \t");
	for (const struct rc_item *name = names.items; names.len--; name++)
		if (!(strstr(name->text, "$(") ? cannot_follow(loader, name->text, ONLY_HTCONDOR)
					       : read_folder(loader, name->text, err)))
			return false;
	return true;
}

static bool follow_file(struct loader *loader, const char *name, struct rc_error *err)
{
	struct config *config = loader->config;
	bool required;

	if (strstr(name, "$(") || name[strlen(name) - 1] == '|')
		return cannot_follow(loader, name, ONLY_HTCONDOR);
	if (access(name, F_OK) == 0)
		return read_found_file(loader, name, err);

	const char *why = strerror(errno);
	return test_setting(config, config->macros.subsystem, "REQUIRE_LOCAL_CONFIG_FILE",
			    &required, err) &&
	       (!required || cannot_follow(loader, name, why));
}

/* A file may change the list, and the new one then takes the place of what was left. */
static bool follow_files(struct loader *loader, struct rc_error *err)
{
	const char *followed = "", *text;
	struct rc_list names = { 0 };

	while (expand_names(loader, "LOCAL_CONFIG_FILE", &text, err)) {
		if (*text && strcmp(text, followed) != 0)
			names = rc_split(&loader->config->arena, followed = text,
					 text[strlen(text) - 1] == '|' ? "" : ", \t");
		while (names.len && !is_new(loader, &loader->sought, names.items->text))
			names = (struct rc_list){ names.items + 1, names.len - 1 };
		if (!names.len)
			return true;
		if (!follow_file(loader, names.items->text, err))
			break;
	}
	return false;
}

/* Leaves a name that the files have defined as it is. */
static bool detect(struct config *config, const char *name, const char *value, struct rc_error *err)
{
	struct rc_macro *macro;

	if (!rc_add_macro(&config->macros, name, &macro, err))
		return false;
	macro->value = *macro->value ? macro->value : value;
	return true;
}

static bool detect_surroundings(struct config *config, const char *first_file, struct rc_error *err)
{
	const char *slash = strrchr(first_file, '/');
	char host[256] = "";

	gethostname(host, sizeof host - 1);
	return detect(config, "HOSTNAME", rc_copy(&config->arena, host, strcspn(host, ".")), err) &&
	       detect(config, "CONFIG_ROOT",
		      slash ? rc_copy(&config->arena, first_file, (size_t)(slash - first_file))
			    : ".",
		      err);
}

/* A folder that holds condor_config stands for that file.  Any other is read like config.d. */
static bool read_given(struct loader *loader, const char *name, struct rc_error *err)
{
	const char *root = rc_format(&loader->config->arena, "%s/condor_config", name);
	struct stat status;

	name = access(root, F_OK) == 0 ? root : name;
	if (!detect_surroundings(loader->config, name, err))
		return false;
	loader->found = stat(name, &status) != 0 || !S_ISDIR(status.st_mode);
	if (!(loader->found ? read_file : read_folder)(loader, name, err))
		return false;
	if (!loader->found)
		return rc_fail_at(err, rc_whole_file(name), "%s, and holds no configuration file",
				  strerror(EISDIR));
	return follow_folders(loader, err) && follow_files(loader, err) &&
	       follow_folders(loader, err);
}

bool read_config_files(struct config *config, struct rc_run *run, struct rc_list names,
		       struct rc_error *err)
{
	struct loader loader = { { run, &config->macros, read_statement, &loader,
				   .is_configuration = true },
				 config,
				 .sought.exact = true,
				 .folders = "" };
	struct stat status;

	for (size_t i = 0; i < names.len; i++)
		if (stat(names.items[i].text, &status) == 0)
			rc_map_add(&config->arena, &loader.given, identity(&loader, &status));
	for (size_t i = 0; i < names.len; i++)
		if (!read_given(&loader, names.items[i].text, err))
			return false;
	return true;
}
