#include "rc-to-sbatch/launch.h"

#include "condor/commands.h"
#include "core/text.h"
#include "core/units.h"
#include "slurm/launch.h"
#include "slurm/words.h"

/* Writes each host once for each of its tasks, which Slurm lists as in "4(x2),1". */
#define HOST_FILE                                                                                  \
	"$(f=$(mktemp) && scontrol show hostnames | awk -v t=\"$SLURM_TASKS_PER_NODE\" '"          \
	"!left { split(t, all, \",\"); split(all[++i], n, \"[(x)]+\"); left = n[2] ? n[2] : 1 } "  \
	"{ for (j = 0; j < n[1]; j++) print; left-- }' >\"$f\" && echo \"$f\")"

static const struct rc_spelling in_shell[] = {
	{ "$SLURM_JOB_ID", RC_JOB_NUMBER },
	{ "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}", RC_ARRAY_NUMBER },
	{ "$SLURM_ARRAY_TASK_ID", RC_INDEX },
	{ "$SLURM_ARRAY_TASK_MIN", RC_FIRST_INDEX },
	{ "$SLURM_ARRAY_TASK_MAX", RC_LAST_INDEX },
	{ "$SLURM_ARRAY_TASK_COUNT", RC_JOB_COUNT },
	{ "$SLURM_JOB_NAME", RC_JOB_NAME },
	{ "${SLURM_CPUS_PER_TASK:-1}", RC_TASK_CPUS },
	{ "$((${SLURM_CPUS_PER_TASK:-1} * ${SLURM_TASKS_PER_NODE%%[!0-9]*}))", RC_NODE_CPUS },
	{ "${SLURM_MEM_PER_NODE:-$((SLURM_MEM_PER_CPU * SLURM_CPUS_ON_NODE))}", RC_NODE_MIB },
	{ "$((${SLURM_CPUS_PER_TASK:-1} * ${SLURM_NTASKS:-1}))", RC_JOB_CPUS },
	{ "${SLURM_NTASKS:-1}", RC_TASK_COUNT },
	{ "$SLURM_JOB_NUM_NODES", RC_NODE_COUNT },
	{ "$SLURMD_NODENAME", RC_HOST },
	{ HOST_FILE, RC_HOST_FILE },
	{ "$SLURM_JOB_USER", RC_USER },
	{ "$SLURM_SUBMIT_DIR", RC_SUBMIT_FOLDER },
	{ "${TMPDIR:-/tmp}", RC_SCRATCH_FOLDER },
	{ NULL },
};

struct spelling {
	struct rc_arena *arena;
	const struct rc_request *request;
	struct rc_list options;
	struct rc_buf commands;
	bool appends;
};

/* The value of an option, or NULL if it cannot say that. */
static const char *as_option(const struct spelling *s, const char *template, bool has_patterns)
{
	struct rc_buf value = { 0 };
	bool ok = !strpbrk(template, has_patterns ? "\\\n" : "\n");

	for (struct rc_piece piece = { template }; ok && rc_next_piece(s->arena, &piece);) {
		if (piece.is_fact) {
			bool is_job = strcmp(piece.text, RC_ARRAY_NUMBER) == 0 &&
				      !rc_has(s->request, RC_ARRAY);
			const char *letter = rc_spelling_of(rc_sbatch_patterns,
							    is_job ? RC_JOB_NUMBER : piece.text);

			if ((ok = has_patterns && letter))
				rc_put_format(&value, "%%%.0d%s", piece.width, letter);
			continue;
		}
		for (const char *c = piece.text; *c; c++)
			rc_put_bytes(&value, (char[]){ *c, *c }, *c == '%' && has_patterns ? 2 : 1);
	}

	const char *text = rc_buf_keep(s->arena, &value);
	return ok ? text : NULL;
}

static void add_option(struct spelling *s, const char *name, const char *value)
{
	rc_list_add(s->arena, &s->options, rc_format(s->arena, "--%s=%s", name, value), 0);
}

