/* A job as the lines of a submit file. */
#include <inttypes.h>
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-to-classad/job.h"

/* Whether a macro would begin here: $NAME( */
static bool opens_macro(const char *dollar)
{
	return dollar[1 + strspn(dollar + 1, RC_LETTERS RC_DIGITS "_")] == '(';
}

/*
 * $(DOLLAR) is replaced last, but again and again, and not inside the parentheses of what then
 * looks like a macro.  $$( is left alone by condor_submit, only to be expanded at the match.
 */
bool escape_macros(struct rc_arena *arena, const char *text, const char **escaped,
		   struct rc_error *err)
{
	static const char dollar[] = "$(DOLLAR)";
	char *to = rc_alloc(arena, strlen(text) + 1, strlen(dollar));

	*escaped = to;
	for (const char *c = text; *c; c++) {
		if (*c != '$') {
			*to++ = *c;
		} else if (rc_after(c, "$$(") || rc_after(c, "$$$(") ||
			   rc_after_any_case(c, dollar) ||
			   (opens_macro(c) && c[1 + strcspn(c + 1, "$)")] == '$')) {
			return rc_refuse(
				err, "HTCondor would expand " RC_QUOTED " however it is written",
				c);
		} else if (c[1] == '$') {
			*to++ = *c++;
			*to++ = *c;
		} else {
			to = stpcpy(to, dollar);
		}
	}
	return true;
}

/* condor_submit trims a name, takes off a pair of quotes, and acts on "@=" and a last backslash. */
bool needs_quotes(const char *text)
{
	char last = text[strlen(text) - 1];

	return strchr(BAD_BEGINNINGS "\"", *text) || rc_is_space(last) || last == '\\';
}

void add_line(const struct job *job, struct rc_list *lines, const char *command, const char *value)
{
	const char *attribute = rc_after(command, "MY.");

	rc_list_add(&job->run->arena, lines,
		    rc_format(&job->run->arena, "%s%s = %s", attribute ? "+" : "",
			      attribute ? attribute : command, value),
		    0);
}

static bool add_setting_line(const struct job *job, size_t part, const struct setting *setting,
			     struct rc_list *lines, struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	const char *value = setting->text;

	if (setting->type == STRING && !escape_macros(arena, value, &value, err))
		return rc_blame(err, "%s", path_of(job, part, rc_fields[setting->field].name));

	const char *escaped = value;
	if (setting->field == RC_NAME && needs_quotes(value))
		value = rc_format(arena, "\"%s\"", value);
	add_line(job, lines, setting->command,
		 setting->suffix ? rc_format(arena, "%s%s", value, setting->suffix) : value);

	/* A line "+Attribute" counts over the command, wherever it stands. */
	const char *forced = rc_format(arena, "MY.%s", setting->attribute);
	if (strcmp(forced, setting->command) != 0 &&
	    (given_value(job->given, forced) || (job->given && job->given->unread)))
		add_line(job, lines, forced,
			 setting->type == STRING ? quote_string(arena, escaped) : escaped);
	if (setting->field == RC_ACCOUNT && given_value(job->given, "MY.AccountingGroup"))
		rc_lose(job->run, job->place, "account",
			"the submit file's +AccountingGroup overrides it (remove that line)");
	return true;
}

/* A later job of a cluster has from the first whatever it does not set, so that must be undone. */
static void undo_first(const struct job *job, size_t part, struct rc_list *lines)
{
	struct rc_list extra = rc_extra(job->parts, RC_CONDOR);
	const char *name, *value;

	for (const struct setting *s = NULL; next_setting(&job->slots->settings, &s);) {
		if (find_setting(&job->slots[part].settings, s->command))
			continue;
		if (s->unset)
			add_line(job, lines, s->command, s->unset);
		else if (s->field != RC_NAME)
			rc_lose(job->run, job->place, path_of(job, 0, rc_fields[s->field].name),
				"HTCondor passes it on to component %zu", part);
	}
	for (size_t i = 0; i < extra.len; i++)
		if (rc_submit_split(&job->run->arena, extra.items[i].text, &name, &value) &&
		    *value && rc_choice("universe", name) < 0 && !rc_after_any_case(name, "MY.") &&
		    !extra_value(job, part, name))
			rc_lose(job->run, job->place, path_of(job, 0, "extra.condor"),
				"HTCondor passes %.80s on to component %zu", name, part);
}

