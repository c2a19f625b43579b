/* Divides a dump into records.  The lines after a record's first are indented; -o leaves none. */
#include "rc-parse/scontrol/scontrol.h"

#include "core/text.h"
#include "rc-parse/scontrol/text.h"

enum { MAX_HEADING_BYTES = 4096, MAX_STRAY_JOBS = 64 };

typedef void entry_reader(struct entry *entry);

static const struct kind {
	const char *beginning, *also; /* of its first line */
	entry_reader *read;
	const char *closing; /* scontrol writes this key after all the others that we read */
} kinds[] = {
	{ "NodeName=", "", read_node, "Owner" },
	{ "PartitionName=", "", read_partition, "MaxMemPer" },
	{ "LicenseName=", "", read_license, "Used" },
	{ "Name=", " Granularity=", read_burst_buffer, "StageInTimeout" },
	{ "UserName=", " DefAccount=", read_user, "DefWckey" },
	{ "ClusterName=", " Account=", read_association, "MaxTRESMinsPJ" },
	{ "QOS=", "(", read_qos, "User Limits" },
	{ "JobId=", " JobName=", read_queued_job, "NumCPUs" },
	{ "No jobs in the system", "", read_no_jobs },
	{ "Configuration data as of", "", read_config, "TreeWidth" },
	{ "No licenses configured", "", read_license },
	{ "Current Association Manager state", "" },
	{ "User Records", "", begin_accounting },
	{ "QOS Records", "", end_accounting },
	{ "ReservationName=", " StartTime=", read_reservation, "BurstBuffer" },
	{ "No reservations in the system", "", read_reservation },
	{ "SwitchName=", "", read_switch, "LinkSpeed" },
	{ "BlockName=", "", read_block, "BlockIndex" },
	{ "AggregatedBlock=", "", read_block, "BlockSize" },
	{ "RingName=", "", read_other_topology },
	{ "TorusName=", "", read_other_topology },
	{ "%YAML ", "", read_topoconf },
};

/* The whole dump may have been pasted with an indent. */
static const struct kind *kind_of(const char *line)
{
	static const struct kind getent = { .read = read_getent };
	size_t len = strcspn(line += *line == ' ', "\n");

	if (rc_after(line, "NodeName=") && rc_after(line + strcspn(line, " \n"), " CoreIDs="))
		return NULL; /* it is part of a reservation */
	for (const struct kind *kind = kinds; kind < kinds + RC_LENGTH(kinds); kind++)
		if (*line == *kind->beginning && rc_after(line, kind->beginning) &&
		    memmem(line, len, kind->also, strlen(kind->also)))
			return kind;
	return is_getent(line) ? &getent : NULL;
}

/* The reader for the rows under a heading line of sacctmgr -P or squeue; or NULL. */
static entry_reader *table_of(const char *line)
{
	size_t len = strcspn(line += *line == ' ', "\n");

	if (len > MAX_HEADING_BYTES || !memchr(line, '|', len))
		return NULL;
	if (rc_after(line, "JOBID|STATE|PARTITION|CPUS|HET_JOB_ID|ARRAY_TASK_ID"))
		return read_queued_job;
	if (has_column(line, "State")) /* sacct's, and none of sacctmgr's */
		return NULL;
	if (has_column(line, "Account") && has_column(line, "User"))
		return read_association;
	if (has_column(line, "User") && has_column(line, "Def Acct"))
		return read_user;
	return has_column(line, "Name") ? read_qos : NULL;
}

static bool begins_record(const char *line)
{
	return kind_of(line) || table_of(line);
}

bool is_scontrol(struct rc_input *in)
{
	const char *line = first_dump_line(in);

	if (rc_after(line, "%YAML "))
		return strstr(in->window, "- topology:");
	/* A script's comment may look like a heading. */
	return begins_record(line) && !rc_after(line, "#");
}

static void add_pair(struct entry *entry, const char *key, size_t key_len, const char *value,
		     size_t value_len)
{
	entry_put(entry, rc_trimmed(entry->scratch, key, key_len),
		  rc_trimmed(entry->scratch, value, value_len));
}