static void put_word(struct spelling *s, const char *template)
{
	rc_put(&s->commands, *template ? "" : "''");
	for (struct rc_piece piece = { template }; rc_next_piece(s->arena, &piece);) {
		const char *fact = piece.is_fact ? rc_spelling_of(in_shell, piece.text) : NULL;

		if (!fact)
			rc_put_quoted(&s->commands, piece.text);
		else if (piece.width)
			rc_put_format(&s->commands, "\"$(printf %%0%dd \"%s\")\"", piece.width,
				      fact);
		else
			rc_put_format(&s->commands, "\"%s\"", fact);
	}
}

static void put_command(struct spelling *s, const char *before, const char *template,
			const char *after)
{
	rc_put(&s->commands, before);
	put_word(s, template);
	rc_put(&s->commands, after);
}

/* A shell takes only some names, and Slurm sets its own variables. */
static bool is_ours_to_set(const char *entry)
{
	size_t len = rc_attribute_length(entry);

	for (const struct rc_spelling *own = rc_sbatch_habits.variables; own->name; own++)
		if (strlen(own->name) == len && rc_after(entry, own->name))
			return false;
	return len && entry[len] == '=';
}

static void put_environment(struct spelling *s, struct rc_list entries, bool only_if_unset)
{
	for (size_t i = 0; i < entries.len; i++) {
		const char *entry = entries.items[i].text;
		int len = (int)strcspn(entry, "=");

		if (!is_ours_to_set(entry))
			continue;
		if (only_if_unset)
			rc_put_format(&s->commands, "[ \"${%.*s-}\" ] || ", len, entry);
		put_command(s, rc_format(s->arena, "export %.*s=", len, entry), entry + len + 1,
			    "\n");
	}
}

/* The template of a job that numbers its tasks in its own way, or NULL. */
static const char *own_index(const struct spelling *s, struct rc_list entries)
{
	const char *index = NULL, *array = rc_text(s->request, RC_ARRAY);

	for (size_t i = 0; i < entries.len; i++)
		if (rc_after(entries.items[i].text, RC_INDEX_MACRO "="))
			index = entries.items[i].text + strlen(RC_INDEX_MACRO "=");
	return index && strcmp(index, RC_INDEX) != 0 && (!array || strcmp(index, array) != 0)
		       ? index
		       : NULL;
}

/* It comes last, as the commands before it need Slurm's. */
static void put_own_index(struct spelling *s, struct rc_list entries)
{
	const char *index = own_index(s, entries);

	if (index)
		put_command(s, "export " RC_INDEX_MACRO "=", index, "\n");
}

static void put_paths(struct spelling *s, const char *const *paths)
{
	static const char *const commands[] = { "CDPATH= cd -- ", "exec <", "exec >", "exec 2>" };
	static const char *const appending[] = { "CDPATH= cd -- ", "exec <", "exec >>",
						 "exec 2>>" };

	for (enum rc_path path = 0; path < RC_PATH_COUNT; path++)
		if (path == RC_STDERR && paths[path] && paths[RC_STDOUT] &&
		    strcmp(paths[path], paths[RC_STDOUT]) == 0)
			rc_put(&s->commands, "exec 2>&1\n");
		else if (paths[path])
			put_command(s, (s->appends ? appending : commands)[path], paths[path],
				    " || exit\n");
}

/* Arguments that sbatch itself was given count over these. */
static void put_arguments(struct spelling *s, struct rc_list arguments)
{
	for (size_t i = 0; i < arguments.len; i++)
		put_command(s, i ? " " : "[ $# -gt 0 ] || set -- ", arguments.items[i].text,
			    i + 1 < arguments.len ? "" : "\n");
}

