/* The filter: passes on the requests that some class takes. */
#ifndef ADMIT_H
#define ADMIT_H

#include "filter/action.h"
#include "rc-policy/policy.h"

struct gate {
	const struct policy *policy;
	enum rc_action on_doubt;
	struct choice open;
};

/* The user may be NULL, who is in no group. */
void open_gate(struct gate *gate, struct policy *policy, const char *user);

/* An rc_request_fn, with the gate as its data. */
bool admit(struct rc_run *run, struct rc_request *request, void *data, struct rc_error *err);

#endif
