/* A row or a line of JSON for each share. */
#include "rc-glue/query/query.h"

#include <inttypes.h>

#include "core/text.h"
#include "core/units.h"
#include "requests.h"

static const struct {
	const char *key, *heading; /* NULL for one that is not in the table */
	enum attribute attribute;
} columns[] = {
	{ "max_slots_per_job", "MAX/JOB", MAX_SLOTS_PER_JOB },
	{ "free_slots", "FREE", FREE_SLOTS },
	{ "used_slots", "USED", USED_SLOTS },
	{ "requested_slots", "REQUESTED", REQUESTED_SLOTS },
	{ "running_jobs", NULL, RUNNING_JOBS },
	{ "waiting_jobs", NULL, WAITING_JOBS },
	{ "max_wall_time", NULL, MAX_WALL_TIME },
	{ "max_multi_slot_wall_time", NULL, MAX_MULTI_SLOT_WALL_TIME },
	{ "max_main_memory", NULL, MAX_MAIN_MEMORY },
};

enum { QUEUE_COLUMNS = 12 };

struct inquiry {
	struct rc_run *run;
	const struct question *question;
	struct document document;
	struct demand demand;
	size_t answers[YES + 1];
};

struct verdict {
	enum answer multicore, accepts, room_now;
	struct rc_list reasons;
};

/* Other sites' text may be anything. */
static const char *printable(struct rc_arena *arena, const char *text)
{
	struct rc_buf safe = { 0 };

	rc_put_printable(&safe, text);
	return rc_buf_keep(arena, &safe);
}

static void put_text(struct rc_buf *out, struct rc_arena *arena, const char *text)
{
	if (text)
		rc_put_json_string(out, text[rc_utf8_span(text, strlen(text))]
						? printable(arena, text)
						: text);
	else
		rc_put(out, "null");
}

static void put_texts(struct rc_buf *out, struct rc_arena *arena, const char *key,
		      struct rc_list texts)
{
	rc_put_json_key(out, key);
	rc_put_char(out, '[');
	for (size_t i = 0; i < texts.len; i++) {
		rc_put_json_comma(out);
		put_text(out, arena, texts.items[i].text);
	}
	rc_put_char(out, ']');
}

static void put_figure(struct rc_buf *out, const char *key, int64_t number)
{
	rc_put_json_key(out, key);
	if (number < 0)
		rc_put(out, "null");
	else
		rc_put_json_number(out, number);
}

static void put_json(struct rc_buf *out, const struct share *share, const struct verdict *verdict)
{
	static const char *const words[] = { "false", "null", "true" };
	static const struct {
		const char *key;
		enum attribute attribute;
	} texts[] = { { "queue", QUEUE },
		      { "serving_state", SERVING_STATE },
		      { "free_slots_with_duration", FREE_SLOTS_WITH_DURATION } };

	rc_put(out, "{\"id\":");
	put_text(out, share->arena, share->entity->id);
	for (size_t i = 0; i < RC_LENGTH(texts); i++) {
		const char *text = value_of(share->entity, texts[i].attribute);

		rc_put_json_key(out, texts[i].key);
		put_text(out, share->arena, text && rc_after(text, "UNDEFINEDVALUE") ? NULL : text);
	}
	for (size_t i = 0; i < RC_LENGTH(columns); i++)
		put_figure(out, columns[i].key, share->at[columns[i].attribute]);
	put_figure(out, "max_slots_on_one_node", share->at[MAX_NODE_SLOTS]);
	put_figure(out, "free_slots_on_one_node", share->at[FREE_NODE_SLOTS]);
	put_figure(out, "max_gpus_per_job", share->at[MAX_GPUS]);
	rc_put_format(out, ",\"multicore\":%s,\"accepts\":%s,\"room_now\":%s",
		      words[verdict->multicore], words[verdict->accepts], words[verdict->room_now]);
	put_texts(out, share->arena, "reasons", verdict->reasons);
	put_texts(out, share->arena, "flags", share->flags);
	rc_put(out, "}\n");
}

static void put_heading(struct rc_buf *out, bool has_job)
{
	rc_put_format(out, "%-*s", QUEUE_COLUMNS, "QUEUE");
	for (size_t i = 0; columns[i].heading; i++)
		rc_put_format(out, " %*s", (int)rc_max(6, (int64_t)strlen(columns[i].heading)),
			      columns[i].heading);
	rc_put_format(out, " MULTICORE%s ID\n", has_job ? " ACCEPTS ROOM_NOW" : "");
}

