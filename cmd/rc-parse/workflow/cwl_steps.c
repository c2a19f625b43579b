/* A CWL document: a request for its tool, or for each step of its workflow at any depth. */
#include <sys/stat.h>

#include "rc-parse/workflow/workflow.h"
#include "rc-parse/yaml/yaml.h"

#define TOO_LARGE "the workflow is larger than %d MiB, with its steps written out"

enum { MAX_NESTING = 32, MAX_WORK_MIB = 64, BYTES_PER_VALUE = 16 };

struct walk {
	struct sink *sink;
	struct rc_place place;
	struct rc_arena arena; /* the run's is freed after each step */
	jv files;              /* those read so far, by path */
	jv records;            /* of the one being read */
	int64_t work_bytes;    /* all that was looked at, as often as it was */
};

/* A process in its place among the steps.  It owns its requirements and hints. */
struct level {
	struct walk *walk;
	const struct level *parent;
	int depth;
	const char *name, *path;
	jv step, document, process;
	jv requirements, hints; /* from the outermost to its own */
};

static jv member(jv object, const char *key)
{
	jv value = rc_json_is(object, JV_KIND_OBJECT)
			   ? jv_object_get(jv_copy(object), jv_string(key))
			   : jv_null();
	bool found = jv_is_valid(value);

	jv_free(value); /* the object keeps it alive */
	return found ? value : jv_null();
}

static bool is_null(jv value)
{
	return rc_json_is(value, JV_KIND_NULL);
}

static bool is_spent(const struct walk *walk)
{
	return walk->work_bytes > MAX_WORK_MIB * RC_MIB;
}

static void count_work(struct walk *walk, jv value)
{
	walk->work_bytes += BYTES_PER_VALUE + (int64_t)strlen(string_of(value));
	for (struct child e = { value }; next_child(&e);) {
		walk->work_bytes += e.key ? (int64_t)strlen(e.key) : 0;
		count_work(walk, e.value);
	}
}

/* A packed document has ids such as "#main/align/threads". */
static const char *short_id(const char *id)
{
	const char *start = id + strlen(id);

	while (start > id && !strchr("#/", start[-1]))
		start--;
	return start;
}

static const char *id_of(const struct child *child)
{
	return short_id(child->key ? child->key : string_of(member(child->value, "id")));
}

/* In a map by id, or a list. */
static jv find_by_id(struct walk *walk, jv entries, const char *id)
{
	for (struct child e = { entries }; !is_spent(walk) && next_child(&e);) {
		walk->work_bytes += BYTES_PER_VALUE + (int64_t)strlen(id_of(&e));
		if (strcmp(id_of(&e), id) == 0)
			return e.value;
	}
	return jv_null();
}

static struct value constant(jv value)
{
	if (rc_json_is(value, JV_KIND_NUMBER))
		return real_value(jv_number_value(value));
	if (rc_json_is(value, JV_KIND_STRING))
		return string_value(string_of(value));
	if (rc_json_is(value, JV_KIND_TRUE) || rc_json_is(value, JV_KIND_FALSE))
		return (struct value){ BOOLEAN, .integer = rc_json_is(value, JV_KIND_TRUE) };
	return is_null(value) ? (struct value){ NONE } : unknown(NULL);
}

/* Whether it can be left out.  Whether a file is, only the run can tell. */
static bool is_optional(jv type)
{
	const char *name = string_of(type);
	bool has_null = strchr(name, '?');

	if (rc_after(name, "File") || rc_after(name, "Directory"))
		return false;
	for (struct child e = { type }; next_child(&e);)
		if (strcmp(string_of(e.value), "null") == 0 || is_null(e.value))
			has_null = true;
		else if (rc_choice("int|long|float|double|boolean|string", string_of(e.value)) < 0)
			return false;
	return has_null;
}

static struct value input_of(const struct level *level, const char *id);

/* An input of the workflow is "threads" or "#main/threads"; a step's output has one part more. */
static struct value source_of(const struct level *workflow, jv source)
{
	const char *name = string_of(source), *own = string_of(member(workflow->process, "id"));
	const char *rest = rc_after(name += *name == '#', own + (*own == '#'));

	if (is_null(source))
		return (struct value){ NONE };
	if (rest && *rest == '/')
		name = rest + 1;
	return *name && !strchr(name, '/') ? input_of(workflow, name) : unknown(NULL);
}

static bool is_scattered(jv step, const char *id)
{
	jv scatter = member(step, "scatter");

	for (struct child e = { scatter }; next_child(&e);)
		if (strcmp(short_id(string_of(e.value)), id) == 0)
			return true;
	return strcmp(short_id(string_of(scatter)), id) == 0;
}

/* The first that has a value: the step's source, the step's default, and the input's default. */
static struct value input_of(const struct level *level, const char *id)
{
	jv input = find_by_id(level->walk, member(level->process, "inputs"), id);
	jv link = find_by_id(level->walk, member(level->step, "in"), id);
	struct value value = { NONE };

