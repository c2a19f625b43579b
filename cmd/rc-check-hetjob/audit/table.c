/* --format=table: the jobs that need a look, worst first, and a count of all. */
#include <stdlib.h>

#include "core/text.h"
#include "rc-check-hetjob/audit/audit.h"

enum column { JOB, USER, WAITED, WAS, VERDICT, BLOCKS, REASON, COLUMN_COUNT };
enum { MAX_WIDTH = 24, IDS_SHOWN = 3, REASONS_SHOWN = 2 };

/* In the order of the count, from worst to best. */
static const char *const labels[] = { "refused", "impossible", "stalls",  "unknown",
				      "waits",   "held",       "blocked", "starts" };

static const char *label_of(const struct entry *entry)
{
	enum verdict verdict = entry->verdicts[GIVEN];

	if (entry->shape->refused)
		return "refused";
	if (verdict == WAITS && entry->pause == HELD)
		return "held";
	return verdict <= UNCHECKED && entry->behind ? "blocked" : verdict_names[verdict];
}

static size_t rank_of(const struct entry *entry)
{
	size_t rank = 0;

	while (strcmp(labels[rank], label_of(entry)) != 0)
		rank++;
	return rank;
}

static int worst_first(const void *left, const void *right)
{
	const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
	int64_t order = (int64_t)b->blocks.len - (int64_t)a->blocks.len;

	order = order ? order : !a->idle - !b->idle;
	order = order ? order : (int64_t)rank_of(a) - (int64_t)rank_of(b);
	order = order ? order : a->job.submitted - b->job.submitted;
	order = order ? order : a->place.line - b->place.line;
	return (order > 0) - (order < 0);
}

static const char *waited(const struct audit *audit, const struct entry *entry)
{
	struct rc_arena *arena = &audit->run->arena;
	int64_t now = rc_max(audit->date, audit->venues[GIVEN].view.cluster.date);
	int64_t minutes = (now - entry->job.submitted) / RC_MINUTE, hours = minutes / 60;

	if (!entry->job.submitted || entry->job.history || now < entry->job.submitted)
		return "-";
	if (hours >= 24)
		return rc_format(arena, "%" PRId64 "d%02" PRId64 "h", hours / 24, hours % 24);
	return hours ? rc_format(arena, "%" PRId64 "h%02" PRId64 "m", hours, minutes % 60)
		     : rc_format(arena, "%" PRId64 "m", minutes);
}

/* The first few, and how many more there are. */
static const char *some_of(struct rc_arena *arena, struct rc_list list, size_t shown,
			   const char *separator)
{
	const char *text = list.len ? list.items->text : "-";

	for (size_t i = 1; i < list.len && i < shown; i++)
		text = rc_format(arena, "%s%s%s", text, separator, list.items[i].text);
	return list.len > shown ? rc_format(arena, "%s%s+%zu", text, separator, list.len - shown)
				: text;
}

static const char *cell(const struct audit *audit, const struct entry *entry, enum column column)
{
	static const char *const headings[] = { "JOB",     "USER",   "WAITED", "WAS",
						"VERDICT", "BLOCKS", "REASON" };
	struct rc_arena *arena = &audit->run->arena;

	if (!entry)
		return headings[column];
	switch (column) {
	case JOB:
		return entry->job.id
			       ? entry->job.id
			       : rc_format(arena, "%s:%ld", entry->place.file, entry->place.line);
	case USER:
		return entry->job.user ? entry->job.user : "-";
	case WAITED:
		return waited(audit, entry);
	case WAS:
		return entry->shape->refused ? "-" : verdict_names[entry->verdicts[BASELINE]];
	case VERDICT:
		return label_of(entry);
	case BLOCKS:
		return some_of(arena, entry->blocks, IDS_SHOWN, ",");
	default:
		return some_of(arena, reasons_for(arena, entry), REASONS_SHOWN, "; ");
	}
}

static void put_padded(struct rc_buf *out, const char *text, size_t width)
{
	size_t start = out->len;

	rc_put_printable(out, text);
	do
		rc_put_char(out, ' ');
	while (out->len - start < width + 2);
	if (out->data[out->len - 2] != ' ')
		rc_put_char(out, ' ');
}

static size_t wider(size_t width, const char *text)
{
	return (size_t)rc_max((int64_t)width, (int64_t)strnlen(text, MAX_WIDTH));
}

