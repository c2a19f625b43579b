/*
 * What the readers share.  header.c turns the directives into settings, and a dialect takes those
 * that it has fields for.  An option that is left over goes to "extra"; a resource is a loss.
 * The first error stays in the job and later ones are dropped, so a dialect need not look for it.
 */
#ifndef FOREIGN_JOB_H
#define FOREIGN_JOB_H

#include "core/units.h"
#include "foreign/directives.h"
#include "rc-parse/foreign/foreign.h"
#include "record/launch.h"

/* An option with its value, or a resource such as mem=4gb. */
struct setting {
	const char *name, *value; /* "" if it has none */
	long line;
	bool taken;
};

struct settings {
	struct setting *items;
	size_t len;
};

struct job {
	struct sink *sink;
	struct rc_arena *arena;
	struct settings options;
	struct rc_request whole; /* what holds for all parts */
	struct rc_request *parts;
	size_t part_count;
	struct rc_error *err;
	bool failed;
};

struct dialect {
	enum rc_dialect lines;
	const char *key;            /* in "extra" */
	const char *flags, *valued; /* its options: "-a|-b" */
	const struct rc_spelling *aliases;
	void (*read)(struct job *job);
};

bool read_script_of(const struct dialect *dialect, struct rc_input *in, struct sink *sink,
		    struct rc_error *err);

void reject(struct job *job, const struct setting *setting, const char *format, ...)
	RC_PRINTF(3, 4);

/* Names what is dropped, or what is assumed of the site. */
void name_loss(struct job *job, const struct setting *setting, const char *why);
void lose_the_rest(struct job *job, const struct settings *resources);

void add_setting(struct job *job, struct settings *settings, struct setting setting);

/* Adds the name=value pieces of a text that comes from the given setting. */
void add_pieces(struct job *job, struct settings *settings, const struct setting *from,
		const char *text, const char *separators);

/* Which counts of a setting that is given twice.  Where that is a guess, the other is a loss. */
enum repeat { LAST = 0, FIRST = 1, GUESSED = 2 };

/* Takes all settings of the names "a|b", and returns the one that counts; or NULL. */
const struct setting *take_one(struct job *job, struct settings *settings, const char *names,
			       unsigned repeat);

/* for (struct setting *s = NULL; take_next(settings, names, &s);) ... */
bool take_next(struct settings *settings, const char *names, struct setting **setting);

/* Takes the last of these options for a field of the whole job: a text, or a flag. */
void take_field(struct job *job, const char *names, enum rc_field field);

/* The same setting with another value, such as a part of its own. */
const struct setting *with_value(struct job *job, const struct setting *setting, const char *value,
				 size_t len);

/* Amounts are 0 for NULL, and after an error. */
int64_t count_of(struct job *job, const struct setting *setting);
int64_t positive_count_of(struct job *job, const struct setting *setting);
int64_t product(struct job *job, int64_t a, int64_t b);

/* decimal unit, with a table that has the unit of a bare number as "". */
int64_t amount_of(struct job *job, const struct setting *setting, const struct rc_unit *units,
		  const char *example);

/* Fields between colons, counted from the right in the given units, which end with 0. */
int64_t clock_of(struct job *job, const struct setting *setting, const int64_t *units,
		 const char *example);

/* Each drops what follows an "@". */
void add_queues(struct job *job, const struct setting *setting, const char *separators);

void set_array(struct job *job, const struct setting *setting, const char *indices);

/* The next component.  The pointer lasts until the next call. */
struct rc_request *add_part(struct job *job);

#endif