/* Free text runs to the end of its line, and may hold anything. */
static void add_words(struct entry *entry, const char *word, const char *end)
{
	while ((word += *word == ' ') < end && !rc_after(word, "Reason=") &&
	       !rc_after(word, "Comment=") && !rc_after(word, "Extra=")) {
		size_t len = strcspn(word, RC_SPACES), key_len = strcspn(word, "=" RC_SPACES);

		if (key_len < len)
			add_pair(entry, word, key_len, word + key_len + 1, len - key_len - 1);
		word += len + !len;
	}
}

/* As strstr for what lies within a line.  AddressSanitizer's strstr measures the whole text. */
static const char *find_onwards(const char *text, const char *word)
{
	const char *found = NULL;

	for (; *text && !found; text = next_line(text))
		found = memmem(text, strcspn(text, "\n"), word, strlen(word));
	return found;
}

/* Each of these gathers the record that begins at the line, and returns the line after it. */
static const char *gather_words(struct entry *entry, const char *line)
{
	do
		add_words(entry, line, line + strcspn(line, "\n"));
	while ((*(line = next_line(line)) == ' ' || *line == '\n') && !begins_record(line));
	return line;
}

/*
 * A job's name, comment and paths are its owner's text, and may hold words like ours or newlines.
 * So the name is passed over, and the first of each key counts.  NumCPUs is the last that we need,
 * and its line shows the form: with -o that line ends the job, and otherwise a blank one does.
 */
static const char *gather_job(struct entry *entry, const char *line)
{
	const char *name = find_onwards(line, " JobName="), *second = next_line(line);
	const char *first = find_onwards(rc_after(second, " UserId=") ? second : name, " UserId=");
	const char *last = first ? find_onwards(first, " NumCPUs=") : NULL;
	struct notes *notes = entry->survey->notes;

	/* It is the last job's comment.  Each such line costs a search of all the rest. */
	if (!last && *second == ' ' && !rc_after(second, " UserId=") &&
	    ++notes->stray_jobs <= MAX_STRAY_JOBS)
		return second;
	add_words(entry, line, name);
	if (!last)
		return second;
	for (const char *word = first; (word += strspn(word, RC_SPACES)) <= last + 1;
	     word += strcspn(word, RC_SPACES))
		if (rc_after(word, "JobState=") || rc_after(word, "Partition=") ||
		    rc_after(word, "NumCPUs="))
			add_words(entry, word, word + 1);

	const char *end = next_line(last), *newline = memrchr(line, '\n', (size_t)(last - line));
	if (newline && rc_after(rc_skip_spaces(newline), "NumNodes="))
		while (*end && *end != '\n')
			end = next_line(end);
	return end;
}

static const char *gather_config(struct entry *entry, const char *line)
{
	const char *date = find_onwards(line, "as of") + strlen("as of");

	add_pair(entry, "date", strlen("date"), date, strcspn(date, "\n"));
	while (*(line = next_line(line)) && !begins_record(line)) {
		size_t len = strcspn(line, "\n"), key_len = strcspn(line, "=\n");

		if (key_len < len)
			add_pair(entry, line, key_len, line + key_len + 1, len - key_len - 1);
	}
	return line;
}

/* A line without a colon is all key. */
static const char *gather_yaml(struct entry *entry, const char *line)
{
	while (*(line = next_line(line)) && !begins_record(line)) {
		size_t len = strcspn(line, "\n"), key_len = strcspn(line, ":\n");

		add_pair(entry, line, key_len, line + key_len + (key_len < len),
			 len - key_len - (key_len < len));
	}
	return line;
}

static const char *gather_line(struct entry *entry, const char *line)
{
	add_pair(entry, "", 0, line, strcspn(line, "\n"));
	return next_line(line);
}

static const char *gather(struct entry *entry, entry_reader *read, const char *line)
{
	return (read == read_config       ? gather_config
		: read == read_queued_job ? gather_job
		: read == read_topoconf   ? gather_yaml
		: read == read_getent     ? gather_line
					  : gather_words)(entry, line);
}

static const char *gather_row(struct entry *entry, const char *heading, const char *line)
{
	for (const char *cell = line;; heading++, cell++) {
		size_t heading_len = strcspn(heading, "|\n"), len = strcspn(cell, "|\n");

		add_pair(entry, heading, heading_len, cell, len);
		heading += heading_len;
		cell += len;
		if ((*heading == '|') != (*cell == '|'))
			entry->failed = !rc_fail(
				entry->err,
				"this row does not have as many cells as its heading: is the text cut off?");
		if (*heading != '|' || *cell != '|')
			return next_line(line);
	}
}

