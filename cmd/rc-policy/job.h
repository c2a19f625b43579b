/* What HTCondor makes of a request, as far as the filter must know it. */
#ifndef JOB_H
#define JOB_H

#include "record/request.h"

/* Whether it is of a universe that runs on no node of the pool. */
bool needs_no_node(struct rc_arena *arena, const struct rc_request *request);

/* A virtual machine gets its vm_memory and vm_vcpus, however little its slot has. */
struct rc_request with_virtual_machine(struct rc_arena *arena, const struct rc_request *request);

/* A job that has used too much memory or disk may run again with more, up to its retry amounts. */
enum run { FIRST_RUN, MOST_RAM, MOST_DISK, RUN_COUNT };

struct rc_request in_run(const struct rc_request *request, enum run run);

#endif
