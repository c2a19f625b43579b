#include "slurm/launch.h"

#include "core/text.h"
#include "core/units.h"
#include "slurm/options.h"

/* Losing any other option may change where, when or how often the job runs. */
#define HARMLESS_TO_LOSE                                                                           \
	"acctg-freq|chdir|comment|error|export|export-file|extra|get-user-env|input|mail-type|"    \
	"mail-user|open-mode|output|parsable|profile|propagate|quiet|signal|verbose|wait|wckey"

enum { MAX_WIDTH = 10 };

const char *const rc_sbatch_paths[] = { "chdir", "input", "output", "error" };

/* A batch script is step "batch", task 0, on node 0 of its job. */
const struct rc_spelling rc_sbatch_patterns[] = {
	{ "j", RC_JOB_NUMBER }, { "J", RC_JOB_NUMBER }, { "A", RC_ARRAY_NUMBER },
	{ "a", RC_INDEX },      { "x", RC_JOB_NAME },   { "u", RC_USER },
	{ "N", RC_HOST },       { "s", "batch" },       { "n", "0" },
	{ "t", "0" },           { "%", "%" },           { NULL },
};

/* Only two are set unasked: a program that finds SLURM_JOB_ID takes itself to be under Slurm. */
static const struct rc_spelling variables[] = {
	{ "SLURM_ARRAY_TASK_ID", RC_INDEX, true },
	{ "SLURM_CPUS_PER_TASK", RC_TASK_CPUS, true },
	{ "SLURM_JOB_ID", RC_JOB_NUMBER },
	{ "SLURM_JOBID", RC_JOB_NUMBER },
	{ "SLURM_ARRAY_JOB_ID", RC_ARRAY_NUMBER },
	{ "SLURM_ARRAY_TASK_MIN", RC_FIRST_INDEX },
	{ "SLURM_ARRAY_TASK_MAX", RC_LAST_INDEX },
	{ "SLURM_ARRAY_TASK_COUNT", RC_JOB_COUNT },
	{ "SLURM_JOB_NAME", RC_JOB_NAME },
	{ "SLURM_CPUS_ON_NODE", RC_NODE_CPUS },
	{ "SLURM_JOB_CPUS_PER_NODE", RC_NODE_CPUS },
	{ "SLURM_MEM_PER_NODE", RC_NODE_MIB },
	{ "SLURM_NTASKS", RC_TASK_COUNT },
	{ "SLURM_NPROCS", RC_TASK_COUNT },
	{ "SLURM_JOB_NUM_NODES", RC_NODE_COUNT },
	{ "SLURM_NNODES", RC_NODE_COUNT },
	{ "SLURMD_NODENAME", RC_HOST },
	{ "SLURM_JOB_USER", RC_USER },
	{ "SLURM_SUBMIT_DIR", RC_SUBMIT_FOLDER },
	{ NULL },
};

/* pattern = "%" [width] letter.  Its end; a "%" that begins none is plain text. */
static const char *put_pattern(struct rc_buf *template, const char *percent, bool in_array)
{
	const struct rc_spelling *pattern = rc_sbatch_patterns;
	int64_t width = 0;
	const char *letter = rc_scan_digits(percent + 1, &width);

	letter = letter ? letter : percent + 1;
	while (pattern->name && *pattern->name != *letter)
		pattern++;
	if (!pattern->name) {
		rc_put_char(template, '%');
		return percent + 1;
	}
	width = strchr("jJAant", *letter) ? rc_min(width, MAX_WIDTH) : 0;
	if (*letter == 'a' && !in_array)
		rc_put(template, "4294967294");
	else if (*pattern->value == *RC_INDEX)
		rc_put_fact(template, pattern->value, (int)width);
	else if (width)
		rc_put_format(template, "%0*d", (int)width, 0);
	else
		rc_put(template, pattern->value);
	return letter + 1;
}

/* A backslash anywhere turns the patterns off. */
static const char *template_of(struct rc_arena *arena, const char *name, bool in_array)
{
	bool has_patterns = !strchr(name, '\\');
	struct rc_buf template = { 0 };

	while (*name) {
		if (*name == '%' && has_patterns) {
			name = put_pattern(&template, name, in_array);
			continue;
		}
		name += *name == '\\' && name[1];
		rc_put_plain(&template, name++, 1);
	}
	return rc_buf_keep(arena, &template);
}

