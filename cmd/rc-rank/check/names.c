/* Which attributes a verdict may rest on, and which it did. */
#include <strings.h>

#include "core/text.h"
#include "rc-rank/check/judge.h"

/* A name that ends in "*" is a prefix. */
static const struct {
	enum trait trait;
	const char *names;
} unsettled[] = {
	{ PASSING,
	  "CurrentTime MyCurrentTime LastHeardFrom ClockMin ClockDay KeyboardIdle ConsoleIdle "
	  "LoadAvg CondorLoadAvg TotalLoadAvg TotalCondorLoadAvg CpuBusy* CpuIsBusy VirtualMemory "
	  "State Activity EnteredCurrent* TotalSlots NumDynamicSlots DynamicSlot Child* Recent* "
	  "Mips KFlops JobStarts TotalTime* Draining Offline slot1* slot2* slot3* slot4* slot5* "
	  "slot6* slot7* slot8* slot9*" },
	{ AT_MATCH, "QDate EnteredCurrentStatus ServerTime LastRejMatch* Submitter* Submittor*" },
	{ BY_SCHEDD,
	  "Owner User OsUser GlobalJobId Scheduler ScheddInterval TotalSubmitProcs AuthToken* x509*" },
	{ BY_SUBMIT,
	  "ClusterId ProcId Cmd Args Arguments Iwd In Out Err Environment ImageSize DiskUsage "
	  "ExecutableSize FileSystemDomain CondorVersion CondorPlatform JobPrio JobLeaseDuration "
	  "JobBatchName Acct* AccountingGroup NiceUser InteractiveJob ShouldTransferFiles "
	  "WhenToTransferOutput Transfer* Num* Cumulative* Committed* Remote* MaxJob* "
	  "JobNotification JobSubmit* SubmitVersion CurrentHosts LeaveJobInQueue Exit* OnExit* "
	  "Periodic* Stream* UserLog" },
	{ OF_SCHEDD,
	  "Name Machine MyType MyAddress AddressV1 Authenticat* Autoclusters CollectorHost Condor* "
	  "CurbMatchmaking Daemon* Detected* FileTransfer* JobQueue* Jobs* MaxJobsRunning MaxRunning* "
	  "MonitorSelf* NumJobStartsDelayed NumOwners NumPending* NumUsers PrivateNetworkName "
	  "ResourceRequestsSent Schedd* Shadows* Start* Stats* SubmitAlways* Total* TransferQueue* "
	  "Update* WantResAd Job ClusterId Requirements" },
};

static unsigned traits_of(const char *text)
{
	size_t len = strlen(text);
	unsigned traits = 0;

	for (size_t i = 0; i < RC_LENGTH(unsettled); i++)
		for (const char *word = unsettled[i].names; *word; word += strspn(word, "* ")) {
			size_t letters = strcspn(word, "* ");

			if ((len == letters || word[letters] == '*') &&
			    strncasecmp(word, text, letters) == 0)
				traits |= unsettled[i].trait;
			word += letters;
		}
	return traits;
}

struct name *name_of(struct check *check, const char *text)
{
	size_t at = check->positions.len;

	if (!rc_map_find(&check->positions, text, &at)) {
		check->names = rc_grow(&check->arena, check->names, at, sizeof *check->names);
		check->names[at] = (struct name){ rc_copy(&check->arena, text, strlen(text)),
						  traits_of(text) };
		rc_map_add(&check->arena, &check->positions, check->names[at].text);
	}
	return &check->names[at];
}

static bool is_unsettled(const struct trial *trial, const struct name *name,
			 const struct node *found)
{
	const struct job *job = trial->job;
	bool missing = !found || (found->kind == LITERAL && found->value.type == UNDEFINED);
	unsigned traits = AT_MATCH;

	if (job->origin != QUEUED)
		traits |= BY_TRANSFORM | (missing ? BY_SCHEDD : 0) | (trial->timed ? 0 : BY_POLICY);
	if (job->origin == SKETCH && missing)
		traits |= BY_SUBMIT;
	if (job->origin == SKETCH && name->stand_in && !missing && found->kind == LITERAL &&
	    is_number(found->value) && as_real(found->value) == (double)name->stand_in)
		return true;
	return name->traits & traits;
}

/* Jobs that agree in all that was ever sought in one get one verdict: they have one shape. */
static void watch_job(struct trial *trial, struct name *name, const struct node *found)
{
	struct check *check = trial->check;

	trial->read.asks |= name->asks;
	if (is_unsettled(trial, name, found))
		trial->read.doubt = name->text;
	else if (name->asks & trial->unsettled)
		trial->read.doubt = trial->unsettled_by;
	if (!(name->traits & (IN_SHAPE | AT_MATCH))) {
		name->traits |= IN_SHAPE;
		rc_list_add(&check->arena, &check->shape, name->text, 0);
	}
}

void watch_trial(void *watcher, const struct ad *ad, const char *text, const struct node *found)
{
	struct trial *trial = watcher;

	/* A third of all names are these two, which no ad has. */
	if (!found && (strcmp(text, "TARGET") == 0 || strcmp(text, "MY") == 0))
		return;

	struct name *name = name_of(trial->check, text);
	if (ad == trial->match.job.ad)
		watch_job(trial, name, found);
	else if (found)
		trial->read.traits |= name->traits;
	if (ad == trial->machine->ad) {
		trial->read.offers |= name->offers;
		trial->read.sought_devices |= (name->traits & DEVICES) != 0;
	}
	if (name->traits & PASSING && (ad != trial->match.job.ad || !found))
		trial->read.passing = name->text;
	if (name->traits & OF_SCHEDD)
		trial->read.of_schedd = name->text;
}

const char *name_meant(const struct check *check, const char *text)
{
	const struct rc_map *published = &check->published;
	struct rc_guess guess = { text };

	/* Whoever asks a pool without any for GPUs did not mean Cpus. */
	if (rc_map_find(published, text, &(size_t){ 0 }) || strcasestr(text, "GPU"))
		return NULL;
	for (size_t i = 0; i < published->capacity; i++)
		if (published->slots[i].text)
			rc_guess_offer(&guess, published->slots[i].text);
	return guess.best;
}
