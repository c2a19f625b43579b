/* What to ask HTCondor. */
#include <time.h>

#include "core/text.h"
#include "rc-snapshot/snapshot.h"
#include "record/cluster_values.h"

/* A partitionable slot accounts for its dynamic ones, which are most of a busy pool's ads. */
const char *condor_slots(struct snapshot *s)
{
	struct rc_list command =
		command_of(s, "condor_status -long -constraint DynamicSlot=!=true");
	struct rc_answer answer = ask(s, command, 0);

	if (!*rc_skip_spaces(answer.text))
		give_up(s, command, answer.said, "the collector knows no machine");
	return answer.text;
}

/*
 * Machines that may come back, whether the collector can know them all yet, and whether jobs flock.
 */
const char *condor_listing(struct snapshot *s, const char *slots)
{
	static const char *const queries[] = {
		"condor_status -absent -long",
		/* Its first ad of itself lacks the attribute, and that is when it matters. */
		("condor_status -collector -format MyType=\"Collector\"\nDaemonStartTime=%d\n\n "
		 "DaemonStartTime?:(StatsLastUpdateTime-StatsLifetime)"),
		"condor_status -schedd -long -attributes MyType,Name,TotalFlockedJobs",
	};
	struct rc_buf listing = { 0 };

	for (size_t i = 0; i < RC_LENGTH(queries); i++)
		rc_put(&listing, ask(s, command_of(s, queries[i]), 0).text);
	rc_put(&listing, slots);
	return rc_buf_keep(s->arena, &listing);
}

/* Numbers alone, as a job's owner can put any text into an attribute. */
static void gather_jobs(struct snapshot *s)
{
	static const char *const columns[][2] = {
		{ "\nClusterId = %d\n", "ClusterId" },
		{ "ProcId = %d\n", "ProcId" },
		{ "JobStatus = %d\n", "JobStatus" },
		{ "JobUniverse = %d\n", "JobUniverse" },
		{ "MaxHosts = %d\n", "MaxHosts" },
		{ "RequestCpus = %d\n",
		  "regexp(\"^[0-9]{1,9}$\", unparse(RequestCpus)) ? RequestCpus : undefined" },
	};
	struct rc_list command = command_of(s, "condor_q -global -allusers");

	for (size_t i = 0; i < RC_LENGTH(columns); i++) {
		add_word(s, &command, "-format");
		add_word(s, &command, columns[i][0]);
		add_word(s, &command, columns[i][1]);
	}

	/* Its status is that of the last schedd, whatever became of the others. */
	struct rc_answer answer = ask(s, command, 0);
	const char *failure = strstr(answer.said, "Failed to fetch");
	if (failure)
		give_up(s, command, failure, "");
	keep(s, command, strstr(answer.text, "ClusterId") ? answer.text : "[]\n");
}

const char *condor_record(struct snapshot *s, const char *slots)
{
	struct rc_buf dated = { 0 };
	time_t now = time(NULL);

	keep(s, command_of(s, "condor_status -long"), slots);
	gather_jobs(s);

	const char *record = make_record(s, "condor-status");
	if (s->failed)
		return record;
	rc_put_bytes(&dated, record, strlen(record) - strlen("}\n"));
	rc_put(&dated, ",\"date\":\"");
	rc_put_date(&dated, now + localtime(&now)->tm_gmtoff);
	rc_put(&dated, "\"}\n");
	return rc_buf_keep(s->arena, &dated);
}
