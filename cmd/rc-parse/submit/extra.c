/* The definitions of a submit file without a field of their own: resources, and extra.condor. */
#include "rc-parse/encoding.h"
#include "rc-parse/submit/fold.h"
#include "rc-parse/submit/setting.h"

/* request_NAME, if its amount is plain; others stay in extra.  *taken says which. */
static bool read_custom(struct submit_job *job, const struct rc_macro *macro, bool *taken,
			struct rc_error *err)
{
	const char *name = rc_after_any_case(macro->name, "request_");
	struct setting setting;
	int64_t count = -1;

	if (!look_up(job, macro, &setting, err))
		return false;
	if (rc_choice("cpu|gpu", name) >= 0) {
		warn_once(&setting, "HTCondor ignores it (did you mean request_%ss?)", name);
		count = 0;
	} else if (*setting.text && !setting.unknown && *setting.text != '"' &&
		   !read_expression(&setting, 1, &count, err)) {
		return blame_macro(macro, err);
	}
	if (count > 0)
		add_count(job, RC_GRES, name, count);
	*taken = count >= 0;
	return true;
}

/* Whether the definition is part of a field, or else no part of a request. */
static bool is_taken(struct submit_job *job, const struct rc_macro *macro, bool *taken,
		     struct rc_error *err)
{
	const char *resource = rc_after_any_case(macro->name, "request_");

	*taken = true;
	if (rc_submit_command(macro->name) ||
	    rc_choice("executable|arguments|args", macro->name) >= 0 ||
	    rc_choice(job->time->name, macro->name) == 0)
		return true;
	if (resource && strlen(resource) > 1 && *resource != '_')
		return read_custom(job, macro, taken, err);
	if (rc_choice("RequestCpu|RequestGpu", macro->name) >= 0)
		warn_once(&(struct setting){ job, macro },
			  "HTCondor ignores it (did you mean %ss?)", macro->name);
	else if (rc_choice("universe", macro->name) == 0)
		*taken = (job->parallel && rc_number(&job->request, RC_NODES) != 1) ||
			 !macro->value || rc_choice("vanilla", macro->value) == 0;
	else if (rc_choice("require_gpus", macro->name) == 0)
		*taken = rc_has(&job->request, RC_GPU_TYPE);
	else
		*taken = false;
	return true;
}

/* A writer spells the fields in its own way, so a line must not depend on how they were spelled. */
static const char *without_fields(struct submit_job *job, const char *value)
{
	struct rc_buf text = { 0 };

	for (const char *at; (at = strstr(value, "$("));) {
		size_t len = strcspn(at + 2, "):$");
		const char *name = rc_copy(job->x.arena, at + 2, len);
		const struct rc_macro *macro = rc_find_macro(job->x.macros, name);
		bool replaced = at[2 + len] == ')' && rc_submit_command(name) && macro &&
				macro->written && (at == value || at[-1] != '$') &&
				text.len < (size_t)RC_MAX_EXPANSION_KIB * 1024;

		rc_put_bytes(&text, value, (size_t)(at - value) + (replaced ? 0 : 2));
		rc_put(&text, replaced ? macro->value : "");
		value = at + 2 + (replaced ? len + 1 : 0);
	}
	rc_put(&text, value);
	return rc_buf_keep(job->x.arena, &text);
}

static void warn_of_line(struct submit_job *job, const struct rc_macro *macro, const char *line)
{
	struct rc_expansion x = { job->x.macros, job->x.arena };
	const struct setting setting = { job, macro };
	struct rc_arena tree = { 0 };
	struct rc_error err;
	const char *text;

	if (!bears_on_matchmaking(line) || !rc_expand(&x, macro->value, &text, &err))
		return;
	if (x.depends & (RC_ON_ITEM | RC_ON_PROCESS))
		warn_once(
			&setting,
			"differs from job to job, and means the same only before this queue statement");
	else if ((*line == '+' || rc_choice("requirements|rank|require_gpus", macro->name) >= 0) &&
		 *text && !strchr(text, '$') && !parse_expression(&tree, text, &err))
		warn_once(&setting, "%s, so condor_submit will refuse it", err.text);
	rc_arena_free(&tree);
}

/* The lines keep their macros, which are kept too, so they mean the same before the same queue. */
bool read_remaining(struct submit_job *job, struct rc_error *err)
{
	const struct rc_macros *macros = job->x.macros;
	size_t bytes = 0;

	for (size_t i = 0; i < macros->names.len; i++) {
		const struct rc_macro *macro = &macros->items[i];
		const char *attribute = rc_after_any_case(macro->name, "MY.");
		bool taken;

		if (!is_taken(job, macro, &taken, err))
			return false;
		if (taken || !macro->written)
			continue;

		char *line = rc_format(job->x.arena, "%s%s =%s%s", attribute ? "+" : "",
				       attribute ? attribute : macro->name,
				       *macro->value ? " " : "", without_fields(job, macro->value));
		size_t len = strlen(line);
		if ((bytes += len) > (size_t)RC_MAX_RECORD_MIB << 20)
			return rc_fail(err, "a job's lines are longer than %d MiB",
				       RC_MAX_RECORD_MIB);
		if (!rc_spend(job->x.macros, len, err))
			return false;
		if (!is_utf8(line) || line[len - 1] == '\\') {
			warn_once(&(struct setting){ job, macro },
				  "not kept: it is not UTF-8, or ends in \\");
			continue;
		}
		warn_of_line(job, macro, line);
		for (char *c = line; (c = strpbrk(c, "\r\n"));)
			*c = ' ';
		rc_list_add(job->x.arena, rc_own_extra(&job->request, RC_CONDOR), line, (int64_t)i);
	}
	return true;
}
