#include "foreign/launch.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "foreign/directives.h"

struct walk {
	struct rc_arena *arena;
	struct rc_launch *launch;
	const struct rc_spelling *patterns; /* in the name of a file */
	bool in_array;
	const char *option, *value;
	char joined; /* 'o' or 'e', if that file takes both streams */
};

static bool is(const struct walk *w, const char *options)
{
	return rc_is_among(options, w->option);
}

static const char *template_of(const struct walk *w, const char *text)
{
	struct rc_buf template = { 0 };

	while (*text) {
		const struct rc_spelling *pattern = w->patterns;

		while (pattern->name && !rc_after(text, pattern->name))
			pattern++;
		if (!pattern->name)
			rc_put_plain(&template, text, 1);
		else if (!w->in_array && strcmp(pattern->value, RC_INDEX) == 0)
			rc_put(&template, "0");
		else
			rc_put(&template, pattern->value);
		text += pattern->name ? strlen(pattern->name) : 1;
	}
	return rc_buf_keep(w->arena, &template);
}

/* path = [host ":"] file.  False if it holds a variable or a pattern that we do not know. */
static bool set_path(struct walk *w, enum rc_path path, bool has_host)
{
	const char *colon = w->value + strcspn(w->value, ":/");
	const char *template = template_of(w, has_host && *colon == ':' ? colon + 1 : w->value);

	if (!*template || *template == '~' || strchr(template, '$') || strstr(template, "{{"))
		return false;
	w->launch->paths[path] = template;
	return true;
}

/* variables = name ["=" value] ("," ...)*.  Slurm passes on those that are only named. */
static bool add_variables(struct walk *w, const char *separators)
{
	struct rc_list items = rc_split(w->arena, w->value, separators);

	for (size_t i = 0; i < items.len; i++) {
		const char *item = rc_skip_spaces(items.items[i].text);

		if (strchr(item, '='))
			rc_list_add(w->arena, &w->launch->environment,
				    rc_plain_template(w->arena, item), 0);
		else if (!w->launch->inherited)
			w->launch->inherited = item;
		else
			w->launch->inherited = "*";
	}
	return true;
}

/* Completes the name of a stream's file, which may be missing or be that of a folder. */
static void name_stream(struct walk *w, enum rc_path stream, const char *usual)
{
	const char **path = &w->launch->paths[stream];

	if (!*path || (*path)[strlen(*path) - 1] == '/')
		*path = rc_format(w->arena, "%s%s", *path ? *path : "", usual);
}

/* qsub takes the path of a folder that exists for one, with or without its last slash. */
static void mark_folders(struct walk *w, const char *start)
{
	for (enum rc_path stream = RC_STDOUT; stream <= RC_STDERR; stream++) {
		const char *path = w->launch->paths[stream];
		struct stat status;

		if (!path || path[strlen(path) - 1] == '/' || (*path != '/' && !start))
			continue;
		if (stat(*path == '/' ? path : rc_format(w->arena, "%s/%s", start, path),
			 &status) == 0 &&
		    S_ISDIR(status.st_mode))
			w->launch->paths[stream] = rc_format(w->arena, "%s/", path);
	}
}

/* Returns whether a launch holds the option. */
typedef bool option_fn(struct walk *w);

static void walk_entries(struct walk *w, struct rc_list entries, option_fn *describe,
			 const char *harmless)
{
	for (size_t i = 0; i < entries.len; i++) {
		const char *entry = entries.items[i].text, *space = strchrnul(entry, ' ');

		w->option = rc_copy(w->arena, entry, (size_t)(space - entry));
		w->value = space + (*space == ' ');
		rc_list_add(w->arena, &w->launch->entries, entry,
			    describe(w)       ? RC_CARRIED_OVER
			    : is(w, harmless) ? RC_NO_EFFECT
					      : RC_PLACEMENT);
	}
}

/* What the qsub of PBS and that of Grid Engine have in common. */
static bool describe_qsub(struct walk *w)
{
	if (is(w, "-o|-e"))
		return set_path(w, is(w, "-o") ? RC_STDOUT : RC_STDERR, true);
	if (is(w, "-v"))
		return add_variables(w, ",");
	if (is(w, "-V"))
		w->launch->inherited = "*";
	else if (is(w, "-M"))
		w->launch->mail_user = rc_plain_template(w->arena, w->value);
	else if (is(w, "-m"))
		w->launch->mail = (strchr(w->value, 'b') ? RC_ON_BEGIN : 0) |
				  (strchr(w->value, 'e') ? RC_ON_END : 0) |
				  (strchr(w->value, 'a') ? RC_ON_FAILURE : 0);
	else
		return is(w, "-S");
	return true;
}

