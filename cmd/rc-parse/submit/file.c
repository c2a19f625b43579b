/* The jobs of a submit file.  Only those that can differ from the one before are looked at. */
#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/submit/fold.h"
#include "rc-parse/submit/submit.h"
#include "record/gres.h"

/* Past this many jobs that can differ, or this much work, the rest are treated as unknown. */
enum { MAX_JOBS_READ = 100000, ENOUGH_WORK = RC_MAX_MACRO_WORK / 4 * 3 };
enum { WORK_PER_JOB = 512, WORK_PER_NAME = 32 };

struct submit {
	struct sink *sink;
	const struct submit_line *line;
	struct rc_macros macros;
	struct rc_macro_reader reader;
	struct rc_arena scratch; /* lasts for one job */
	struct rc_list warned;
	struct distinct distinct;
	struct rc_request whole; /* a parallel job, with a component for each job queued */
	struct rc_request first; /* of the cluster, whose attributes the later jobs start from */
	const char *executable;
	struct queue queue;
	bool queued, appending;
	int64_t process, jobs_read;
};

struct numbers {
	int64_t process, step, item; /* negative if unknown */
};

static bool set_builtin(struct submit *s, const char *name, const char *value, unsigned depends,
			struct rc_error *err)
{
	struct rc_macro *macro;

	if (!rc_add_macro(&s->macros, name, &macro, err))
		return false;
	if (!macro->written)
		*macro = (struct rc_macro){ name, value, .depends = depends };
	return true;
}

static bool set_numbers(struct submit *s, struct rc_arena *arena, struct numbers at,
			struct rc_error *err)
{
	const struct {
		const char *name;
		int64_t number;
		unsigned depends;
	} counters[] = {
		{ "Process", at.process, RC_ON_PROCESS | RC_ON_ITEM },
		{ "ProcId", at.process, RC_ON_PROCESS | RC_ON_ITEM },
		{ "Step", at.step, RC_ON_PROCESS },
		{ "ItemIndex", at.item, RC_ON_ITEM },
		{ "Row", at.item, RC_ON_ITEM },
	};

	for (size_t i = 0; i < RC_LENGTH(counters); i++)
		if (!set_builtin(s, counters[i].name,
				 counters[i].number < 0
					 ? NULL
					 : rc_format(arena, "%" PRId64, counters[i].number),
				 counters[i].depends, err))
			return false;
	return true;
}

static bool set_builtins(struct submit *s, const char *file, struct rc_error *err)
{
	struct rc_list unknown =
		rc_split(&s->sink->run->arena,
			 "Cluster ClusterId JobId Node ARCH OPSYS OPSYSANDVER OPSYSMAJORVER "
			 "OPSYSVER SPOOL SUBMIT_TIME Year Month Day",
			 " ");

	for (size_t i = 0; i < unknown.len; i++)
		if (!set_builtin(s, unknown.items[i].text, NULL, 0, err))
			return false;
	return set_builtin(s, "IsLinux", "true", 0, err) &&
	       set_builtin(s, "IsWindows", "false", 0, err) &&
	       set_builtin(s, "SUBMIT_FILE", file, 0, err);
}

/* What a later job leaves out it has from the first, until another executable begins a cluster. */
static void inherit(struct submit *s, struct rc_request *request)
{
	const struct rc_macro *macro = rc_find_macro(&s->macros, "executable");
	const char *executable = macro && macro->written ? macro->value : "";

	if (!s->executable || strcmp(s->executable, executable) != 0) {
		s->executable = executable;
		s->first = (struct rc_request){ 0 };
		overlay(&s->sink->run->arena, &s->first, request);
	}
	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++) {
		if (request->at[field].state == RC_ABSENT && field != RC_HOLD &&
		    field != RC_NODES && (field != RC_GPU_TYPE || rc_has_gpu_count(request)))
			request->at[field] = s->first.at[field];
		else if (request->at[field].state == RC_FALSE)
			rc_clear(request, field);
	}
}

/* In the parallel universe all jobs run together.  Like ones are one component, with more nodes. */
static bool add_component(struct submit *s, struct rc_request *request, int64_t jobs,
			  struct rc_error *err)
{
	struct rc_arena *arena = &s->sink->run->arena;
	struct rc_request *whole = &s->whole;
	struct rc_value *nodes = &request->at[RC_NODES];

