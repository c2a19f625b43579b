/* From a cluster record to a GLUE 2 document. */
#ifndef PUBLISH_H
#define PUBLISH_H

#include "rc-glue/glue.h"
#include "rc-glue/publish/figures.h"

struct publisher {
	struct document document;
	const char *site, *service_id, *service_type;
	struct rc_list rules; /* [QUEUE=]RULE */

	struct census census;
	struct entity *service, *manager;
	size_t *environments;    /* their places in the document, for each group of nodes */
	size_t runs, link_bytes; /* of all shares so far */
};

/* Fills the document, or fails if it would not be a sound one. */
bool describe_cluster(struct publisher *p, const struct rc_cluster_index *view,
		      struct rc_error *err);

/* resources.c: the manager and the execution environments. */
void describe_resources(struct publisher *p);

/* An ID that adds to another, with the name percent-encoded so that it is a URI. */
const char *id_under(struct rc_arena *arena, const char *id, const char *kind, const char *name);

#endif
