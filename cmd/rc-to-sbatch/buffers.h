/* Slurm adds a script's burst buffer lines to --bb, so what both say would be asked for twice. */
#ifndef BUFFERS_H
#define BUFFERS_H

#include "rc-to-sbatch/writer.h"

/* Takes out of the request the lines that its script has: that of --script, or of the command. */
void leave_buffers_to_script(const struct writer *writer, struct rc_plan *plan);

/* The value of a word --bb, if it can be written as lines of a script; or NULL. */
const char *buffer_lines_in(const char *word);

#endif
