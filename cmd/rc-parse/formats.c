/* Tells the format of an input by its content, and hands the input to that format's reader. */
#include "rc-parse/formats.h"

#include <sys/stat.h>

#include "filter/command.h"
#include "rc-parse/conf/conf.h"
#include "rc-parse/encoding.h"
#include "rc-parse/foreign/foreign.h"
#include "rc-parse/pool/pool.h"
#include "rc-parse/queue/queue.h"
#include "rc-parse/sbatch/sbatch.h"
#include "rc-parse/scontrol/scontrol.h"
#include "rc-parse/submit/submit.h"
#include "rc-parse/survey.h"
#include "rc-parse/unread.h"
#include "rc-parse/wdl/wdl.h"
#include "rc-parse/workflow/workflow.h"
#include "rc-parse/yaml/yaml.h"
#include "record/cluster_shelf.h"
#include "schedulers.h"

/*
 * A request is JSON or YAML, read a record at a time; or text, read whole; or a command line.  A
 * cluster is told in reports, which are JSON records, or in a dump, which is text of any length.
 */
static const struct reader {
	const char *name;
	bool (*knows_record)(jv record);
	bool (*read_record)(struct rc_run *, jv record, struct rc_request *, struct rc_error *);
	bool (*read_steps)(struct sink *, const struct rc_json_record *, struct rc_error *);
	bool shares_keys; /* with our own JSON */
	bool (*knows_text)(const char *text);
	bool (*read_text)(struct rc_input *, struct sink *, struct rc_error *);
	bool (*read_args)(struct rc_list words, struct sink *, struct rc_error *);
	bool (*locate)(struct rc_run *, struct rc_list words, struct operand *, struct rc_error *);
	bool (*knows_report)(jv record);
	bool (*read_report)(struct sink *, jv record, struct rc_error *);
	bool (*knows_dump)(struct rc_input *);
	bool (*read_dump)(struct rc_input *, struct sink *, struct rc_error *);
	bool (*read_list)(struct rc_input *, struct sink *, struct rc_error *);
} readers[] = {
	{ "auto" },
	{ "json" },
	{ "arvados", is_arvados, read_arvados, .shares_keys = true },
	{ "cwl", is_cwl, .read_steps = read_cwl },
	{ "k8s", is_k8s, .read_steps = read_k8s },
	{ "wdl", is_wdl, read_wdl, .knows_text = is_wdl_source, .read_text = read_wdl_source },
	{ "pbs", .knows_text = is_pbs_script, .read_text = read_pbs_script },
	{ "openpbs", .read_text = read_openpbs_script },
	{ "torque", .read_text = read_torque_script },
	{ "lsf", .knows_text = is_lsf_script, .read_text = read_lsf_script },
	{ "sge", .knows_text = is_sge_script, .read_text = read_sge_script },
	{ "flux", .knows_text = is_flux_script, .read_text = read_flux_script },
	{ "sbatch", .knows_text = is_sbatch_script, .read_text = read_sbatch_script },
	{ "sbatch-args", .read_args = read_sbatch_args, .locate = locate_script },
	{ "submit", .knows_text = is_submit_file, .read_text = read_submit_file },
	{ "submit-args", .read_args = read_submit_args, .locate = locate_submit_file },
	{ "slurm-conf", .knows_dump = is_slurm_conf, .read_dump = read_slurm_conf },
	{ "scontrol", .knows_dump = is_scontrol, .read_dump = read_scontrol },
	{ "slurm-json", .knows_report = is_slurm_report, .read_report = read_slurm_report },
	{ "slurm-jobs", .read_list = read_job_list },
	{ "condor-status", .knows_report = is_condor_ad, .read_report = read_condor_ad,
	  .knows_dump = is_long_ads, .read_dump = read_long_ads },
	{ NULL },
};

struct source {
	const struct reader *reader;
	bool by_content;
	struct sink *sink;
	bool is_sole;          /* beside other inputs, a list of jobs is a part of a cluster */
	struct rc_shelf shelf; /* of the input's first record */
};

const char *format_name(size_t format)
{
	return readers[format].name;
}

static bool read_own(struct sink *sink, const struct rc_json_record *json,
		     struct rc_request *request, struct rc_error *err)
{
	return rc_request_read(
		&(struct rc_reading){ &sink->run->arena, rc_schedulers, sink->merging }, json,
		request, err);
}

