/* Scripts for OpenPBS, Torque, LSF, Grid Engine and Flux, each read by its own rules. */
#ifndef FOREIGN_H
#define FOREIGN_H

#include "rc-parse/sink.h"

/* A script with #SBATCH lines is none of these. */
bool is_pbs_script(const char *text);
bool is_lsf_script(const char *text);
bool is_sge_script(const char *text);
bool is_flux_script(const char *text);

/* An error if the script is more than one of them. */
bool check_one_scheduler(const struct rc_input *in, struct rc_error *err);

bool read_pbs_script(struct rc_input *in, struct sink *sink, struct rc_error *err); /* of either */
bool read_openpbs_script(struct rc_input *in, struct sink *sink, struct rc_error *err);
bool read_torque_script(struct rc_input *in, struct sink *sink, struct rc_error *err);
bool read_lsf_script(struct rc_input *in, struct sink *sink, struct rc_error *err);
bool read_sge_script(struct rc_input *in, struct sink *sink, struct rc_error *err);
bool read_flux_script(struct rc_input *in, struct sink *sink, struct rc_error *err);

#endif