	if (nodes->state == RC_GIVEN && !rc_multiply(nodes->number, jobs, &nodes->number, err))
		return false;
	if (whole->component_count == RC_MAX_COMPONENTS)
		return rc_fail(err, "the job has more than %d components", RC_MAX_COMPONENTS);
	whole->components =
		rc_grow(arena, whole->components, whole->component_count, sizeof *whole);
	overlay(arena, &whole->components[whole->component_count++], request);
	return true;
}

/* What a job costs beyond its text: each name is looked at, and sought in a few lists. */
static size_t work_of(const struct submit *s, const struct rc_request *request)
{
	size_t listed =
		rc_items(request, RC_GRES).len + rc_items(request, RC_LICENSES).len + s->warned.len;
	size_t names = s->macros.names.len + s->queue.variables.len + listed;

	return WORK_PER_JOB + names * (WORK_PER_NAME + listed);
}

/* Reads one job, which stands for all others that differ only in what it does not depend on. */
static bool read_one(struct submit *s, struct numbers at, unsigned *depends, struct rc_error *err)
{
	const struct queue *queue = &s->queue;
	struct submit_job job = {
		s->sink->run, { &s->macros, &s->scratch }, &s->sink->time, &s->warned
	};
	const struct rc_item *item = at.item < 0 ? NULL : &queue->items.items[at.item];

	rc_arena_free(&s->scratch);
	s->jobs_read++;
	if (!set_item(&s->macros, &s->scratch, queue, item ? item->text : NULL, err) ||
	    !set_numbers(s, &s->scratch,
			 (struct numbers){ at.process, at.step, item ? item->number : -1 }, err) ||
	    !read_job_request(&job, err) || !rc_spend(&s->macros, work_of(s, &job.request), err))
		return false;
	*depends = job.x.depends;
	inherit(s, &job.request);
	if (!job.parallel)
		return add_distinct(&s->distinct, &s->sink->run->arena, &job.request, err);

	int64_t steps = *depends & RC_ON_PROCESS && at.step >= 0 ? 1 : rc_max(1, queue->count);
	int64_t items = *depends & RC_ON_ITEM || at.item < 0 ? 1 : (int64_t)queue->items.len;
	return add_component(s, &job.request, steps * items, err);
}

static bool read_unknown_jobs(struct submit *s, const char *why, struct rc_error *err)
{
	unsigned depends;

	if (!read_one(s, (struct numbers){ -1, -1, -1 }, &depends, err))
		return false;
	if (depends)
		rc_warn(s->sink->run, s->queue.place, "queue",
			"what depends on the items or the job's number is left as an expression: %s",
			why);
	return true;
}

static bool read_jobs(struct submit *s, struct rc_error *err)
{
	const struct queue *queue = &s->queue;
	unsigned depends = RC_ON_ITEM, of_item;

	if (queue->why_unknown)
		return read_unknown_jobs(s, queue->why_unknown, err);
	for (int64_t item = 0; depends & RC_ON_ITEM && item < (int64_t)queue->items.len; item++) {
		of_item = RC_ON_PROCESS;
		for (int64_t step = 0; of_item & RC_ON_PROCESS && step < queue->count; step++) {
			int64_t process =
				s->process < 0 ? -1 : s->process + item * queue->count + step;

			if (s->jobs_read >= MAX_JOBS_READ || s->macros.work > ENOUGH_WORK)
				return read_unknown_jobs(s, "there are too many jobs", err);
			if (!read_one(s, (struct numbers){ process, step, item }, &of_item, err))
				return false;
			depends = of_item;
		}
	}
	return true;
}

static bool read_added_lines(struct submit *s, struct rc_list lines, struct rc_error *err)
{
	for (size_t i = 0; i < lines.len; i++)
		if (!rc_read_macro_text(&s->reader, lines.items[i].text, (struct rc_place){ 0 },
					err))
			return false;
	return true;
}

/* Between queue statements, the variables are empty and the counters are not yet known. */
static bool end_queue(struct submit *s, struct rc_error *err)
{
	if (s->queue.why_unknown)
		s->process = -1;
	else if (s->process >= 0)
		s->process += s->queue.count * (int64_t)s->queue.items.len;
	return set_item(&s->macros, &s->sink->run->arena, &s->queue, "", err) &&
	       set_numbers(s, NULL, (struct numbers){ -1, -1, -1 }, err);
}

static bool read_statement(void *data, const char *line, struct rc_lines *lines,
			   struct rc_error *err)
{
	struct submit *s = data;
	const char *arguments = rc_after_keyword(line, "queue");

