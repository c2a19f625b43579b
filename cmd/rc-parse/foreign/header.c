/* From a script's directives to its options, and from what a dialect makes of them to a request. */
#include "rc-parse/foreign/job.h"

enum { MAX_DIRECTIVE_KIB = 256 };

static const char *const names[] = { "pbs", "lsf", "sge", "flux" };

struct header {
	struct job *job;
	const struct dialect *dialect;
	struct rc_foreign_line line, first;
	size_t bytes;
	bool was_late;
};

static bool is_known(const struct dialect *dialect, const char *name)
{
	return rc_is_among(dialect->flags, name) || rc_is_among(dialect->valued, name);
}

static const char *unalias(const struct dialect *dialect, const char *name)
{
	for (const struct rc_spelling *alias = dialect->aliases; alias && alias->name; alias++)
		if (strcmp(alias->name, name) == 0)
			return alias->value;
	return name;
}

/* option = name | "--" name "=" value | "-" letter value.  The value is NULL unless it is there. */
static struct setting option_of(const struct header *h, const char *word)
{
	const struct dialect *dialect = h->dialect;
	size_t len = word[1] == '-' ? strcspn(word, "=") : strlen(word);
	const char *name = unalias(dialect, rc_copy(h->job->arena, word, len));

	if (is_known(dialect, name) || len < 3 || word[1] == '-')
		return (struct setting){ name, word[len] ? word + len + 1 : NULL, h->line.number };

	/* Where options are words, one that we do not know is no letter with a value. */
	const char *letter = unalias(dialect, rc_copy(h->job->arena, word, 2));
	bool has_words = dialect->lines == RC_LSF || dialect->lines == RC_SGE;
	if (!rc_is_among(dialect->valued, letter) || (has_words && strchr(RC_LETTERS, word[2])))
		return (struct setting){ name, NULL, h->line.number };
	return (struct setting){ letter, word + 2 + (word[2] == '='), h->line.number };
}

/* Returns how many words it has used. */
static size_t read_option(struct header *h, const struct rc_item *words, size_t count)
{
	struct job *job = h->job;
	struct setting option = { words->text, "", h->line.number };
	size_t used = 1;

	if (*words->text == '-')
		option = option_of(h, words->text);
	if (!is_known(h->dialect, option.name)) {
		if (!option.value)
			option.value = count > 1 && *words[1].text != '-' ? words[used++].text : "";
		if (rc_after(option.name, "\xE2\x80")) /* as the dashes of typography begin */
			reject(job, &option, "is that a plain hyphen?");
		name_loss(job, &option, "dropped, as it is not a known option");
		return used;
	}
	if (!option.value && rc_is_among(h->dialect->flags, option.name))
		option.value = "";
	else if (!option.value && count == 1)
		reject(job, &option, "needs a value on its line");
	else if (!option.value)
		option.value = words[used++].text;
	if (!job->failed && strcmp(option.name, "-pe") == 0 && used < count)
		option.value = rc_format(job->arena, "%s %s", option.value, words[used++].text);
	if (!job->failed)
		add_setting(job, &job->options, option);
	return used;
}

static const char *prefix_of(const struct header *h, const struct rc_foreign_line *line)
{
	return rc_trimmed(h->job->arena, line->text, (size_t)(line->words - line->text));
}

/* False for a directive that its scheduler passes over. */
static bool counts(struct header *h)
{
	struct setting here = { prefix_of(h, &h->line), "", h->line.number };
	enum rc_dialect dialect = h->dialect->lines;

	if (!h->first.number)
		h->first = h->line;
	if (dialect == RC_FLUX && strcmp(here.name, prefix_of(h, &h->first)) != 0)
		reject(h->job, &here, "Flux refuses a prefix other than that of line %ld",
		       h->first.number);
	if (dialect == RC_FLUX && h->line.after_command && !h->first.after_command)
		reject(h->job, &here, "Flux refuses a directive after the first command");
	if (dialect == RC_LSF && !rc_after(here.name, "#BSUB"))
		name_loss(h->job, &here, "taken for a directive, in spite of its space");
	if (h->line.after_command && !h->was_late && dialect != RC_FLUX)
		rc_warn(h->job->sink->run,
			(struct rc_place){ h->job->whole.place.file, h->line.number }, here.name,
			"directives after the first command %s",
			dialect == RC_PBS ? "are ignored" : "count too");
	h->was_late = h->line.after_command;
	return !(dialect == RC_PBS && h->was_late);
}

