/* Tells Slurm's files apart, follows their Include lines, and finds those beside slurm.conf. */
#include <errno.h>
#include <unistd.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/conf/conf.h"
#include "rc-parse/conf/lines.h"
#include "rc-parse/yaml/yaml.h"

enum { MAX_CONF_MIB = 16, MAX_INCLUDES = 1000, MAX_INCLUDE_DEPTH = 16, SIGN_BYTES = 1024 };

static const char *const file_names[FILE_COUNT] = { "slurm.conf", "gres.conf", "topology.yaml",
						    "topology.conf" };

/* The next line that says something. */
static const char *next_statement(const char *text)
{
	while (*(text = rc_skip_spaces(text)) == '#' || rc_after(text, "---"))
		text += strcspn(text, "\n");
	return text;
}

/* The keys of a line, in lower case, as in "|nodename|cpus|". */
static void list_keys(const char *line, char keys[SIGN_BYTES + 2])
{
	size_t len = strcspn(line, "#\n"), used = 1;

	keys[0] = '|';
	for (size_t at = 0, word; at < len && at < SIGN_BYTES; at += word + 1) {
		word = strcspn(line + at, RC_SPACES);

		size_t key = strspn(line + at, RC_LETTERS);
		if (line[at + key] == '=' && at + key < SIGN_BYTES) {
			memcpy(keys + used, line + at, key);
			keys[(used += key + 1) - 1] = '|';
		}
	}
	keys[used] = '\0';
	rc_lower(keys);
}

static const char *included_by(const char *line)
{
	const char *rest = rc_after_any_case(line, "include");

	return rest && rc_is_space(*rest) ? rest : NULL;
}

/* scontrol shows lines that begin alike, but have keys that no file may have. */
static enum file file_of_line(const char *line)
{
	static const struct {
		enum file file;
		const char *first, *with, *without;
	} signs[] = {
		{ SLURM_CONF, "|clustername|", "", "|account|" },
		{ SLURM_CONF, "|slurmctldhost|", "" },
		{ SLURM_CONF, "|controlmachine|", "" },
		{ GRES_CONF, "|autodetect|", "" },
		{ GRES_CONF, "|nodename|", "|autodetect|" },
		{ GRES_CONF, "|nodename|", "|name|", "|cputot|" },
		{ GRES_CONF, "|name|", "|file|" },
		{ GRES_CONF, "|name|", "|count|" },
		{ TOPOLOGY_CONF, "|switchname|", "|nodes|", "|level|" },
		{ TOPOLOGY_CONF, "|switchname|", "|switches|", "|level|" },
		{ TOPOLOGY_CONF, "|blockname|", "|nodes|", "|blockindex|" },
		{ TOPOLOGY_CONF, "|blocksizes|", "" },
	};
	char keys[SIGN_BYTES + 2];

	list_keys(line, keys);
	for (size_t i = 0; i < RC_LENGTH(signs); i++)
		if (rc_after(keys, signs[i].first) && strstr(keys, signs[i].with) &&
		    !(signs[i].without && strstr(keys, signs[i].without)))
			return signs[i].file;
	return FILE_COUNT;
}

/* By the first line that tells, unless one that none of them could have comes before. */
static enum file file_of(const char *text)
{
	enum file file = FILE_COUNT;

	if (rc_after(rc_skip_spaces(text), "#!"))
		return file;
	if (rc_after(next_statement(text), "- topology:"))
		return TOPOLOGY_YAML;
	for (; file == FILE_COUNT && *(text = next_statement(text)); text += strcspn(text, "\n")) {
		size_t len = strcspn(text, "\n");

		if ((!memchr(text, '=', len) && !included_by(text)) ||
		    memmem(text, len, "CPUTot=", 7))
			break;
		file = file_of_line(text);
	}
	return file;
}

bool is_slurm_conf(struct rc_input *in)
{
	rc_input_fill(in, RC_MIB);
	return file_of(in->window) != FILE_COUNT;
}

/* If the text is a backslash with no more than blanks and a comment after it: the line's end. */
static const char *after_continuation(const char *text)
{
	const char *next = text + 1 + strspn(text + 1, " \t\r");

	if (!strchr("#\n", *next) || text[1] == '#')
		return NULL;
	next += strcspn(next, "\n");
	return next + (*next == '\n');
}

/* A backslash joins lines, or makes the next character plain.  Returns the rest of the text. */
static const char *take_line(const char *text, struct rc_buf *line)
{
	const char *next;

	for (line->len = 0; *text && *text != '\n'; text = next) {
		if (*text == '#') {
			next = text + strcspn(text, "\n");
		} else if ((next = rc_after(text, RC_NO_BREAK_SPACE))) {
			rc_put_char(line, ' ');
		} else if (*text != '\\' || !(next = after_continuation(text))) {
			next = text + 1 + (*text == '\\');
			rc_put_char(line, next[-1]);
		}
	}
	rc_put_char(line, '\0');
	return text + (*text == '\n');
}

