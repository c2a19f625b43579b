/* sbatch's arguments for a planned request. */
#ifndef RC_WORDS_H
#define RC_WORDS_H

#include "slurm/plan.h"

/* Appends the words, each ended by a NUL, with the word ":" between components. */
void rc_put_words(struct rc_buf *words, const struct rc_plan *plan);

/* The name of a resource, such as gpumem, that sbatch takes for a GPU as it begins so; or NULL. */
const char *rc_taken_for_gpu(struct rc_list tally);

/* Appends one of the gpus fields as [type:]count. */
void rc_put_gpu_count(struct rc_buf *out, const struct rc_request *request, enum rc_field field);

/* quote.c.  Appends the text as one word for a POSIX shell. */
void rc_put_quoted(struct rc_buf *out, const char *text);

/* The same for an option, with quotes only where it needs them.  Returns the length of the word. */
size_t rc_put_shell_word(struct rc_buf *out, const char *word);

/* for (const char *word = NULL; rc_next_word(words, &word);) ... */
static inline bool rc_next_word(const struct rc_buf *words, const char **word)
{
	*word = *word ? *word + strlen(*word) + 1 : words->data;
	return words->len && *word < words->data + words->len;
}

#endif