	if (!arguments || s->appending)
		return rc_fail(err, RC_QUOTED " is neither name = value nor a queue statement",
			       line);
	s->appending = true;
	if (!read_added_lines(s, s->line->append, err))
		return false;
	s->appending = false;
	s->queued = true;
	for (size_t i = 0; i < s->macros.names.len; i++)
		s->macros.items[i].fresh = false;
	return rc_spend(&s->macros, s->macros.names.len, err) &&
	       read_queue(&s->reader, arguments, lines, &s->queue, err) && read_jobs(s, err) &&
	       end_queue(s, err);
}

static void warn_of_late_commands(const struct submit *s)
{
	for (const struct rc_macro *macro = s->macros.items;
	     macro < s->macros.items + s->macros.names.len; macro++)
		if (macro->fresh && rc_submit_command(macro->name))
			rc_warn(s->sink->run, macro->place, macro->name,
				"HTCondor ignores it after the last queue statement");
}

/* A file that queues nothing still says what its jobs would ask for. */
static bool finish(struct submit *s, const char *file, struct rc_error *err)
{
	struct rc_lines lines = { "", { file, 0 } };

	if (s->line->queue && s->queued)
		return rc_fail(err, "the file has a queue statement, and so has the command line");
	if (!s->line->queue && !s->queued && file)
		rc_warn(s->sink->run, lines.place, NULL,
			"condor_submit will refuse a file without a queue statement");
	if (!s->queued &&
	    !read_statement(s, s->line->queue ? s->line->queue : "queue", &lines, err))
		return false;
	warn_of_late_commands(s);
	if (s->jobs_read)
		return true;
	rc_warn(s->sink->run, s->queue.place, "queue", "no job is queued");
	return read_unknown_jobs(s, "there are none", err);
}

static bool hand_over(struct submit *s, const char *file, struct rc_error *err)
{
	struct rc_request *whole = s->whole.component_count == 1 ? s->whole.components : &s->whole;

	for (size_t i = 0; i < s->distinct.keys.len; i++) {
		s->distinct.requests[i].place.file = file;
		if (!sink_take(s->sink, &s->distinct.requests[i], err))
			return false;
	}
	whole->place.file = file;
	return !s->whole.component_count || sink_take(s->sink, whole, err);
}

bool read_submit_text(const char *text, const char *file, const struct submit_line *line,
		      struct sink *sink, struct rc_error *err)
{
	struct submit *s = rc_alloc(&sink->run->arena, 1, sizeof *s);

	s->sink = sink;
	s->line = line;
	s->macros.arena = &sink->run->arena;
	s->macros.evaluate = fold;
	s->reader = (struct rc_macro_reader){ sink->run, &s->macros, read_statement, s };
	s->distinct.keys.exact = true;

	bool ok = set_builtins(s, file ? file : "", err) && end_queue(s, err) &&
		  read_added_lines(s, line->before, err) &&
		  rc_read_macro_text(&s->reader, text, (struct rc_place){ file, 1 }, err) &&
		  finish(s, file, err) && hand_over(s, file, err);
	if (!ok && !err->place.file)
		err->place = rc_whole_file(file);
	rc_buf_free(&s->macros.text);
	rc_arena_free(&s->scratch);
	return ok;
}

bool read_submit_file(struct rc_input *in, struct sink *sink, struct rc_error *err)
{
	if (in->had_bom)
		rc_warn(in->run, in->place, NULL,
			"condor_submit may refuse this file's byte-order mark (BOM; try dos2unix)");
	return read_submit_text(in->window, in->place.file, &(struct submit_line){ 0 }, sink, err);
}

bool is_submit_file(const char *text)
{
	static const char *const signs[] = { "request", "executable", "universe", "batch_name" };
	const char *end = text + strcspn(text, "\n");

	if (rc_after(text, "#!"))
		return memmem(text, (size_t)(end - text), "condor", strlen("condor"));
	for (; *(text = rc_skip_spaces(text)); text += strcspn(text, "\n")) {
		const char *name_end = text + strspn(text, RC_LETTERS RC_DIGITS "_");
		bool defines = name_end[strspn(name_end, " \t")] == '=';

		if (rc_after_keyword(text, "queue"))
			return true;
		for (size_t i = 0; defines && i < RC_LENGTH(signs); i++)
			if (rc_after_any_case(text, signs[i]))
				return true;
	}
	return false;
}
