/* The input formats.  To add one, name it here and give it a row in formats.c. */
#ifndef FORMATS_H
#define FORMATS_H

#include "sink.h"

#define FORMAT_NAMES "auto|json|arvados|sbatch|sbatch-args"
enum format {
	FORMAT_AUTO,
	FORMAT_JSON,
	FORMAT_ARVADOS,
	FORMAT_SBATCH,
	FORMAT_SBATCH_ARGS,
	FORMATS
};

/* Reads the named files, or stdin, into the sink. */
void read_files(struct rc_list names, enum format format, struct sink *sink);

/* A dialect of JSON: one function to know a record by its keys, and one to read it. */
bool is_arvados(jv record);
bool read_arvados(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err);

#endif