/* A table without rows says that there are none. */
static void begin_table(struct survey *survey, entry_reader *read)
{
	struct notes *notes = survey->notes;

	notes->has_association_table |= read == read_association;
	if (read == read_queued_job)
		rc_state_part(&survey->arena, &survey->cluster, RC_JOBS);
}

struct reading {
	struct dump dump;
	struct survey *survey;
	struct rc_arena scratch; /* lasts for one record */
	const char *heading;     /* of the table that the rows belong to, or NULL */
	bool found, only_jobs;
	bool warned[RC_LENGTH(kinds)];
};

/* Of the record from start on, which has just been taken.  Once is enough for each kind. */
static void warn_if_cut(struct reading *r, const struct kind *kind, const char *start,
			struct rc_place place)
{
	const char *end = r->dump.rest, *key = kind->closing;
	const char *at = key ? memmem(start, (size_t)(end - start), key, strlen(key)) : NULL;

	if (!key || (at && strpbrk(at + strlen(key), " \n")) || r->warned[kind - kinds])
		return;
	r->warned[kind - kinds] = true;
	rc_warn(r->survey->run, place, NULL,
		"this record ends before its %s, so some values may be missing: "
		"is the text cut off, or has it lost its indents?",
		key);
}

/* Reads the record that the rest begins with, or skips a line that begins none. */
static bool read_record(struct reading *r, struct rc_error *err)
{
	const char *line = r->dump.rest, *end = next_line(line);
	const struct kind *kind = kind_of(line);
	struct entry entry = { r->survey, &r->scratch, .err = err, .place = r->dump.place };
	entry_reader *read = kind ? kind->read : NULL;

	/* What follows a cluster's jobs cannot be told from a comment in one of them. */
	r->only_jobs |= read == read_queued_job && r->survey->cluster.nodes.len &&
			r->survey->cluster.partitions.len;
	if (r->only_jobs && read != read_queued_job) {
		if (begins_record(line))
			rc_warn(r->survey->run, entry.place, NULL,
				"ignored, as it may be the text of a job (put the jobs last)");
		return dump_take(&r->dump, end, err);
	}
	if (kind) {
		end = gather(&entry, read, line);
		r->heading = NULL;
	} else if (table_of(line)) {
		r->heading = rc_copy(&r->survey->arena, line, (size_t)(end - line));
		begin_table(r->survey, table_of(line));
	} else if (r->heading && memchr(line, '|', (size_t)(end - line))) {
		end = gather_row(&entry, r->heading, line);
		read = table_of(r->heading);
	}
	r->found |= kind || r->heading;
	if (!dump_take(&r->dump, end, err))
		return false;
	if (read && !entry.failed)
		read(&entry);
	if (entry.failed || !survey_fits(r->survey, err))
		return rc_at(err, entry.place);
	if (kind && entry.keys.len)
		warn_if_cut(r, kind, line, entry.place);
	return true;
}

static bool finish(struct survey *survey, struct rc_error *err)
{
	const struct notes *notes = survey->notes;

	if (notes->install && !notes->install(survey, err))
		return false;
	count_heterogeneous_jobs(survey);
	drop_cut_accounting(survey);
	mark_default_accounts(survey);
	settle_partitions(survey);
	settle_topologies(survey);
	keep_named_groups(survey);
	warn_of_gaps(survey);
	return true;
}

bool begin_cluster(struct sink *sink, struct rc_error *err)
{
	static const struct surveyor surveyor = { "a Slurm cluster", sizeof(struct notes),
						  .finish = finish };

	return begin_survey(sink, &surveyor, err);
}

bool read_scontrol(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	if (!begin_cluster(sink, err))
		return rc_at(err, in->place);

	struct reading r = { { in, in->place }, sink->survey };
	bool ok;
	while ((ok = dump_fill(&r.dump, err)) && *r.dump.rest && (ok = read_record(&r, err)))
		rc_arena_free(&r.scratch);
	rc_arena_free(&r.scratch);
	rc_buf_free(&r.dump.text);
	return ok && (r.found || rc_fail_at(err, rc_whole_file(in->place.file),
					    "holds no output of scontrol show or sacctmgr -P"));
}
