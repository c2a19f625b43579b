/*
 * The JSON of workflow engines and of Kubernetes.  Each dialect has a function that knows a record
 * by its keys, and one that fills an empty request from it and gives rc_warn_of_loss what
 * it cannot keep.
 */
#ifndef WORKFLOW_H
#define WORKFLOW_H

#include "rc-parse/dialect.h"

bool is_arvados(jv record);
bool read_arvados(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err);

bool is_cwl(jv record);
bool read_cwl(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err);

bool is_wdl(jv record);
bool read_wdl(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err);

bool is_k8s(jv record);
bool read_k8s(struct rc_run *run, jv record, struct rc_request *request, struct rc_error *err);

#endif
