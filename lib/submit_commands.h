/* The commands of an HTCondor submit file that stand for fields of the request. */
#ifndef RC_SUBMIT_COMMANDS_H
#define RC_SUBMIT_COMMANDS_H

#include "request.h"

/* Checks that each line is one "name = value", and that none sets what a field holds. */
bool rc_submit_check_extra(struct rc_list lines, struct rc_error *err);

#endif
