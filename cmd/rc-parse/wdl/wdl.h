/* WDL source, of which only the tasks ask for resources.  Each gives a request. */
#ifndef WDL_H
#define WDL_H

#include "core/map.h"
#include "rc-parse/formula/formula.h"
#include "rc-parse/sink.h"

bool is_wdl_source(const char *text);
bool read_wdl_source(struct rc_input *in, struct sink *sink, struct rc_error *err);

/* The rest is between the two files of this folder. */

/* A declaration, or an attribute of the runtime section. */
struct binding {
	const char *name;
	const char *type;       /* without its parameters */
	const char *expression; /* where it begins; NULL for an input without a default */
	long line;
	bool is_optional, holds_files;
	enum { UNREAD, UNDER_WAY, WORKED_OUT } state;
	struct value value;
};

struct bindings {
	struct binding *items;
	size_t len;
};

struct task {
	const char *name;
	struct rc_place place;
	struct bindings declarations, attributes;
	bool hints_at_devices;
	const struct rc_map *passed; /* "task.input" for each input that a call in the file sets */
};

/* Works out the attributes, and gives the sink the request. */
bool take_task(struct sink *sink, struct task *task, struct rc_error *err);

#endif