/* Then a key that we do not know is a slip in our own JSON, and no sign of another's. */
static bool has_key_of_ours(jv record)
{
	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
		if (field != RC_NAME && field != RC_ARGUMENTS &&
		    rc_json_has(record, rc_fields[field].name))
			return true;
	return has_any(record, "extra|components|cpus|cores|mem");
}

/* Reports come first, as their many keys may be those of any dialect. */
static const struct reader *reader_of_record(jv record)
{
	for (const struct reader *reader = readers; reader->name; reader++)
		if (reader->knows_report && reader->knows_report(record))
			return reader;

	bool seems_ours = has_key_of_ours(record);
	for (const struct reader *reader = readers; reader->name; reader++)
		if (reader->knows_record && (reader->shares_keys || !seems_ours) &&
		    reader->knows_record(record))
			return reader;
	return NULL;
}

static bool copy_cluster(struct source *source, jv record, struct rc_error *err)
{
	struct rc_run *run = source->sink->run;
	struct rc_cluster cluster;
	bool ok = rc_cluster_read(&run->arena, record, &cluster, err);

	source->shelf.cluster = &cluster;
	source->shelf.cluster_arena = &run->arena;
	if (ok)
		rc_take_all(&source->shelf);
	rc_shelf_free(&source->shelf);
	return ok && (run->stopped || rc_cluster_write(&run->out, &cluster, err));
}

/* Our own JSON is tried first: it takes no unknown key, so it cannot misread another dialect. */
static bool read_record(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	struct source *source = data;
	const struct reader *reader = source->reader;
	struct rc_request request = { 0 };
	jv record = json->object;

	if (reader->knows_record ? rc_json_has(record, "refused") : !reader->read_report) {
		if (read_own(source->sink, json, &request, err)) {
			request.place = json->place;
			return sink_take_own(source->sink, &request, err);
		}
		if (rc_is_cluster(record) && !is_slurm_report(record))
			return copy_cluster(source, record, err);
		if (rc_json_has(record, "jobs") && rc_json_has(record, "meta"))
			return rc_fail(
				err,
				"this is a list of Slurm's jobs (name it with --from=slurm-jobs)");
		if (source->by_content && unread_record(record))
			return rc_fail(err, UNREAD_MESSAGE, unread_record(record));
		if (!source->by_content || !(reader = reader_of_record(record)))
			return false;
	}
	if (reader->read_report)
		return reader->read_report(source->sink, record, err);
	if (reader->read_steps)
		return reader->read_steps(source->sink, json, err);
	request = (struct rc_request){ .place = json->place };
	return reader->read_record(source->sink->run, record, &request, err) &&
	       sink_take_step(source->sink, &request, err);
}

static const char *why_unknown(const char *text)
{
	if (strstr(text, "\n{"))
		return "JSON can have no comment or other text before it";
	if (strstr(text, RC_NO_BREAK_SPACE))
		return "it holds no-break spaces: retype them";
	if (!is_utf8(text))
		return "it is not UTF-8: try iconv -f latin1 -t UTF-8";
	return "name it with --from";
}

static const struct reader *reader_of_text(const char *text)
{
	for (const struct reader *reader = readers; reader->name; reader++)
		if (reader->knows_text && reader->knows_text(text))
			return reader;
	return NULL;
}

/* A submit file too may begin with "QOS=$(q)".  A dump is too large to look at all of it. */
static const struct reader *reader_of_dump(struct rc_input *in)
{
	const struct reader *reader = readers;

	while (reader->name && !(reader->knows_dump && reader->knows_dump(in)))
		reader++;
	if (!reader->name)
		return NULL;
	rc_input_fill(in, RC_MIB);
	return reader->read_report || !reader_of_text(in->window) ? reader : NULL;
}

