#include "rc-parse/unread.h"

#include <fnmatch.h>

#include "core/text.h"

enum { SIGN_BYTES = 200, SHORTEST_SIGN = 5 };

/* Each sign is a pattern for a line.  Statements count only in a file that is no script. */
static const struct format {
	const char *name, *interpreter, *directive, *statement;
} formats[] = {
	{ "a Nextflow script", "*nextflow*", NULL, "process [A-Za-z_]*{*" },
	{ "a Nextflow script", NULL, NULL, "include {*} from *" },
	{ "a Nextflow script", NULL, NULL, "workflow {*" },
	{ "a Nextflow configuration", NULL, NULL, "process {*" },
	{ "a Nextflow configuration", NULL, NULL, "process{*" },
	{ "a Nextflow configuration", NULL, NULL, "process.[a-z]*=*" },
	{ "a Nextflow configuration", NULL, NULL, "profiles {*" },
	{ "a Nextflow configuration", NULL, NULL, "params {*" },
	{ "a Nextflow configuration", NULL, NULL, "executor {*" },
	{ "a Nextflow configuration", NULL, NULL, "includeConfig[ (]*" },
	{ "a Cromwell configuration", NULL, NULL, "backend {*" },
	{ "a Nomad job", NULL, NULL, "job \"*\" {*" },
	{ "a Galaxy tool", NULL, NULL, "<tool *" },
	{ "a DAGMan workflow", NULL, NULL, "JOB [A-Za-z0-9]* *.sub*" },
	{ "a Nextflow task's script", NULL, "# NEXTFLOW TASK:*" },
	{ "a Snakefile", "*snakemake*", NULL, "rule [A-Za-z_]*:" },
	{ "a Snakemake job script", NULL, "# properties = {*" },
	{ "a CWL document without a cwlVersion", "*cwl[-t]*" },
	{ "a Moab script", NULL, "#MSUB -*" },
	{ "an OAR script", NULL, "#OAR -*" },
	{ "a Cobalt script", NULL, "#COBALT -*" },
	{ "a Fujitsu TCS script", NULL, "#PJM -*" },
	{ "a HyperQueue script", NULL, "#HQ -*" },
	{ "a LoadLeveler script", NULL, "#*@ queue" },
};

static bool matches(const char *pattern, const char *line)
{
	return pattern && (*pattern == '*' || *pattern == *line) && fnmatch(pattern, line, 0) == 0;
}

static const char *format_of_line(const char *line, bool is_script, bool claimed)
{
	for (const struct format *f = formats; f < formats + RC_LENGTH(formats); f++)
		if (*line != '#'
			    ? !is_script && matches(f->statement, line)
			    : !claimed &&
				      matches(line[1] == '!' ? f->interpreter : f->directive, line))
			return f->name;
	return NULL;
}

/* The interpreter is the last part of the path, or the word after env. */
static void drop_folders(char *line)
{
	const char *slash = strrchr(line, '/');

	if (rc_after(line, "#!") && slash)
		memmove(line + 2, slash + 1, strlen(slash + 1) + 1);
}

const char *unread_format(const char *text, bool claimed)
{
	bool is_script = rc_after(rc_skip_spaces(text), "#!");
	const char *name = NULL;

	for (; !name && *(text = rc_skip_spaces(text)); text += strcspn(text, "\n")) {
		size_t len = strcspn(text, "\r\n");

		if (len < SHORTEST_SIGN)
			continue;

		char line[SIGN_BYTES + 1] = "";
		memcpy(line, text, len < SIGN_BYTES ? len : SIGN_BYTES);
		drop_folders(line);
		name = format_of_line(line, is_script, claimed);
	}
	return name;
}

bool is_snakefile(const char *text)
{
	return strstr(text, "\nrule ") && unread_format(text, true);
}

/* A record is of such a format if it has all the keys. */
static const struct {
	const char *name, *keys[2];
} records[] = {
	{ "a Flux jobspec", { "resources", "attributes" } },
	{ "a GA4GH TES task", { "executors" } },
	{ "an AWS Batch job definition", { "jobDefinitionName", "type" } },
	{ "a Google Batch job", { "taskGroups" } },
	{ "a Compose file", { "services" } },
	{ "a Snakemake profile", { "default-resources" } },
	{ "a Snakemake profile", { "set-resources" } },
	{ "a Snakemake cluster configuration", { "__default__" } },
	{ "a SkyPilot task", { "resources", "run" } },
};

const char *unread_record(jv record)
{
	for (size_t i = 0; i < RC_LENGTH(records); i++)
		if (rc_json_has(record, records[i].keys[0]) &&
		    (!records[i].keys[1] || rc_json_has(record, records[i].keys[1])))
			return records[i].name;
	return NULL;
}
