/* A task's request: its attributes as they come out when every input has its default. */
#include "core/units.h"
#include "rc-parse/wdl/wdl.h"
#include "rc-parse/workflow/workflow.h"

struct names {
	struct rc_run *run;
	struct task *task;
	struct rc_request *request;
	struct rc_map positions; /* of the declarations */
};

static struct rc_place place_of(const struct task *task, const struct binding *binding)
{
	return (struct rc_place){ task->place.file, binding->line };
}

static struct value evaluate(struct scope *scope, const char *expression)
{
	struct cursor c = { scope, expression };
	struct value value = read_formula(&c);

	return c.fault ? unknown(rc_format(scope->arena, "cannot be worked out: %s", c.fault))
		       : value;
}

/* Whether an optional file is given is a fact about the input files too. */
static struct value value_of(struct scope *scope, const struct binding *b)
{
	if (b->expression)
		return convert(scope, evaluate(scope, b->expression), b->type);
	if (b->holds_files)
		return unknown(
			rc_format(scope->arena, "depends on the input files (%.80s)", b->name));
	if (b->is_optional)
		return (struct value){ NONE };
	return unknown(rc_format(scope->arena, "depends on the input %.80s, which has no default",
				 b->name));
}

static void lose_if_passed(const struct names *names, const struct binding *input)
{
	const struct task *task = names->task;
	const char *path = rc_format(&names->run->arena, "%.80s.%s", task->name, input->name);

	if (input->value.kind == UNKNOWN || !rc_map_find(task->passed, path, &(size_t){ 0 }))
		return;
	names->request->place.line = input->line;
	lose(names->run, names->request, input->name,
	     "a call sets this input, and the request has the task's default instead");
}

/* Declarations may stand in any order, so each is worked out when it is first needed. */
static struct value look_up(struct scope *scope, const char *name)
{
	struct names *names = scope->data;
	size_t at;

	if (!rc_map_find(&names->positions, name, &at))
		return unknown(rc_format(
			scope->arena, "depends on %.80s, which the task does not declare", name));

	struct binding *b = &names->task->declarations.items[at];
	if (b->state == UNDER_WAY)
		return unknown(
			rc_format(scope->arena, "depends on %.80s, which depends on itself", name));
	if (b->state == UNREAD) {
		b->state = UNDER_WAY;
		b->value = value_of(scope, b);
		b->value.may_be_real |= b->value.kind == NONE && strcmp(b->type, "Float") == 0;
		b->state = WORKED_OUT;
		lose_if_passed(names, b);
	}
	return b->value;
}

/* Numbers become text, which keeps them exact.  The caller frees the result. */
static jv json_of(struct scope *scope, struct value value)
{
	if (value.kind == NONE || value.kind == BOOLEAN)
		return value.kind == NONE ? jv_null() : jv_bool((int)value.integer);
	if (value.kind == REAL)
		return jv_number(value.real);
	if (value.kind == INTEGER || value.kind == STRING)
		return jv_string(convert(scope, value, "String").text);
	return jv_object();
}

static bool read_value(struct rc_run *run, struct scope *scope, const char *key, struct value value,
		       struct rc_request *request, struct rc_error *err)
{
	jv json = value.kind == LIST ? jv_array() : json_of(scope, value);

	for (size_t i = 0; value.kind == LIST && i < value.len; i++)
		json = jv_array_append(json, json_of(scope, value.items[i]));

	bool ok = read_wdl_attribute(run, key, json, request, err);
	if (rc_text(request, RC_GPU_TYPE)) /* which would otherwise go with the JSON */
		rc_set_text(request, RC_GPU_TYPE,
			    rc_format(&run->arena, "%s", rc_text(request, RC_GPU_TYPE)));
	jv_free(json);
	return ok;
}

static bool read_attribute(struct rc_run *run, struct scope *scope, const struct binding *attribute,
			   struct rc_request *request, struct rc_error *err)
{
	const char *key = attribute->name;
	struct scope blind = { WDL, scope->arena };
	struct value value = evaluate(is_wdl_amount(key) ? scope : &blind, attribute->expression);

	for (size_t i = 0; value.kind == LIST && i < value.len; i++)
		if (value.items[i].kind == UNKNOWN)
			value = value.items[i];
	request->place.line = attribute->line;
	if (value.kind == UNKNOWN && is_wdl_amount(key)) {
		lose(run, request, key, value.text);
		return true;
	}
	return (read_value(run, scope, key, value, request, err) &&
		rc_check_memory(request, err)) ||
	       (rc_error_within(err, "%s", rc_text(request, RC_NAME)), rc_at(err, request->place));
}

static bool index_declarations(struct names *names, struct rc_error *err)
{
	const struct task *task = names->task;

	for (size_t i = 0; i < task->declarations.len; i++) {
		const struct binding *b = &task->declarations.items[i];

		if (rc_map_add(&names->run->arena, &names->positions, b->name) != i)
			return rc_fail_at(err, place_of(task, b), RC_QUOTED " is declared twice",
					  b->name);
	}
	return true;
}

/* The last of two attributes with one name counts. */
static void drop_repeats(struct rc_run *run, struct task *task)
{
	struct rc_map seen = { .exact = true };

	for (size_t i = task->attributes.len; i--;) {
		struct binding *b = &task->attributes.items[i];
		size_t known = seen.len;

		if (rc_map_add(&run->arena, &seen, b->name) < known) {
			rc_warn(run, place_of(task, b), b->name,
				"is given again below, which counts instead");
			b->expression = NULL;
		}
	}
}

bool take_task(struct sink *sink, struct task *task, struct rc_error *err)
{
	struct rc_run *run = sink->run;
	struct rc_request request = { .place = task->place };
	struct names names = { run, task, &request, { .exact = true } };
	struct scope scope = { WDL, &run->arena, look_up, &names };

	if (!index_declarations(&names, err))
		return false;
	drop_repeats(run, task);
	rc_set_text(&request, RC_NAME, task->name);
	for (size_t i = 0; i < task->attributes.len; i++)
		if (task->attributes.items[i].expression &&
		    !read_attribute(run, &scope, &task->attributes.items[i], &request, err))
			return false;
	request.place = task->place;
	if (task->hints_at_devices)
		lose(run, &request, "hints", WDL_HINTS_LOST);
	return sink_take_step(sink, &request, err) || rc_at(err, task->place);
}
