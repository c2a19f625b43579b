/* Divides the text into records.  One begins in column 1; with -o it also ends there. */
#include "scontrol.h"

#include "text.h"
#include "units.h"

static const struct kind {
	const char *beginning, *also; /* of its first line */
	void (*read)(struct entry *entry);
} kinds[] = {
	{ "NodeName=", "", read_node },
	{ "PartitionName=", "", read_partition },
	{ "LicenseName=", "", read_license },
	{ "Name=", " Granularity=", read_burst_buffer },
	{ "UserName=", " DefAccount=", read_user },
	{ "ClusterName=", " Account=", read_association },
	{ "QOS=", "(", read_qos },
	{ "JobId=", " JobName=", read_queued_job },
	{ "No jobs in the system", "", read_no_jobs },
	{ "Configuration data as of", "", read_config },
	{ "No licenses configured", "", read_license },
	{ "Current Association Manager state", "" },
};

static const struct kind *kind_of(const char *line, size_t len)
{
	for (const struct kind *kind = kinds; kind < kinds + RC_LENGTH(kinds); kind++)
		if (rc_after(line, kind->beginning) &&
		    memmem(line, len, kind->also, strlen(kind->also)))
			return kind;
	return NULL;
}

static bool has_heading(const char *line, size_t len, const char *heading)
{
	for (const char *cell = line, *end; cell;
	     cell = (cell = memchr(cell, '|', len - (size_t)(cell - line))) ? cell + 1 : NULL)
		if ((end = rc_after(cell, heading)) && strchr("|\r\n", *end))
			return memchr(line, '|', len);
	return false;
}

/* The reader for the rows under a heading line of sacctmgr -P; or NULL. */
static void (*table_of(const char *line, size_t len))(struct entry *)
{
	if (has_heading(line, len, "Account") && has_heading(line, len, "User"))
		return read_association;
	if (has_heading(line, len, "User") && has_heading(line, len, "Def Acct"))
		return read_user;
	return has_heading(line, len, "Name") ? read_qos : NULL;
}

bool is_scontrol(const char *text)
{
	size_t len = strcspn(text = rc_skip_spaces(text), "\n");

	return kind_of(text, len) || table_of(text, len);
}

const char *entry_value(const struct entry *entry, const char *keys)
{
	for (size_t i = 0; i < entry->keys.len; i++)
		if (rc_choice(keys, entry->keys.items[i].text) >= 0 &&
		    rc_choice("|(null)|N/A|none|UNLIMITED|INFINITE", entry->values.items[i].text) <
			    0)
			return entry->values.items[i].text;
	return NULL;
}

const char *entry_text(const struct entry *entry, const char *keys)
{
	const char *value = entry_value(entry, keys);

	/* A name may be followed by its number, as in alice(1000). */
	return value ? rc_copy(&entry->survey->arena, value, strcspn(value, "(")) : NULL;
}

struct rc_list entry_names(const struct entry *entry, const char *keys)
{
	const char *value = entry_value(entry, keys);

	return rc_split(&entry->survey->arena, value && strcmp(value, "ALL") != 0 ? value : "",
			",");
}

/* A limit may be followed by its usage, as in 48(16), and is N if there is none. */
int64_t parse_number(struct entry *entry, const char *key, const char *text, int64_t unit)
{
	int64_t number = RC_UNSET;
	bool ok;

	if (!text || entry->failed ||
	    rc_choice("N||-1", text = rc_copy(entry->scratch, text, strcspn(text, "("))) >= 0)
		return RC_UNSET;
	if (!unit)
		ok = rc_parse_clock(text, &number) ||
		     rc_fail(entry->err, RC_QUOTED " is not a time", text);
	else if (text[strspn(text, RC_DIGITS)])
		ok = rc_parse_size(text, RC_ROUND_DOWN, &number, entry->err);
	else
		ok = rc_parse_count(text, &number, entry->err) &&
		     rc_multiply(number, unit, &number, entry->err);
	if (!ok)
		entry->failed = !rc_blame(entry->err, "%.*s", (int)strcspn(key, "|"), key);
	return ok ? number : RC_UNSET;
}

int64_t entry_number(struct entry *entry, const char *keys, int64_t unit)
{
	return parse_number(entry, keys, entry_value(entry, keys), unit);
}

static void add_pair(struct entry *entry, const char *key, size_t key_len, const char *value,
		     size_t value_len)
{
	rc_list_add(entry->scratch, &entry->keys, rc_trimmed(entry->scratch, key, key_len), 0);
	rc_list_add(entry->scratch, &entry->values, rc_trimmed(entry->scratch, value, value_len),
		    0);
}

/* Free text runs to the end of its line, and may hold anything. */
static void add_words(struct entry *entry, const char *word, const char *end)
{
	while ((word += strspn(word, " \t\r")) < end && !rc_after(word, "Reason=") &&
	       !rc_after(word, "Comment=") && !rc_after(word, "Extra=")) {
		size_t len = strcspn(word, RC_SPACES), key_len = strcspn(word, "=" RC_SPACES);

		if (key_len < len)
			add_pair(entry, word, key_len, word + key_len + 1, len - key_len - 1);
		word += len + !len;
	}
}

