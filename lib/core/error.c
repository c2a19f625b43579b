#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void rc_error_set(struct rc_error *err, const char *format, ...)
{
	struct rc_error fresh = { 0 }; /* the arguments may point into *err */
	va_list args;

	va_start(args, format);
	vsnprintf(fresh.text, sizeof fresh.text, format, args);
	va_end(args);
	*err = fresh;
}

void rc_error_within(struct rc_error *err, const char *format, ...)
{
	char path[2 * sizeof err->field];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof err->field, format, args);
	va_end(args);

	size_t len = strlen(path);
	if (err->field[0])
		snprintf(path + len, sizeof path - len, ".%s", err->field);
	memcpy(err->field, path, sizeof err->field);
	err->field[sizeof err->field - 1] = '\0';
}
