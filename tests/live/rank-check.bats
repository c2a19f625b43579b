#!/usr/bin/env bats
# lab: condor-lab pools/check
# shellcheck disable=SC2016,SC2154 # the dollars are HTCondor's; helper.bash sets out
# RC_SEED and RC_TRIALS give other submit files, and more of them.
load ../helper
load pools/pool

owner_of() {
	if (($1 % 2)); then echo alice; else echo bob; fi
}

# fill_pool: returns when the collector has heard that every CPU is taken.
fill_pool() {
	submit alice 'executable=/bin/sleep;arguments=600;request_memory=$(m);request_cpus=$(c);request_gpus=$(g);requirements=Machine=="$(n).lab.test"' \
		$'n,c,m,g from (\nn1,16,65536,0\nbig,36,524288,0\ngpu,8,32768,3\nwide,24,29952,0\nstatic,6,1,0\nstatic,6,1,0\n)' >/dev/null
	condor_reschedule >/dev/null
	eventually is_full
}

is_full() {
	[[ $(condor_status -constraint 'State != "Claimed" && Cpus > 0' -af Name) == '' ]]
}

is_free() {
	[[ $(condor_status -constraint 'State != "Unclaimed"' -af Name) == '' ]]
}

wait_cycles() {
	eventually cycles_reach $(($(or_no grep -c 'Finished Negotiation Cycle' "$NEGOTIATOR_LOG") + 3))
}

# settled: no job is left to run.  Those that the negotiator rejects on a free pool are held, since
# HTCondor 25 may not look at the jobs behind many such.
settled() {
	local before after since=$((EPOCHSECONDS + 1))
	is_free && before=$(condor_q -allusers -af JobStatus LastMatchTime) || return
	wait_cycles
	after=$(condor_q -allusers -af JobStatus LastMatchTime) && [[ $before == "$after" ]] && is_free || return
	condor_hold -constraint "JobStatus == 1 && LastRejMatchTime > $since" >/dev/null 2>&1
	jobs_are 0 'JobStatus <= 2'
}

# verdicts SLOTS SUFFIX: a line of JSON for each of the drawn files, in order.
verdicts() {
	local i
	for ((i = 1; i <= trials; i++)); do
		or_no rc-rank --check --job="$i.$2" --user="$(owner_of "$i")" --config=schedd.conf --format=json "$1"
	done
}

# score LABEL VERDICTS: only "unknown" may differ from what the pool did.
score() {
	grep -oP '"verdict":"\K\w+' "$2" | paste fates - | awk -v label="$1" '
		$2 == $3 { right++ } $2 != $3 { print "# " label ": " $1 ".sub: " $3 ", not " $2; wrong += $3 != "unknown" }
		END { print "# " label ": " right + 0 " of " NR " right, " wrong + 0 " wrong"; exit wrong || 2 * right < NR }' >&3
}

# bats test_tags=slow
@test "fresh submit files get the verdict of the pool, idle or full, and each suggestion runs" {
	local trials=${RC_TRIALS:-16} i changes
	chmod a+rx .
	awk -v seed="${RC_SEED:-1}" -v count="$trials" -f "$ROOT/tests/differential/awk/random.awk" -f /lab/files/draw.awk
	condor_config_val -schedd -dump >schedd.conf
	condor_status -long >idle
	fill_pool
	condor_status -long >full
	condor_rm -all >/dev/null
	for ((i = 1; i <= trials; i++)); do
		lab-as "$(owner_of "$i")" condor_submit -dry-run - "$PWD/$i.sub" >"$i.dry" 2>/dev/null
		lab-as "$(owner_of "$i")" condor_submit "$PWD/$i.sub" >/dev/null 2>&1
		rc-parse --from=submit "$i.sub" 2>/dev/null | rc-to-classad --format=ad >"$i.ad" 2>/dev/null
	done
	verdicts idle dry >idle.json
	verdicts full dry >full.json
	verdicts full ad >ours.json
	jq -r '.suggestion // [] | join("\t")' full.json | nl -ba -w1 | while IFS=$'\t' read -r i changes; do
		[[ -z $changes ]] || sed "\$i ${changes//$'\t'/\\n}\\n+Case = -$i" "$i.sub" |
			lab-as "$(owner_of "$i")" condor_submit -file - >/dev/null 2>&1
	done
	eventually settled
	condor_q -allusers -constraint 'Case > 0' -af Case 'JobStatus == 4 ? "starts" : "impossible"' | sort -n >fates
	echo "# $(grep -c starts fates) of $trials ran" >&3
	condor_q -allusers -constraint 'Case > 0' -json | jq 'sort_by(.Case)' >queue
	or_no rc-rank --check --job=queue --format=json full >queue.json
	condor_q -allusers -constraint 'Case < 0' -af Case JobStatus >mended
	echo "# $(grep -c ' 4$' mended) of $(wc -l <mended) suggestions ran" >&3
	[[ -z ${RC_KEEP:-} ]] || cp -r . "$RC_KEEP"
	score 'idle pool' idle.json
	score 'full pool' full.json
	score 'condor_q' queue.json
	score 'rc-to-classad' ours.json
	gives '' awk '$2 != 4' mended
}

