#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # helper.bash sets out and err; the stand-ins expand their own words
# rc-snapshot, on commands that replay a recorded cluster.  tests/live has it on real ones.
load ../../helper

UNI=$ROOT/tests/data/jobs/uni

# The call whose words match $BROKEN runs $FAULT in its place.
replay() {
	mkdir -p bin site && cp "$UNI"/*.txt site
	printf '%s\n' 'JOBID|STATE|PARTITION|CPUS|HET_JOB_ID|ARRAY_TASK_ID' '1|RUNNING|cpu|4|N/A|N/A' \
		'2|PENDING|cpu|2|N/A|1-9:2%3' '4|PENDING|gpu|8|4|N/A' '5|PENDING|gpu|8|4|N/A' >site/jobs.txt
	cat >bin/scontrol <<-'END'
		#!/bin/sh
		call="${0##*/} $*"
		echo "$call$SQUEUE_USERS$SLURM_TIME_FORMAT" >>calls
		case $call in
		${BROKEN:-none}) eval "$FAULT"; exit ;;
		*assoc_mgr*) sed -n '1p; /^QOS Records/,$p' site/assoc_mgr.txt ;;
		scontrol*) cat "site/$3.txt" ;;
		*LimitFactor) printf 'Name|LimitFactor\nlong|2.0\n' ;;
		*DefaultAccount*) printf 'User|Def Acct\nalice|physics\n' ;;
		sacctmgr*) cat "site/sacctmgr-$3.txt" ;;
		squeue*) cat site/jobs.txt ;;
		getent*) echo alice:x:61001:bob ;;
		condor_status\ -long*) printf '%s\n' 'Name = "slot1@a"' 'Machine = "a"' 'State = "Unclaimed"' 'Cpus = 4' 'Memory = 100' '' ;;
		condor_q*) echo All queues are empty ;;
		esac
	END
	chmod +x bin/scontrol
	for command in sacctmgr squeue getent condor_status condor_q; do ln -s scontrol "bin/$command"; done
	PATH=$PWD/bin:$PATH
}

@test "the record has every part, whatever the caller's habits" {
	replay
	SQUEUE_USERS=habit SLURM_TIME_FORMAT=habit gives '' rc-snapshot slurm c.json
	lacks "$(<calls)" habit
	same "$(grep getent calls)" 'getent -- group alice'
	same "$(jq -r 'keys | join(" ")' c.json)" 'associations busy cluster config date groups jobs licenses nodes partitions qos reservations topologies'
	same_json "$(jq .jobs c.json)" '[{"partitions":["cpu"],"state":"running","count":1,"cpus":4},
		{"partitions":["cpu"],"state":"waiting","count":5,"cpus":10},{"partitions":["gpu"],"state":"waiting","count":1,"cpus":16}]'
	gives "$(<c.json)" rc-snapshot slurm -
	RC_CLUSTER=default.json gives '' rc-snapshot slurm
	cmp c.json default.json
}

@test "when any call fails, the file stays as it was" {
	replay
	mkdir etc && echo good >etc/c.json
	rc-snapshot slurm - >/dev/null
	mapfile -t all <calls
	((${#all[@]} >= 13))
	for call in "${all[@]}"; do
		BROKEN=$call FAULT='echo Socket timed out >&2; exit 1' rejects ': Socket timed out' rc-snapshot slurm etc/c.json
	done
	export BROKEN='scontrol*nodes'
	FAULT=: rejects 'scontrol -aF show nodes: the answer is empty' rc-snapshot slurm etc/c.json
	FAULT='head -c 3000 site/nodes.txt' rejects 'cut off' rc-snapshot slurm etc/c.json
	FAULT='sed /^NodeName=g01/,\$d site/nodes.txt' rejects 'which the input lacks' rc-snapshot slurm etc/c.json
	FAULT='echo nonsense' rejects 'show nodes: holds no output of scontrol' rc-snapshot slurm etc/c.json
	FAULT='kill -9 $$' rejects 'signal 9' rc-snapshot slurm etc/c.json
	BROKEN='*config' FAULT='exec sleep 600' rejects 'did not answer in time' rc-snapshot --timeout=1s slurm etc/c.json
	same "$(ls etc) $(<etc/c.json)" 'c.json good'
}

@test "the file keeps its mode and its link, and only a file is replaced" {
	replay
	(umask 022 && rc-snapshot slurm new.json)
	same "$(stat -c %a new.json)" 644
	echo old >real.json && chmod 640 real.json && ln -s real.json link.json && ln real.json reader.json
	gives '' rc-snapshot slurm link.json
	same "$(stat -c %a real.json) $(readlink link.json) $(<reader.json)" '640 real.json old'
	cmp real.json new.json
	mkfifo pipe
	rejects 'not a regular file' rc-snapshot slurm pipe
	rejects 'No such file' rc-snapshot slurm missing/c.json
	rejects 'give slurm or condor' rc-snapshot c.json
	rejects 'need a file' rc-snapshot --user=alice slurm
}

@test "what the site keeps private is not given away" {
	replay
	sed -i "s/^PrivateData .*/PrivateData = jobs,reservations,users/; s/^SlurmUser .*/SlurmUser = me($EUID)/" site/config.txt
	same "$(rc-snapshot slurm - | jq -c 'map_values(1) | [.associations, .reservations, .jobs]')" '[null,null,1]'
	same "$(rc-snapshot --private slurm - | jq -c 'map_values(1) | [.associations, .reservations, .jobs]')" '[1,1,1]'
}

@test "an idle pool is recorded, and one that is seen in part is not" {
	replay
	gives '' rc-snapshot condor pool.json
	same "$(jq -c '[.jobs, .nodes[0].cpus, (.date | length)]' pool.json)" '[[],4,19]'
	gives 4 rc-rank --eval=Cpus pool.ads
	cksum pool.* >before
	BROKEN='condor_q*' FAULT='echo "-- Failed to fetch ads from: b" >&2' rejects 'Failed to fetch' rc-snapshot condor pool.json
	BROKEN='condor_status -long*' FAULT=: rejects 'knows no machine' rc-snapshot condor pool.json
	BROKEN='*-schedd*' FAULT='exit 1' rejects 'exit status 1' rc-snapshot condor pool.json
	same "$(cksum pool.*)" "$(<before)"
}

@test "a machine that has left the pool is kept for a week, as absent" {
	replay
	machine() {
		printf '%s\n' "Name = \"slot1@$1\"" "Machine = \"$1\"" "LastHeardFrom = $((EPOCHSECONDS - $2 * 3600))" ''
	}
	{ machine a 1 && machine down $((7 * 24 - 1)) && machine gone $((7 * 24 + 1)); } >pool.ads
	for _ in once again; do
		gives '' rc-snapshot condor pool.json
		gives $'"a"\n"down"' rc-rank --eval=Machine pool.ads
		same "$(grep -A3 'slot1@down' pool.ads | tail -n 1) $(grep -c Absent pool.ads)" 'Absent = true 1'
		same "$(jq -r '.nodes[].names' pool.json)" a
	done
	rejects 'give --slots' rc-snapshot condor pool.ads
}
