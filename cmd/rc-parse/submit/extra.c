/* The definitions of a submit file without a field of their own: resources, and extra.condor. */
#include "condor/fold.h"
#include "rc-parse/encoding.h"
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

/* Whether the definition only serves to give each job its index, or the array its throttle. */
static bool is_of_array(const struct submit_job *job, const struct rc_macro *macro)
{
	if (rc_choice("max_materialize", macro->name) == 0)
		return job->at_once;
	return job->has_index &&
	       (rc_choice(RC_INDEX_MACRO, macro->name) == 0 ||
		(macro->value && strcmp(macro->value, RC_INDEX_ENVIRONMENT) == 0));
}

/* Whether the definition is part of a field, or else no part of a request. */
static bool is_taken(struct submit_job *job, const struct rc_macro *macro, bool *taken,
		     struct rc_error *err)
{
	const char *resource = rc_after_any_case(macro->name, "request_");

	*taken = true;
	if (rc_submit_command(macro->name) || rc_choice("executable", macro->name) == 0 ||
	    rc_choice(job->time->name, macro->name) == 0 || is_of_array(job, macro))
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
		bool replaced = at[2 + len] == ')' &&
				(rc_submit_command(name) || rc_choice("executable", name) == 0) &&
				macro && macro->written && (at == value || at[-1] != '$') &&
				text.len < (size_t)RC_MAX_EXPANSION_KIB * 1024;

		rc_put_bytes(&text, value, (size_t)(at - value) + (replaced ? 0 : 2));
		rc_put(&text, replaced ? macro->value : "");
		value = at + 2 + (replaced ? len + 1 : 0);
	}
	rc_put(&text, value);
	return rc_buf_keep(job->x.arena, &text);
}

/* NULL if it cannot be expanded.  Adds to *depends how it differs from job to job. */
static const char *expanded(struct submit_job *job, const char *value, unsigned *depends)
{
	struct rc_expansion x = { job->x.macros, job->x.arena };
	const char *text;

	if (!strchr(value, '$'))
		return value;
	if (!rc_expand(&x, value, &text, &(struct rc_error){ 0 }))
		return NULL;
	*depends |= x.depends & (RC_ON_ITEM | RC_ON_PROCESS);
	return text;
}

static void check_expression(struct submit_job *job, const struct rc_macro *macro)
{
	struct rc_arena tree = { 0 };
	struct rc_error err;
	unsigned depends = 0;

	if (!rc_after_any_case(macro->name, "MY.") &&
	    rc_choice("requirements|rank|require_gpus", macro->name) < 0)
		return;

	const char *text = expanded(job, macro->value, &depends);
	if (text && *text && !strchr(text, '$') && !rc_submit_expression(&tree, text, &err))
		warn_once(&(struct setting){ job, macro }, "%s, so condor_submit will refuse it",
			  err.text);
	rc_arena_free(&tree);
}

/* NULL if no record can hold it. */
static const char *line_of(struct submit_job *job, const char *name, const char *value)
{
	const char *attribute = rc_after_any_case(name, "MY.");
	char *line = rc_format(job->x.arena, "%s%s =%s%s", attribute ? "+" : "",
			       attribute ? attribute : name, *value ? " " : "", value);

	for (char *c = line; (c = strpbrk(c, "\r\n"));)
		*c = ' ';
	return is_utf8(line) && line[strlen(line) - 1] != '\\' ? line : NULL;
}

void keep_line(struct submit_job *job, const char *name, const char *value, size_t position)
{
	struct rc_arena *arena = job->x.arena;
	const char *line = line_of(job, name, value), *own;
	unsigned depends = 0;

	if (!line) {
		rc_note_loss(
			arena, &job->request,
			rc_format(arena, "%s: not kept: it is not UTF-8, or ends in \\", name));
		return;
	}
	rc_list_add(arena, rc_own_extra(&job->request, RC_CONDOR), line, (int64_t)position);
	if (!job->wants_lines)
		return;
	if ((own = expanded(job, value, &depends)) && depends && !(line = line_of(job, name, own)))
		depends |= RC_ON_UNKNOWN;
	job->lines_depend |= depends;
	if (line)
		rc_list_add(arena, &job->lines, line, (int64_t)position);
}

static void read_executable(struct submit_job *job)
{
	const struct rc_macro *macro = rc_find_macro(job->x.macros, "executable");
	unsigned depends = 0;

	job->executable = macro && macro->value ? expanded(job, macro->value, &depends) : "";
	if (depends)
		job->executable = NULL;
}

/* The lines keep their macros, which are kept too, so they mean the same before the same queue. */
bool read_remaining(struct submit_job *job, struct rc_error *err)
{
	const struct rc_macros *macros = job->x.macros;
	size_t bytes = 0;

	read_executable(job);
	for (size_t i = 0; i < macros->names.len; i++) {
		const struct rc_macro *macro = &macros->items[i], *own;
		bool taken;

		if (!is_taken(job, macro, &taken, err))
			return false;
		if (taken || !macro->written || !(own = own_definition(job, macro)))
			continue;

		const char *value = without_fields(job, own->value);
		size_t len = strlen(macro->name) + strlen(value);
		if ((bytes += len) > (size_t)RC_MAX_RECORD_MIB << 20)
			return rc_fail(err, "a job's lines are longer than %d MiB",
				       RC_MAX_RECORD_MIB);
		if (!rc_spend(job->x.macros, len, err))
			return false;
		if (!line_of(job, macro->name, value))
			warn_once(&(struct setting){ job, macro },
				  "not kept: it is not UTF-8, or ends in \\");
		check_expression(job, macro);
		keep_line(job, macro->name, value, i);
	}
	return true;
}