/* In a whole file, a variable of some other file's queue statement would be empty. */
static void warn_of_undefined(const struct job *job, struct rc_list lines)
{
	static const char built_in[] =
		"DOLLAR|Cluster|ClusterId|Process|ProcId|JobId|Step|Row|ItemIndex|Node|"
		"ARCH|OPSYS|OPSYSANDVER|OPSYSMAJORVER|OPSYSVER|IsLinux|"
		"IsWindows|SPOOL|SUBMIT_FILE|SUBMIT_TIME|Year|Month|Day|" RC_INDEX_MACRO;
	struct rc_arena *arena = &job->run->arena;
	struct rc_map defined = { 0 };
	const char *name, *value;

	for (size_t i = 0; i < lines.len; i++)
		if (rc_submit_split(arena, lines.items[i].text, &name, &value))
			rc_map_add(arena, &defined, name);
	for (size_t i = 0; i < lines.len; i++)
		for (const char *line = lines.items[i].text, *c = line; (c = strstr(c, "$("));
		     c++) {
			size_t len = rc_attribute_length(c + 2), known = defined.len;

			name = rc_copy(arena, c + 2, len);
			if (len && c[2 + len] == ')' && (c == line || c[-1] != '$') &&
			    rc_choice(built_in, name) < 0 && !given_value(job->given, name) &&
			    rc_map_add(arena, &defined, name) == known)
				rc_lose(job->run, job->place, NULL,
					"nothing defines $(%.40s) in " RC_QUOTED, name, line);
		}
}

static void add_extra(const struct job *job, size_t part, struct rc_list extra,
		      struct rc_list *lines)
{
	struct rc_arena *arena = &job->run->arena;
	const char *name, *value;

	for (size_t i = 0;
	     i < extra.len && rc_submit_split(arena, extra.items[i].text, &name, &value); i++) {
		if (!find_setting(&job->slots[part].settings, name) &&
		    !(job->parallel && strcasecmp(name, "universe") == 0) &&
		    !(job->executable && rc_choice("executable|shell", name) >= 0))
			rc_list_add(arena, lines, extra.items[i].text, 0);
		else if (rc_choice("universe|require_gpus", name) < 0)
			rc_lose(job->run, job->place, path_of(job, part, "extra.condor"),
				RC_QUOTED " is overridden by what the request or an option says",
				extra.items[i].text);
	}
}

static bool add_component(const struct job *job, size_t part, struct rc_list *lines,
			  struct rc_error *err)
{
	const struct slots *slots = &job->slots[part];

	if (job->parallel)
		add_line(job, lines, "machine_count",
			 rc_format(&job->run->arena, "%" PRId64, slots->count));
	for (const struct setting *s = NULL; next_setting(&slots->settings, &s);)
		if (!add_setting_line(job, part, s, lines, err))
			return false;
	if (part > 0)
		undo_first(job, part, lines);
	add_extra(job, part, rc_extra(&job->parts[part], RC_CONDOR), lines);
	return add_launch(job, part, lines, err);
}

/* What a file needs before its queue statement to make the jobs those of the array. */
static void add_indices(const struct job *job, struct rc_list *lines)
{
	struct rc_arena *arena = &job->run->arena;
	const struct rc_indices *array = &job->array;

	if (array->at_once)
		add_line(job, lines, "max_materialize",
			 rc_format(arena, "%" PRId64, array->at_once));
	if (job->executable && rc_has(job->parts, RC_ARRAY) && !array->listed)
		add_line(job, lines, RC_INDEX_MACRO,
			 rc_format(arena, "%" PRId64 " + %" PRId64 " * $(Step)", array->first,
				   array->step));
}

static const char *queue_statement(const struct job *job)
{
	const struct rc_indices *array = &job->array;
	struct rc_buf text = { 0 };

	rc_put(&text, "queue");
	for (int64_t i = 0; array->listed && i < array->count; i++)
		rc_put_format(&text, "%s%" PRId64 "%s", i ? " " : " " RC_INDEX_MACRO " in (",
			      array->listed[i], i + 1 < array->count ? "" : ")");
	if (!array->listed && (job->count > 1 || rc_has(job->parts, RC_ARRAY)))
		rc_put_format(&text, " %" PRId64, rc_max((int64_t)job->count, array->count));
	return rc_buf_keep(&job->run->arena, &text);
}

static bool add_components(const struct job *job, struct rc_list *lines, struct rc_error *err)
{
	struct rc_list *rows = rc_alloc(&job->run->arena, job->count, sizeof *rows);

	for (size_t part = 0; part < job->count; part++)
		if (!add_component(job, part, &rows[part], err) ||
		    !add_environment(job, part, &rows[part], err))
			return false;
	return add_rows(job, rows, job->count, lines, err);
}

