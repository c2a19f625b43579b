/*
 * YAML.  Each document is written out as JSON, line for line, and given to the JSON reader.  So it
 * gives the same result as its JSON form, within the same limits, and errors name its own lines.
 */
#ifndef RC_PARSE_YAML_H
#define RC_PARSE_YAML_H

#include "json/json.h"

/* Whether the first line that is no comment begins a document, a list of mappings, or "key:". */
bool is_yaml(const char *text);

/* As rc_each_json, for the documents of the rest of the input. */
bool each_yaml(struct rc_input *in, rc_json_fn *use, void *data, struct rc_error *err);

#endif