	count_work(level->walk, member(level->step, "scatter"));
	count_work(level->walk, input);
	count_work(level->walk, link);
	if (is_null(input) || is_scattered(level->step, id) ||
	    !is_null(member(link, "valueFrom")) || !is_null(member(link, "linkMerge")) ||
	    !is_null(member(link, "$import")))
		return unknown(NULL);
	if (level->parent)
		value = source_of(level->parent,
				  rc_json_is(link, JV_KIND_OBJECT) ? member(link, "source") : link);
	if (value.kind == NONE)
		value = constant(member(link, "default"));
	if (value.kind == NONE)
		value = constant(member(input, "default"));
	if (value.kind == NONE &&
	    !is_optional(rc_json_is(input, JV_KIND_OBJECT) ? member(input, "type") : input))
		return unknown(NULL);
	return value;
}

static struct value look_up(struct scope *scope, const char *name)
{
	const struct level *level = scope->data;
	const char *id = rc_after(name, "inputs.");

	if (!id || is_spent(level->walk))
		return unknown(NEEDS_ENGINE);

	struct value value = input_of(level, id);
	if (value.kind == UNKNOWN)
		value.text = rc_format(scope->arena,
				       "depends on the input %.80s, which only a run can tell", id);
	return value;
}

static bool keep_record(const struct rc_json_record *record, void *data, struct rc_error *err)
{
	struct walk *walk = data;

	count_work(walk, record->object);
	if (is_spent(walk))
		return rc_fail(err, TOO_LARGE, MAX_WORK_MIB);
	walk->records = jv_array_append(walk->records, jv_copy(record->object));
	return true;
}

static void parse_file(struct walk *walk, const char *path)
{
	struct rc_run *run = walk->sink->run;
	struct rc_input in;
	struct rc_error err;

	if (!rc_input_open(&in, run, path, &err) ||
	    !(strchr("{[", rc_input_peek(&in))
		      ? rc_each_json(&in, RC_MAX_RECORD_MIB, keep_record, walk, &err)
		      : each_yaml(&in, keep_record, walk, &err)))
		rc_report(run, RC_BAD_INPUT, &err);
	rc_input_close(&in);
}

/* A list of the file's records, which is empty if there is no such file.  Nothing is fetched. */
static jv load(struct walk *walk, const char *path)
{
	struct stat status;

	if (is_null(member(walk->files, path))) {
		walk->records = jv_array();
		if (!is_spent(walk) && stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
			parse_file(walk, path);
			walk->work_bytes += status.st_size;
		}
		walk->files = jv_object_set(walk->files, jv_string(path), walk->records);
	}
	return member(walk->files, path);
}

/* A reference is relative to the file that holds it. */
static const char *path_of(const struct level *level, const char *reference)
{
	const char *local = rc_after(reference, "file://"), *slash = strrchr(level->path, '/');
	const char *name = local ? local : reference;
	int len = (int)strcspn(name, "#");

	level->walk->work_bytes += len + (int64_t)strlen(level->path);
	if (*name == '/')
		return rc_format(&level->walk->arena, "%.*s", len, name);
	return rc_format(&level->walk->arena, "%.*s/%.*s", slash ? (int)(slash - level->path) : 1,
			 slash ? level->path : ".", len, name);
}

/* Appends requirements, which are a list, a map by class, or a file of either. */
static bool inherit(const struct level *level, jv section, bool imported, jv *list,
		    struct rc_error *err)
{
	const char *import = string_of(member(section, "$import"));
	jv records = *import && !imported ? load(level->walk, path_of(level, import)) : jv_null();

	count_work(level->walk, records);
	if (rc_json_length(records))
		return inherit(level, records, true, list, err);
	if (!rc_json_is(section, JV_KIND_ARRAY) && !check_object(section, NULL, err))
		return false;
	for (struct child e = { section }; next_child(&e);) {
		if (is_spent(level->walk))
			break;
		if (*import || (!e.key && !rc_json_has(e.value, "class") &&
				(imported || is_null(member(e.value, "$import")))))
			return rc_fail(
				err,
				"has an entry without a class, such as $import of a file that is not there");
		if (e.key && !check_object(e.value, NULL, err))
			return rc_blame(err, "%s", e.key);
		if (e.key)
			*list = jv_array_append(
				*list,
				jv_object_set(is_null(e.value) ? jv_object() : jv_copy(e.value),
					      jv_string("class"), jv_string(e.key)));
		else if (rc_json_has(e.value, "class"))
			*list = jv_array_append(*list, jv_copy(e.value));
		else if (!inherit(level, e.value, false, list, err))
			return false;
	}
	return true;
}

static bool inherit_from(struct level *level, jv holder, struct rc_error *err)
{
	return check_cwl_keys(holder, err) &&
	       (inherit(level, rc_json_get(holder, "requirements"), false, &level->requirements,
			err) ||
		rc_blame(err, "requirements")) &&
	       (inherit(level, rc_json_get(holder, "hints"), false, &level->hints, err) ||
		rc_blame(err, "hints"));
}

