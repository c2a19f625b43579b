/* rc-glue: publish a cluster's queues in GLUE 2, and ask others' which of them takes a job. */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "core/text.h"
#include "core/units.h"
#include "filter/command.h"
#include "profile.h"
#include "rc-glue/publish/publish.h"
#include "rc-glue/query/query.h"

enum { NOT_GIVEN = -1, LDIF, XML, JSON, TABLE };

static struct publisher wanted;
static struct {
	const char *base_dn, *request, *vo;
	int format;
	bool query;
} given = { .format = NOT_GIVEN };

static const struct rc_option options[] = {
	{ "site", "NAME", "publish the cluster record for this site", .text = &wanted.site },
	{ "service-id", "URI", "the service's ID, from which the others derive",
	  .text = &wanted.service_id },
	{ "service-type", "NAME", "the kind of service in front of the cluster (CE)",
	  .text = &wanted.service_type },
	{ "base-dn", "DN", "publish under this entry of an existing tree", .text = &given.base_dn },
	{ "rule", "[QUEUE=]RULE", "who may use the queues, as in VO:atlas",
	  .texts = &wanted.rules },
	{ "endpoint", "[INTERFACE=]URL", "where jobs are submitted", .texts = &wanted.endpoints },
	{ "omit", "QUEUE", "publish no share for this partition", .texts = &wanted.omitted },
	{ "no-own-rules", NULL, "promise that no plug-in, policy or START keeps a job out",
	  .flag = &wanted.no_own_rules },
	{ "query", NULL, "read published LDIF or JSON, and show its shares", .flag = &given.query },
	{ "request", "FILE", "say which shares accept this job", .text = &given.request },
	{ "vo", "NAME", "the virtual organization of the job's owner", .text = &given.vo },
	{ "format", "ldif|xml|json|table", "of the output (ldif; for a query, table)",
	  .choice = &given.format },
	{ NULL },
};

static bool is_uri(const char *text)
{
	for (const char *escape = text; (escape = strchr(escape, '%')); escape++)
		if (strspn(escape + 1, RC_DIGITS "ABCDEFabcdef") < 2)
			return false;
	return (!strchr(text, ':') ||
		(strchr(RC_LETTERS, *text) &&
		 strchr(":/", text[strspn(text, RC_LETTERS RC_DIGITS "+-.")]))) &&
	       !text[strspn(text, RC_LETTERS RC_DIGITS "-._~:/?@!$&'()*+,;=%")];
}

static bool is_rule(const char *text)
{
	return *text != '=' && !strchr("=:", text[strlen(text) - 1]);
}

static bool is_endpoint(const char *text)
{
	size_t len = name_length(text);
	const char *url = text + len + (len > 0);

	return strchr(url, ':') && is_uri(url);
}

static const char *misuse(void)
{
	if (!given.query && !wanted.site)
		return "either --site or --query is needed";
	if (given.query && wanted.site)
		return "--site and --query exclude each other";
	if (given.query &&
	    (wanted.service_id || wanted.service_type || given.base_dn || wanted.rules.len ||
	     wanted.endpoints.len || wanted.omitted.len || wanted.no_own_rules))
		return "--service-id, --service-type, --base-dn, --rule, --endpoint, --omit and --no-own-rules are for --site";
	if (given.query && (given.format == LDIF || given.format == XML))
		return "--query writes a table or JSON";
	if (given.query)
		return NULL;
	if (given.request || given.vo || given.format == TABLE)
		return "--request, --vo and --format=table are for --query";
	if (!*rc_skip_spaces(wanted.site))
		return "--site needs a name";
	if (wanted.service_id && !is_uri(wanted.service_id))
		return "--service-id needs a URI, such as urn:example:ce01";
	for (size_t i = 0; i < wanted.rules.len; i++)
		if (!is_rule(wanted.rules.items[i].text))
			return "--rule needs a rule, such as VO:atlas";
	for (size_t i = 0; i < wanted.endpoints.len; i++)
		if (!is_endpoint(wanted.endpoints.items[i].text))
			return "--endpoint needs a URL, such as https://ce.example.org:443/arex";
	return given.base_dn && !strchr(given.base_dn, '=') ? "--base-dn needs a DN, such as o=glue"
							    : NULL;
}

