/*
 * scontrol show jobs, with or without -o.  A job has three parts: its numbers and name, Slurm's own
 * values, and from Command= on mostly its owner's texts.  Those are printed raw, newlines and all,
 * so a value counts only in its own part and in its turn, and a job ends only where it is complete.
 */
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/queue/queue.h"
#include "rc-parse/scontrol/text.h"

#define AMBIGUOUS "a user's text here looks like a part of the list (use scontrol --json)"
#define AFTER_PATH                                                                                 \
	"with -o, its last values may be a part of the path before them "                          \
	"(use scontrol --json, or leave out -o)"
#define UNKNOWN_FORM "this is not a job as Slurm 22.05 to 26.05 print it (try --json)"

enum { MAX_OWNER_BYTES = 300 };

/* clang-format off */
static const enum key printed_order[] = {
	ID, ARRAY_ID, TASK, THROTTLE, WHOLE_ID, OFFSET, COMPONENT_IDS, USER, PRIORITY, ACCOUNT, QOS,
	STATE, REASON, DEPENDENCY, BATCH, TIME, MIN_TIME, SUBMITTED, ELIGIBLE, CONSIDERED, PARTITIONS,
	LISTED, EXCLUDED, PLANNED, BATCH_FEATURES, NODES, CPUS, TASKS, TASK_CPUS, CORES, REQUESTED,
	SOCKETS, NODE_TASKS, CORE_SPEC, THREAD_SPEC, NODE_CPUS, CPU_MEMORY, NODE_MEMORY, DISK, FEATURES,
	CLUSTER_FEATURES, PREFERRED, RESERVATION, SHARING, EXCLUSIVE, CONTIGUOUS, LICENSES,
	SEGMENT, SWITCHES, BURST_BUFFER, BINDING, SPREAD, GPU_CPUS, GPU_MEMORY, JOB_TRES, NODE_TRES,
	SOCKET_TRES, TASK_TRES, GPU_TASKS,
};
/* clang-format on */

struct scan {
	const struct list *list;
	struct rc_arena *arena;
	struct row row;
	enum { IN_NAME, IN_VALUES, IN_TEXTS } part;
	const char *name, *name_end;
	size_t turn; /* the first in printed_order that may yet come */
	bool seen[KEY_COUNT];
	bool on_lines, has_folder, has_errors, has_output;
};

/* Of the job before. */
struct past {
	int64_t id;
	bool is_unfinished;
};

static const char *line_end(const char *text)
{
	return strchrnul(text, '\n');
}

static const char *in_line(const char *text, const char *part)
{
	return memmem(text, (size_t)(line_end(text) - text), part, strlen(part));
}

bool begins_job(const char *line)
{
	const char *id = rc_after(line + (*line == ' '), "JobId=");

	return id && rc_is_digit(*id) && in_line(id, " JobName=");
}

bool ends_in_cluster(const char *text)
{
	bool found = false;

	for (; *(text = rc_skip_spaces(text)); text = line_end(text))
		if (begins_job(text) || in_line(text, "StdOut="))
			found = false;
		else if (rc_after(text, "NodeName=") || rc_after(text, "PartitionName="))
			found = true;
	return found;
}

/* The ")" of "UserId=name(number) GroupId=", or NULL if the word does not begin that. */
static const char *owner_end(const char *word)
{
	size_t len = rc_after(word, "UserId=") ? strnlen(word, MAX_OWNER_BYTES) : 0;
	const char *end = memmem(word, len, ") GroupId=", strlen(") GroupId="));

	return end && !memchr(word, '\n', (size_t)(end - word)) ? end : NULL;
}

/* Whether the owner follows a first line as it would follow a plain name. */
static bool has_body(const char *line)
{
	const char *next = rc_skip_spaces(line_end(line));

	return in_line(line, " UserId=") || owner_end(next) || rc_after(next, "HetJobIdSet=") ||
	       rc_after(next, "SLUID=");
}

