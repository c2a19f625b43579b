/*
 * The commands under the table.  All of it may be pasted into a shell, so a comment has only our
 * own words, numbers and quoted values, and what would change a job's request is commented out.
 */
#include "core/text.h"
#include "rc-check-hetjob/audit/audit.h"
#include "rc-check-hetjob/fix.h"
#include "slurm/words.h"

/* These do nothing even in a shell that takes no comments. */
#define HARMLESS RC_LETTERS RC_DIGITS "_-.,:[]+@/%"

/* Of the searches for a repair or a suggestion, which go to the worst jobs. */
enum { MAX_SEARCHES = 20 };

/* What scontrol update can change, with nothing else following from it. */
static const struct setting {
	enum rc_field field;
	const char *name;
	int64_t unit;
} settings[] = {
	{ RC_PARTITIONS, "Partition" },
	{ RC_QOS, "QOS" },
	{ RC_ACCOUNT, "Account" },
	{ RC_RESERVATION, "ReservationName" },
	{ RC_FEATURES, "Features" },
	{ RC_EXCLUDE, "ExcNodeList" },
	{ RC_TIME, "TimeLimit", RC_MINUTE },
	{ RC_RAM_PER_NODE, "MinMemoryNode", RC_MIB },
	{ RC_RAM_PER_CPU, "MinMemoryCPU", RC_MIB },
};

/* As scontrol takes it; "" if it is absent, and NULL if it is not plain. */
static const char *value_of(struct rc_arena *arena, const struct rc_request *part,
			    const struct setting *setting)
{
	enum rc_field field = setting->field;
	int64_t number = setting->unit ? rc_number(part, field) / setting->unit : 0;

	if (field == RC_PARTITIONS)
		return rc_items(part, field).len == 1 ? rc_items(part, field).items->text : NULL;
	if (!setting->unit)
		return rc_has(part, field) ? rc_text(part, field) : "";
	return number ? rc_format(arena, "%" PRId64, number) : NULL;
}

static bool is_same(const struct rc_request *a, const struct rc_request *b, enum rc_field field)
{
	const struct rc_value *x = &a->at[field], *y = &b->at[field];

	if (!rc_has(a, field) || !rc_has(b, field))
		return rc_has(a, field) == rc_has(b, field);
	return x->state == y->state &&
	       (x->state == RC_GIVEN && rc_fields[field].kind != RC_TEXT
			? (rc_is_list(rc_fields[field].kind) ? x->list == y->list
							     : x->number == y->number)
			: strcmp(x->text, y->text) == 0);
}

static bool is_plain(const char *value)
{
	return value && !value[strspn(value, HARMLESS "&|*()")];
}

/* False if scontrol cannot make one of the changes. */
static bool put_changes(struct rc_arena *arena, struct rc_buf *out, const struct rc_request *before,
			const struct rc_request *after)
{
	for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++) {
		const struct setting *setting = settings, *end = settings + RC_LENGTH(settings);

		if (is_same(before, after, field) ||
		    (rc_fields[field].group == RC_MEMORY_FORMS && !rc_has(after, field) &&
		     rc_memory_field(after) != RC_NO_FIELD))
			continue;
		while (setting < end && setting->field != field)
			setting++;

		const char *value = setting < end ? value_of(arena, after, setting) : NULL;
		if (!is_plain(value))
			return false;
		rc_put_char(out, ' ');
		rc_put_shell_word(out, rc_format(arena, "%s=%s", setting->name, value));
	}
	return true;
}

/* A line for each component that changes, or NULL. */
static const char *updates(struct rc_arena *arena, const struct entry *entry, const char *lead,
			   struct rc_request *before, struct rc_request *after)
{
	struct rc_buf text = { 0 };
	size_t count;
	bool ok = before->component_count == after->component_count;

	rc_parts(before, &count);
	for (size_t i = 0; ok && i < count; i++) {
		size_t start = text.len;

		rc_put_format(&text, "%sscontrol update JobId=%s", lead, entry->job.id);
		if (count > 1)
			rc_put_format(&text, "+%zu", i);

		size_t bare = text.len;
		ok = put_changes(arena, &text, part_of(before, i), part_of(after, i));
		if (text.len == bare)
			text.len = start;
		else
			rc_put_char(&text, '\n');
	}

	const char *lines = rc_buf_keep(arena, &text);
	return ok && *lines ? lines : NULL;
}

