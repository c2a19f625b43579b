/* Reads a listing of the pool, and tells whether it is all of the pool. */
#include "core/text.h"
#include "core/units.h"
#include "rc-rank/check/judge.h"
#include "rc-rank/classad/ads.h"

enum { MAX_KEPT_MIB = 1024 };

struct listing {
	struct ad_reader reader;
	struct store store;
	struct rc_map hosts;
	unsigned char *kinds; /* of the slots of each host */
	const char *platform;
	int64_t ads, promised_ads;
	int64_t taken_at, collector_started_at;
};

enum { PARTITIONABLE = 1, DYNAMIC = 2 };

void note_gap(struct check *check, const char *why)
{
	if (!check->gap)
		check->gap = rc_copy(&check->arena, why, strlen(why));
}

static void note_host(struct listing *listing, const char *host, unsigned char kind)
{
	struct rc_arena *arena = &listing->store.check->arena;
	size_t at = listing->hosts.len;

	if (!rc_map_find(&listing->hosts, host, &at)) {
		listing->kinds = rc_grow(arena, listing->kinds, at, 1);
		rc_map_add(arena, &listing->hosts, rc_copy(arena, host, strlen(host)));
	}
	listing->kinds[at] |= kind;
}

/* Machines that come and go with the demand: pilots of glideinWMS, an annex, or a cloud's. */
static void note_growth(struct check *check, struct ad *ad)
{
	static const char *const signs[] = { "GLIDEIN_Site", "GLIDEIN_Name",  "IS_GLIDEIN",
					     "AnnexName",    "EC2InstanceID", "CloudInstanceID" };

	for (size_t i = 0; !check->gap && i < RC_LENGTH(signs); i++)
		if (has_attribute(ad, signs[i]))
			note_gap(check, rc_format(&check->run->arena,
						  "the pool grows on demand (a machine has %s)",
						  signs[i]));
}

static void note_platform(struct listing *listing, struct evaluation *ev, struct ad *ad)
{
	struct check *check = listing->store.check;
	const char *arch = string_in(ev, ad, "Arch"), *system = string_in(ev, ad, "OpSys");
	const char *platform = rc_format(listing->platform ? ev->arena : &check->arena, "%s %s",
					 arch ? arch : "", system ? system : "");

	if (!listing->platform)
		listing->platform = platform;
	check->mixed |= strcmp(platform, listing->platform) != 0;
}

/* What a claim and its job add to a slot's ad. */
static bool is_of_claim(struct slice name)
{
	static const char *const names[] = {
		"RemoteOwner",    "RemoteUser",       "AccountingGroup", "ClientMachine",
		"RemoteGroup",    "RemoteScheddName", "JobId",           "GlobalJobId",
		"JobStart",       "JobUniverse",      "ImageSize",       "DiskUsage",
		"ExecutableSize", "MemoryUsage",      "NiceUser",        "ConcurrencyLimits",
	};

	for (size_t i = 0; i < RC_LENGTH(names); i++)
		if (*name.at == *names[i] && strncmp(name.at, names[i], name.len) == 0 &&
		    !names[i][name.len])
			return true;
	return false;
}

/* The lists of a partitionable slot's children become empty ones. */
static struct ad without_jobs(struct rc_arena *arena, const struct ad *ad)
{
	struct ad idle = { arena, ad->place, rc_alloc(arena, ad->count, sizeof *ad->attributes) };

	for (const struct attribute *from = ad->attributes; from < ad->attributes + ad->count;
	     from++) {
		if (from->name.len && is_of_claim(from->name))
			continue;
		idle.attributes[idle.count] = *from;
		if (*from->name.at == 'C' && rc_after(from->name.at, "Child") &&
		    (from->text.at ? *from->text.at == '{' : from->node->kind == NEW_LIST))
			idle.attributes[idle.count].text = slice_of("{ }");
		idle.count++;
	}
	return idle;
}

static bool add_machine(struct listing *listing, struct evaluation *ev, struct ad *ad,
			struct rc_error *err)
{
	struct check *check = listing->store.check;
	struct ad idle = without_jobs(ev->arena, ad);
	struct match slot;

	if (check->arena.bytes > MAX_KEPT_MIB * RC_MIB)
		return rc_fail(err, "the slots' ads need more than %d MiB of memory", MAX_KEPT_MIB);
	if (!has_attribute(ad, "Requirements"))
		note_gap(check, "a slot's ad has no Requirements, and so is not whole");
	note_growth(check, ad);
	note_platform(listing, ev, ad);
	begin_match(&slot, ev->arena, store_ad(&listing->store, &idle), NULL);
	check->machines =
		rc_grow(&check->arena, check->machines, check->count, sizeof *check->machines);
	check->machines[check->count++] = emptied(check, &slot);
	*err = slot.ev.err;
	return !slot.ev.broken;
}

static bool take_slot(struct listing *listing, struct evaluation *ev, struct ad *ad,
		      struct rc_error *err)
{
	const char *host = string_in(ev, ad, "Machine");
	bool dynamic = integer_in(ev, ad, "DynamicSlot");

	if (!listing->reader.may_be_cut && !is_slot_ad(ad, err))
		return false;
	if (host && (dynamic || integer_in(ev, ad, "PartitionableSlot")))
		note_host(listing, host, dynamic ? DYNAMIC : PARTITIONABLE);
	listing->taken_at = rc_max(listing->taken_at, integer_in(ev, ad, "LastHeardFrom"));
	return dynamic || add_machine(listing, ev, ad, err);
}

/* Of the other ads that condor_status can list, most say nothing of where a job runs. */
static bool take_ad(struct ad *ad, void *data, struct rc_error *err)
{
	struct listing *listing = data;
	struct check *check = listing->store.check;
	struct evaluation ev = { &check->run->arena };
	const char *type = string_in(&ev, ad, "MyType");

	if (!is_one_ad(&ev, ad, "Job", err))
		return false;
	if (listing->reader.may_be_cut)
		note_gap(check, "the listing is cut short (it does not end with a blank line)");
	listing->ads++;
	if (is_of_a_machine(&ev, ad)) {
		if (!take_slot(listing, &ev, ad, err))
			return false;
	} else if (rc_choice("Listing", type) == 0) {
		listing->promised_ads = rc_plus(listing->ads, integer_in(&ev, ad, "Ads"));
	} else if (rc_choice("Collector", type) == 0) {
		listing->collector_started_at = integer_in(&ev, ad, "DaemonStartTime");
	} else if (integer_in(&ev, ad, "TotalFlockedJobs")) {
		note_gap(check, "jobs flock to other pools (TotalFlockedJobs)");
	}
	*err = ev.err;
	return !ev.broken;
}

void read_machines(struct check *check, struct rc_list files)
{
	struct listing listing = { { take_ad, &listing }, { check, .texts.exact = true } };

	rc_each_input(check->run, files, read_ads, &listing.reader);
	if (listing.ads < listing.promised_ads)
		note_gap(check,
			 "the listing is cut short (it has fewer ads than its first one says)");
	if (!check->count)
		note_gap(check, "the listing holds no machine");
	for (size_t i = 0; i < listing.hosts.len; i++)
		if (listing.kinds[i] == DYNAMIC)
			note_gap(check,
				 "the listing has dynamic slots without their partitionable one");
	if (listing.collector_started_at &&
	    listing.taken_at - listing.collector_started_at < check->update_seconds)
		note_gap(check,
			 "the collector has just started, and may not know every machine yet");
}
