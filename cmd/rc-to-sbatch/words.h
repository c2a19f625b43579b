/* sbatch's arguments for a planned request. */
#ifndef WORDS_H
#define WORDS_H

#include "slurm/plan.h"

/* Appends the words, each ended by a NUL, with the word ":" between components. */
void put_words(struct rc_buf *words, const struct rc_plan *plan);

/* Appends the text as one word for a POSIX shell. */
void put_quoted(struct rc_buf *out, const char *text);

/* for (const char *word = NULL; next_word(words, &word);) ... */
static inline bool next_word(const struct rc_buf *words, const char **word)
{
	*word = *word ? *word + strlen(*word) + 1 : words->data;
	return words->len && *word < words->data + words->len;
}

#endif
