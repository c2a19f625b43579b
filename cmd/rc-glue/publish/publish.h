/* From a cluster record to a GLUE 2 document. */
#ifndef PUBLISH_H
#define PUBLISH_H

#include "core/map.h"
#include "rc-glue/glue.h"
#include "rc-glue/publish/figures.h"

struct publisher {
	struct document document;
	const char *site, *service_id, *service_type;
	struct rc_list rules;     /* [QUEUE=]RULE, each numbered 1 once it has been used */
	struct rc_list omitted;   /* queues, likewise */
	struct rc_list endpoints; /* [INTERFACE=]URL */
	bool has_policy;          /* the site has one of rc-policy(5) */
	bool no_own_rules;        /* neither that, nor a plug-in or START, keeps a job out */
	const char *measured;     /* when the record was made, or NULL */

	struct census census;
	struct entity *service, *manager;
	size_t *environments;    /* their places in the document, for each group of nodes */
	int64_t *in_service;     /* nodes, by the place of their environment */
	size_t runs, link_bytes; /* of all shares so far */
};

/* Fills the document, or fails if it would not be a sound one. */
bool describe_cluster(struct publisher *p, const struct rc_cluster_index *view,
		      struct rc_error *err);

/* resources.c: the manager and the execution environments. */
void describe_resources(struct publisher *p);

/* RC_ENDLESS if the record does not say. */
int64_t most_disk_bytes(const struct publisher *p, const struct rc_nodes *group);

/* access.c: who may use a share, and what may keep a job out besides the rules found. */
void describe_access(struct publisher *p, struct entity *share,
		     const struct rc_partition *partition, struct rc_list found);

/* The length of the NAME in NAME=RULE or NAME=URL, or 0.  Their own "=" come after their ":". */
size_t name_length(const char *text);

/* After the shares, as an endpoint admits those whom any of them does. */
void describe_endpoints(struct publisher *p);

/* Adds the text to those seen.  LDAP refuses a value or an entry that is there already. */
static inline bool is_new(struct rc_arena *arena, struct rc_map *seen, const char *text)
{
	size_t known = seen->len;

	return rc_map_add(arena, seen, text) == known;
}

/* Percent-encoded. */
const char *encoded(struct rc_arena *arena, const char *name);

/* An ID that adds to another, with the name percent-encoded so that it is a URI. */
const char *id_under(struct rc_arena *arena, const char *id, const char *kind, const char *name);

#endif
