/* One YAML document, between the parser and the writer of JSON. */
#ifndef YAML_TREE_H
#define YAML_TREE_H

#include "core/units.h"
#include "json/json.h"

#define MAX_DOCUMENT_BYTES ((size_t)RC_MAX_RECORD_MIB * RC_MIB)

/* An alias is a copy of the node that it names, and shares that node's children. */
struct node {
	enum { PLAIN, QUOTED, SEQUENCE, MAPPING } kind;
	int height; /* 0 for a scalar */
	long line;
	size_t bytes; /* about its size as JSON, with aliases written out */
	const char *text;
	struct node *first, *next; /* a mapping has keys and values in turn */
};

static inline bool is_merge_key(const struct node *key)
{
	return key->kind == PLAIN && strcmp(key->text, "<<") == 0;
}

/* Appends a node, with as many line breaks as bring each part down to its own line. */
void put_document(struct rc_buf *out, const struct node *root);

#endif
