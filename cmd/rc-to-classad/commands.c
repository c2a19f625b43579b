/* A job as the lines of a submit file. */
#include <inttypes.h>
#include <strings.h>

#include "core/text.h"
#include "rc-to-classad/job.h"

/* Whether a macro would begin here: $NAME( */
static bool opens_macro(const char *dollar)
{
	return dollar[1 + strspn(dollar + 1, RC_LETTERS RC_DIGITS "_")] == '(';
}

/*
 * The text with each $ that HTCondor would expand escaped; a refusal if that cannot be done.
 * $(DOLLAR) is replaced last, but again and again, and not inside the parentheses of what then
 * looks like a macro.  $$( is left alone by condor_submit, only to be expanded at the match.
 */
static bool escape_macros(struct rc_arena *arena, const char *text, const char **escaped,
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
static bool needs_quotes(const char *text)
{
	char last = text[strlen(text) - 1];

	return strchr(BAD_BEGINNINGS "\"", *text) || rc_is_space(last) || last == '\\';
}

static void add_line(const struct job *job, struct rc_list *lines, const char *command,
		     const char *value)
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
	if (setting->field == RC_NAME && needs_quotes(value))
		value = rc_format(arena, "\"%s\"", value);
	add_line(job, lines, setting->command,
		 setting->suffix ? rc_format(arena, "%s%s", value, setting->suffix) : value);
	return true;
}

/* A definition lasts to the end of the file, so what the last component had must be undone. */
static void undo_previous(const struct job *job, size_t part, struct rc_list *lines)
{
	const struct settings *previous = &job->slots[part - 1].settings;
	struct rc_list extra = rc_extra(&job->parts[part - 1], RC_CONDOR);
	const char *name, *value;

	for (const struct setting *s = NULL; next_setting(previous, &s);) {
		if (find_setting(&job->slots[part].settings, s->command))
			continue;
		if (s->unset)
			add_line(job, lines, s->command, s->unset);
		else if (s->field != RC_NAME)
			rc_lose(job->run, job->place,
				path_of(job, part - 1, rc_fields[s->field].name),
				"HTCondor passes it on to component %zu", part);
	}
	for (size_t i = 0; i < extra.len; i++)
		if (rc_submit_split(&job->run->arena, extra.items[i].text, &name, &value) &&
		    *value && rc_choice("universe", name) < 0 && !extra_value(job, part, name))
			rc_lose(job->run, job->place, path_of(job, part - 1, "extra.condor"),
				"HTCondor passes %.80s on to component %zu", name, part);
}

/* In a whole file, a variable of some other file's queue statement would be empty. */
static void warn_of_undefined(const struct job *job, size_t part, const char *line)
{
	static const char built_in[] =
		"DOLLAR|Cluster|ClusterId|Process|ProcId|JobId|Step|Row|ItemIndex|Node|"
		"executable|ARCH|OPSYS|OPSYSANDVER|OPSYSMAJORVER|OPSYSVER|IsLinux|"
		"IsWindows|SPOOL|SUBMIT_FILE|SUBMIT_TIME|Year|Month|Day";

	for (const char *c = line; (c = strstr(c, "$(")); c++) {
		size_t len = rc_attribute_length(c + 2);
		const char *name = rc_copy(&job->run->arena, c + 2, len);

		if (len && c[2 + len] == ')' && (c == line || c[-1] != '$') &&
		    rc_choice(built_in, name) < 0 &&
		    !find_setting(&job->slots[part].settings, name) &&
		    !extra_value(job, part, name)) {
			rc_lose(job->run, job->place, NULL,
				"nothing defines $(%.40s) in " RC_QUOTED, name, line);
			return;
		}
	}
}

static bool add_component(const struct job *job, size_t part, bool whole_file,
			  struct rc_list *lines, struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;
	const struct slots *slots = &job->slots[part];
	struct rc_list extra = rc_extra(&job->parts[part], RC_CONDOR);
	const char *name, *value;
	size_t first = lines->len;

	if (job->parallel)
		add_line(job, lines, "machine_count", rc_format(arena, "%" PRId64, slots->count));
	for (const struct setting *s = NULL; next_setting(&slots->settings, &s);)
		if (!add_setting_line(job, part, s, lines, err))
			return false;
	if (part > 0)
		undo_previous(job, part, lines);
	for (size_t i = 0;
	     i < extra.len && rc_submit_split(arena, extra.items[i].text, &name, &value); i++) {
		if (!find_setting(&slots->settings, name) &&
		    !(job->parallel && strcasecmp(name, "universe") == 0) &&
		    !(whole_file && strcasecmp(name, "executable") == 0))
			rc_list_add(arena, lines, extra.items[i].text, 0);
		else if (rc_choice("universe|require_gpus", name) < 0)
			rc_lose(job->run, job->place, path_of(job, part, "extra.condor"),
				RC_QUOTED " is overridden", extra.items[i].text);
	}
	for (size_t i = first; whole_file && i < lines->len; i++)
		warn_of_undefined(job, part, lines->items[i].text);
	return true;
}

static bool check_jobs(const struct job *job, bool whole_file, struct rc_error *err)
{
	if (job->count > 1 && !whole_file)
		return rc_refuse_in(err, "components",
				    "each needs a queue statement (give --executable)");
	for (size_t part = 0; part < job->count; part++) {
		if (!rc_has(&job->parts[part], RC_ARRAY))
			continue;
		if (job->parallel)
			return rc_refuse_in(err, path_of(job, part, "array"),
					    "the parallel universe would run all its jobs as one");
		if (!whole_file)
			return rc_refuse_in(err, "array",
					    "needs a queue statement (give --executable)");
	}
	return true;
}

bool make_commands(const struct job *job, const char *executable, struct rc_list *lines,
		   struct rc_error *err)
{
	struct rc_arena *arena = &job->run->arena;

	if (!check_jobs(job, executable, err) ||
	    (executable && !escape_macros(arena, executable, &executable, err)))
		return false;
	if (job->parallel)
		add_line(job, lines, "universe", "parallel");
	if (executable)
		add_line(job, lines, "executable", executable);
	if (job->held)
		add_line(job, lines, "hold", "true");
	for (size_t part = 0; part < job->count; part++) {
		if (!add_component(job, part, executable, lines, err))
			return false;
		if (rc_has(&job->parts[part], RC_ARRAY))
			return queue_array(job, lines, err) || rc_blame(err, "array");
		if (executable)
			rc_list_add(arena, lines, "queue", 0);
	}
	return true;
}
