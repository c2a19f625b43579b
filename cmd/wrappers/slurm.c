/* Judging a job for Slurm: by the saved record, and where that looks bad, by the cluster itself. */
#include <stdlib.h>
#include <unistd.h>

#include "core/text.h"
#include "filter/action.h"
#include "wrappers/verdict.h"

static struct verdict judge(struct wrapper *w, const char *option, const char *path,
			    const char *request)
{
	struct rc_list command = ours(w, "rc-check-hetjob --format=json --memory=auto");

	add(w, &command, option);
	add(w, &command, rc_format(w->arena, "--cluster=%s", path));
	if (w->user)
		add(w, &command, rc_format(w->arena, "--user=%s", w->user));
	return verdict_of(w, command, request);
}

struct verdict saved_verdict(struct wrapper *w, const char *request)
{
	const char *path = rc_site_file(&w->site, RC_CLUSTER_FILE);

	return path ? judge(w, "--no-suggest", path, request) : (struct verdict){ STARTS };
}

/* The record says nothing of the hardware and the defaults of a cluster that the job names. */
struct verdict first_verdict(struct wrapper *w, const char *request, struct ruling *ruling)
{
	bool is_local = !strstr(request, "\"clusters\":");
	struct site_rules rules = begin_site_rules(
		w, request, is_local ? rc_site_file(&w->site, RC_CLUSTER_FILE) : NULL);
	struct verdict verdict = saved_verdict(w, request);

	*ruling = apply_site_rules(w, rules);
	return verdict;
}

/* The user can follow advice only about their own options, not about those that the rules added. */
struct verdict full_verdict(struct wrapper *w, const char *path, const char *request)
{
	struct verdict verdict = judge(w, "--fix", path, request);

	if (verdict.fate != IMPOSSIBLE || !w->asked)
		return verdict;

	struct verdict own = judge(w, "--fix", path, w->asked);
	return own.fate == IMPOSSIBLE && own.rejected == verdict.rejected ? own : verdict;
}

/* Within a string, its quotes would have backslashes. */
bool is_heterogeneous(const char *request)
{
	return strstr(request, "\"components\":[");
}

/* An ordinary job that waits keeps no node idle, and starts when its wait is over. */
bool is_stuck(const struct verdict *verdict, const char *request)
{
	return !verdict->rejected &&
	       (verdict->fate > WAITS || (verdict->fate == WAITS && is_heterogeneous(request)));
}

static bool has_our_hook(struct wrapper *w)
{
	const char *conf = getenv("SLURM_CONF"), *slash = conf ? strrchr(conf, '/') : NULL;
	const char *folder = slash ? rc_copy(w->arena, conf, (size_t)(slash - conf)) : "/etc/slurm";

	return have_same_content(
		rc_format(w->arena, "%s/cli_filter.lua", folder),
		rc_format(w->arena, "%s.lua", rc_companion(w->arena, "cli_filter")));
}

struct reading {
	struct wrapper *w;
	struct cluster *cluster;
};

static bool take_record(const struct rc_json_record *json, void *data, struct rc_error *err)
{
	const struct reading *r = data;
	jv config = rc_json_get(json->object, "config"),
	   filters = rc_json_get(config, "cli_filter");

	(void)err;
	r->cluster->submit_plugins = rc_json_length(rc_json_get(config, "job_submit")) > 0;
	r->cluster->client_plugins =
		rc_json_length(filters) > (rc_json_length(filters) && has_our_hook(r->w));
	return true;
}

bool ask_cluster(struct wrapper *w, struct cluster *cluster)
{
	const char *user = w->user ? w->user : rc_caller();
	struct rc_list command = ours(w, "rc-snapshot slurm -");

	add(w, &command, rc_format(w->arena, "--user=%s", user ? user : ""));

	const char *text = output_of(w, command, NULL);
	if (!text || !each_record(w, text, take_record, &(struct reading){ w, cluster }))
		return false;
	if (w->site.wrappers.plugins == RC_PLUGINS_CHECK)
		cluster->submit_plugins = cluster->client_plugins = false;
	cluster->path = lend(w, text);
	return true;
}
