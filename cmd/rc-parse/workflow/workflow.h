/*
 * The records of workflow engines and of Kubernetes.  Each dialect has a function that knows a
 * record by its keys, and one that reads it: into an empty request or, where a record may hold any
 * number of them, into the sink.  What they cannot keep, they name as a loss.
 */
#ifndef WORKFLOW_H
#define WORKFLOW_H

#include "rc-parse/dialect.h"
#include "rc-parse/formula/formula.h"
#include "rc-parse/sink.h"

bool is_arvados(jv record);
bool read_arvados(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err);

bool is_cwl(jv record);
bool read_cwl(struct sink *sink, const struct rc_json_record *json, struct rc_error *err);

/* Whether it is a ResourceRequirement or the like, with no process around it. */
bool is_bare_cwl(jv record);

/* False if a process or a step has requirements under a misspelt key, or beside their key. */
bool check_cwl_keys(jv holder, struct rc_error *err);

/*
 * Reads one process, whose requirements and hints are lists in which the last of a class counts.
 * Without a scope for its inputs, an amount that cannot be worked out is an error and no loss.
 */
bool read_cwl_tool(struct rc_run *run, jv process, struct scope *inputs, struct rc_request *request,
		   struct rc_error *err);

#define WDL_DEVICE_HINTS "gpu|fpga|disks"
#define WDL_HINTS_LOST "the hints for gpu, fpga and disks are not carried over"

bool is_wdl(jv record);
bool read_wdl(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err);

/* One attribute of a runtime section, and whether the request depends on its value. */
bool read_wdl_attribute(struct rc_run *run, const char *key, jv value, struct rc_request *request,
			struct rc_error *err);
bool is_wdl_amount(const char *key);

bool is_k8s(jv record);
bool read_k8s(struct sink *sink, const struct rc_json_record *json, struct rc_error *err);

/* Reads so many like pods from a container, a pod, or an object that holds one pod's template. */
bool read_pods(struct rc_run *run, jv object, int64_t pods, struct rc_request *request,
	       struct rc_error *err);

/* Lowers the request's time to the object's activeDeadlineSeconds, if it has them. */
bool read_deadline(jv object, struct rc_request *request, struct rc_error *err);

#endif