/* The paths go together, as the others are relative to the folder. */
static void put_each(struct spelling *s, const struct rc_launch *launch, bool with_paths)
{
	struct rc_indices array;

	rc_parse_array(s->arena, rc_text(s->request, RC_ARRAY), &array, &(struct rc_error){ 0 });
	rc_put(&s->commands, "case ${SLURM_ARRAY_TASK_ID:-0} in\n");
	for (int64_t job = 0; job < array.count; job++) {
		struct rc_launch own = launch->each[job];

		for (enum rc_path path = 0; with_paths && path < RC_PATH_COUNT; path++)
			if (!own.paths[path])
				own.paths[path] = launch->paths[path];
		rc_put_format(&s->commands, "%" PRId64 ")\n", rc_array_index(&array, job));
		put_paths(s, own.paths);
		put_environment(s, own.environment, false);
		put_arguments(s, own.arguments);
		put_own_index(s, own.environment);
		rc_put(&s->commands, ";;\n");
	}
	rc_put(&s->commands, "esac\n");
}

/* What some job has of its own: a bit for each path, then arguments and environment. */
enum {
	OWN_PATHS = (1 << RC_PATH_COUNT) - 1,
	OWN_ARGUMENTS = OWN_PATHS + 1,
	OWN_ENVIRONMENT = 2 * OWN_ARGUMENTS
};

static unsigned own_parts(const struct spelling *s, const struct rc_launch *launch)
{
	struct rc_indices array = { 0 };
	unsigned parts = 0;

	if (launch->each)
		rc_parse_array(s->arena, rc_text(s->request, RC_ARRAY), &array,
			       &(struct rc_error){ 0 });
	for (const struct rc_launch *own = launch->each; array.count-- > 0; own++) {
		for (enum rc_path path = 0; path < RC_PATH_COUNT; path++)
			parts |= own->paths[path] ? 1U << path : 0;
		parts |= (own->arguments.len ? OWN_ARGUMENTS : 0) |
			 (own->environment.len ? OWN_ENVIRONMENT : 0);
	}
	return parts;
}

/* Slurm puts the folder before a file's name, and only then looks for patterns. */
static const char *path_as_option(const struct spelling *s, enum rc_path path, const char *template)
{
	if (path == RC_FOLDER && strpbrk(template, "%\\"))
		return NULL;
	if (path != RC_FOLDER && rc_choice("none", template) == 0) /* that would be /dev/null */
		return rc_format(s->arena, "./%s", template);
	return as_option(s, template, path != RC_FOLDER);
}

/*
 * Adds options for the paths, and returns those that no option can give.  If there are any such, it
 * adds the others only when in_part is set.
 */
static unsigned add_paths(struct spelling *s, const struct rc_launch *launch, unsigned own,
			  bool in_part)
{
	const char *values[RC_PATH_COUNT] = { 0 };
	unsigned rest = own & OWN_PATHS;

	for (enum rc_path path = 0; path < RC_PATH_COUNT; path++)
		if (launch->paths[path] &&
		    ((launch->files_at_home && *launch->paths[path] != '/') ||
		     !(values[path] = path_as_option(s, path, launch->paths[path]))))
			rest |= 1U << path;
	for (enum rc_path path = 0; path < RC_PATH_COUNT; path++)
		if (values[path] && (!rest || in_part))
			add_option(s, rc_sbatch_paths[path], values[path]);
	if (launch->appends && (values[RC_STDOUT] || values[RC_STDERR]))
		add_option(s, "open-mode", "append");
	return rest;
}

static void add_mail(struct spelling *s, const struct rc_launch *launch)
{
	struct rc_list words = rc_split(s->arena, RC_SBATCH_MAIL, "|");
	const char *user = launch->mail_user ? as_option(s, launch->mail_user, false) : NULL;
	struct rc_buf types = { 0 };

	for (size_t i = 0; i < words.len; i++)
		if (launch->mail >> i & 1)
			rc_put_format(&types, "%s%s", types.len ? "," : "", words.items[i].text);
	if (types.len)
		add_option(s, "mail-type", rc_buf_keep(s->arena, &types));
	if (user)
		add_option(s, "mail-user", user);
}