static void put_row(struct rc_buf *out, const struct share *share, const struct verdict *verdict,
		    bool has_job)
{
	static const char *const words[] = { "no", "?", "yes" };
	const char *queue = value_of(share->entity, QUEUE);

	rc_put_format(out, "%-*s", QUEUE_COLUMNS, queue ? printable(share->arena, queue) : "?");
	for (size_t i = 0; columns[i].heading; i++) {
		int64_t number = share->at[columns[i].attribute];

		rc_put_format(out, " %*s", (int)rc_max(6, (int64_t)strlen(columns[i].heading)),
			      number < 0 ? "?" : rc_format(share->arena, "%" PRId64, number));
	}
	rc_put_format(out, " %-9s", words[verdict->multicore]);
	if (has_job)
		rc_put_format(out, " %-7s %-8s", words[verdict->accepts], words[verdict->room_now]);
	rc_put_format(out, " %s\n", printable(share->arena, share->entity->id));
	for (size_t i = 0; i < verdict->reasons.len; i++)
		rc_put_format(out, "  %s\n",
			      printable(share->arena, verdict->reasons.items[i].text));
	for (size_t i = 0; i < share->flags.len; i++)
		rc_put_format(out, "  suspect: %s\n",
			      printable(share->arena, share->flags.items[i].text));
}

static struct verdict judge(const struct share *share, const struct demand *demand, const char *vo)
{
	int64_t most = share->at[MAX_SLOTS_PER_JOB];
	struct verdict verdict = { most < 0 ? UNKNOWN : most > 1 ? YES : NO, UNKNOWN, UNKNOWN };

	if (demand->given) {
		verdict.accepts = accepts(share, demand, vo, &verdict.reasons);
		verdict.room_now = has_room_now(share, demand);
		if (verdict.accepts < verdict.room_now)
			verdict.room_now = verdict.accepts;
	}
	return verdict;
}

/* Returns how many there were. */
static size_t report_shares(struct inquiry *q)
{
	bool as_json = q->question->as_json;
	struct rc_list index = index_document(&q->document);
	size_t count = 0;

	for (size_t i = 0; i < q->document.count && !q->run->stopped; i++) {
		struct share share = { &q->run->arena, q->document.entities[i] };

		if (share.entity->class != SHARE)
			continue;
		if (!count++ && !as_json)
			put_heading(&q->run->out, q->demand.given);
		study_share(&share, &q->document, &index, q->question->now);

		struct verdict verdict = judge(&share, &q->demand, q->question->vo);
		q->answers[verdict.accepts]++;
		if (as_json)
			put_json(&q->run->out, &share, &verdict);
		else
			put_row(&q->run->out, &share, &verdict, q->demand.given);
		rc_end_record(q->run);
	}
	return count;
}

static bool take_request(struct rc_run *run, struct rc_request *request, void *data,
			 struct rc_error *err)
{
	struct inquiry *q = data;

	if (!request->refused)
		return read_demand(&q->document.arena, request, &q->demand, err);
	rc_tell(run, RC_REFUSED, request->place, request->refused);
	return run->stopped = true;
}

static bool read_published(struct rc_input *in, void *document, struct rc_error *err)
{
	char first = rc_input_peek(in);

	if (first == '<')
		return rc_fail_at(err, rc_whole_file(in->place.file),
				  "this is XML, and the formats read are LDIF and JSON");
	return (first == '{' || first == '[' ? read_json : read_ldif)(in, document, err);
}

void query(struct rc_run *run, struct rc_list files, const struct question *question)
{
	const char *request_file = question->request_file;
	struct inquiry q = { run, question };

	if (request_file)
		rc_each_request(run, (struct rc_list){ &(struct rc_item){ request_file, 0 }, 1 },
				take_request, &q);
	rc_each_input(run, files, read_published, &q.document);

	size_t count = report_shares(&q);
	if (!run->stopped && (!count || (q.demand.given && !q.answers[YES]))) {
		/* An unknown is no refusal, though it has the exit status of one. */
		rc_tell(run, q.answers[UNKNOWN] ? RC_DONE : RC_REFUSED, (struct rc_place){ 0 },
			!count               ? "the input has no ComputingShare"
			: q.answers[UNKNOWN] ? "it is unknown whether any share accepts the job"
					     : "no share accepts the job");
		rc_raise(run, RC_REFUSED);
	}
	rc_arena_free(&q.document.arena);
}
