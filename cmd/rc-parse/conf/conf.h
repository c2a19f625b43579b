/*
 * slurm.conf, with its gres.conf and topology, as the cluster that slurmctld would make of it.
 * files.c gathers their lines.  Once all input is read, the others complete each line as slurmctld
 * does, and give it to the reader of scontrol's output.
 */
#ifndef CONF_H
#define CONF_H

#include "rc-parse/sink.h"

bool is_slurm_conf(struct rc_input *in);
bool read_slurm_conf(struct rc_input *in, struct sink *sink, struct rc_error *err);

#endif
