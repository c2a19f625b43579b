/* The input formats, by their number.  To add one, write its reader and a row in formats.c. */
#ifndef FORMATS_H
#define FORMATS_H

#include "rc-parse/sink.h"

/* NULL past the last.  Format 0 is whichever the content shows. */
const char *format_name(size_t format);

/* Reads the operands into the sink: as files, or as the arguments of a submit command. */
void read_operands(struct rc_list operands, int format, struct sink *sink);

/* Writes the line of --locate. */
void locate_file(struct rc_run *run, struct rc_list operands, int format);

#endif
