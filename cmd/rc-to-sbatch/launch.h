/* Another scheduler's launch for Slurm: as options where they serve, or else as commands. */
#ifndef LAUNCH_H
#define LAUNCH_H

#include "carry.h"

/*
 * Adds the options to the component's extra.sbatch, and returns the commands, for a POSIX shell.
 * Without a script to hold those, *losses gets what they were for.
 */
const char *spell_launch(struct rc_arena *arena, const struct rc_launch *launch,
			 struct rc_request *first, bool has_script, struct rc_list *losses);

#endif
