#include "rc-parse/foreign/job.h"

#include <stdarg.h>
#include <stdio.h>

#include "record/array.h"

static struct rc_place place_of(const struct job *job, const struct setting *setting)
{
	return (struct rc_place){ job->whole.place.file, setting ? setting->line : 0 };
}

void reject(struct job *job, const struct setting *setting, const char *format, ...)
{
	char text[sizeof job->err->text];
	va_list args;

	if (job->failed)
		return;
	va_start(args, format);
	(void)vsnprintf(text, sizeof text, format, args);
	va_end(args);
	rc_error_set(job->err, "%s", text);
	if (setting && setting->name)
		rc_error_within(job->err, "%s", setting->name);
	job->err->place = place_of(job, setting);
	job->failed = true;
}

void name_loss(struct job *job, const struct setting *setting, const char *why)
{
	const char *joint = !*setting->value ? "" : *setting->name == '-' ? " " : "=";
	struct rc_place whole = job->whole.place;

	if (job->failed)
		return;
	job->whole.place.line = setting->line;
	rc_warn_of_loss(job->sink->run, &job->whole,
			rc_format(job->arena, "%.80s%s%.80s", setting->name, joint, setting->value),
			why);
	job->whole.place = whole;
}

void lose_the_rest(struct job *job, const struct settings *resources)
{
	for (size_t i = 0; i < resources->len; i++)
		if (!resources->items[i].taken)
			name_loss(job, &resources->items[i], "dropped, as no field holds it");
}

void add_setting(struct job *job, struct settings *settings, struct setting setting)
{
	if (settings->len == RC_MAX_LIST) {
		reject(job, &setting, "there are more than %d options or resources", RC_MAX_LIST);
		return;
	}
	settings->items = rc_grow(job->arena, settings->items, settings->len, sizeof setting);
	settings->items[settings->len++] = setting;
}

void add_pieces(struct job *job, struct settings *settings, const struct setting *from,
		const char *text, const char *separators)
{
	struct rc_list pieces = rc_split(job->arena, text, separators);

	for (size_t i = 0; i < pieces.len; i++) {
		const char *piece = pieces.items[i].text, *end = strchrnul(piece, '=');
		const char *value = end + (*end == '=');

		add_setting(job, settings,
			    (struct setting){ rc_trimmed(job->arena, piece, (size_t)(end - piece)),
					      rc_trimmed(job->arena, value, strlen(value)),
					      from->line });
	}
}

bool take_next(struct settings *settings, const char *names, struct setting **setting)
{
	for (size_t i = *setting ? (size_t)(*setting - settings->items) + 1 : 0; i < settings->len;
	     i++)
		if (rc_is_among(names, settings->items[i].name)) {
			*setting = &settings->items[i];
			return (*setting)->taken = true;
		}
	return false;
}

const struct setting *take_one(struct job *job, struct settings *settings, const char *names,
			       unsigned repeat)
{
	const struct setting *chosen = NULL;

	for (struct setting *s = NULL; take_next(settings, names, &s);) {
		if (chosen && repeat & GUESSED && strcmp(chosen->value, s->value) != 0)
			name_loss(
				job, repeat & FIRST ? s : chosen,
				"dropped, as it is given twice, although some versions take this one");
		if (!chosen || !(repeat & FIRST))
			chosen = s;
	}
	return chosen;
}

void take_field(struct job *job, const char *names, enum rc_field field)
{
	const struct setting *option = take_one(job, &job->options, names, LAST);

	if (option && rc_fields[field].kind == RC_FLAG)
		rc_set_flag(&job->whole, field);
	else if (option)
		rc_set_text(&job->whole, field, option->value);
}

const struct setting *with_value(struct job *job, const struct setting *setting, const char *value,
				 size_t len)
{
	struct setting *copy = rc_alloc(job->arena, 1, sizeof *copy);

	*copy = *setting;
	copy->value = rc_trimmed(job->arena, value, len);
	return copy;
}

