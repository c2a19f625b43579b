/* Reads ads one at a time, as condor_status, condor_q and condor_submit -dry-run write them. */
#ifndef ADS_H
#define ADS_H

#include "filter/input.h"
#include "rc-rank/classad/classad.h"

struct ad_reader {
	bool (*use)(struct ad *ad, void *data, struct rc_error *err);
	void *data;
	struct rc_arena *keep; /* for the first ad, or NULL; other ads last only for the call */
	size_t count;
	bool takes_empty_queue; /* condor_q -global says so, in place of any ad */
	bool may_be_cut;        /* the ad in use ends its file, and not as an ad ends */
	bool is_echo;           /* it is one that a verbose condor_submit prints for people */
};

/* An rc_input_fn, with the reader as its data. */
bool read_ads(struct rc_input *in, void *data, struct rc_error *err);

/* Its part for -json. */
bool read_json_ads(struct rc_input *in, struct ad_reader *reader, struct rc_error *err);

#endif
