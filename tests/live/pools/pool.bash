# shellcheck shell=bash
# For tests that run as root in a pool with a policy.

NEGOTIATOR_LOG=/lab/log/negotiator/NegotiatorLog

clean_up() {
	condor_rm -all >/dev/null 2>&1 || true
}

# submit USER 'LINE;...' [QUEUE]: prints the cluster's number, or fails with the schedd's words.
submit() {
	local reply
	reply=$(printf '%s\n' executable=/bin/true transfer_executable=false "${2//;/$'\n'}" "queue ${3:-}" |
		lab-as "$1" condor_submit -terse -file - 2>&1) || fail "$reply" || return
	grep -oE '^[0-9]+' <<<"$reply"
}

# jobs_are COUNT CONSTRAINT
jobs_are() {
	local count
	count=$(condor_q -allusers -constraint "$2" -af ClusterId | wc -l) && ((count == $1))
}

pool_is_free() {
	jobs_are 0 'JobStatus == 2' && gives '' condor_status -constraint 'DynamicSlot || Cpus < TotalCpus' -af Name 2>/dev/null
}

cycles_reach() {
	(($(grep -c 'Finished Negotiation Cycle' "$NEGOTIATOR_LOG") >= $1))
}

# probe TABLE: for its lines of name, user, submit lines, condor_qedit's words or -, and fate,
# checks that each job is rejected, stays idle, or ran on such a node with so many CPUs and MiB.
probe() {
	local name user lines edit job words
	: >fates
	while IFS=$'\t' read -r name user lines edit _; do
		if ! job=$(submit "$user" "hold=true;leave_in_queue=true;+Probe=\"$name\";$lines" 2>said); then
			holds "$(<said)" 'Failed to commit job submission'
			echo "$name rejected" >>fates
		elif [[ $edit != - ]]; then
			read -ra words <<<"$edit"
			lab-as "$user" condor_qedit "$job" "${words[@]}" >said 2>&1 || holds "$(<said)" immutable
		fi
	done <"$1"
	condor_release -all >/dev/null
	condor_reschedule >/dev/null
	eventually jobs_are 0 "JobStatus < 3 && stringListMember(Probe, \"$(awk -F'\t' '$5 ~ /^ran/ { printf "%s,", $1 }' "$1")\")"
	# The second cycle from here begins with every node free, so what it leaves is idle for good.
	eventually pool_is_free
	eventually cycles_reach $(($(or_no grep -c 'Finished Negotiation Cycle' "$NEGOTIATOR_LOG") + 2))
	condor_q -allusers -constraint 'JobStatus != 3' -af Probe 'JobStatus == 1 && isUndefined(LastMatchTime) ? "idle" :
		JobStatus != 4 ? "matched" : join(" ", "ran", split(LastRemoteHost, "@.")[1], CpusProvisioned, MemoryProvisioned)' |
		sed 's/ node0[12] / regular /; s/ node03 / memory /' >>fates
	diff <(cut -f1,5 --output-delimiter=' ' "$1" | sort) <(sort fates)
	ranks_evaluate
}

ranks_evaluate() {
	try 1 grep 'Failed to evaluate' "$NEGOTIATOR_LOG"
}

has_read() {
	[[ $(condor_config_val "-$1" EDITION 2>&1) == "$2" ]]
}

# reconfigure DAEMON...: has each read the configuration again, and waits until it has.
reconfigure() {
	local daemon edition=$EPOCHREALTIME
	printf '%s\n' "EDITION = \"$edition\"" 'STARTD_ATTRS = $(STARTD_ATTRS) EDITION' >>/lab/files/policy.conf
	for daemon; do
		if [[ $daemon == startd ]]; then
			condor_reconfig -startd -all >/dev/null
			eventually slots_have_read "$edition"
		else
			condor_reconfig "-$daemon" >/dev/null
			eventually has_read "$daemon" "\"$edition\""
		fi
	done
}

slots_have_read() {
	[[ $(condor_status -af EDITION | sort -u) == "$1" ]]
}