static const char *after_line(const char *line)
{
	line += strcspn(line, "\n");
	return line + (*line == '\n');
}

/* The indent of a node or partition that was pasted with one, which is no continuation. */
static size_t stray_indent(const char *line)
{
	size_t indent = strspn(line, " \t");

	return rc_after(line + indent, "NodeName=") || rc_after(line + indent, "PartitionName=")
		       ? indent
		       : 0;
}

/* Each of these gathers the record that begins at the line, and returns the line after it. */
static const char *gather_words(struct entry *entry, const char *line)
{
	do
		add_words(entry, line, line + strcspn(line, "\n"));
	while ((*(line = after_line(line)) == ' ' || *line == '\t') && !stray_indent(line));
	return line;
}

/*
 * A job's name, comment and paths are its owner's text, and may hold words like ours or newlines.
 * So the name is passed over, and the first of each key counts.  NumCPUs is the last that we need,
 * and its line shows the form: with -o that line ends the job, and otherwise a blank one does.
 */
static const char *gather_job(struct entry *entry, const char *line)
{
	const char *name = strstr(line, " JobName="), *second = after_line(line);
	const char *first = strstr(rc_after(second, "   UserId=") ? second : name, " UserId=");
	const char *last = first ? strstr(first, " NumCPUs=") : NULL;

	if (!last)
		return second;
	add_words(entry, line, name);
	for (const char *word = first; (word += strspn(word, RC_SPACES)) <= last + 1;
	     word += strcspn(word, RC_SPACES))
		if (rc_after(word, "JobState=") || rc_after(word, "Partition=") ||
		    rc_after(word, "NumCPUs="))
			add_words(entry, word, word + 1);

	const char *end = after_line(last), *newline = memrchr(line, '\n', (size_t)(last - line));
	if (newline && rc_after(rc_skip_spaces(newline), "NumNodes="))
		while (*end && end[*end == '\r'] != '\n')
			end = after_line(end);
	return end;
}

static const char *gather_config(struct entry *entry, const char *line)
{
	while (*(line = after_line(line))) {
		size_t len = strcspn(line, "\n"), key_len = strcspn(line, "=\n");

		if (kind_of(line, len) || table_of(line, len) || stray_indent(line))
			break;
		if (key_len < len)
			add_pair(entry, line, key_len, line + key_len + 1, len - key_len - 1);
	}
	return line;
}

static const char *gather_row(struct entry *entry, const char *heading, const char *line)
{
	for (const char *cell = line;; heading++, cell++) {
		size_t heading_len = strcspn(heading, "|\n"), len = strcspn(cell, "|\n");

		add_pair(entry, heading, heading_len, cell, len);
		heading += heading_len;
		cell += len;
		if ((*heading == '|') != (*cell == '|'))
			entry->failed = !rc_fail(entry->err,
						 "this row has not as many cells as its heading");
		if (*heading != '|' || *cell != '|')
			return after_line(line);
	}
}

static bool read_records(struct rc_input *in, struct survey *survey, struct rc_arena *scratch,
			 struct rc_error *err)
{
	void (*read_row)(struct entry *) = NULL;
	const char *heading = NULL;
	bool found = false, only_jobs = false;

	while (in->len) {
		const char *line = in->window + stray_indent(in->window), *next = after_line(line);
		size_t len = strcspn(line, "\n");
		const struct kind *kind = kind_of(line, len);
		struct entry entry = { survey, scratch, .err = err, .place = in->place };
		void (*read)(struct entry *) = kind ? kind->read : NULL;

		/* What follows a cluster's jobs cannot be told from a comment in one of them. */
		only_jobs |= read == read_queued_job && survey->cluster.nodes.len &&
			     survey->cluster.partitions.len;
		if (only_jobs && read != read_queued_job) {
			if (kind || table_of(line, len))
				rc_warn(survey->run, in->place, NULL,
					"ignored, as it may be the text of a job (put the jobs last)");
			read = NULL;
		} else if (kind) {
			next = (read == read_config       ? gather_config
				: read == read_queued_job ? gather_job
							  : gather_words)(&entry, line);
			read_row = NULL;
		} else if (table_of(line, len)) {
			read_row = table_of(heading = line, len);
		} else if (read_row && memchr(line, '|', len)) {
			next = gather_row(&entry, heading, line);
			read = read_row;
		}
		found |= kind || read_row;
		if (read && !entry.failed)
			read(&entry);
		if (entry.failed)
			return rc_at(err, in->place);
		rc_arena_free(scratch);
		rc_input_take(in, (size_t)(next - in->window));
	}
	return found || rc_fail_at(err, rc_whole_file(in->place.file),
				   "holds no output of scontrol show or sacctmgr -P");
}

bool read_scontrol(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	struct rc_arena scratch = { 0 };
	bool ok = begin_survey(sink, false, err) ? read_records(in, sink->survey, &scratch, err)
						 : rc_at(err, in->place);

	rc_arena_free(&scratch);
	return ok;
}