/* --export has no quoting, and no patterns.  False if an entry needs either. */
static bool add_export(struct spelling *s, struct rc_list entries)
{
	struct rc_buf list = { 0 };
	bool all = !own_index(s, entries);

	for (size_t i = 0; i < entries.len; i++) {
		const char *entry = as_option(s, entries.items[i].text, false);

		if (!is_ours_to_set(entries.items[i].text))
			continue;
		if (entry && !strpbrk(entry, ",\"'"))
			rc_put_format(&list, "%s,%s", list.len ? "" : "ALL", entry);
		else
			all = false;
	}
	if (list.len)
		add_option(s, "export", rc_buf_keep(s->arena, &list));
	return all;
}

static void spell_without_script(struct spelling *s, const struct rc_launch *launch,
				 struct rc_list *losses)
{
	static const char *const names[] = { "the working directory", "the input file",
					     "the output file",       "the error file",
					     "the arguments",         "the environment" };
	unsigned own = own_parts(s, launch), rest = own | add_paths(s, launch, own, true);

	rest |= (launch->arguments.len ? OWN_ARGUMENTS : 0) |
		(add_export(s, launch->environment) ? 0 : OWN_ENVIRONMENT);
	for (size_t i = 0; i < RC_LENGTH(names); i++)
		if (rest >> i & 1)
			rc_list_add(s->arena, losses,
				    rc_format(s->arena,
					      "only a script can carry %s over (try --script)",
					      names[i]),
				    0);
}

static void spell_with_script(struct spelling *s, const struct rc_launch *launch)
{
	unsigned own = own_parts(s, launch);
	bool in_script = add_paths(s, launch, own, false);

	if (in_script && (launch->paths[RC_STDOUT] || own >> RC_STDOUT & 1))
		add_option(s, "output", "/dev/null");
	if (launch->files_at_home)
		rc_put(&s->commands, "cd || exit\n");
	if (in_script && !(own & OWN_PATHS))
		put_paths(s, launch->paths);
	if (launch->runs_at_home && !launch->files_at_home)
		rc_put(&s->commands, "cd || exit\n");
	put_environment(s, launch->environment, false);
	put_arguments(s, launch->arguments);
	if (own)
		put_each(s, launch, own & OWN_PATHS);
	put_environment(s, launch->variables, true);
	put_own_index(s, launch->environment);
}

static void lose_odd_names(struct spelling *s, struct rc_list entries, struct rc_list *losses)
{
	for (size_t i = 0; i < entries.len; i++) {
		const char *entry = entries.items[i].text;

		if (*entry && (*entry == '=' || entry[rc_attribute_length(entry)] != '='))
			rc_list_add(s->arena, losses,
				    rc_format(s->arena,
					      "the variable " RC_QUOTED
					      " is left out, as no shell can set it",
					      entry),
				    0);
	}
}

const char *spell_launch(struct rc_arena *arena, const struct rc_launch *launch,
			 struct rc_request *first, bool has_script, struct rc_list *losses)
{
	struct spelling s = { arena, first, .appends = launch->appends };

	if (has_script)
		spell_with_script(&s, launch);
	else
		spell_without_script(&s, launch, losses);
	lose_odd_names(
		&s, (launch->each && !launch->environment.len ? launch->each : launch)->environment,
		losses);
	if (launch->mail || launch->mail_user)
		add_mail(&s, launch);

	/* The request's own options come later, and so count over these. */
	struct rc_list own = rc_extra(first, rc_sbatch_habits.key);
	for (size_t i = 0; s.options.len && i < own.len; i++)
		rc_list_add(arena, &s.options, own.items[i].text, 0);
	if (s.options.len)
		*rc_own_extra(first, rc_sbatch_habits.key) = s.options;
	return rc_buf_keep(arena, &s.commands);
}