/* Once a file is named, the other stream must not fall into it, as it would under Slurm. */
static void name_qsub_streams(struct walk *w, const char *index)
{
	const char **paths = w->launch->paths;
	const char *output = rc_format(w->arena, RC_JOB_NAME ".o" RC_ARRAY_NUMBER "%s",
				       w->in_array ? index : "");
	const char *error = rc_format(w->arena, RC_JOB_NAME ".e" RC_ARRAY_NUMBER "%s",
				      w->in_array ? index : "");

	w->launch->usual_output = output;
	if (!paths[RC_STDOUT] && !paths[RC_STDERR])
		return;
	name_stream(w, RC_STDOUT, output);
	name_stream(w, RC_STDERR, error);
	if (w->joined)
		paths[RC_STDOUT] = paths[RC_STDERR] =
			paths[w->joined == 'o' ? RC_STDOUT : RC_STDERR];
}

static bool describe_pbs_option(struct walk *w)
{
	if (is(w, "-d"))
		return set_path(w, RC_FOLDER, false);
	if (is(w, "-j"))
		w->joined = (char)(strchr("oe", *w->value) ? *w->value : '\0');
	else if (is(w, "-l") && strcmp(w->value, "wd") == 0)
		w->launch->runs_at_home = false;
	else
		return describe_qsub(w);
	return true;
}

static void describe_pbs(struct rc_arena *arena, const struct rc_request *request,
			 const struct rc_indices *array, struct rc_launch *launch)
{
	static const struct rc_spelling patterns[] = {
		{ "^array_index^", RC_INDEX },
		{ "$PBS_JOBID", RC_JOB_NUMBER },
		{ "${PBS_JOBID}", RC_JOB_NUMBER },
		{ "$PBS_JOBNAME", RC_JOB_NAME },
		{ "${PBS_JOBNAME}", RC_JOB_NAME },
		{ "$PBS_ARRAYID", RC_INDEX },
		{ "${PBS_ARRAYID}", RC_INDEX },
		{ "$PBS_O_WORKDIR", RC_SUBMIT_FOLDER },
		{ NULL },
	};
	struct walk w = { arena, launch, patterns, rc_has(request, RC_ARRAY) };

	(void)array;
	launch->runs_at_home = true;
	walk_entries(&w, rc_extra(request, RC_PBS_KEY), describe_pbs_option,
		     "-o|-e|-d|-k|-R|-z|-X|-c|-w");
	mark_folders(&w, ".");

	/* The jobs of an array would otherwise overwrite each other's output. */
	for (enum rc_path path = RC_STDOUT; w.in_array && path <= RC_STDERR; path++) {
		const char *name = launch->paths[path];

		if (name && !strstr(name, RC_INDEX) && !strstr(name, RC_JOB_NUMBER) &&
		    !rc_after(name, "/dev/") && name[strlen(name) - 1] != '/')
			launch->paths[path] = rc_format(arena, "%s-" RC_INDEX, name);
	}
	name_qsub_streams(&w, "." RC_INDEX);
	launch->runs_at_home &= !launch->paths[RC_FOLDER];
}

static bool describe_sge_option(struct walk *w)
{
	if (is(w, "-wd|-i"))
		return set_path(w, is(w, "-i") ? RC_STDIN : RC_FOLDER, is(w, "-i"));
	if (is(w, "-j"))
		w->joined = rc_choice("y|yes", w->value) >= 0 ? 'o' : '\0';
	else if (is(w, "-cwd"))
		w->launch->runs_at_home = false;
	else
		return describe_qsub(w);
	return true;
}

