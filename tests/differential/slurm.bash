# shellcheck shell=bash disable=SC2034,SC2154 # variables are shared with common.bash and the programs
# Seeing what a real Slurm does with one job on the idle cluster.
#
# The job's script ends at once, and Slurm still shows what it had, so nothing has to be killed.
# Waiting is done by reading the controller's log, which costs neither a process nor a request.

readonly heading=$'id\tuser\toutcome\ttest_only\tdetail\tallocated\targs'
readonly scratch=/run/lab/work

# A job that starts needs at most three backfill cycles, or more if it has a burst buffer.
readonly cycles=5 buffer_cycles=20

# enter_lab DIR ARGUMENT...: runs this program again on DIR's cluster, unless it is in a lab.
enter_lab() {
	[[ ${SLURM_CONF:-} != /run/lab/* ]] || return 0
	LAB_ROOT=$(root_for "$1") LAB_SPEED=${LAB_SPEED:-40} \
		exec "$here/../live/lab/slurm-lab" "$1" "$0" "${@:2}"
}

# dump DIR: what an ordinary user can learn of the cluster.
dump() {
	local part
	for part in config nodes partitions licenses burst assoc_mgr reservations topology; do
		lab-as alice scontrol -a show $part >"$1/$part.txt"
	done
	# "show topology" has only the default one.
	[[ ! -f ${SLURM_CONF%/*}/topology.yaml ]] || lab-as alice scontrol show topoconf >"$1/topoconf.txt"
	getent group >"$1/groups.txt"
	getent passwd >"$1/users.txt"
	grep -q '^AccountingStorageType.*slurmdbd' "$1/config.txt" || return 0
	lab-as alice sacctmgr -P show qos >"$1/sacctmgr-qos.txt"
	lab-as alice sacctmgr -P show qos format=Name,LimitFactor >"$1/sacctmgr-factors.txt"
	lab-as alice sacctmgr -P show assoc >"$1/sacctmgr-assoc.txt"
}

# watch_controller: call once, after dump and before observe.
watch_controller() {
	printf '#!/bin/sh\n' >"$scratch/job"
	scontrol setdebug verbose
	scontrol setdebugflags +backfill
	exec {log}</run/lab/log/slurmctld.log {never}<> <(:)
	some_partition=$(sinfo --all --noheader --format=%R | sed -n 1p)
	budgeted_accounts='' budgeted_qos=''
	grep -q '^AccountingStorageType=.*slurmdbd' "$SLURM_CONF" || return 0
	budgeted_accounts=$(budgeted assoc Account)
	budgeted_qos=$(budgeted qos Name)
}

# budgeted TABLE COLUMN: the names of those whose past usage counts against a limit.
budgeted() {
	sacctmgr -nP show "$1" format="$2",GrpTRESMins,GrpWall | sed '/||$/d; s/|.*//' | paste -sd ,
}

forget_usage() {
	[[ -z $budgeted_accounts ]] || sacctmgr -Qi modify account "$budgeted_accounts" set RawUsage=0 >/dev/null
	[[ -z $budgeted_qos ]] || sacctmgr -Qi modify qos "$budgeted_qos" set RawUsage=0 >/dev/null
}

nap() {
	read -rt 0.01 -u "$never" || true
}

# await JOB CYCLES: returns when the job's script has run, or with 1 after that many backfill cycles.
await() {
	local left=$2 line='' piece naps=0 deadline=$((SECONDS + 120))
	while ((left > 0)); do
		if IFS= read -r -u "$log" piece; then
			line+=$piece
			[[ $line != *"_job_complete: JobId=$1"[\ _+]* ]] || return 0
			[[ $line != *backfill*': beginning' ]] || left=$((left - 1)) naps=0
			line=''
			continue
		fi
		line+=$piece
		((SECONDS < deadline)) || die "the controller has stopped scheduling"
		# Backfill rests while nothing changes.
		((++naps % 8)) || scontrol update PartitionName="$some_partition" Hidden=NO
		nap
	done
	return 1
}

# drain USER: returns when the cluster is idle again.
drain() {
	local states deadline=$((SECONDS + 120))
	while :; do
		states=$(squeue --all --noheader --format=%t)
		[[ -n $states ]] || break
		((SECONDS < deadline)) || die "the queue does not empty: $(squeue --all)"
		[[ $states != *[PRF]* ]] || scancel --user="$1"
		nap
	done
}

# look JOB: sets "outcome", "detail" and "allocated" from the job's components, or an array's first
# task.  A job that is between the two outcomes is "busy".
look() {
	local rows state nodes tres reason task
	rows=$(squeue --all --noheader --states=all --jobs="$1" --sort=i \
		--Format='StateCompact:|,NodeList:|,tres-alloc:|,Reason:|,ArrayTaskID:')
	outcome='' detail='' allocated=''
	while IFS='|' read -r state nodes tres reason task; do
		if [[ $state == PD && $reason != BurstBufferStageIn ]]; then
			outcome+=stuck, detail+=" : $reason"
		elif [[ $state == @(CD|CA) && -n $nodes ]]; then
			outcome+=started, detail+=" : $nodes" allocated+=" : $tres"
		elif [[ $state == @(F|CA|DL) && -z $nodes ]]; then
			outcome+=stuck, detail+=" : $reason"
		else
			outcome+=busy,
		fi
		[[ $task == N/A ]] || break
	done <<<"$rows"
	detail=${detail# : } allocated=${allocated# : }
	case $outcome in
	+(started,) | +(stuck,)) outcome=${outcome%%,*} ;;
	*) outcome=busy ;;
	esac
}

# follow JOB USER CYCLES: sets "outcome", "detail" and "allocated" for a job that was accepted.
follow() {
	local drained='' deadline=$((SECONDS + 120))
	while :; do
		if await "$1" "$3"; then
			drain "$2"
			drained=yes
		fi
		look "$1"
		[[ $outcome == busy ]] || break
		((SECONDS < deadline)) || die "job $1 neither starts nor waits: $(squeue -t all -j "$1")"
	done
	[[ $outcome == started ]] || scancel --user="$2"
	[[ $outcome == started && $drained ]] || drain "$2"
	[[ $outcome == stuck ]] || forget_usage
}

# Sets "detail" to sbatch's errors on one line.
explain_rejection() {
	local line
	detail=''
	while IFS= read -r line; do
		[[ $line != *@(error|fatal):* ]] || detail+="; ${line##*@(error|fatal|submission failed): }"
	done <"$scratch/errors"
	[[ -n $detail ]] || read -r detail <"$scratch/errors" || true
	detail=${detail#; } detail=${detail//$'\t'/ }
}

# check_answered STATUS LINE: a job can crash the controller, and sbatch then retries for very long.
check_answered() {
	(($1 != 124)) || die "the controller does not answer after: $2"
}

# observe ID USER LINE: prints the job's row of cases.tsv.
observe() {
	local user=$2 words job test_only=pass outcome detail allocated='' patience=$cycles
	# A job gives up on --switches after five minutes, which is too long to wait here.
	local sbatch=(env -C "$scratch" timeout 120 lab-as "$user" env SBATCH_WAIT4SWITCH=0:01 sbatch --parsable --output=/dev/null)
	split "$3"
	[[ $3 != *--bb* ]] || patience=$buffer_cycles
	"${sbatch[@]}" --test-only "${words[@]}" "$scratch/job" &>/dev/null ||
		{ check_answered $? "$3" && test_only=fail; }
	if job=$("${sbatch[@]}" "${words[@]}" "$scratch/job" 2>"$scratch/errors"); then
		# Cycles that began before the job came do not count.
		skip_to "$job"
		follow "$job" "$user" "$patience"
	else
		check_answered $? "$3"
		outcome=rejected
		explain_rejection
		# Slurm 26.05 can keep a component of a job that it rejects.
		if [[ " $3 " == *' : '* ]]; then
			drain "$user"
			forget_usage
		fi
	fi
	printf '%s\t%s\t%s\t%s\t%s\t%s\t%s\n' "$1" "$user" "$outcome" "$test_only" "$detail" "$allocated" "$3"
}

# skip_to JOB: skips the log up to the job's submission.
skip_to() {
	local line
	while IFS= read -r -u "$log" line; do
		[[ $line != *_slurm_rpc_submit_batch*"JobId=$1"?([!0-9]*) ]] || break
	done
}
