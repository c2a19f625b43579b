/*
 * By default a collector forgets a machine as soon as it is down.  A job that only such a machine
 * can run would then be called impossible, so its ads are kept from the listing before.
 */
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "core/map.h"
#include "core/text.h"
#include "core/units.h"
#include "rc-snapshot/snapshot.h"

enum { KEPT_DAYS = 7, MAX_KEPT_ADS = 2000 };

struct ad {
	const char *text, *end; /* of its lines, each with its newline */
	const char *machine;    /* or NULL */
	int64_t heard_at;
	bool is_absent;
};

/* for (struct ad ad = { .end = listing }; next_ad(arena, &ad);) ... */
static bool next_ad(struct rc_arena *arena, struct ad *ad)
{
	const char *line = rc_skip_spaces(ad->end), *end, *value;

	*ad = (struct ad){ line };
	for (; (end = strchr(line, '\n')) && end > line; line = end + 1)
		if ((value = rc_after(line, "Machine = ")))
			ad->machine = rc_copy(arena, value, (size_t)(end - value));
		else if ((value = rc_after(line, "LastHeardFrom = ")))
			rc_scan_digits(value, &ad->heard_at);
		else if (rc_after(line, "Absent = true"))
			ad->is_absent = true;
	ad->end = line;
	return end;
}

const char *with_absent_machines(struct rc_arena *arena, const char *listing, const char *path)
{
	struct rc_buf old = { 0 }, all = { 0 };
	struct rc_map present = { 0 };
	int64_t since = time(NULL) - KEPT_DAYS * RC_DAY, kept = 0;
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return listing;
	rc_read_all(fd, &old);
	close(fd);
	*rc_buf_room(&old, 0) = '\0';

	for (struct ad ad = { .end = listing }; next_ad(arena, &ad);)
		if (ad.machine)
			rc_map_add(arena, &present, ad.machine);
	rc_put(&all, listing);
	for (struct ad ad = { .end = old.data }; kept < MAX_KEPT_ADS && next_ad(arena, &ad);) {
		if (!ad.machine || ad.heard_at < since ||
		    rc_map_find(&present, ad.machine, &(size_t){ 0 }))
			continue;
		rc_put_bytes(&all, ad.text, (size_t)(ad.end - ad.text));
		rc_put(&all, ad.is_absent ? "\n" : "Absent = true\n\n");
		kept++;
	}
	rc_buf_free(&old);
	return rc_buf_keep(arena, &all);
}
