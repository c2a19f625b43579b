/* The input formats.  To add one, name it here and give it a row in formats.c. */
#ifndef FORMATS_H
#define FORMATS_H

#include "rc-parse/sink.h"

#define FORMAT_NAMES                                                                               \
	"auto|json|arvados|cwl|k8s|wdl|sbatch|sbatch-args|submit|submit-args|scontrol|condor-status"
enum format {
	AUTO,
	JSON,
	ARVADOS,
	CWL,
	K8S,
	WDL,
	SBATCH,
	SBATCH_ARGS,
	SUBMIT,
	SUBMIT_ARGS,
	SCONTROL,
	CONDOR_STATUS,
	FORMATS
};

/* Reads the operands into the sink: as files, or as the arguments of a submit command. */
void read_operands(struct rc_list operands, enum format format, struct sink *sink);

/* Writes the line of --locate. */
void locate_file(struct rc_run *run, struct rc_list operands, enum format format);

#endif