/* YAML and WDL may hold any script, and so look like one. */
static bool read_any_text(struct rc_input *in, struct source *source, struct rc_error *err)
{
	struct sink *sink = source->sink;
	const struct reader *reader = reader_of_text(in->window);

	if (is_yaml(in->window) && !is_snakefile(in->window))
		return each_yaml(in, read_record, source, err);

	const char *unread =
		is_wdl_source(in->window) ? NULL : unread_format(in->window, reader != NULL);
	if (unread)
		return rc_fail_at(err, rc_whole_file(in->place.file), UNREAD_MESSAGE, unread);
	if (reader && !reader->knows_record && !check_one_scheduler(in, err))
		return false;
	if (reader)
		return reader->read_text(in, sink, err);
	if (rc_after(rc_skip_spaces(in->window), "#!"))
		return read_sbatch_script(in, sink, err);
	return rc_fail_at(err, rc_whole_file(in->place.file), "cannot tell the format (%s)",
			  why_unknown(in->window));
}

static bool is_blank(struct rc_input *in)
{
	while (strspn(in->window, RC_SPACES "[]") == in->len && in->len < 1024)
		if (!rc_input_more(in))
			return !in->error;
	return false;
}

static bool read_file(struct rc_input *in, void *data, struct rc_error *err)
{
	struct source *source = data;
	const struct reader *reader = source->reader;
	struct survey *survey = source->sink->survey;
	char first = rc_input_peek(in);
	bool is_json = first == '{' || first == '[';

	source->sink->merger.jobs_of_file = 0;
	/* No word at all is also what a failed command leaves. */
	if (survey &&
	    (is_blank(in) || rc_after(rc_skip_spaces(in->window), "All queues are empty"))) {
		if (survey->surveyor->blank_is_no_jobs && first)
			rc_state_part(&survey->arena, &survey->cluster, RC_JOBS);
		return true;
	}
	if (reader->read_list)
		return reader->read_list(in, source->sink, err);
	if (source->by_content && source->is_sole && is_job_list(in))
		return read_job_list(in, source->sink, err);
	if (source->by_content && !is_json && !(reader = reader_of_dump(in)))
		return rc_input_rest(in, err) && read_any_text(in, source, err);
	if (reader->read_dump && !(is_json && reader->read_report))
		return reader->read_dump(in, source->sink, err);
	if (reader->read_text && !(reader->knows_record && (is_json || is_yaml(in->window))))
		return rc_input_rest(in, err) && reader->read_text(in, source->sink, err);
	if (!is_json && is_yaml(in->window))
		return each_yaml(in, read_record, source, err);

	int max_mib = begins_as_slurm_report(in->window) ? MAX_REPORT_MIB
		      : rc_shelve(&source->shelf, in)    ? RC_MAX_CLUSTER_MIB
							 : RC_MAX_RECORD_MIB;
	bool ok = rc_each_json(in, max_mib, read_record, source, err);
	rc_shelf_free(&source->shelf);
	return ok;
}

/* "scontrol show burst" says nothing if there are no burst buffers, so empty files come last. */
static void read_files(struct rc_list names, struct source *source)
{
	struct rc_run *run = source->sink->run;
	struct rc_arena arena = { 0 };
	struct rc_list full = { 0 }, empty = { 0 };
	struct stat status;

	for (size_t i = 0; i < names.len; i++) {
		bool is_empty = stat(names.items[i].text, &status) == 0 &&
				S_ISREG(status.st_mode) && status.st_size == 0;

		rc_list_add(&arena, is_empty ? &empty : &full, names.items[i].text, 0);
	}
	source->is_sole = names.len <= 1;
	if (full.len || !empty.len)
		rc_each_input(run, full, read_file, source);
	if (empty.len)
		rc_each_input(run, empty, read_file, source);
	rc_arena_free(&arena);
}

void read_operands(struct rc_list operands, int format, struct sink *sink)
{
	struct rc_error err;

	if (!readers[format].read_args)
		read_files(operands, &(struct source){ &readers[format], format == 0, sink });
	else if (!readers[format].read_args(operands, sink, &err))
		rc_report(sink->run, RC_BAD_INPUT, &err);
}

void locate_file(struct rc_run *run, struct rc_list operands, int format)
{
	struct operand file;
	struct rc_error err;

	if (!readers[format].locate)
		rc_misuse(run, "--locate needs --from=sbatch-args or --from=submit-args");
	else if (!readers[format].locate(run, operands, &file, &err))
		rc_report(run, RC_BAD_INPUT, &err);
	else
		rc_put_format(&run->out, "%zu:%s\n", file.words, file.path ? file.path : "");
}