# The dedicated scheduler serves its jobs in order, so these cannot be among the drawn ones.
@test "a parallel job needs room for all its slots on the dedicated machines" {
	local job='universe=parallel;request_cpus=6;leave_in_queue=true'
	submit bob "$job;machine_count=2" >/dev/null
	submit bob "$job;machine_count=3" >/dev/null
	condor_q -allusers -constraint 'JobStatus != 3' -long >jobs.ads
	condor_status -long >slots
	try 1 rc-rank --check --job=jobs.ads --format=json slots
	same "$(jq -c '[.verdict, .suggestion]' <<<"$out" | sort | xargs)" '[impossible,[machine_count = 2]] [starts,null]'
	eventually jobs_are 1 'JobUniverse == 11 && JobStatus == 4'
	wait_cycles
	jobs_are 1 'MinHosts == 3 && JobStatus == 1'
}

@test "a job waits for a drained or an offline machine, and flocking proves nothing" {
	printf '%s\n' executable=/bin/true 'request_cpus = $(n)' 'requirements = Machine == "wide.lab.test"' 'queue n in 24, 25' |
		lab-as bob condor_submit -dry-run - -file - >jobs.ads
	condor_status -long -constraint 'Name == "slot1@wide.lab.test"' | sed 's/^Name = .*/Name = "slot1@asleep"\nOffline = true/' >asleep
	condor_drain wide.lab.test >/dev/null
	condor_advertise UPDATE_STARTD_AD asleep >/dev/null
	eventually gives Drained condor_status -constraint 'Name == "slot1@wide.lab.test"' -af State
	for name in slot1@wide.lab.test slot1@asleep; do
		condor_status -long -constraint "Name == \"$name\"" >slots
		try 1 rc-rank --check --job=jobs.ads --format=json slots
		same "$(jq -r .verdict <<<"$out" | xargs)" 'waits impossible'
	done
	_CONDOR_FLOCK_TO=cm.lab.test condor_config_val -dump >flocks.conf
	try 0 rc-rank --check --job=jobs.ads --config=flocks.conf --format=json slots
	same "$(jq -r .verdict <<<"$out" | xargs)" 'unknown unknown'
}

# agrees NAME...: each setting is what condor_config_val makes of etc/condor_config.
agrees() {
	local name
	for name; do
		same "$name: $(or_no rc-rank --param="$name" --config=etc 2>/dev/null)" \
			"$name: $(CONDOR_CONFIG=$PWD/etc/condor_config or_no condor_config_val "$name" 2>/dev/null)"
	done
}

@test "local files and folders are read in HTCondor's order" {
	local file
	mkdir -p etc/{one/sub,two,three}
	for file in one/{10-a,9-b,B,a,.hidden,old~,x.rpmsave,x.dpkg-old,sub/deep} two/0 three/0 first second third head; do
		echo "V = \$(V) $file" >"etc/$file"
	done
	printf '%s\n' 'V = root' 'LOCAL_CONFIG_DIR = $(CONFIG_ROOT)/one, $(CONFIG_ROOT)/none $(CONFIG_ROOT)/two' \
		'LOCAL_CONFIG_FILE = $(CONFIG_ROOT)/first, $(CONFIG_ROOT)/$(HOSTNAME) $(CONFIG_ROOT)/second' >etc/condor_config
	agrees V
	echo 'LOCAL_CONFIG_FILE = $(CONFIG_ROOT)/third $(CONFIG_ROOT)/first' >>etc/first
	agrees V
	echo 'LOCAL_CONFIG_DIR = $(LOCAL_CONFIG_DIR) $(CONFIG_ROOT)/three' >>etc/third
	agrees V
	printf '%s\n' 'LOCAL_CONFIG_DIR_EXCLUDE_REGEXP = ^\d' 'LOCAL_CONFIG_FILE = /absent' 'REQUIRE_LOCAL_CONFIG_FILE = false' >>etc/condor_config
	agrees V
}

@test "every template that HTCondor lists is known, and sets what matching reads" {
	local names=(NEGOTIATOR_{PRE,POST}_JOB_RANK PREEMPTION_{RANK,REQUIREMENTS} NEGOTIATOR_CONSIDER_PREEMPTION CLAIM_WORKLIFE)
	local kind template touching
	mkdir etc
	for kind in ROLE FEATURE POLICY SECURITY; do
		condor_config_val use "$kind" | tail -n +2 | xargs printf "use $kind : %s\n"
	done >all.conf
	gives 60 rc-rank --param=NEGOTIATOR_INTERVAL --config=all.conf
	touching=$(while read -r _ kind _ template; do
		condor_config_val use "$kind:$template" | awk -v use="$kind:$template" '/^\s*(NEGOTIATOR_|PREEMPTION_|CLAIM_)/ && !seen++ { print use }'
	done <all.conf)
	holds "$touching" POLICY:UWCS_DESKTOP
	for template in $touching; do
		echo "$template"
		printf '%s = 7\n' "${names[@]}" >etc/condor_config
		echo "use $template" >>etc/condor_config
		agrees "${names[@]}"
	done
}