/* Each job has the lines so far, and over them its own. */
static bool add_job_lines(const struct job *job, struct rc_list *lines, struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	struct rc_list each = rc_items(job->parts, RC_JOB_LINES), common = *lines;
	struct rc_list *rows = rc_alloc(arena, each.len, sizeof *rows);

	for (size_t row = 0, start = arena->bytes; row < each.len; row++) {
		for (size_t i = 0; i < common.len; i++)
			rc_list_add(arena, &rows[row], common.items[i].text, 0);
		add_extra(job, 0, rc_split(arena, each.items[row].text, "\n"), &rows[row]);
		if (!add_environment(job, 0, &rows[row], err))
			return false;
		if (arena->bytes - start > RC_MAX_FILE_MIB * RC_MIB)
			return rc_refuse_in(err, "job_lines",
					    "the submit file would be larger than %d MiB",
					    RC_MAX_FILE_MIB);
	}
	*lines = (struct rc_list){ 0 };
	return add_rows(job, rows, each.len, lines, err);
}

/* Without a whole file the queue statement is the user's, and numbers its jobs from 0. */
static bool check_queue(const struct job *job, struct rc_error *err)
{
	const struct given *given = job->given;

	if (job->executable)
		return true;
	if (job->count > 1)
		return rc_refuse_in(
			err, "components",
			"a heterogeneous job needs a whole submit file (give --executable)");
	if (!rc_counts_from_zero(&job->array))
		return rc_refuse_in(
			err, "array",
			"indices other than 0, 1, 2 and so on need a whole submit file (give --executable)");
	if (rc_has(job->parts, RC_ARRAY) &&
	    (!given || given->unread || given->jobs != job->array.count))
		rc_lose(job->run, job->place, "array",
			"the queue statement must make its %" PRId64 " jobs (give --executable)",
			job->array.count);
	return true;
}

static bool check_jobs(struct job *job, struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;

	for (size_t part = 0; part < job->count; part++)
		if (job->parallel && rc_has(&job->parts[part], RC_ARRAY))
			return rc_refuse_in(err, path_of(job, part, "array"),
					    "the parallel universe would run all its jobs as one");
	if (job->parallel && !job->time->name[0] && rc_number(job->parts, RC_TIME))
		rc_lose(job->run, job->place, path_of(job, 0, "time"),
			"HTCondor does not enforce a time limit in the parallel universe");
	if (!rc_parse_array(arena, rc_text(job->parts, RC_ARRAY), &job->array, err))
		return rc_blame(err, "array");
	if (job->parallel && job->carry.from_script)
		rc_lose(job->run, job->place, "script",
			"HTCondor runs it in every slot, not just the first");
	return rc_submit_check_job_lines(arena, job->parts, job->array.count, err) &&
	       check_queue(job, err);
}

/* The command's own -append arguments come after ours. */
static void warn_of_appended(const struct job *job, struct rc_list lines)
{
	const char *name, *value;

	for (size_t i = 0; job->given && job->given->appended.len && i < lines.len; i++)
		if (rc_submit_split(&job->run->arena, lines.items[i].text, &name, &value) &&
		    rc_map_find(&job->given->appended, name, &(size_t){ 0 }))
			rc_lose(job->run, job->place, NULL,
				"the command's own -append overrides " RC_QUOTED,
				lines.items[i].text);
}

static bool add_jobs(const struct job *job, struct rc_list *lines, struct rc_error *err)
{
	if (job->count > 1)
		return add_components(job, lines, err);
	if (!add_component(job, 0, lines, err))
		return false;
	add_indices(job, lines);
	return job->executable && rc_has(job->parts, RC_JOB_LINES)
		       ? add_job_lines(job, lines, err)
		       : add_environment(job, 0, lines, err);
}

bool make_commands(struct job *job, struct rc_list *lines, struct rc_error *err)
{
	if (!check_jobs(job, err))
		return false;
	if (job->parallel)
		add_line(job, lines, "universe", "parallel");
	if (job->executable && !add_executable(job, lines, err))
		return false;
	if (job->held)
		add_line(job, lines, "hold", "true");
	if (!add_jobs(job, lines, err))
		return false;
	warn_of_appended(job, *lines);
	if (job->executable) {
		warn_of_undefined(job, *lines);
		rc_list_add(&job->run->arena, lines, queue_statement(job), 0);
	}
	return true;
}