/* export = "NONE" | "NIL" | ("ALL" | name | name "=" value) ("," ...)* */
static bool describe_export(struct rc_arena *arena, const char *value, struct rc_launch *launch)
{
	struct rc_list items = rc_split(arena, value, ",");
	struct rc_buf names = { 0 };
	bool all = false;

	if (strpbrk(value, "\"'")) /* which may hide a comma */
		return false;
	launch->environment.len = 0;
	if (rc_choice("NIL", value) < 0) /* otherwise Slurm starts from the user's login */
		rc_put(&names, "HOME,USER,LOGNAME");
	for (size_t i = 0; i < items.len; i++) {
		const char *item = items.items[i].text;

		all |= rc_choice("ALL", item) == 0;
		if (strchr(item, '='))
			rc_list_add(arena, &launch->environment, rc_plain_template(arena, item), 0);
		else if (rc_choice("NONE|NIL", item) < 0)
			rc_put_format(&names, "%s%s", names.len ? "," : "", item);
	}
	launch->inherited = rc_buf_keep(arena, &names);
	if (all)
		launch->inherited = "*";
	return true;
}

static void describe_mail(struct rc_arena *arena, const char *value, struct rc_launch *launch)
{
	struct rc_list types = rc_split(arena, value, ",");

	for (size_t i = 0; i < types.len; i++) {
		int event = rc_choice(RC_SBATCH_MAIL, types.items[i].text);

		if (event >= 0)
			launch->mail |= 1U << event;
		else if (rc_choice("ALL", types.items[i].text) == 0)
			launch->mail |= RC_ON_BEGIN | RC_ON_END | RC_ON_FAILURE | RC_ON_OTHER;
		else if (rc_choice("NONE|ARRAY_TASKS", types.items[i].text) < 0)
			launch->mail |= RC_ON_OTHER;
	}
}

/* False if a launch cannot hold it. */
static bool describe_option(struct rc_arena *arena, const char *name, const char *value,
			    bool in_array, struct rc_launch *launch)
{
	for (enum rc_path path = 0; path < RC_PATH_COUNT; path++) {
		if (strcmp(name, rc_sbatch_paths[path]) != 0 || !*value)
			continue;
		launch->paths[path] = path == RC_FOLDER ? rc_plain_template(arena, value)
				      : rc_choice("none", value) == 0
					      ? "/dev/null"
					      : template_of(arena, value, in_array);
		return true;
	}
	if (strcmp(name, "export") == 0)
		return describe_export(arena, value, launch);
	if (strcmp(name, "mail-type") == 0)
		describe_mail(arena, value, launch);
	else if (strcmp(name, "mail-user") == 0)
		launch->mail_user = rc_plain_template(arena, value);
	else
		return strcmp(name, "ignore-pbs") == 0 ||
		       (strcmp(name, "open-mode") == 0 && (*value == 't' || *value == 'T'));
	return true;
}

static void describe(struct rc_arena *arena, const struct rc_request *request,
		     const struct rc_indices *array, struct rc_launch *launch)
{
	struct rc_sbatch_cursor cursor = { .words = rc_extra(request, RC_SBATCH) };
	bool in_array = rc_has(request, RC_ARRAY);
	struct rc_sbatch_arg arg;
	struct rc_error checked_before;

	(void)array;
	while (rc_sbatch_more(&cursor) && rc_sbatch_next(&cursor, &arg, &checked_before)) {
		const char *name = arg.option ? arg.option->name : "-";
		bool carried =
			describe_option(arena, name, arg.value ? arg.value : "", in_array, launch);

		rc_list_add(arena, &launch->entries, rc_sbatch_spell(arena, &arg),
			    carried                                  ? RC_CARRIED_OVER
			    : rc_choice(HARMLESS_TO_LOSE, name) >= 0 ? RC_NO_EFFECT
								     : RC_PLACEMENT);
	}
	if (!launch->paths[RC_STDERR])
		launch->paths[RC_STDERR] = launch->paths[RC_STDOUT];
	launch->usual_output =
		template_of(arena, in_array ? "slurm-%A_%a.out" : "slurm-%j.out", in_array);
	launch->usually_inherits = true;
}

const struct rc_habits rc_sbatch_habits = {
	RC_SBATCH, "#SBATCH", describe, variables, "SLURM_", "srun|sbcast|sattach|scontrol|sstat",
};
