/* A partition's bounds on a job's nodes and time, and who may use it at all. */
#include "core/text.h"
#include "rc-check-hetjob/job/findings.h"
#include "record/gres.h"

enum admission on_breach(const struct job *job, enum admission otherwise)
{
	const char *enforce = job->view->config->enforce_part_limits;

	return enforce && rc_choice("NO", enforce) < 0 ? REJECTS : otherwise;
}

/* From 26.05 on, Slurm does not look at the nodes for a job whose size its partition forbids. */
static enum admission on_bad_size(const struct job *job, enum admission otherwise)
{
	return on_breach(job, job->asker->release >= 2605 ? ACCEPTS : otherwise);
}

static bool asks_for_remote_license(const struct rc_request *request)
{
	struct rc_list licenses = rc_items(request, RC_LICENSES);
	bool remote = rc_has(request, RC_LICENSES_PER_TASK);

	for (size_t i = 0; i < licenses.len; i++)
		remote |= strchr(licenses.items[i].text, '@') != NULL;
	return remote;
}

enum verdict reach_of(const char *rule, const struct rc_partition *p,
		      const struct rc_request *request)
{
	bool gpus = rc_has_gpu_count(request), no_memory = rc_memory_field(request) == RC_NO_FIELD;
	bool no_cpus = !rc_has(request, RC_VCPUS) && !rc_has(request, RC_VCPUS_PER_GPU);
	const struct {
		const char *rules;
		bool decides;
		enum verdict otherwise;
	} reaches[] = {
		{ "DefMemPerNode", no_memory, STARTS },
		{ "Devices",
		  rc_has(request, RC_GRES) || rc_has(request, RC_GRES_PER_JOB) ||
			  rc_has(request, RC_GRES_PER_SOCKET) || rc_has(request, RC_GRES_PER_TASK),
		  gpus ? STALLS : STARTS },
		{ "DynamicNodes|SelectTypeParameters", true },
		{ "Flags", !rc_has(request, RC_PARTITIONS), STALLS },
		{ "JobDefaults", gpus && (no_memory || no_cpus), STARTS },
		{ "MaxCPUsPerSocket", p->exclusive || rc_takes_whole_nodes(request), STALLS },
		{ "NodeFeaturesPlugins", rc_has(request, RC_FEATURES), STARTS },
		{ "RemoteLicenses", asks_for_remote_license(request), STARTS },
		{ "ReservationAccess", rc_has(request, RC_RESERVATION), STARTS },
	};

	for (size_t i = 0; i < RC_LENGTH(reaches); i++)
		if (rc_choice(reaches[i].rules, rule) >= 0)
			return reaches[i].decides ? REJECTED : reaches[i].otherwise;
	return UNCHECKED;
}

bool is_closed(const struct rc_partition *p)
{
	return p->state && rc_choice("DRAIN|INACTIVE", p->state) >= 0;
}

static void check_access(struct job *job, const struct component *c, struct variant *v)
{
	const struct rc_partition *p = v->partition;
	enum membership member =
		!p->allow_groups.len || is_root(job) ? MEMBER : membership_of(job, p->allow_groups);

	for (size_t i = 0; i < p->unmodelled.len; i++)
		if (reach_of(p->unmodelled.items[i].text, p, &c->request) > STARTS)
			find(job, UNCHECKED,
			     "partition %s depends on %s, which the cluster record does not describe",
			     p->name, p->unmodelled.items[i].text);
	if (p->needs_reservation && !rc_has(&c->request, RC_RESERVATION))
		bar(job, v, REJECTS,
		    "names no reservation, and partition %s requires one (ReqResv)", p->name);
	if (p->root_only && !is_root(job))
		bar(job, v, REJECTS,
		    "is not submitted by root, and partition %s is for root only (RootOnly)",
		    p->name);
	v->shut_out |= member == OUTSIDER;
	if (member == OUTSIDER)
		bar(job, v, on_breach(job, ACCEPTS),
		    "belongs to %.80s, who is in none of the groups that partition %s allows (AllowGroups)",
		    job->asker->user, p->name);
	else if (member == PERHAPS_MEMBER)
		v->doubt = rc_format(
			job->arena,
			"partition %s has AllowGroups, and the record does not say who is in them "
			"(add the output of getent group)",
			p->name);
	if (p->state && job->queued && rc_choice("DRAIN", p->state) == 0)
		return;
	if (is_closed(p))
		delay(job, v, REJECTS, "needs partition %s, which is %s", p->name, p->state);
	else if (p->state && rc_choice("UP", p->state) < 0)
		delay(job, v, ACCEPTS_IF_IT_FITS, "needs partition %s, which is %s", p->name,
		      p->state);
}

int64_t run_minutes(const struct component *c, const struct variant *v)
{
	int64_t seconds = stated_or(v->partition->default_seconds, v->partition->max_seconds);

	return stated_or(least_minutes(c),
			 rc_min(stated_or(c->time.minutes, ENDLESS_MINUTES),
				seconds > 0 ? seconds / RC_MINUTE : ENDLESS_MINUTES));
}

