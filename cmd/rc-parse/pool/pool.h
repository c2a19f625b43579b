/*
 * An HTCondor pool, from the ads of condor_status -json and condor_q -json in any order.  Each ad
 * is added to the sink's survey, in which the machines are the nodes of one partition.
 */
#ifndef POOL_H
#define POOL_H

#include "rc-parse/sink.h"

bool is_condor_ad(jv record);
bool read_condor_ad(struct sink *sink, jv record, struct rc_error *err);

/* The same ads as condor_status -long and condor_q -long write them. */
bool is_long_ads(struct rc_input *in);
bool read_long_ads(struct rc_input *in, struct sink *sink, struct rc_error *err);

#endif