/* The first row is NULL, for the headings. */
static void put_rows(const struct audit *audit, struct entry *const *rows, size_t count)
{
	size_t widths[COLUMN_COUNT] = { 0 };
	struct rc_buf *out = &audit->run->out;

	for (size_t i = 0; i < count; i++) {
		for (enum column column = 0; column < REASON; column++)
			widths[column] = wider(widths[column], cell(audit, rows[i], column));
		rc_end_record(audit->run);
	}
	for (size_t i = 0; i < count && !audit->run->stopped; i++) {
		for (enum column column = 0; column < REASON; column++)
			if (column != WAS || audit->compares)
				put_padded(out, cell(audit, rows[i], column), widths[column]);
		rc_put_printable(out, cell(audit, rows[i], REASON));
		rc_put_char(out, '\n');
		rc_end_record(audit->run);
	}
	rc_put_char(out, '\n');
}

static void put_count(const struct audit *audit, size_t listed)
{
	size_t counts[RC_LENGTH(labels)] = { 0 };
	struct rc_buf *out = &audit->run->out;
	const char *separator = ": ", *plural = audit->count == 1 ? "" : "s";

	for (size_t i = 0; i < audit->count; i++)
		counts[rank_of(audit->entries[i])] += is_listed(audit, audit->entries[i]);
	if (!audit->count)
		rc_put(out, "No job is waiting");
	else if (audit->compares)
		rc_put_format(out, "The verdict changes for %zu of %zu job%s", listed, audit->count,
			      plural);
	else
		rc_put_format(out, "%zu job%s", audit->count, plural);
	for (size_t rank = 0; rank < RC_LENGTH(labels); rank++) {
		if (!counts[rank])
			continue;
		rc_put_format(out, "%s%zu %s", separator, counts[rank],
			      rank + 1 == RC_LENGTH(labels) ? "can start" : labels[rank]);
		separator = ", ";
	}
	rc_put(out, ".\n");
}

static int most_first(const void *left, const void *right)
{
	const struct rc_item *a = left, *b = right;

	return a->number != b->number ? (a->number < b->number) - (a->number > b->number)
				      : strcmp(a->text, b->text);
}

static bool is_stranded(const struct entry *entry)
{
	enum verdict verdict = entry->verdicts[GIVEN];

	return verdict >= WAITS && verdict != UNKNOWN && verdict > entry->verdicts[BASELINE];
}

/* Each text is a user, a newline and an account. */
static struct rc_list count_stranded(struct audit *audit, struct entry *const *rows, size_t count)
{
	struct rc_map places = { .exact = true };
	struct rc_list owners = { rc_alloc(&audit->arena, count + 1, sizeof *owners.items) };

	for (size_t i = 0; i < count; i++) {
		if (!is_stranded(rows[i]))
			continue;

		const char *account = rows[i]->shape->account;
		const char *owner = rc_format(&audit->arena, "%s\n%s", cell(audit, rows[i], USER),
					      account ? account : "-");
		size_t at = rc_map_add(&audit->arena, &places, owner);

		owners.items[at] = (struct rc_item){ owner, owners.items[at].number + 1 };
	}
	owners.len = places.len;
	qsort(owners.items, owners.len, sizeof *owners.items, most_first);
	return owners;
}

static void put_stranded(struct audit *audit, struct rc_list owners)
{
	struct rc_buf *out = &audit->run->out;
	size_t width = strlen("USER");

	for (size_t i = 0; i < owners.len; i++)
		width = wider(width, rc_copy(&audit->arena, owners.items[i].text,
					     strcspn(owners.items[i].text, "\n")));
	rc_put(out, "\nSTRANDED  ");
	put_padded(out, "USER", width);
	rc_put(out, "ACCOUNT\n");
	for (size_t i = 0; i < owners.len; i++) {
		const char *user = owners.items[i].text, *end = strchr(user, '\n');

		rc_put_format(out, "%8" PRId64 "  ", owners.items[i].number);
		put_padded(out, rc_copy(&audit->arena, user, (size_t)(end - user)), width);
		rc_put_printable(out, end + 1);
		rc_put_char(out, '\n');
	}
}

void put_table(struct audit *audit)
{
	struct entry **rows = rc_alloc(&audit->arena, audit->count + 1, sizeof(struct entry *));
	size_t count = 0;

	for (size_t i = 0; i < audit->count; i++)
		if (audit->compares ? is_listed(audit, audit->entries[i])
				    : audit->entries[i]->verdicts[GIVEN] != STARTS)
			rows[++count] = audit->entries[i];
	qsort(rows + 1, count, sizeof(struct entry *), worst_first);
	if (count)
		put_rows(audit, rows, count + 1);
	put_count(audit, count);
	if (!audit->compares) {
		put_commands(audit, rows + 1, count);
		return;
	}

	struct rc_list stranded = count_stranded(audit, rows + 1, count);
	if (stranded.len)
		put_stranded(audit, stranded);
}
