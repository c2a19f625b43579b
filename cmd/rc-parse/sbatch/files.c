/*
 * The files that sbatch reads besides the script: lists of nodes, and burst buffer lines.  One that
 * is not plain stays in the request by its name, which Slurm can follow and no judge guesses at.
 */
#include <ctype.h>

#include "core/units.h"
#include "rc-parse/encoding.h"
#include "rc-parse/sbatch/sbatch.h"
#include "record/hostlist.h"
#include "record/usage.h"
#include "slurm/buffers.h"

#define HOST_CHARACTERS RC_LETTERS RC_DIGITS "-_.[], \t"

/* What is read may go back on a command line, where Linux takes 128 KiB as one word. */
enum { MAX_FILES_MIB = 1, MAX_VALUE_KIB = 64 };

struct named {
	struct named_files *files;
	struct rc_request *request;
	struct rc_arena scratch;
	struct rc_error why; /* it is not read */
};

/* Each component reads an inherited file again, so the limit is for all together. */
static bool read_text(struct named *n, const char *path, const char **text)
{
	struct named_files *files = n->files;

	*text = "";
	if (files->of_stranger)
		return rc_fail(&n->why, "the script is another user's");
	if (files->bytes <= MAX_FILES_MIB * RC_MIB &&
	    !rc_read_named_file(files->run, &n->scratch, path, text, &n->why))
		return false;
	return (files->bytes += (int64_t)strlen(*text)) <= MAX_FILES_MIB * RC_MIB ||
	       rc_fail(&n->why, "the job's files hold more than %d MiB", MAX_FILES_MIB);
}

static bool keep(struct named *n, enum rc_field field, const char *value)
{
	if (strlen(value) > MAX_VALUE_KIB * RC_KIB)
		return rc_fail(&n->why, "what it holds is longer than %d KiB", MAX_VALUE_KIB);
	rc_set_text(n->request, field, rc_copy(&n->files->run->arena, value, strlen(value)));
	return true;
}

/* line = [name ("," name)*] ["#" comment] */
static bool split_names(struct named *n, const char *text, struct rc_list *names)
{
	struct rc_list lines = rc_split(&n->scratch, text, "\n");

	for (size_t i = 0; i < lines.len; i++) {
		const char *line = lines.items[i].text;
		size_t len = strcspn(line, "#");

		if (len && (!isalnum((unsigned char)*line) || strspn(line, HOST_CHARACTERS) < len))
			return rc_fail(&n->why, "it is not a plain list of nodes");

		struct rc_list own = rc_split(&n->scratch, rc_trimmed(&n->scratch, line, len), ",");
		for (size_t at = 0; at < own.len; at++)
			rc_list_add(&n->scratch, names, own.items[at].text, 0);
	}
	return names->len || rc_fail(&n->why, "it names no node");
}

/* Under an arbitrary distribution each name is a task, and --nodelist takes only as many. */
static bool read_nodes(struct named *n, enum rc_field field)
{
	bool by_task = rc_lists_tasks(n->request);
	size_t tasks =
		by_task && field != RC_NODEFILE ? (size_t)rc_number(n->request, RC_TASKS) : 0;
	struct rc_list names = { 0 };
	struct rc_hosts hosts = { 0 };
	struct rc_buf joined = { 0 };
	const char *text;

	if (!read_text(n, rc_text(n->request, field), &text) || !split_names(n, text, &names))
		return false;
	if (names.len < tasks)
		return rc_fail(&n->why, "it has fewer names than the job has tasks");
	for (size_t i = 0; i < (tasks ? tasks : names.len); i++)
		rc_put_format(&joined, "%s%s", i ? "," : "", names.items[i].text);
	text = rc_buf_keep(&n->scratch, &joined);
	if (!rc_hosts_add(&n->scratch, &hosts, text, 0, &n->why))
		return false;
	rc_hosts_sort(&hosts);
	return keep(n, field == RC_EXCLUDE ? RC_EXCLUDE : RC_NODELIST,
		    by_task ? text : rc_hosts_text(&n->scratch, &hosts));
}

/* sbatch puts the file into the script, after its first line. */
static bool read_buffers(struct named *n, enum rc_field field)
{
	struct rc_buf joined = { 0 };
	const char *text;

	if (!read_text(n, rc_text(n->request, field), &text))
		return false;

	struct rc_list lines = rc_split(&n->scratch, text, "\n");
	for (size_t i = 0; i < lines.len; i++)
		if (!rc_after_buffer_directive(lines.items[i].text) ||
		    !is_utf8(lines.items[i].text))
			return rc_fail(&n->why, "a line does not begin with #BB_LUA, #BB or #DW");
	lines = rc_buffer_lines(&n->scratch, text);
	for (size_t i = 0; i < lines.len; i++)
		rc_put_format(&joined, "%s%s", i ? "\n" : "", lines.items[i].text);
	return keep(n, RC_BURST_BUFFER, rc_buf_keep(&n->scratch, &joined));
}

/* Whether the field names a file, and that has been read. */
static bool read_file(struct named_files *files, struct rc_request *request, enum rc_field field,
		      bool (*read)(struct named *, enum rc_field))
{
	const char *path = rc_text(request, field);
	struct named n = { files, request };
	bool ok = path && read(&n, field);

	if (path && !ok)
		rc_warn(files->run, files->place, rc_fields[field].name,
			"only the name of the file " RC_QUOTED " is kept: %s", path, n.why.text);
	rc_arena_free(&n.scratch);
	return ok;
}

void read_node_files(struct named_files *files, struct rc_request *request)
{
	static const enum rc_field lists[] = { RC_NODELIST, RC_EXCLUDE };

	for (size_t i = 0; i < RC_LENGTH(lists); i++)
		if (rc_has(request, lists[i]) && strchr(rc_text(request, lists[i]), '/'))
			read_file(files, request, lists[i], read_nodes);
	if (read_file(files, request, RC_NODEFILE, read_nodes))
		rc_clear(request, RC_NODEFILE);
}

void read_buffer_file(struct named_files *files, struct rc_request *request)
{
	if (read_file(files, request, RC_BURST_BUFFER_FILE, read_buffers))
		rc_clear(request, RC_BURST_BUFFER_FILE);
}