static void describe_sge(struct rc_arena *arena, const struct rc_request *request,
			 const struct rc_indices *array, struct rc_launch *launch)
{
	static const struct rc_spelling patterns[] = {
		{ "$JOB_ID", RC_ARRAY_NUMBER }, { "$JOB_NAME", RC_JOB_NAME },
		{ "$TASK_ID", RC_INDEX },       { "$USER", RC_USER },
		{ "$HOSTNAME", RC_HOST },       { NULL },
	};
	struct walk w = { arena, launch, patterns, rc_has(request, RC_ARRAY) };

	(void)array;
	launch->runs_at_home = launch->appends = true;
	walk_entries(&w, rc_extra(request, RC_SGE_KEY), describe_sge_option,
		     "-o|-e|-i|-wd|-R|-w|-notify|-terse|-verbose|-ac|-sc|-dc");
	launch->runs_at_home &= !launch->paths[RC_FOLDER];
	launch->files_at_home = launch->runs_at_home;
	mark_folders(&w, launch->runs_at_home       ? getenv("HOME")
			 : launch->paths[RC_FOLDER] ? launch->paths[RC_FOLDER]
						    : ".");
	name_qsub_streams(&w, "." RC_INDEX);
}

static bool describe_lsf_option(struct walk *w)
{
	w->launch->appends |= is(w, "-o|-e");
	if (is(w, "-o|-oo|-e|-eo"))
		return set_path(w, is(w, "-o|-oo") ? RC_STDOUT : RC_STDERR, false);
	if (is(w, "-cwd|-i"))
		return set_path(w, is(w, "-i") ? RC_STDIN : RC_FOLDER, false);
	if (is(w, "-u"))
		w->launch->mail_user = rc_plain_template(w->arena, w->value);
	else if (is(w, "-B|-N"))
		w->launch->mail |= is(w, "-B") ? RC_ON_BEGIN : RC_ON_END | RC_ON_FAILURE;
	else
		return false;
	return true;
}

static void describe_lsf(struct rc_arena *arena, const struct rc_request *request,
			 const struct rc_indices *array, struct rc_launch *launch)
{
	static const struct rc_spelling patterns[] = {
		{ "%J", RC_ARRAY_NUMBER },
		{ "%I", RC_INDEX },
		{ NULL },
	};
	struct walk w = { arena, launch, patterns, rc_has(request, RC_ARRAY) };

	(void)array;
	walk_entries(&w, rc_extra(request, RC_LSF_KEY), describe_lsf_option,
		     "-o|-oo|-e|-eo|-i|-cwd|-L|-We|-Jd|-Ne|-env|-outdir|-K|-wa|-wt");
	if (launch->paths[RC_STDOUT])
		name_stream(&w, RC_STDOUT, RC_ARRAY_NUMBER ".out");
	if (launch->paths[RC_STDERR])
		name_stream(&w, RC_STDERR, RC_ARRAY_NUMBER ".err");
	else
		launch->paths[RC_STDERR] = launch->paths[RC_STDOUT];
	launch->usual_output = RC_JOB_NUMBER ".out";
	launch->usually_inherits = true;
}

static bool describe_flux_option(struct walk *w)
{
	static const char *const paths[] = { "--cwd", "--input", "--output", "--error" };

	for (enum rc_path path = 0; path < RC_PATH_COUNT; path++)
		if (is(w, paths[path]))
			return set_path(w, path, false);
	return is(w, "--env") && strchr(w->value, '=') && !strpbrk(w->value, "${") &&
	       add_variables(w, "");
}

static void describe_flux(struct rc_arena *arena, const struct rc_request *request,
			  const struct rc_indices *array, struct rc_launch *launch)
{
	static const struct rc_spelling patterns[] = {
		{ "{{id}}", RC_JOB_NUMBER },
		{ "{{jobid}}", RC_JOB_NUMBER },
		{ "{{id.dec}}", RC_JOB_NUMBER },
		{ "{{name}}", RC_JOB_NAME },
		{ NULL },
	};
	struct walk w = { arena, launch, patterns };

	(void)array;
	walk_entries(&w, rc_extra(request, RC_FLUX_KEY), describe_flux_option,
		     "--cwd|--input|--output|--error|--env|--label-io|--unbuffered|--quiet");
	if (!launch->paths[RC_STDERR])
		launch->paths[RC_STDERR] = launch->paths[RC_STDOUT];
	launch->usual_output = "flux-" RC_JOB_NUMBER ".out";
	launch->usually_inherits = true;
}

