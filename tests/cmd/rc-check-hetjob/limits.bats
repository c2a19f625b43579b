#!/usr/bin/env bats
# Limits, billing, arrays, licenses and burst buffers.  data/limits has one site on two releases of
# Slurm, as tests/differential/record left it.
load ../../helper

LIMITS=$ROOT/tests/data/limits

# site RELEASE [JQ]: writes its record, perhaps edited, to cluster.json.
site() {
	rc-parse "$LIMITS/$1"/*.txt | jq -c "${2:-.}" >cluster.json
}

# judged 'SBATCH ARGUMENTS' [USER]: the verdict, "!" if Slurm rejects the job, and the reasons.
judged() {
	eval "args $1" | or_no rc-check-hetjob --cluster=cluster.json --user="${2:-alice}" --format=json |
		jq -r '.verdict + (if .rejected then "!" else "" end) + ": " + (.reasons | join("; "))'
}

# spend QOS MINUTES: a jq program by which so much of the QOS's budget is gone.
spend() {
	echo "(.qos[] | select(.name == \"$1\")).spent.cpu = $2"
}

# disagreements RELEASE USER: the cases whose outcome or billing is not Slurm's.
disagreements() {
	local words
	awk -F '\t' -v user="$2" '$2 == user' "$LIMITS/$1/cases.tsv" >cases
	cut -f 7 cases | while IFS= read -r words; do eval "args $words"; done >requests
	or_no rc-check-hetjob --cluster=cluster.json --user="$2" --format=json <requests >verdicts
	same "$(wc -l <verdicts)" "$(wc -l <cases)"
	jq -r '[if .rejected then "rejected"
		else {starts: "started", unknown: "unknown"}[.verdict] // "stuck" end,
		(select(.verdict == "starts") | .placement[].allocated.billing)] | join(" ")' verdicts |
		paste cases - | awk -F '\t' '{
			want = $3
			for (i = 1; i <= split($6, given, " : "); i++)
				want = want " " (sub(/.*billing=/, "", given[i]) ? given[i] + 0 : 0)
			if (want != $8)
				print $7
		}'
}

@test "each job starts, sticks or is rejected as on Slurm 24.11, and is billed the same" {
	site 24.11
	for user in alice bob carol; do
		same "$(disagreements 24.11 $user)" ''
	done
}

@test "each job starts, sticks or is rejected as on Slurm 26.05, and is billed the same" {
	site 26.05
	for user in alice bob carol; do
		same "$(disagreements 26.05 $user)" ''
	done
}

@test "a reason has both amounts, the setting, and what is a default" {
	site 24.11
	same "$(judged '-q mins -c6')" 'impossible: the job needs 360 CPU-minutes (by default, under a DefaultTime of 60 minutes), and QOS mins allows 240 CPU-minutes per job (MaxTRESMinsPerJob)'
	same "$(judged '-q cpu8 --exclusive')" 'impossible: the job needs 16 CPUs (on whole nodes), and QOS cpu8 allows 8 CPUs per user (MaxTRESPerUser)'
	holds "$(judged '-q submit -a 1-3')" 'impossible!: the job needs 3 submitted jobs (one for each task of the array)'
	holds "$(judged '-q longwall -p open')" 'needs 1000 minutes (by default, its time is all that MaxWall of QOS longwall allows)'
	holds "$(judged '-q quarter -n20')" 'allows 18 CPUs per job (MaxTRESPerJob, Relative)'
	holds "$(judged '-q twice -n34' bob)" "account science allows 32 CPUs in all (GrpTRES times the QOS's LimitFactor)"
	holds "$(judged '-L sim:2')" 'waits: the job needs 2 of license sim, and reservation held leaves 1 until'
}

@test "a limit that the only possible allocation breaks is proof, and otherwise a stall" {
	site 24.11
	holds "$(judged '-q least -n1')" 'impossible: the job would be given 2 CPUs, and QOS least requires at least 4 CPUs per job'
	holds "$(judged '-p small,batch -c10 -q cpu8')" 'impossible: '
	holds "$(judged '-q cpu8 -N1-4 --ntasks-per-node=4')" 'stalls: the job would be given 16 CPUs'
}

@test "a budget that is spent makes a job wait, unless it never comes back" {
	refill='(.qos[] | select(.name == "budget")).flags = []'
	site 24.11 "$(spend budget 880)"
	same "$(judged '-q budget -c2')" 'starts: ' # 120 of the 120 that are left
	holds "$(judged '-q budget -c2 -t 61')" 'impossible: the job needs 122 CPU-minutes, and QOS budget has 120 CPU-minutes left of 1000'
	site 24.11 "$(spend budget 880) | $refill"
	holds "$(judged '-q budget -c2 -t 61')" 'waits: '
	site 24.11 "$(spend budget 880) | $refill | .config.keeps_usage = true"
	holds "$(judged '-q budget -c2 -t 61')" 'impossible: '
}

@test "without safe, a job starts while anything is left of a budget" {
	site 24.11 "$(spend budget 999) | .config.enforce -= [\"safe\"]"
	same "$(judged '-q budget -c16 -t 600')" 'starts: '
	site 24.11 "$(spend budget 1000) | .config.enforce -= [\"safe\"]"
	holds "$(judged '-q budget -t 1')" 'impossible: '
}

@test "a site's usage is kept only if it neither decays nor is reset" {
	sed 's/^\(PriorityDecayHalfLife *=\).*/\1 00:00:00/' "$LIMITS/24.11/config.txt" >config
	same "$(rc-parse config | jq .config.keeps_usage)" true
	same "$(sed 's/^\(PriorityUsageResetPeriod *=\).*/\1 MONTHLY/' config | rc-parse | jq .config.keeps_usage)" null
}

@test "a relative QOS keeps its percentages, whichever dump comes last" {
	rc-parse "$LIMITS"/24.11/{sacctmgr-qos,assoc_mgr}.txt >cluster.json
	same "$(jq '.qos[] | select(.name == "quarter").per_job.cpu' cluster.json)" 25
}

@test "an array may fill MaxJobCount on 26.05, but not on 24.11" {
	site 24.11 '.config.max_jobs = 4'
	same "$(judged '-a 1-3')" 'starts: '
	holds "$(judged '-a 1-4')" 'impossible!: the job counts as 4 jobs, and the cluster takes 3 (MaxJobCount)'
	site 26.05 '.config.max_jobs = 4'
	same "$(judged '-a 1-4')" 'starts: '
}

@test "what a record lacks is a doubt, and no proof" {
	site 24.11 'del(.config.scheduler_options, .config.max_array_size, .partitions[].billing, .qos[].spent)'
	holds "$(judged '-q bill -c10')" 'unknown: QOS bill has a limit on billing'
	holds "$(judged '-q budget')" 'unknown: QOS budget has GrpTRESMins, and the record does not say how much is spent'
	holds "$(judged '-a 5000')" 'unknown: '
	same "$(judged '-a 1-9')" 'starts: '
}
