/*
 * Generic resources.  GPUs of one type are counted in the gpus fields; everything else, a mix of
 * GPU types included, stands in tallies under names such as "mps" and "gpu:a100".
 */
#ifndef RC_GRES_H
#define RC_GRES_H

#include "record/request.h"

enum rc_scope { RC_PER_JOB, RC_PER_NODE, RC_PER_SOCKET, RC_PER_TASK, RC_SCOPE_COUNT };

extern const struct rc_scope_fields {
	enum rc_field gpus, tally;
} rc_scopes[RC_SCOPE_COUNT];

/* "a100" for "gpu:a100", "" for "gpu", and NULL for what is not a GPU. */
const char *rc_gpu_type(const char *gres_name);

/* Whether any of the gpus fields is given. */
bool rc_has_gpu_count(const struct rc_request *request);

/* Whether any tally names a GPU. */
bool rc_has_gpu_gres(const struct rc_request *request);

/* Takes the GPUs out of the tallies. */
void rc_drop_gpu_gres(struct rc_arena *arena, struct rc_request *request);

/* Moves GPUs that are all of one type from the tallies to the gpus fields. */
bool rc_gres_settle(struct rc_arena *arena, struct rc_request *request, struct rc_error *err);

#endif
