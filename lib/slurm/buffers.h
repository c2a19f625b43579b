/* A script's burst buffer lines, which slurmctld reads, by other rules than sbatch's. */
#ifndef RC_SBATCH_BUFFERS_H
#define RC_SBATCH_BUFFERS_H

#include "core/alloc.h"

/* What follows the #BB_LUA, #BB or #DW that the line begins with; or NULL. */
const char *rc_after_buffer_directive(const char *line);

/* Each numbered with its component.  A continued line is joined, and CRLF counts as LF. */
struct rc_list rc_buffer_lines(struct rc_arena *arena, const char *script);

/*
 * Those of the lines that count for a component of so many.  slurmctld does not divide the script
 * for one that has --bb: the first then gets all the lines, and a later one none.
 */
struct rc_list rc_buffer_lines_of(struct rc_arena *arena, struct rc_list lines, size_t component,
				  size_t count, bool has_option);

/* Whether slurmctld reads as far into the script as sbatch does. */
bool rc_header_is_unbroken(const char *script);

#endif
