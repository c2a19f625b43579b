/* Formats that have no reader, and would otherwise pass for a script that asks for nothing. */
#ifndef UNREAD_H
#define UNREAD_H

#include "json/json.h"

#define UNREAD_MESSAGE "this is %s, which cannot be read (write its request as JSON)"

/*
 * Such as "a Nextflow script", or NULL.  If a reader claims the text, its comments and its #! line
 * count for nothing.
 */
const char *unread_format(const char *text, bool claimed);

/* It may begin as YAML does, with "configfile: ...". */
bool is_snakefile(const char *text);

/* The same for a record of JSON or YAML. */
const char *unread_record(jv record);

#endif
