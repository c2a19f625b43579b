/* What gres.conf adds to a node's Gres=: the sockets that its devices are near. */
#include <inttypes.h>
#include <strings.h>

#include "core/text.h"
#include "core/units.h"
#include "rc-parse/conf/lines.h"

bool mark_ids(struct conf *conf, const char *ids, int64_t width, bool *marks, int64_t count)
{
	for (const char *at = ids + (*ids == '[');; at++) {
		int64_t first = 0, last;

		at = rc_scan_digits(at, &first);
		last = first;
		if (at && *at == '-')
			at = rc_scan_digits(at + 1, &last);
		if (!at || !strchr(",]", *at) || last < first || last / width >= count)
			return rc_fail(conf->err,
				       RC_QUOTED " is not a list of numbers below %" PRId64, ids,
				       count * width);
		if (!spend(conf, 1 + (last - first) / width))
			return false;
		for (int64_t i = first / width; i <= last / width; i++)
			marks[i] = true;
		if (*at != ',')
			return true;
	}
}

const char *ids_text(struct rc_arena *arena, const bool *marks, int64_t count)
{
	struct rc_buf text = { 0 };

	for (int64_t i = 0; i < count; i++) {
		bool goes_on = i && marks[i - 1];

		if (marks[i] && !(goes_on && i + 1 < count && marks[i + 1]))
			rc_put_format(&text, "%s%" PRId64, goes_on ? "-" : text.len ? "," : "", i);
	}
	return rc_buf_keep(arena, &text);
}

/* A line that names no node is for all.  One file may serve several clusters. */
bool assign_devices(struct conf *conf)
{
	const struct entry *lines = conf->lines[GRES_LINE].items;

	for (size_t i = 0; i < conf->lines[GRES_LINE].len; i++) {
		const char *list = value_of(&lines[i], "NodeName");
		struct rc_arena scratch = { 0 };
		struct rc_list names;
		bool ok = expand(conf, &scratch, list, &names) &&
			  spend(conf, list ? 0 : (int64_t)conf->names.len);

		for (size_t n = 0, at = 0; ok && n < (list ? names.len : conf->names.len); at = ++n)
			if (!list || rc_map_find(&conf->names, names.items[n].text, &at))
				rc_list_add(&conf->survey->arena, &conf->nodes[at].devices, "",
					    (int64_t)i);
		rc_arena_free(&scratch);
		if (!ok)
			return rc_at(conf->err, lines[i].place);
	}
	return true;
}

/* gres = name [":" type] [":no_consume"] [":" count] */
struct gres {
	const char *text, *name, *type;
};

static struct gres gres_in(struct rc_arena *arena, const char *text)
{
	struct rc_list parts = rc_split(arena, text, ":");
	const char *type = parts.len > 1 ? parts.items[1].text : NULL;
	bool is_count = parts.len == 2 && rc_is_digit(*type) && !strchr(type, '.');

	return (struct gres){ text, parts.len ? parts.items[0].text : "",
			      !type || is_count || strcmp(type, "no_consume") == 0 ? NULL : type };
}

static bool is_of(const struct entry *line, const char *key, const char *value)
{
	return !value || strcasecmp(or_empty(value_of(line, key)), value) == 0;
}

/* "(S:0-1)", "" or NULL.  Once some devices of a name have Cores=, the others are near all. */
static const char *sockets_of(struct conf *conf, struct node *node, struct entry *entry,
			      struct gres gres)
{
	const struct entry *lines = conf->lines[GRES_LINE].items;
	int64_t sockets = entry_number(entry, "Sockets", 1),
		cores = entry_number(entry, "CoresPerSocket", 1);
	bool *near = rc_alloc(entry->scratch, (size_t)sockets, sizeof *near);
	bool listed = false, bound = false, unbound = false, detects = false;

	if (!spend(conf, sockets / 64 + (int64_t)node->devices.len))
		return NULL;
	for (size_t i = 0; i < node->devices.len; i++) {
		const struct entry *line = &lines[node->devices.items[i].number];
		const char *ids = entry_value(line, "Cores|CPUs");

		if (value_of(line, "AutoDetect"))
			detects = !is_of(line, "AutoDetect", "off");
		if (!is_of(line, "Name", gres.name))
			continue;
		bound |= ids != NULL;
		if (!is_of(line, "Type", gres.type))
			continue;
		listed = true;
		unbound |= !ids;
		if (ids && !mark_ids(conf, ids, cores, near, sockets)) {
			entry->place = line->place;
			return rc_error_within(conf->err, "Cores"), NULL;
		}
	}
	node->lacks_devices |= strcmp(gres.name, "gpu") == 0 && (!listed || (detects && unbound));
	if (unbound)
		memset(near, true, (size_t)sockets);
	return bound && listed ? rc_format(entry->scratch, "(S:%s)",
					   ids_text(entry->scratch, near, sockets))
			       : "";
}

/* Shares of GPUs take their type and their sockets, which is plain only if the GPUs are alike. */
static struct gres shared_gpu(struct node *node, struct rc_arena *arena, struct rc_list all)
{
	struct gres gpu = { .name = "gpu" };

	for (size_t i = 0; i < all.len; i++) {
		struct gres each = gres_in(arena, all.items[i].text);

		if (strcmp(each.name, "gpu") == 0) {
			node->lacks_devices |= gpu.text != NULL;
			gpu = (struct gres){ each.text, "gpu", gpu.text ? NULL : each.type };
		}
	}
	return gpu;
}

const char *registered_gres(struct conf *conf, struct node *node, struct entry *entry)
{
	struct rc_list all = rc_split(entry->scratch, or_empty(value_of(entry, "Gres")), ",");
	struct rc_buf text = { 0 };
	const char *sockets = entry_fits(entry, all.len, "resources") ? "" : NULL;

	for (size_t i = 0; sockets && i < all.len; i++) {
		struct gres gres = gres_in(entry->scratch, all.items[i].text), device = gres;

		if (rc_choice("shard|mps", gres.name) >= 0)
			device = spend(conf, (int64_t)all.len)
					 ? shared_gpu(node, entry->scratch, all)
					 : gres;
		sockets = sockets_of(conf, node, entry, device);
		rc_put_format(&text, "%s%s%s%s%s%s", i ? "," : "", gres.name,
			      device.type && !gres.type ? ":" : "",
			      gres.type ? "" : or_empty(device.type),
			      gres.text + strcspn(gres.text, ":"), or_empty(sockets));
	}

	const char *whole = rc_buf_keep(entry->scratch, &text);
	return sockets ? whole : NULL;
}
