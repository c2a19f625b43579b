/* Reads ads as condor_status and condor_q write them, with -long or -json, one at a time. */
#ifndef ADS_H
#define ADS_H

#include "filter/input.h"
#include "rc-rank/classad/classad.h"

struct ad_reader {
	bool (*use)(struct ad *ad, void *data, struct rc_error *err);
	void *data;
	struct rc_arena
		*keep; /* for the first ad; if NULL, and for the others, an ad ends with use */
	size_t count;
};

/* An rc_input_fn, with the reader as its data. */
bool read_ads(struct rc_input *in, void *data, struct rc_error *err);

/* Its part for -json. */
bool read_json_ads(struct rc_input *in, struct ad_reader *reader, struct rc_error *err);

#endif
