/* The schedulers whose own words a request may carry in "extra". */
#ifndef RC_SCHEDULERS_H
#define RC_SCHEDULERS_H

#include "record/request.h"

extern const struct rc_scheduler rc_schedulers[];

#endif
