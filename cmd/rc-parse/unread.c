#include "rc-parse/unread.h"

#include <fnmatch.h>

#include "core/text.h"

enum { SIGN_BYTES = 200 };

/* Each sign is a pattern for a line.  Statements count only in a file that is no script. */
static const struct format {
	const char *name, *interpreter, *directive, *statement;
} formats[] = {
	{ "a Nextflow script", "*nextflow*", NULL, "process [A-Za-z_]*{*" },
	{ "a Nextflow configuration", NULL, NULL, "process {*" },
	{ "a Nextflow task's script", NULL, "# NEXTFLOW TASK:*" },
	{ "a Snakefile", "*snakemake*", NULL, "rule [A-Za-z_]*:" },
	{ "a Snakemake job script", NULL, "# properties = {*" },
	{ "a CWL document", "*cwl[-t]*" },
	{ "WDL source", "*wdl*", NULL, "task [A-Za-z]*{*" },
	{ "a Grid Engine script", NULL, "#$ -[A-Za-z]*" },
	{ "a Flux script", NULL, "#[Ff][Ll][Uu][Xx]: *" },
	{ "a Flux script", NULL, "# [Ff][Ll][Uu][Xx]: -*" },
	{ "a Moab script", NULL, "#MSUB -*" },
	{ "an OAR script", NULL, "#OAR -*" },
	{ "a Cobalt script", NULL, "#COBALT -*" },
	{ "a Fujitsu TCS script", NULL, "#PJM -*" },
	{ "a HyperQueue script", NULL, "#HQ -*" },
	{ "a LoadLeveler script", NULL, "#*@ queue" },
};

static bool matches(const char *pattern, const char *line)
{
	return pattern && fnmatch(pattern, line, 0) == 0;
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
		char line[SIGN_BYTES + 1] = "";
		size_t len = strcspn(text, "\r\n");

		memcpy(line, text, len < SIGN_BYTES ? len : SIGN_BYTES);
		drop_folders(line);
		name = format_of_line(line, is_script, claimed);
	}
	return name;
}