static const char *beside(struct conf *conf, const char *file, const char *name)
{
	const char *slash = *name == '/' ? NULL : strrchr(file, '/');

	return rc_format(&conf->survey->arena, "%.*s%s",
			 slash ? (int)(slash + 1 - file) : 2 * (*name == '-'), slash ? file : "./",
			 name);
}

static bool open_file(struct conf *conf, enum file file, const char *path, int depth);

/* %c stands for the cluster's name. */
static bool include(struct conf *conf, enum file file, const char *rest, struct rc_place place,
		    int depth)
{
	struct rc_arena *arena = &conf->survey->arena;
	const char *name = rc_trimmed(arena, rest, strlen(rest)), *mark = strstr(name, "%c");

	if (depth == MAX_INCLUDE_DEPTH || ++conf->includes > MAX_INCLUDES)
		return rc_fail_at(conf->err, place,
				  "files are included more than %d deep, or %d times",
				  MAX_INCLUDE_DEPTH, MAX_INCLUDES);
	if (mark)
		name = rc_format(arena, "%.*s%s%s", (int)(mark - name), name,
				 or_empty(value_of(&conf->settings, "ClusterName")), mark + 2);
	if (access(name = beside(conf, place.file, name), R_OK) != 0)
		return rc_fail_at(conf->err, place, "cannot include %.200s: %s", name,
				  strerror(errno));
	return open_file(conf, file, name, depth + 1);
}

static bool read_lines(struct conf *conf, enum file file, struct rc_input *in, int depth)
{
	struct rc_place place = in->place;
	struct rc_buf line = { 0 };
	bool ok = true;

	if (!rc_input_rest(in, conf->err))
		return false;
	if ((conf->bytes += in->len) > MAX_CONF_MIB * RC_MIB)
		return rc_fail_at(conf->err, rc_whole_file(place.file),
				  "the configuration is larger than %d MiB", MAX_CONF_MIB);
	if (file == TOPOLOGY_YAML)
		return each_yaml(in, add_yaml_topology, conf, conf->err);
	for (const char *text = in->window, *next; ok && *text; text = next) {
		next = take_line(text, &line);

		const char *rest = included_by(rc_skip_spaces(line.data));
		ok = rest ? include(conf, file, rest, place, depth)
			  : add_line(conf, file, line.data, place) || rc_at(conf->err, place);
		place.line += rc_count_lines(text, (size_t)(next - text));
	}
	rc_buf_free(&line);
	return ok;
}

static bool open_file(struct conf *conf, enum file file, const char *path, int depth)
{
	struct rc_input in;
	bool ok = rc_input_open(&in, conf->survey->run, path, conf->err) &&
		  read_lines(conf, file, &in, depth);

	rc_input_close(&in);
	return ok;
}

/* As Slurm does, looks beside slurm.conf, and takes topology.yaml over topology.conf. */
static bool open_companions(struct conf *conf)
{
	for (enum file file = GRES_CONF; conf->is_on_disk && file < FILE_COUNT; file++) {
		const char *path = beside(conf, conf->given[SLURM_CONF], file_names[file]);
		bool has_topology = conf->given[TOPOLOGY_YAML] || conf->given[TOPOLOGY_CONF];

		if (!(file == GRES_CONF ? conf->given[file] != NULL : has_topology) &&
		    access(path, F_OK) == 0 && !open_file(conf, file, conf->given[file] = path, 0))
			return false;
	}
	return true;
}

static bool install(struct survey *survey, struct rc_error *err)
{
	struct conf *conf = ((struct notes *)survey->notes)->conf;

	conf->err = err;
	if (!conf->given[SLURM_CONF])
		return rc_fail(err, "a gres.conf or a topology needs its slurm.conf");
	if (survey->cluster.nodes.len || survey->cluster.partitions.len)
		return rc_fail(err,
			       "slurm.conf takes the place of scontrol's nodes and partitions: "
			       "give one or the other");
	return open_companions(conf) && install_settings(conf) && install_nodes(conf) &&
	       install_partitions(conf) && install_topology(conf);
}

bool read_slurm_conf(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	if (!begin_cluster(sink, err))
		return rc_at(err, in->place);
	if (!rc_input_rest(in, err))
		return false;

	enum file told = file_of(in->window), file = told < FILE_COUNT ? told : SLURM_CONF;
	struct notes *notes = sink->survey->notes;
	if (!notes->conf)
		notes->conf = rc_alloc(&sink->survey->arena, 1, sizeof *notes->conf);
	notes->install = install;

	struct conf *conf = notes->conf;
	if (conf->given[file])
		return rc_fail_at(err, rc_whole_file(in->place.file), "this is a second %s",
				  file_names[file]);
	conf->survey = sink->survey;
	conf->err = err;
	conf->given[file] = in->place.file;
	conf->is_on_disk |= file == SLURM_CONF && in->fd != STDIN_FILENO;
	return read_lines(conf, file, in, 0);
}