static void read_directive(struct header *h)
{
	struct setting here = { NULL, "", h->line.number };
	struct rc_list words = { 0 };
	struct job *job = h->job;

	if ((h->bytes += (size_t)(h->line.next - h->line.text)) > (size_t)MAX_DIRECTIVE_KIB * 1024)
		reject(job, &here, "the directives are longer than %d KiB", MAX_DIRECTIVE_KIB);
	if (job->failed || !counts(h))
		return;

	const char *comment = rc_split_directive(job->arena, &h->line, &words);
	if (!comment)
		reject(job, &here, "a quote is not closed on its line");
	else if (h->dialect->lines == RC_PBS && strstr(comment, " -l"))
		name_loss(job, &(struct setting){ comment, "", here.line },
			  "taken for a comment, although Torque obeys its options");
	for (size_t i = 0; i < words.len; i++)
		if (strstr(words.items[i].text, RC_NO_BREAK_SPACE))
			reject(job, &here, "the line holds a no-break space (retype it)");
	for (size_t i = 0; i < words.len && !job->failed;)
		i += read_option(h, words.items + i, words.len - i);

	/* Grid Engine's -soft lasts to the end of its line. */
	if (h->dialect->lines == RC_SGE && rc_list_find(&words, "-soft"))
		add_setting(job, &job->options, (struct setting){ "-hard", "", here.line });
}

static void keep_the_rest(struct job *job, const char *key)
{
	for (size_t i = 0; i < job->options.len; i++) {
		const struct setting *option = &job->options.items[i];

		if (!option->taken)
			rc_list_add(job->arena, rc_own_extra(job->parts, key),
				    rc_format(job->arena, "%s%s%s", option->name,
					      *option->value ? " " : "", option->value),
				    0);
	}
}

static bool hand_over(struct job *job)
{
	struct rc_request all = { .components = job->parts,
				  .component_count = job->part_count,
				  .place = job->whole.place };

	for (struct rc_request *part = job->parts; part < job->parts + job->part_count; part++) {
		for (enum rc_field field = 0; field < RC_FIELD_COUNT; field++)
			if (rc_has(&job->whole, field) && (field != RC_LOST || part == job->parts))
				part->at[field] = job->whole.at[field];
		if (!rc_check_memory(part, job->err) ||
		    !rc_request_settle(job->arena, part, job->err))
			return rc_at(job->err, all.place);
	}
	return sink_take(job->sink, job->part_count > 1 ? &all : job->parts, job->err);
}

bool read_script_of(const struct dialect *dialect, struct rc_input *in, struct sink *sink,
		    struct rc_error *err)
{
	struct job job = { sink, &sink->run->arena, .whole.place = rc_whole_file(in->place.file),
			   .err = err };
	struct header h = { &job, dialect, { .next = in->window } };

	while (!job.failed && rc_next_foreign_line(&h.line))
		if (h.line.dialect == dialect->lines)
			read_directive(&h);
	if (!h.first.number)
		reject(&job, NULL, "it has no directive for --from=%s", names[dialect->lines]);
	if (!job.failed)
		dialect->read(&job);
	if (job.failed)
		return false;
	keep_the_rest(&job, dialect->key);
	return hand_over(&job);
}

bool is_pbs_script(const char *text)
{
	return rc_dialects_of(text) & 1U << RC_PBS;
}

bool is_lsf_script(const char *text)
{
	return rc_dialects_of(text) & 1U << RC_LSF;
}

bool is_sge_script(const char *text)
{
	return rc_dialects_of(text) & 1U << RC_SGE;
}

bool is_flux_script(const char *text)
{
	return rc_dialects_of(text) & 1U << RC_FLUX;
}

bool check_one_scheduler(const struct rc_input *in, struct rc_error *err)
{
	unsigned found = rc_dialects_of(in->window), others = found & (found - 1);

	return !others ||
	       rc_fail_at(
		       err, rc_whole_file(in->place.file),
		       "it has the directives of several schedulers (try --from=%s or --from=%s)",
		       names[__builtin_ctz(found)], names[__builtin_ctz(others)]);
}
