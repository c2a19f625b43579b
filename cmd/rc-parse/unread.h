/* Formats that have no reader, and would otherwise pass for a script that asks for nothing. */
#ifndef UNREAD_H
#define UNREAD_H

#include <stdbool.h>

/*
 * Such as "a Nextflow script", or NULL.  If a reader claims the text, its comments and its #! line
 * count for nothing.
 */
const char *unread_format(const char *text, bool claimed);

#endif