int64_t count_of(struct job *job, const struct setting *setting)
{
	int64_t count = 0;
	const char *end = setting ? rc_scan_digits(setting->value, &count) : "";

	if (end && !*end && count <= INT32_MAX)
		return count;
	reject(job, setting, RC_QUOTED " is not a whole number up to %d", setting->value,
	       INT32_MAX);
	return 0;
}

int64_t positive_count_of(struct job *job, const struct setting *setting)
{
	int64_t count = count_of(job, setting);

	if (setting && !count)
		reject(job, setting, "must be at least 1");
	return count;
}

int64_t product(struct job *job, int64_t a, int64_t b)
{
	if (rc_times(a, b) < RC_ENDLESS)
		return a * b;
	reject(job, NULL, "%" PRId64 " x %" PRId64 " is too large", a, b);
	return 0;
}

int64_t amount_of(struct job *job, const struct setting *setting, const struct rc_unit *units,
		  const char *example)
{
	struct rc_decimal number;
	int64_t amount;

	if (!setting)
		return 0;

	const char *unit = rc_scan_decimal(setting->value, &number);
	int64_t factor = unit ? rc_unit_factor(units, unit, strlen(unit)) : 0;
	if (!factor)
		reject(job, setting, RC_QUOTED " is not an amount such as %s", setting->value,
		       example);
	else if (!rc_scale(&number, factor, RC_ROUND_UP, &amount))
		reject(job, setting, RC_QUOTED " is too large", setting->value);
	else
		return amount;
	return 0;
}

int64_t clock_of(struct job *job, const struct setting *setting, const int64_t *units,
		 const char *example)
{
	const char *start = setting ? setting->value : "0", *end = start + strlen(start);
	int64_t seconds = 0;

	for (; *units && *start; units++) {
		const char *colon = memrchr(start, ':', (size_t)(end - start));
		const char *field = colon ? colon + 1 : start;
		int64_t number = 0;

		if (field < end && rc_scan_digits(field, &number) != end)
			break;
		if ((seconds = rc_plus(seconds, rc_times(number, *units))) == RC_ENDLESS)
			break;
		if (!(end = colon))
			return seconds;
	}
	reject(job, setting, RC_QUOTED " is not a time such as %s", start, example);
	return 0;
}

void add_queues(struct job *job, const struct setting *setting, const char *separators)
{
	if (!setting)
		return;

	struct rc_list queues = rc_items(&job->whole, RC_PARTITIONS);
	struct rc_list given = rc_split(job->arena, setting->value, separators);

	for (size_t i = 0; i < given.len && !job->failed; i++) {
		const char *queue = given.items[i].text;
		const char *name = rc_copy(job->arena, queue, strcspn(queue, "@"));

		if (strpbrk(name, "*?"))
			name_loss(job, setting, "dropped, as a partition's name is no pattern");
		else if (strchr(queue, '@'))
			name_loss(job, setting, "the host after the @ is dropped");
		if (queues.len == RC_MAX_LIST)
			reject(job, setting, "there are more than %d queues", RC_MAX_LIST);
		else if (*name && !strpbrk(name, "*?") && !rc_list_find(&queues, name))
			rc_list_add(job->arena, &queues, name, 0);
	}
	rc_set_list(job->arena, &job->whole, RC_PARTITIONS, queues);
}

void set_array(struct job *job, const struct setting *setting, const char *indices)
{
	struct rc_indices array;
	struct rc_error err;

	if (rc_parse_array(job->arena, indices, &array, &err))
		rc_set_text(&job->whole, RC_ARRAY, indices);
	else
		reject(job, setting, "%s", err.text);
}

struct rc_request *add_part(struct job *job)
{
	if (job->part_count == RC_MAX_COMPONENTS) {
		reject(job, NULL, "the job has more than %d parts", RC_MAX_COMPONENTS);
		job->part_count--;
	} else {
		job->parts = rc_grow(job->arena, job->parts, job->part_count, sizeof *job->parts);
	}
	job->parts[job->part_count] = (struct rc_request){ .place = job->whole.place };
	return &job->parts[job->part_count++];
}
