/* The jobs of a submit file.  Only those that can differ from the one before are looked at. */
#include <inttypes.h>

#include "condor/fold.h"
#include "core/text.h"
#include "core/units.h"
#include "rc-parse/encoding.h"
#include "rc-parse/submit/submit.h"
#include "record/gres.h"

/* Past this many jobs that can differ, or this much work, the rest are treated as unknown. */
enum { MAX_JOBS_READ = 100000, ENOUGH_WORK = RC_MAX_MACRO_WORK / 4 * 3 };
enum { WORK_PER_JOB = 512, WORK_PER_NAME = 32 };

struct submit {
	struct sink *sink;
	const struct rc_submit_line *line;
	struct rc_macros macros;
	struct rc_macro_reader reader;
	struct rc_arena scratch; /* lasts for one job */
	struct rc_list warned;
	struct distinct distinct;
	struct rc_request whole; /* a parallel job, with a component for each job queued */
	struct rc_request first; /* of the cluster, whose attributes the later jobs start from */
	const char *executable;
	struct rc_queue queue;
	bool appending;
	int64_t process, jobs_read, statements;
	const char *indices;   /* that rc-to-classad wrote for the first statement; or "" */
	bool lists_lines;      /* the jobs so far are few enough for job_lines */
	bool seems_only;       /* no other queue statement is in sight */
	unsigned lines_depend; /* as last found */
	struct rc_request losses;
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
		{ "Process", at.process, RC_ON_PROCESS },
		{ "ProcId", at.process, RC_ON_PROCESS },
		{ "Step", at.step, RC_ON_PROCESS | (s->queue.items.len > 1 ? RC_ON_ITEM : 0) },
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
		if (request->at[field].state == RC_ABSENT && field != RC_HOLD && field != RC_LOST &&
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

static bool read_job(struct submit *s, struct numbers at, struct submit_job *job,
		     struct rc_error *err)
{
	const struct rc_item *item = at.item < 0 ? NULL : &s->queue.items.items[at.item];

	rc_arena_free(&s->scratch);
	s->jobs_read++;
	*job = (struct submit_job){ s->sink->run,
				    { &s->macros, &s->scratch },
				    &s->sink->time,
				    &s->warned,
				    .has_index = s->statements == 1 && *s->indices,
				    .wants_lines =
					    s->lists_lines || (at.item <= 0 && at.step <= 0) };
	if (!rc_set_item(&s->macros, &s->scratch, &s->queue, item ? item->text : NULL, err) ||
	    !set_numbers(s, &s->scratch,
			 (struct numbers){ at.process, at.step, item ? item->number : -1 }, err))
		return false;
	if (job->has_index)
		rc_find_macro(&s->macros, RC_INDEX_MACRO)->depends = RC_ON_PROCESS;
	if (!read_job_request(job, err) || !rc_spend(&s->macros, work_of(s, &job->request), err))
		return false;
	if (job->wants_lines)
		s->lines_depend = job->lines_depend;
	job->lines_depend = s->lines_depend;
	inherit(s, &job->request);
	return true;
}

static bool add_jobs(struct submit *s, struct submit_job *job, int64_t jobs, bool exact_lines,
		     struct rc_error *err)
{
	return job->parallel ? add_component(s, &job->request, jobs, err)
			     : add_distinct(&s->distinct, job, jobs, exact_lines, err);
}

static bool read_unknown_jobs(struct submit *s, const char *why, int64_t jobs, struct rc_error *err)
{
	struct submit_job job;

	if (!read_job(s, (struct numbers){ -1, -1, -1 }, &job, err))
		return false;
	if (job.x.depends)
		rc_warn(s->sink->run, s->queue.place, "queue",
			"what depends on the items or the job's number is left as an expression: %s",
			why);
	return add_jobs(s, &job, jobs, false, err);
}

/* What the jobs must be told apart by.  A line that needs only $(Process) can stay as it is. */
static unsigned dependence_of(const struct submit *s, const struct submit_job *job)
{
	bool as_it_is = s->seems_only && !job->x.depends && !(job->lines_depend & RC_ON_ITEM);

	return job->x.depends |
	       (s->lists_lines && !as_it_is && !job->parallel ? job->lines_depend : 0);
}

/* "first + step * $(Step)", or the only variable, with indices that rise; or else "". */
static const char *find_indices(struct submit *s)
{
	const struct rc_queue *queue = &s->queue;
	const struct rc_macro *macro = rc_find_macro(&s->macros, RC_INDEX_MACRO);
	const char *at = macro && macro->written && !queue->variables.len ? macro->value : "";
	struct rc_arena *arena = &s->sink->run->arena;
	struct rc_buf list = { 0 };
	int64_t first, step, last = -1;

	if ((at = rc_scan_digits(at, &first)) && (at = rc_after(at, " + ")) &&
	    (at = rc_scan_digits(at, &step)) && strcmp(at, " * $(Step)") == 0 && step)
		return queue->count == 1
			       ? rc_format(arena, "%" PRId64, first)
			       : rc_format(arena, "%" PRId64 "-%" PRId64 "%s%.0" PRId64, first,
					   rc_plus(first, rc_times(step, queue->count - 1)),
					   step > 1 ? ":" : "", step > 1 ? step : 0);
	if (queue->count != 1 || queue->variables.len != 1 ||
	    rc_choice(RC_INDEX_MACRO, queue->variables.items[0].text) != 0)
		return "";
	for (size_t i = 0; i < queue->items.len; i++, last = first) {
		if (!(at = rc_scan_digits(queue->items.items[i].text, &first)) || *at ||
		    first <= last) {
			list.len = 0;
			break;
		}
		rc_put_format(&list, "%s%" PRId64, i ? "," : "", first);
	}
	return rc_buf_keep(arena, &list);
}

/* Each job that is read stands for those after it that differ only in what it does not use. */
static bool read_known_jobs(struct submit *s, struct rc_error *err)
{
	int64_t count = s->queue.count, total = count * (int64_t)s->queue.items.len;
	struct submit_job job;

	if (s->statements == 1 && total)
		s->indices = find_indices(s);
	s->lists_lines = s->process >= 0 && s->process + total <= RC_MAX_LIST;
	for (int64_t done = 0, jobs; done < total; done += jobs) {
		struct numbers at = { s->process < 0 ? -1 : s->process + done, done % count,
				      done / count };

		if (s->jobs_read >= MAX_JOBS_READ || s->macros.work > ENOUGH_WORK)
			return read_unknown_jobs(s, "there are too many jobs", total - done, err);
		if (!read_job(s, at, &job, err))
			return false;

		unsigned depends = dependence_of(s, &job);
		jobs = depends & RC_ON_PROCESS ? 1
		       : depends & RC_ON_ITEM  ? count - at.step
					       : total - done;
		if (!add_jobs(s, &job, jobs,
			      s->lists_lines && !(job.lines_depend & RC_ON_UNKNOWN) &&
				      (jobs == 1 || !(job.lines_depend & ~depends)),
			      err))
			return false;
	}
	return true;
}

static bool read_jobs(struct submit *s, struct rc_error *err)
{
	struct rc_arena *arena = &s->sink->run->arena;
	const char *why = s->queue.why_unknown;

	if (!why)
		return read_known_jobs(s, err);
	rc_note_loss(arena, &s->losses,
		     rc_format(arena, "queue: the jobs cannot be counted without the items: %s",
			       is_utf8(why) ? why : "their file cannot be read"));
	return read_unknown_jobs(s, why, rc_max(1, s->queue.count), err);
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
		s->process = rc_min(s->process + s->queue.count * (int64_t)s->queue.items.len,
				    INT64_MAX / 2);
	return rc_set_item(&s->macros, &s->sink->run->arena, &s->queue, "", err) &&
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
	s->seems_only = !s->statements++ && !strcasestr(lines->rest, "queue");
	for (size_t i = 0; i < s->macros.names.len; i++)
		s->macros.items[i].fresh = false;
	return rc_spend(&s->macros, s->macros.names.len, err) &&
	       rc_read_queue(&s->reader, arguments, lines, &s->queue, err) && read_jobs(s, err) &&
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

	if (s->line->queue && s->statements)
		return rc_fail(err, "the file has a queue statement, and so has the command line");
	if (!s->line->queue && !s->statements && file)
		rc_warn(s->sink->run, lines.place, NULL,
			"condor_submit will refuse a file without a queue statement");
	if (!s->statements &&
	    !read_statement(s, s->line->queue ? s->line->queue : "queue", &lines, err))
		return false;
	warn_of_late_commands(s);
	if (s->jobs_read)
		return true;
	rc_warn(s->sink->run, s->queue.place, "queue", "no job is queued");
	rc_note_loss(&s->sink->run->arena, &s->losses, "queue: no job is queued");
	return read_unknown_jobs(s, "there are none", 1, err);
}

static bool hand_over(struct submit *s, const char *file, struct rc_error *err)
{
	struct rc_run *run = s->sink->run;
	struct rc_request *whole = s->whole.component_count == 1 ? s->whole.components : &s->whole;
	size_t count = s->distinct.keys.len;

	s->losses.place.file = file;
	if (s->reader.guessed_version)
		rc_warn_of_loss(
			run, &s->losses, "if version",
			"no HTCondor is installed, so it is read as 25.14 reads it, and not as 23.9 does");
	if (count > 1 && s->distinct.batches->at_once)
		rc_note_loss(
			&run->arena, &s->losses,
			"queue: max_materialize now holds for each of the file's requests alone");
	for (struct batch *batch = s->distinct.batches;
	     count && batch < s->distinct.batches + count; batch++) {
		finish_batch(&run->arena, batch,
			     count == 1 && s->statements == 1 ? s->indices : NULL);
		overlay(&run->arena, &batch->request, &s->losses);
		batch->request.place.file = file;
		if (!sink_take(s->sink, &batch->request, err))
			return false;
	}
	if (!s->whole.component_count)
		return true;
	overlay(&run->arena, s->whole.components, &s->losses);
	whole->place.file = file;
	return sink_take(s->sink, whole, err);
}

static bool read_submit_text(const char *text, const char *file, const struct rc_submit_line *line,
			     struct sink *sink, struct rc_error *err)
{
	struct submit *s = rc_alloc(&sink->run->arena, 1, sizeof *s);

	s->sink = sink;
	s->line = line;
	s->indices = "";
	s->macros.arena = &sink->run->arena;
	s->macros.evaluate = rc_fold_in_empty_ad;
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
	return read_submit_text(in->window, in->place.file, &(struct rc_submit_line){ 0 }, sink,
				err);
}

bool locate_submit_file(struct rc_run *run, struct rc_list words, struct operand *file,
			struct rc_error *err)
{
	struct rc_submit_line line;
	bool ok = rc_split_submit_line(&run->arena, words, &line, err);

	*file = (struct operand){ line.path, words.len };
	return ok;
}

bool read_submit_args(struct rc_list words, struct sink *sink, struct rc_error *err)
{
	struct rc_submit_line line;
	struct rc_input in;
	const char *text = "";

	if (!rc_split_submit_line(&sink->run->arena, words, &line, err))
		return false;
	if (!line.path || strcmp(line.path, "-") != 0)
		return (!line.path ||
			rc_read_named_file(sink->run, &sink->run->arena, line.path, &text, err)) &&
		       read_submit_text(text, line.path, &line, sink, err);

	bool ok = rc_input_open(&in, sink->run, "-", err) && rc_input_rest(&in, err) &&
		  read_submit_text(in.window, in.place.file, &line, sink, err);
	rc_input_close(&in);
	return ok;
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