/* Only a batch job has paths.  In one that is in doubt, even that flag may be a user's text. */
static bool is_complete(const struct scan *scan)
{
	return scan->has_folder &&
	       (scan->has_output || !count_in(scan->row.at[BATCH]) || scan->row.at[DOUBT]);
}

static void set(struct scan *scan, enum key key, const char *value, const char *end)
{
	const char *text = rc_copy(scan->arena, value, (size_t)(end - value));
	size_t turn = scan->turn;

	while (turn < RC_LENGTH(printed_order) && printed_order[turn] != key)
		turn++;
	if (turn == RC_LENGTH(printed_order) || scan->seen[key])
		scan->row.at[DOUBT] = AMBIGUOUS;
	else
		scan->turn = turn + 1;
	if (!scan->seen[key] && *text && strcmp(text, "(null)") != 0 && strcmp(text, "N/A") != 0)
		scan->row.at[key] = text;
	scan->seen[key] = true;
}

static bool has_late_values(const struct scan *scan)
{
	return scan->turn && printed_order[scan->turn - 1] >= FIRST_LATE;
}

static void read_head(struct scan *scan, const char *word)
{
	const char *name = in_line(word, " JobName=");

	for (const char *end; (word += *word == ' ') < name; word = end) {
		size_t len = strcspn(word, "= ");
		enum key key = key_named(&scan->list->words, word, len);

		end = strchr(word, ' ');
		if (key < COMPONENT_IDS && word[len] == '=')
			set(scan, key, word + len + 1, end);
	}
	scan->name = name + strlen(" JobName=");
}

/*
 * Either line may be a user's: the second a part of this job's name, or the first of the last job's
 * path.  Numbers mostly ascend, so the one that is nearer above the last job's is the likelier.
 */
static void read_second_head(struct scan *scan, const char *line, int64_t last_id)
{
	int64_t first = count_in(scan->row.at[ID]), second = count_in(strchr(line, '=') + 1);

	if (last_id && second > last_id && (first <= last_id || second < first)) {
		*scan = (struct scan){ scan->list, scan->arena };
		read_head(scan, line);
	}
	scan->row.at[DOUBT] = AMBIGUOUS;
}

/* Each of these takes the word, and perhaps more, and returns the end of what it has taken. */
static const char *take_name(struct scan *scan, const char *word, const char *end)
{
	const char *ids = scan->seen[WHOLE_ID] ? rc_after(word, "HetJobIdSet=") : NULL;
	const char *close = owner_end(word);

	if (!ids && !rc_after(word, "SLUID=") && !close)
		return end;
	scan->name_end = scan->name_end ? scan->name_end : word;
	if (ids)
		set(scan, COMPONENT_IDS, ids, end);
	if (!close)
		return end;

	const char *user = word + strlen("UserId=");
	const char *number = memrchr(user, '(', (size_t)(close - user));

	set(scan, USER, user, number ? number : close);
	scan->row.at[NAME] =
		rc_trimmed(scan->arena, scan->name, (size_t)(scan->name_end - scan->name));
	scan->part = IN_VALUES;
	return close;
}

/* A text runs to the end of its line or, with -o, to the next word that may be a key. */
static const char *text_end(const struct scan *scan, const char *text)
{
	while (*(text += strcspn(text, scan->on_lines ? "\n" : " \n")) == ' ')
		if (*++text >= 'A' && *text <= 'Z' && text[strspn(text, RC_LETTERS)] == '=')
			return text - 1;
	return text;
}

/* A script's lines follow each other, with or without -o. */
static const char *buffer_end(const struct scan *scan, const char *text)
{
	while (*(text = text_end(scan, text)) == '\n' && text[1] == '#')
		text++;
	return text;
}

static enum key key_at(const struct scan *scan, const char *word)
{
	size_t len = strcspn(word, "= \n");

	return word[len] == '=' ? key_named(&scan->list->words, word, len) : KEY_COUNT;
}