bool rc_foreign_check_extra(struct rc_arena *arena, struct rc_list entries, struct rc_error *err)
{
	(void)arena;
	for (size_t i = 0; i < entries.len; i++)
		if (*entries.items[i].text != '-')
			return rc_fail(err, RC_QUOTED " is not an option, such as \"-o log\"",
				       entries.items[i].text);
	return true;
}

/* The job's number is set only for a script that names it: MPI takes it for a sign of the
 * scheduler. */
static const struct rc_spelling pbs_variables[] = {
	{ "PBS_O_WORKDIR", RC_SUBMIT_FOLDER, true },
	{ "PBS_ARRAY_INDEX", RC_INDEX, true },
	{ "PBS_ARRAYID", RC_INDEX, true },
	{ "NCPUS", RC_TASK_CPUS, true },
	{ "PBS_NP", RC_JOB_CPUS },
	{ "PBS_NUM_PPN", RC_NODE_CPUS },
	{ "PBS_NUM_NODES", RC_NODE_COUNT },
	{ "PBS_NODEFILE", RC_HOST_FILE },
	{ "PBS_JOBID", RC_JOB_NUMBER },
	{ "PBS_ARRAY_ID", RC_ARRAY_NUMBER },
	{ "PBS_JOBNAME", RC_JOB_NAME },
	{ "PBS_O_LOGNAME", RC_USER },
	{ "TMPDIR", RC_SCRATCH_FOLDER },
	{ NULL },
};

static const struct rc_spelling lsf_variables[] = {
	{ "LS_SUBCWD", RC_SUBMIT_FOLDER, true },
	{ "LSB_JOBINDEX", RC_INDEX, true },
	{ "LSB_DJOB_NUMPROC", RC_JOB_CPUS, true },
	{ "LSB_MAX_NUM_PROCESSORS", RC_JOB_CPUS },
	{ "LSB_JOBINDEX_END", RC_LAST_INDEX },
	{ "LSB_DJOB_HOSTFILE", RC_HOST_FILE },
	{ "LSB_JOBID", RC_ARRAY_NUMBER },
	{ "LSB_JOBNAME", RC_JOB_NAME },
	{ NULL },
};

static const struct rc_spelling sge_variables[] = {
	{ "SGE_O_WORKDIR", RC_SUBMIT_FOLDER, true },
	{ "SGE_TASK_ID", RC_INDEX, true },
	{ "NSLOTS", RC_JOB_CPUS, true },
	{ "NHOSTS", RC_NODE_COUNT },
	{ "SGE_TASK_FIRST", RC_FIRST_INDEX },
	{ "SGE_TASK_LAST", RC_LAST_INDEX },
	{ "JOB_ID", RC_ARRAY_NUMBER },
	{ "JOB_NAME", RC_JOB_NAME },
	{ "SGE_O_LOGNAME", RC_USER },
	{ "TMPDIR", RC_SCRATCH_FOLDER },
	{ NULL },
};

static const struct rc_spelling flux_variables[] = { { "FLUX_JOB_ID", RC_JOB_NUMBER }, { NULL } };

static bool is_for_pbs(const char *script)
{
	return rc_dialects_of(script) == 1U << RC_PBS;
}

static bool is_for_lsf(const char *script)
{
	return rc_dialects_of(script) == 1U << RC_LSF;
}

static bool is_for_sge(const char *script)
{
	return rc_dialects_of(script) == 1U << RC_SGE;
}

static bool is_for_flux(const char *script)
{
	return rc_dialects_of(script) == 1U << RC_FLUX;
}

const struct rc_habits rc_pbs_habits = {
	RC_PBS_KEY, NULL, describe_pbs, pbs_variables, "PBS_", "pbsdsh|pbs_tmrsh|qsub|aprun",
	is_for_pbs,
};

const struct rc_habits rc_lsf_habits = {
	RC_LSF_KEY, NULL, describe_lsf, lsf_variables, "LSB_", "blaunch|jsrun|bsub", is_for_lsf,
};

const struct rc_habits rc_sge_habits = {
	RC_SGE_KEY, NULL, describe_sge, sge_variables, "SGE_", "qrsh|qsub|PE_HOSTFILE", is_for_sge,
};

const struct rc_habits rc_flux_habits = {
	RC_FLUX_KEY, NULL, describe_flux, flux_variables, "FLUX_", "flux", is_for_flux,
};
