/* Errors that say where and what.  Functions fill one in and return false; commands report it. */
#ifndef RC_ERROR_H
#define RC_ERROR_H

#include <stdbool.h>

#define RC_PRINTF(format_at, first) __attribute__((format(printf, format_at, first)))
#define RC_LENGTH(array) (sizeof(array) / sizeof *(array))

/* Quotes a user's value in a message, cut short so that the advice after it always fits. */
#define RC_QUOTED "\"%.80s\""

struct rc_place {
	const char *file; /* NULL for the command line */
	long line;        /* 0 if there is none */
};

static inline struct rc_place rc_whole_file(const char *file)
{
	return (struct rc_place){ file, 0 };
}

struct rc_error {
	struct rc_place place;
	char field[96]; /* an option, or a path such as components[1].ram */
	char text[400];
	bool refusal; /* the input is sound, and the answer is no */
};

/* Starts a new error, as yet without place or field. */
void rc_error_set(struct rc_error *err, const char *format, ...) RC_PRINTF(2, 3);

/* Names the field at fault or, if there is one already, the field that holds it. */
void rc_error_within(struct rc_error *err, const char *format, ...) RC_PRINTF(2, 3);

/* Each of these is false, so that a failure is passed up in one statement. */
#define rc_fail(...) (rc_error_set(__VA_ARGS__), false)
#define rc_refuse(err, ...) (rc_error_set(err, __VA_ARGS__), (err)->refusal = true, false)
#define rc_blame(...) (rc_error_within(__VA_ARGS__), false)
#define rc_blame_at(err, place, name) (rc_error_within(err, "%s", name), rc_at(err, place))
#define rc_fail_in(err, name, ...) (rc_error_set(err, __VA_ARGS__), rc_blame(err, "%s", name))
#define rc_fail_at(err, place, ...) (rc_error_set(err, __VA_ARGS__), rc_at(err, place))
#define rc_refuse_in(err, name, ...) ((void)rc_refuse(err, __VA_ARGS__), rc_blame(err, "%s", name))

static inline bool rc_at(struct rc_error *err, struct rc_place place)
{
	err->place = place;
	return false;
}

#endif