/* min_time can save a job whose time is too long, but not from a site that enforces limits. */
static void check_time(struct job *job, const struct component *c, struct variant *v)
{
	const struct rc_partition *p = v->partition;
	const struct rc_value *time = &c->request.at[RC_TIME];
	bool has_least = rc_has(&c->request, RC_MIN_TIME);
	int64_t least = least_minutes(c), allowed = p->max_seconds / RC_MINUTE;
	int64_t most = time->state == RC_WORD    ? ENDLESS_MINUTES
		       : time->state == RC_GIVEN ? rc_divide_up(time->number, RC_MINUTE)
						 : rc_max(0, p->default_seconds) / RC_MINUTE;

	if (is_lifted(v, "PartitionTimeLimit"))
		return;
	if (has_least && most && least > most)
		bar(job, v, REJECTS,
		    "has a --time-min of %s, which is more than its time limit of %s%s",
		    minutes_text(job->arena, least), minutes_text(job->arena, most),
		    rc_has(&c->request, RC_TIME) ? "" : " (by default, under DefaultTime)");
	if (p->max_seconds == RC_UNSET || rc_max(least, most) <= allowed)
		return;
	if (least > allowed || !has_least || on_breach(job, ACCEPTS) == REJECTS)
		bar(job, v, has_least ? REJECTS : on_breach(job, ACCEPTS_IF_IT_FITS),
		    "needs %s%s, and partition %s allows %" PRId64 " (MaxTime)",
		    minutes_text(job->arena, least > allowed ? least : most),
		    least ? "" : " (by default, under DefaultTime)", p->name, allowed);
}

/* Where Slurm goes on to test the nodes, that test gives the better reason. */
static void check_size(struct job *job, struct variant *v)
{
	const struct rc_partition *p = v->partition;
	enum admission admission = on_bad_size(job, ACCEPTS_IF_IT_FITS);

	if (admission == ACCEPTS_IF_IT_FITS || v->cpus <= 1 ||
	    (p->state && rc_choice("UP", p->state) < 0))
		return;

	struct extent all = extent_of(job->view, p);
	int64_t cpus =
		rc_min(all.cpus, rc_times(all.nodes, stated_or(p->max_cpus_per_node, RC_ENDLESS)));
	if (v->min_nodes > all.nodes)
		bar(job, v, admission,
		    "needs %" PRId64 " nodes of partition %s, which has %" PRId64, v->min_nodes,
		    p->name, all.nodes);
	else if (v->cpus > cpus)
		bar(job, v, admission, "needs %" PRId64 " CPUs, and partition %s has %" PRId64 "%s",
		    v->cpus, p->name, cpus, cpus < all.cpus ? " (under MaxCPUsPerNode)" : "");
}

/* A job that leaves its nodes open is raised to MinNodes, unless the site enforces limits. */
static void check_nodes(struct job *job, struct variant *v)
{
	const struct rc_partition *p = v->partition;
	int64_t asked = v->has_max ? v->max_nodes : v->min_nodes;

	if (p->min_nodes > v->min_nodes && !is_lifted(v, "PartitionMinNodes")) {
		if (on_breach(job, ACCEPTS) == REJECTS ||
		    (v->has_max && p->min_nodes > v->max_nodes) || p->min_nodes > v->floor_nodes)
			bar(job, v, on_bad_size(job, ACCEPTS_IF_A_NODE_SUITS),
			    "asks for %s, and partition %s requires at least %" PRId64
			    " (MinNodes)",
			    count_text(job->arena, v->min_nodes, "nodes"), p->name, p->min_nodes);
		else
			v->min_nodes = p->min_nodes;
		v->max_nodes = rc_max(v->max_nodes, v->min_nodes);
		v->one_node &= v->min_nodes == 1;
	}
	if (p->max_nodes == RC_UNSET || is_lifted(v, "PartitionMaxNodes"))
		return;
	if (asked > p->max_nodes)
		bar(job, v,
		    on_bad_size(job, v->min_nodes > p->max_nodes ? ACCEPTS_IF_A_NODE_SUITS
								 : ACCEPTS_IF_IT_FITS),
		    "asks for %" PRId64 " nodes, and partition %s allows %" PRId64
		    " per job (MaxNodes)",
		    asked, p->name, p->max_nodes);
	v->max_nodes = rc_max(v->min_nodes, rc_min(v->max_nodes, p->max_nodes));
	v->one_node |= p->max_nodes == 1;
}

static void check_listed(struct job *job, const struct component *c, struct variant *v)
{
	struct rc_spans members = rc_members_of(job->view, v->partition);
	int64_t inside = 0;

	for (size_t i = 0; i < c->listed.len; i++)
		inside += count_within(members, c->listed.items[i]);
	if (inside < rc_count_nodes(c->listed) && !c->list_is_pool)
		bar(job, v, REJECTS, "lists a node that is not in partition %s",
		    v->partition->name);
}

void apply_bounds(struct job *job, const struct component *c, struct variant *v)
{
	const struct rc_request *request = &c->request;
	bool takes_most =
		!rc_has(request, RC_USE_MIN_NODES) &&
		(rc_has(request, RC_MAX_NODES) || (rc_has(request, RC_SPREAD) && v->tasks));

	check_access(job, c, v);
	check_listed(job, c, v);
	check_size(job, v);
	check_nodes(job, v);
	check_time(job, c, v);
	v->wanted_nodes = takes_most ? v->max_nodes : v->min_nodes;
}