struct cure {
	const char *repair, *change, *advice; /* each may be NULL */
};

static struct cure find_cure(struct audit *audit, const struct entry *entry)
{
	struct rc_arena *arena = &audit->run->arena;
	jv json;
	struct rc_request request = request_of(audit, entry->shape, &json);
	struct asker asker = asker_for(&audit->venues[GIVEN], &request);
	struct job job = { audit->run, arena, &asker, asker.view };
	struct rc_request *better = copy_request(arena, &request);
	struct cure cure = { 0 };

	judge(&job, &request);
	if (job.verdict == STALLS && fix(&job, better).verdict <= UNCHECKED)
		cure.repair = updates(arena, entry, "", &request, better);

	struct suggestion suggestion = !cure.repair && audit->checker.suggest
					       ? suggest(&job, &request)
					       : (struct suggestion){ 0 };
	if (suggestion.request)
		cure.change = updates(arena, entry, "#   ", &request, suggestion.request);
	if (suggestion.advice && !suggestion.advice[strspn(suggestion.advice, HARMLESS " =")])
		cure.advice = suggestion.advice;
	jv_free(json);
	return cure;
}

/* A user can write any comment, so a hold that only an administrator may lift is not ours. */
static bool is_our_hold(const struct entry *entry)
{
	const struct rc_queued *job = &entry->job;

	return entry->pause == HELD && job->comment && job->reason &&
	       (strcmp(job->reason, "JobHeldUser") == 0 ||
		(strcmp(job->reason, "JobHeldAdmin") == 0 && strcmp(job->user, "root") == 0));
}

static void put_hold(const struct audit *audit, struct rc_buf *out, const struct entry *entry)
{
	const char *id = entry->job.id;
	const char *nodes =
		node_names(&audit->venues[GIVEN].view, &audit->run->arena, *entry->idle);
	int64_t count = rc_count_nodes(*entry->idle);

	rc_put_format(out, "# %s keeps %s idle", id,
		      count_text(&audit->run->arena, count, "nodes"));
	if (!nodes[strspn(nodes, HARMLESS)] && strlen(nodes) <= 60)
		rc_put_format(out, ": %s", nodes);
	if (entry->verdicts[GIVEN] == WAITS)
		rc_put(out, ". Release it when its wait is over.");
	rc_put_format(out, "\nscontrol hold %s\n", id);
}

static void put_help(struct audit *audit, struct rc_buf *out, const struct entry *entry,
		     size_t *searches)
{
	enum verdict verdict = entry->shape->verdicts[GIVEN];
	const char *id = entry->job.id;
	bool never_starts = verdict >= STALLS && verdict != UNKNOWN;
	struct cure cure = never_starts && (*searches)++ < MAX_SEARCHES ? find_cure(audit, entry)
									: (struct cure){ 0 };

	if (cure.repair)
		rc_put_format(
			out,
			"# %s would start on other nodes, with all that it asked for, after\n%s",
			id, cure.repair);
	else if (entry->idle)
		put_hold(audit, out, entry);
	if (cure.change)
		rc_put_format(out, "# %s would start, if its owner agrees, after\n%s", id,
			      cure.change);
	else if (cure.advice)
		rc_put_format(out, "# %s must be submitted anew: %s\n", id, cure.advice);
	if (cure.change && (entry->pause == HELD || entry->idle))
		rc_put_format(out, "#   scontrol release %s\n", id);
	if (cure.repair && entry->pause == HELD && !is_our_hold(entry))
		rc_put_format(out, "# and, if whoever held it agrees,\n#   scontrol release %s\n",
			      id);
	if (is_our_hold(entry) && (verdict <= UNCHECKED || cure.repair))
		rc_put_format(
			out,
			"# %s was held at submission, and can start now\nscontrol release %s\n", id,
			id);
}

void put_commands(struct audit *audit, struct entry *const *entries, size_t count)
{
	struct rc_buf text = { 0 };
	size_t searches = 0;

	rc_put_char(&text, '\n');
	for (size_t i = 0; i < count; i++) {
		const struct entry *entry = entries[i];

		if (entry->job.id && !entry->job.history && !entry->fault && !entry->shape->refused)
			put_help(audit, &text, entry, &searches);
		rc_end_record(audit->run);
	}
	if (text.len > 1)
		rc_put_bytes(&audit->run->out, text.data, text.len);
	rc_buf_free(&text);
}