/* A batch job's late values follow its paths.  Before those they are a comment, or its command. */
static const char *take_late(struct scan *scan, enum key key, const char *value, const char *end)
{
	if (count_in(scan->row.at[BATCH]) && !scan->has_errors)
		scan->seen[key] = true;
	else
		set(scan, key, value, end = key == BURST_BUFFER ? buffer_end(scan, value) : end);
	return end;
}

static const char *take_text(struct scan *scan, const char *word, const char *end)
{
	enum key key = key_at(scan, word);
	const char *value = key < KEY_COUNT ? strchr(word, '=') + 1 : NULL;
	bool is_flag = rc_after(word, "Gres") || rc_after(word, "KillO");
	bool is_output = rc_after(word, "StdOut=");

	if (owner_end(word) || (is_output && has_late_values(scan)))
		scan->row.at[DOUBT] = AMBIGUOUS;
	scan->has_folder |= rc_after(word, "WorkDir=") != NULL;
	scan->has_errors |= rc_after(word, "StdErr=") != NULL;
	scan->has_output |= is_output;
	if (is_flag) /* Slurm 24.11 has commas between them */
		end = word + strcspn(word, ", \n");
	if (key == COMMENT && !scan->row.at[COMMENT])
		scan->row.at[COMMENT] =
			rc_copy(scan->arena, value, (size_t)(text_end(scan, word) - value));
	else if (value && key >= FIRST_LATE)
		end = take_late(scan, key, value, end);
	return scan->on_lines && !is_flag ? line_end(end) : end + (*end == ',');
}

static const char *take_value(struct scan *scan, const char *word, const char *end)
{
	enum key key = key_at(scan, word);

	if (key == NODES)
		scan->on_lines = word[-1] == '\n' || word[-2] == '\n';
	if (key < FIRST_LATE && key != COMMENT)
		set(scan, key, strchr(word, '=') + 1, end);
	else if (rc_after(word, "Command="))
		scan->part = IN_TEXTS;
	return scan->part == IN_TEXTS && scan->on_lines ? line_end(word) : end;
}

/* Returns the start of the next job, or the end of the text. */
static const char *scan_job(struct scan *scan, const char *text, int64_t last_id)
{
	read_head(scan, text);
	for (text = scan->name; *text;) {
		if (*text == ' ') {
			text++;
		} else if (*text != '\n') {
			text = (scan->part == IN_NAME ? take_name
				: scan->part == IN_VALUES
					? take_value
					: take_text)(scan, text, text + strcspn(text, " \n"));
		} else if (!begins_job(++text)) {
			continue;
		} else if (scan->part == IN_NAME) {
			read_second_head(scan, text, last_id);
			text = in_line(text, " JobName=") + strlen(" JobName=");
		} else if (is_complete(scan) || has_body(text)) {
			break;
		}
	}
	return text;
}

/* The text after so many colons. */
static const char *part_of(const char *text, int colons)
{
	while (text && colons-- > 0)
		if ((text = strchr(text, ':')))
			text++;
	return text;
}

/* Puts apart the values that scontrol prints as one. */
static void unfold(struct row *row)
{
	const char **at = row->at, *dash = at[NODES] ? strchr(at[NODES], '-') : NULL;

	at[THREADS] = part_of(at[CORES], 3);
	at[CORES] = part_of(at[CORES], 2);
	at[SOCKET_TASKS] = part_of(at[NODE_TASKS], 2);
	at[CORE_TASKS] = part_of(at[NODE_TASKS], 3);
	if (at[NODES] && strpbrk(at[NODES], ",:"))
		at[NODE_COUNTS] = at[NODES];
	else if (dash)
		at[MAX_NODES] = dash + 1;
	if (at[TASK] && at[TASK][strspn(at[TASK], RC_DIGITS)]) {
		at[TASKS_LEFT] = at[TASK];
		at[TASK] = NULL;
	}
}

static bool has_values(const struct scan *scan)
{
	static const enum key needed[] = { USER,  STATE, PRIORITY,  PARTITIONS, TIME,
					   NODES, CPUS,  REQUESTED, NODE_CPUS,  SHARING };

	for (size_t i = 0; i < RC_LENGTH(needed); i++)
		if (!scan->seen[needed[i]])
			return false;
	return true;
}