static bool tell_time(int64_t *now, struct rc_error *err)
{
	static const int64_t year_10000 = 253402300800;
	const char *fixed = getenv("SOURCE_DATE_EPOCH");

	*now = time(NULL);
	return !fixed || !*fixed || (rc_parse_count(fixed, now, err) && *now < year_10000) ||
	       rc_fail_in(err, "SOURCE_DATE_EPOCH", RC_QUOTED " is not a time in seconds", fixed);
}

static const char *time_text(struct rc_arena *arena, time_t seconds)
{
	char text[64];

	return rc_copy(arena, text, strftime(text, sizeof text, TIME_FORMAT, gmtime(&seconds)));
}

/* The record's date is on the cluster's wall clock, which is taken to be this machine's. */
static const char *date_of(struct rc_arena *arena, const struct rc_cluster *cluster)
{
	if (cluster->date <= 0)
		return NULL;

	struct tm clock = *gmtime(&(time_t){ cluster->date });
	clock.tm_isdst = -1;
	return time_text(arena, mktime(&clock));
}

/* The operands, or else the site's record of its cluster, or else that of its pool. */
static struct rc_list record_files(struct rc_run *run, struct rc_list operands,
				   const struct rc_profile *profile)
{
	struct rc_list files = rc_or_site_file(run, operands, RC_CLUSTER_FILE);

	if (!files.len && rc_or_site_file(run, operands, RC_POOL_FILE).len)
		rc_list_add(&run->lasting, &files, rc_site_file(profile, RC_POOL_FILE), 0);
	return files;
}

static void warn_of_bare_rules(struct rc_run *run)
{
	for (size_t i = 0; i < wanted.rules.len; i++) {
		const char *text = wanted.rules.items[i].text;
		size_t len = name_length(text);
		const char *rule = text + len + (len > 0),
			   *denied = rc_after_any_case(rule, "DENY:");

		rule = denied ? denied : rule;
		if (!strchr(rule, ':') && rc_choice("ALL|NONE", rule) < 0)
			rc_warn(run, (struct rc_place){ 0 }, "--rule",
				RC_QUOTED " does not say what it names (for a VO, write VO:%.80s)",
				rule, rule);
	}
}

static void publish(struct rc_run *run, struct rc_list files, time_t now)
{
	static void (*const writers[])(struct rc_buf *, const struct document *,
				       const struct rendering *) = { write_ldif, write_xml,
								     write_json };
	struct rc_profile profile = rc_load_profile(run);
	struct publisher publisher = wanted;
	struct rc_cluster_index view = { 0 };
	struct rc_error err;

	if (run->stopped)
		return;
	warn_of_bare_rules(run);
	rc_load_cluster(run, record_files(run, files, &profile), &view);
	if (!run->stopped)
		rc_take_all(view.shelf);
	publisher.has_policy = rc_site_file(&profile, RC_POLICY_FILE);
	publisher.measured = date_of(&run->lasting, &view.cluster);
	if (!run->stopped && !describe_cluster(&publisher, &view, &err))
		rc_report(run, RC_BAD_INPUT, &err);
	if (!run->stopped)
		writers[given.format == NOT_GIVEN ? LDIF : given.format](
			&run->out, &publisher.document,
			&(struct rendering){ time_text(&run->lasting, now), given.base_dn });
	rc_arena_free(&publisher.document.arena);
	rc_unload_cluster(&view);
}

static void work(struct rc_run *run, const struct rc_operands *operands)
{
	const char *mistake = misuse();
	struct rc_error err;
	int64_t now;

	if (mistake)
		rc_misuse(run, "%s", mistake);
	else if (!tell_time(&now, &err))
		rc_report(run, RC_BAD_INPUT, &err);
	else if (given.query)
		query(run, operands->words,
		      &(struct question){ given.request, given.vo, now, given.format == JSON });
	else
		publish(run, operands->words, now);
}

int main(int argc, char *argv[])
{
	static const struct rc_command command = {
		"rc-glue",
		"--site=NAME [OPTION...] [CLUSTER]\n--query [--request=FILE] [--vo=NAME] [--format=table|json] [FILE...]",
		"Publish a cluster record in GLUE 2, or say which published queues take a job.",
		options,
		work,
	};

	return rc_main(&command, argc, argv, STDOUT_FILENO, STDERR_FILENO);
}
