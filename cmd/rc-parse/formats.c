/* Tells the format of an input by its content, and hands the input to that format's reader. */
#include "formats.h"

#include "sbatch.h"

/* A format is either JSON, read a record at a time, or text, read whole. */
static const struct reader {
	bool (*knows_record)(jv record);
	bool (*read_record)(struct rc_run *, jv record, struct rc_request *, struct rc_error *);
	bool (*knows_text)(const char *text);
	bool (*read_text)(struct rc_input *, struct sink *, struct rc_error *);
} readers[FORMATS] = {
	[FORMAT_ARVADOS] = { is_arvados, read_arvados },
	[FORMAT_SBATCH] = { .knows_text = is_sbatch_script, .read_text = read_sbatch_script },
};

struct source {
	enum format format;
	struct sink *sink;
};

static bool read_own(struct sink *sink, jv record, struct rc_request *request, struct rc_error *err)
{
	return (sink->merging ? rc_override_read : rc_request_read)(&sink->run->arena, record,
								    request, err);
}

static const struct reader *dialect_of(jv record)
{
	for (const struct reader *reader = readers; reader < readers + FORMATS; reader++)
		if (reader->knows_record && reader->knows_record(record))
			return reader;
	return NULL;
}

/* Our own JSON is tried first: it takes no unknown key, so it cannot misread another dialect. */
static bool read_record(jv record, struct rc_place place, void *data, struct rc_error *err)
{
	const struct source *source = data;
	const struct reader *dialect = &readers[source->format];
	struct rc_request request = { 0 };

	if (!dialect->read_record || rc_json_has(record, "refused")) {
		if (read_own(source->sink, record, &request, err)) {
			request.place = place;
			return sink_take(source->sink, &request, err);
		}
		if (source->format != FORMAT_AUTO || !(dialect = dialect_of(record)))
			return false;
	}
	request = (struct rc_request){ .place = place };
	return dialect->read_record(source->sink->run, record, &request, err) &&
	       sink_take(source->sink, &request, err);
}

static bool read_text(struct rc_input *in, const struct source *source, struct rc_error *err)
{
	if (!rc_input_rest(in, err))
		return false;
	if (source->format != FORMAT_AUTO)
		return readers[source->format].read_text(in, source->sink, err);
	for (const struct reader *reader = readers; reader < readers + FORMATS; reader++)
		if (reader->knows_text && reader->knows_text(in->window))
			return reader->read_text(in, source->sink, err);
	rc_error_set(err, "cannot tell the format (%s)",
		     strstr(in->window, "\n{") ? "JSON can have no comment or other text before it"
					       : "name it with --from");
	return rc_at(err, (struct rc_place){ in->place.file, 0 });
}

static bool read_file(struct rc_input *in, void *data, struct rc_error *err)
{
	struct source *source = data;
	char first = rc_input_peek(in);
	bool is_json = source->format == FORMAT_AUTO ? first == '{' || first == '['
						     : !readers[source->format].read_text;

	return is_json ? rc_each_json(in, read_record, source, err) : read_text(in, source, err);
}

void read_files(struct rc_list names, enum format format, struct sink *sink)
{
	rc_each_input(sink->run, names, read_file, &(struct source){ format, sink });
}