/* Finds the process that a step runs, or leaves it null. */
static void follow(struct level *level, const char *reference)
{
	const char *fragment = strchr(reference, '#');

	if (fragment != reference) {
		level->path = path_of(level, reference);
		level->document = rc_json_item(load(level->walk, level->path), 0);
	}

	jv graph = member(level->document, "$graph");
	if (is_null(graph))
		level->process = fragment == reference ? jv_null() : level->document;
	else
		level->process =
			find_by_id(level->walk, graph, fragment ? short_id(fragment) : "main");
}

static bool take_tool(struct level *level, const char *missing, struct rc_error *err)
{
	struct sink *sink = level->walk->sink;
	struct rc_request request = { .place = level->walk->place };
	struct scope inputs = { JAVASCRIPT, &sink->run->arena, look_up, level };
	jv tool = jv_object_set(missing ? jv_object() : jv_copy(level->process),
				jv_string("requirements"), jv_copy(level->requirements));

	tool = jv_object_set(tool, jv_string("hints"), jv_copy(level->hints));
	rc_set_text(&request, RC_NAME, level->name);
	if (missing)
		lose(sink->run, &request, "run",
		     rc_format(inputs.arena,
			       "%.200s is not there, so the step has only what it inherits",
			       missing));

	bool ok = read_cwl_tool(sink->run, tool, &inputs, &request, err) &&
		  sink_take_step(sink, &request, err);
	jv_free(tool);
	rc_end_record(sink->run);
	return ok;
}

static bool read_process(struct level *level, const char *missing, struct rc_error *err);

static bool read_step(struct level *level, struct rc_error *err)
{
	jv run = member(level->step, "run"), import = member(run, "$import");
	const char *reference = string_of(is_null(import) ? run : import);

	if (!inherit_from(level, level->step, err))
		return false;
	if (!*reference && !rc_json_is(run, JV_KIND_OBJECT))
		return rc_json_unexpected(run, "a file or a process", err) || rc_blame(err, "run");
	level->process = run;
	if (*reference)
		follow(level, reference);
	return level->walk->sink->run->stopped ||
	       read_process(level, is_null(level->process) ? reference : NULL, err) ||
	       rc_blame(err, "run");
}

static bool read_steps(const struct level *workflow, jv steps, struct rc_error *err)
{
	struct walk *walk = workflow->walk;

	if (!rc_json_length(steps))
		return rc_fail(err, "the workflow has no steps");
	for (struct child e = { steps }; !walk->sink->run->stopped && next_child(&e);) {
		struct level level = *workflow;

		level.parent = workflow;
		level.depth++;
		level.step = e.value;
		level.name = workflow->name
				     ? rc_format(&walk->arena, "%s/%s", workflow->name, id_of(&e))
				     : id_of(&e);
		level.requirements = jv_copy(workflow->requirements);
		level.hints = jv_copy(workflow->hints);
		walk->work_bytes += (int64_t)strlen(level.name);

		bool ok = read_step(&level, err);
		jv_free(level.requirements);
		jv_free(level.hints);
		if (!ok)
			return blame_child(err, "steps", &e);
	}
	return true;
}

static bool read_process(struct level *level, const char *missing, struct rc_error *err)
{
	struct walk *walk = level->walk;

	if (!inherit_from(level, level->process, err))
		return false;
	count_work(walk, level->process);
	count_work(walk, level->requirements);
	count_work(walk, level->hints);
	if (is_spent(walk))
		return rc_fail(err, TOO_LARGE, MAX_WORK_MIB);
	if (level->depth == MAX_NESTING)
		return rc_fail(err, "workflows are nested %d deep: does one run itself?",
			       MAX_NESTING);
	if (rc_json_has(level->process, "steps"))
		return read_steps(level, rc_json_get(level->process, "steps"), err);
	if (level->parent && !missing && !rc_json_has(level->process, "class"))
		return rc_fail(err, "is not a CWL process, as it has no class");
	return take_tool(level, missing, err);
}

bool read_cwl(struct sink *sink, const struct rc_json_record *json, struct rc_error *err)
{
	struct rc_request request = { .place = json->place };
	jv record = json->object, graph = member(record, "$graph");

	if (is_bare_cwl(record))
		return read_cwl_tool(sink->run, record, NULL, &request, err) &&
		       sink_take_step(sink, &request, err);

	struct walk walk = { sink, json->place, .files = jv_object() };
	struct level level = { &walk,
			       .path = json->place.file,
			       .step = jv_null(),
			       .document = record,
			       .process = record,
			       .requirements = jv_array(),
			       .hints = jv_array() };
	if (!is_null(graph))
		level.process = rc_json_length(graph) == 1 ? rc_json_item(graph, 0)
							   : find_by_id(&walk, graph, "main");

	bool ok = rc_json_is(level.process, JV_KIND_OBJECT)
			  ? read_process(&level, NULL, err)
			  : rc_fail_in(err, "$graph", "has no process with the id main");
	jv_free(level.requirements);
	jv_free(level.hints);
	jv_free(walk.files);
	rc_arena_free(&walk.arena);
	return ok;
}