/* Whether the late values say more than the CPUs of a task, which Slurm has said before. */
static bool late_values_count(const struct scan *scan)
{
	const char *const *at = scan->row.at;
	const char *cpus = at[TASK_TRES] ? rc_after(at[TASK_TRES], "cpu") : NULL;

	for (enum key key = FIRST_LATE; key < KEY_COUNT; key++)
		if (at[key] && key != TASK_TRES)
			return true;
	return at[TASK_TRES] &&
	       !(cpus && *cpus && at[TASK_CPUS] && strcmp(cpus + 1, at[TASK_CPUS]) == 0);
}

/* Slurm counts a generic resource for a waiting job only if one of its late values names it. */
static bool lacks_late_values(const struct scan *scan)
{
	const char *const *at = scan->row.at;
	const char *gres = at[REQUESTED] ? strstr(at[REQUESTED], "gres/") : NULL;
	const char *equals = gres ? strchr(gres, '=') : NULL;

	return equals && count_in(equals + 1) && at[STATE] && strcmp(at[STATE], "PENDING") == 0 &&
	       !late_values_count(scan);
}

/* A text that adds a job leaves its own job without an end, or at least without its late values. */
static const char *doubt_about(const struct scan *scan, const struct past *past)
{
	if (!has_values(scan) || !is_complete(scan) || past->is_unfinished ||
	    lacks_late_values(scan))
		return AMBIGUOUS;
	return !scan->on_lines && late_values_count(scan) ? AFTER_PATH : NULL;
}

/* One job is often pasted without the blank line that ends it. */
static bool ends_well(const struct scan *scan, const char *end, bool is_first)
{
	return is_complete(scan) &&
	       (is_first || (end[-1] == '\n' && (!scan->on_lines || end[-2] == '\n')));
}

static bool read_job(struct dump *dump, struct list *list, struct past *past, struct rc_error *err)
{
	struct scan scan = { list, &list->run->arena };
	struct rc_place place = dump->place;
	const char *end = scan_job(&scan, dump->rest, past->id);
	bool is_first = !list->ids.len;

	/* Several jobs have begun, and none has an owner. */
	if (scan.part == IN_NAME && scan.row.at[DOUBT] && is_first)
		return rc_fail_at(err, place, UNKNOWN_FORM);
	if (!dump_take(dump, end, err))
		return false;
	if (!*end && !ends_well(&scan, end, is_first))
		return rc_fail_at(err, place, "the list is cut short: job %s has no end",
				  scan.row.at[ID]);
	if (!has_values(&scan) && is_first && is_complete(&scan))
		return rc_fail_at(err, place, UNKNOWN_FORM);

	const char *doubt = doubt_about(&scan, past);
	*past = (struct past){ count_in(scan.row.at[ID]), !is_complete(&scan) };
	if (!scan.row.at[DOUBT])
		scan.row.at[DOUBT] = doubt;
	unfold(&scan.row);
	return add_row(list, &scan.row, place.line, err) || rc_at(err, place);
}

static bool read_rest(struct dump *dump, struct list *list, struct past *past, struct rc_error *err)
{
	const char *line = dump->rest + (*dump->rest == ' ');

	if (begins_job(line))
		return read_job(dump, list, past, err);
	if (*line == '\n' || rc_after(line, "No jobs in the system"))
		return dump_take(dump, next_line(line), err);
	return rc_fail_at(
		err, dump->place,
		"\"%.*s\" is not the output of scontrol show jobs, squeue --json or sacct -P",
		(int)rc_min(60, line_end(line) - line), line);
}

bool read_scontrol_rows(struct rc_input *in, struct list *list, struct rc_error *err)
{
	struct dump dump = { in, in->place };
	struct past past = { 0 };
	bool ok;

	while ((ok = dump_fill(&dump, err)) && *dump.rest &&
	       (ok = read_rest(&dump, list, &past, err)))
		rc_end_record(list->run);
	rc_buf_free(&dump.text);
	return ok;
}
