/* A suggestion as the flags of sbatch to change. */
#include "core/text.h"
#include "rc-check-hetjob/fix.h"
#include "rc-check-hetjob/suggest/suggest.h"
#include "slurm/words.h"

static struct rc_list words_of(const struct job *job, struct rc_request planned)
{
	struct rc_buf words = { 0 };
	struct rc_list list = { 0 };

	rc_put_words(&words, &(struct rc_plan){ job->run, .parts = &planned, .count = 1 });
	for (const char *word = NULL; rc_next_word(&words, &word);)
		rc_list_add(job->arena, &list, rc_copy(job->arena, word, strlen(word)), 0);
	rc_buf_free(&words);
	return list;
}

static bool has_option_of(struct rc_list words, const char *word)
{
	size_t len = strcspn(word, "=");

	for (size_t i = 0; i < words.len; i++)
		if (strcspn(words.items[i].text, "=") == len &&
		    strncmp(words.items[i].text, word, len) == 0)
			return true;
	return false;
}

/*
 * " --mem=1000M without --tmp or --exclusive", " no --tmp", or nothing if the words are the same.
 */
static const char *difference(struct rc_arena *arena, struct rc_list old, struct rc_list new)
{
	struct rc_buf text = { 0 };
	size_t dropped = 0;

	for (size_t i = 0; i < new.len; i++) {
		if (!rc_list_find(&old, new.items[i].text)) {
			rc_put_char(&text, ' ');
			rc_put_shell_word(&text, new.items[i].text);
		}
	}
	for (size_t i = 0; i < old.len; i++) {
		const char *word = old.items[i].text;

		if (has_option_of(new, word))
			continue;
		rc_put(&text, dropped++ ? " or " : text.len ? " without " : " no ");
		rc_put_bytes(&text, word, strcspn(word, "="));
	}
	return rc_buf_keep(arena, &text);
}

/* The job's plan has the count of tasks that sbatch wants, which the user may not have given. */
static const char *change_to(const struct job *job, struct rc_request *request,
			     const struct job *better, size_t part)
{
	struct rc_request old = job->components[part].request;

	old.at[RC_TASKS] = part_of(request, part)->at[RC_TASKS];
	return difference(job->arena, words_of(job, old),
			  words_of(job, better->components[part].request));
}

static const char *opening(const struct job *job, const char *change)
{
	const char *dropped = rc_after(change, " no ");

	return dropped ? rc_format(job->arena, "try it without %s", dropped)
		       : rc_format(job->arena, "try%s", change);
}

const char *advise(const struct job *job, struct rc_request *request, const struct job *better)
{
	const char **changes = rc_alloc(job->arena, job->count, sizeof *changes);
	struct rc_buf text = { 0 };
	size_t same = 0;

	for (size_t i = 0; i < job->count; i++) {
		changes[i] = change_to(job, request, better, i);
		same += strcmp(changes[i], changes[0]) == 0;
	}
	if (same == job->count)
		return rc_format(job->arena, "%s%s", opening(job, changes[0]),
				 job->count > 1 ? " in every component" : "");
	for (size_t i = 0; i < job->count; i++)
		if (*changes[i])
			rc_put_format(&text, "%s%s in component %zu", text.len ? ", and" : "",
				      text.len ? changes[i] : opening(job, changes[i]), i);
	return rc_buf_keep(job->arena, &text);
}
