/* The filter: passes on the requests that some class takes. */
#ifndef ADMIT_H
#define ADMIT_H

#include "core/map.h"
#include "filter/action.h"
#include "rc-policy/cluster/cluster.h"

struct gate {
	struct policy *policy;
	enum rc_action on_doubt;
	struct choice open;
	const struct site *site; /* or NULL */
	const char *caller;      /* whose the requests are that name no owner, or "" */
	struct rc_map users;
	struct {
		const char *name;
		const bool *member; /* of each of the policy's groups */
	} * served;
};

/* For the policy's user, who may be NULL and is then in no group.  A queued job is its owner's. */
void open_gate(struct gate *gate, struct policy *policy);

/* An rc_request_fn, with the gate as its data. */
bool admit(struct rc_run *run, struct rc_request *request, void *data, struct rc_error *err);

#endif
