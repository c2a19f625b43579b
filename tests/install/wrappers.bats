#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # stand-ins expand their own words; helper.bash sets out and err
# The wrappers, around commands that show what they were given.  tests/live has the real ones.
load ../helper

HOLD='echo too wide >&2; jq -c ".hold = true"'
STALL=(-N2 : -N1 --gpus=1)

# around COMMAND [CHECK [SETTINGS]]: on ten nodes, of which two have GPUs.  scontrol replays "live".
around() {
	mkdir -p real live
	printf '#!/bin/sh\nprintf "<%%s>" "$@"\ncat\nexit ${STATUS:-0}\n' >"real/$1"
	printf '#!/bin/sh\necho "$*" >>asked\ncat "live/$3"\n' >real/scontrol
	chmod +x real/*
	printf '%s\n' 'Configuration data as of 2026-01-01T12:00:00' 'SLURM_VERSION = 24.11' 'TreeWidth = 16' >live/config
	for n in {1..10}; do
		echo "NodeName=n$n CPUTot=8 RealMemory=32768 Gres=gpu:a100:$((n < 3 ? 2 : 0)) State=IDLE Owner=N/A"
	done >live/nodes
	echo 'PartitionName=p1 Default=YES Nodes=n[1-10] State=UP MaxMemPerNode=UNLIMITED' >live/partitions
	echo 'No reservations in the system' >live/reservations
	echo 'No licenses configured' >live/licenses
	touch live/{burst,topology}
	export PATH=$PWD/real:$PATH RC_CLUSTER=$ROOT/man/examples/cluster.json
	wrap "$@"
	exec </dev/null
}

@test "a healthy job's arguments, stdin and exit status pass through, and the cluster is not asked" {
	around sbatch
	script '#SBATCH -c2'
	gives '<-J><a b><--site=*><job.sh><><-n9>text' sbatch -J 'a b' '--site=*' job.sh '' -n9 <<<text
	gives '<--plugin-flag><job.sh>text' sbatch --plugin-flag job.sh <<<text
	gives '<-a><1-9><-M><other><--wrap=true>' sbatch -a 1-9 -M other --wrap=true
	STATUS=7 try 7 sbatch --wrap=true
	around condor_submit
	echo queue >job.sub
	gives '<-a><x = "a b"><job.sub>text' condor_submit -a 'x = "a b"' job.sub <<<text
	STATUS=7 try 7 condor_submit job.sub
	[[ ! -e asked && ! -s log ]]
}

@test "a job on stdin or in a pipe is both checked and submitted" {
	around sbatch 'tee checked'
	script '#SBATCH -c2'
	gives "<-n3>$(<job.sh)" sbatch -n3 <job.sh
	same "$(<checked)" '{"vcpus":2,"tasks":3}'
	gives "</dev/stdin>$(<job.sh)" sbatch /dev/stdin < <(cat job.sh)
	same "$(<checked)" '{"vcpus":2}'
	printf '#!/bin/sh\ncat "$2"\n' >real/sbatch
	gives "$(<job.sh)" sbatch -n4 <(cat job.sh)
	same "$(<checked)" '{"vcpus":2,"tasks":4}'
	around condor_submit 'tee checked'
	gives $'<-terse>request_cpus = 2\nqueue' condor_submit -terse <<<$'request_cpus = 2\nqueue'
	same "$(<checked)" '{"vcpus":2}'
}

@test "the environment and the open files pass through intact, in a repair too" {
	environment=('BASH_FUNC_module%%=() { :; }' a.b=1 SHELLOPTS=errexit IFS=+ SBATCH_ACCOUNT=lab)
	around sbatch
	printf '#!/bin/sh\nsort -z /proc/$$/environ; ls /proc/self/fd\n' >real/sbatch
	try 0 env "${environment[@]}" real/sbatch
	expected=$out
	gives "$expected" env "${environment[@]}" sbatch --wrap=true
	warns repaired env "${environment[@]}" sbatch "${STALL[@]}" --wrap=true
	same "$out" "$expected"
}

@test "asking for help runs no check, and does not wait for stdin" {
	mkfifo never
	for command in sbatch condor_submit; do
		around "$command" 'exit 1'
		printf '#!/bin/sh\necho usage\n' >"real/$command"
		gives usage timeout 60 "$command" -h <>never
	done
}

@test "a job that never starts is refused only if the live cluster agrees" {
	around sbatch
	try 1 sbatch -N10 : -N1 --wrap=true
	same "$out$err" 'sbatch: the job was refused: components 0 and 1 need 11 nodes of partition p1, which has 10
sbatch: try --nodes=9 in component 0'
	[[ $(<log) == 2???-??-??T??:??:??" sbatch: refused a job of $(id -un): components 0 and 1"* ]]
	echo 'NodeName=n11 CPUTot=8 RealMemory=32768 State=IDLE Owner=N/A' >>live/nodes
	sed -i 's/1-10/1-11/' live/partitions
	gives '<-N10><:><-N1><--wrap=true>' sbatch -N10 : -N1 --wrap=true
	rm live/nodes
	gives '<-N10><:><-N1><--wrap=true>' sbatch -N10 : -N1 --wrap=true
	holds "$(<log)" 'could not check'
}

@test "where Slurm would reject a job it is left to, and is explained if it does" {
	around sbatch
	gives '<-pnew><--wrap=true>' sbatch -pnew --wrap=true
	STATUS=1 try 1 sbatch -pnew --wrap=true
	same "$out $err" '<-pnew><--wrap=true> sbatch: the job names partition new, which the cluster lacks
sbatch: try --partition=p1'
	sed -i 's/=p1/=new/' live/partitions
	STATUS=1 try 1 sbatch -pnew --wrap=true
	same "$err" ''
}

@test "a repair adds options, to components in the script too" {
	around sbatch
	warns 'component 0 now excludes n' sbatch "${STALL[@]}" --wrap=true
	[[ $out == '<-N2><--exclude=n'*'><:><-N1><--gpus=1><--wrap=true><--exclude=>' ]]
	script '#SBATCH -N2' '#SBATCH hetjob' '#SBATCH -N1 --gpus=1'
	warns repaired sbatch -t5 -- job.sh 'a b'
	[[ $out == '<-t5><--exclude=n'*'><:><-t5><--exclude=><--><job.sh><a b>' ]]
	same "$(grep -c 'repaired a job' log)" 2
}

@test "a held job carries the reason, after the user's own comment" {
	around sbatch "$HOLD"
	warns 'the job is held: too wide' sbatch -n1 --wrap=true
	same "$out" '<-n1><--wrap=true><--hold><--comment=held by rc-tools: too wide>'
	script '#SBATCH --comment=mine'
	warns held sbatch -n1 : -n2 job.sh
	same "$out" '<-n1><--hold><--comment=mine; held by rc-tools: too wide><:><-n2><job.sh>'
	around condor_submit "echo 'a \"\$(b)\\' >&2; jq -c '.hold = true'"
	warns held condor_submit <<<queue
	same "$out" "<-append><hold = true><-append><MY.HoldReason = \"held by rc-tools: a '?(b)?\">queue"
}

@test "the policy and the site's check refuse in the command's name, like refusals once" {
	echo '{"classes":[{"name":"all","max":{"vcpus":4}}]}' >policy.json
	for command in sbatch condor_submit; do
		around "$command" 'echo closed today >&2; exit 1'
		try 1 "$command" <<<$'#!/bin/sh\nqueue'
		same "$out$err" "$command: the job was refused: closed today"
		around "$command" "echo '{\"refused\":\"a \\\"no\\\"\"}'"
		refuses 'was refused: a "no"' "$command" <<<$'#!/bin/sh\nqueue'
	done
	around condor_submit
	RC_POLICY=policy.json try 1 condor_submit <<<$'request_cpus = $(Process) + 1\nqueue 5000'
	same "$out$err" 'condor_submit: the job was refused: no class takes the job: all: vcpus 5 is over the limit of 4 (and 4995 more like it)'
}

# Ten nodes of 8 CPUs and 32 GiB, without a default time or memory.
limit_to() {
	echo "{\"classes\":[{\"name\":\"all\",\"max\":$1}]}" >policy.json
	export RC_POLICY=$PWD/policy.json
}

# As a user whom the policy binds, whoever runs the test.
submit() {
	sbatch --uid=bob "$@"
}

@test "what the policy closes is added to the job's line, and said" {
	around sbatch 'tee checked'
	limit_to '{"vcpus":4,"ram":"10GiB","time":"1h"}'
	gives '<--uid=bob><-t5><--mem=1G><--wrap=true>' submit -t5 --mem=1G --wrap=true
	try 0 submit -N 1-3 -n8 --mem=1G -t5 --wrap=true
	same "$out" '<--uid=bob><-n8><--mem=1G><-t5><--wrap=true><--nodes=2><--ntasks-per-node=4>'
	same "$err" "sbatch: warning: the site's rules changed the job: it gets --nodes=2 --ntasks-per-node=4 in place of --nodes=1-3"
	same "$(jq .nodes checked)" 2
	script '#SBATCH -c1' '#SBATCH hetjob' '#SBATCH -c2 -t5'
	warns 'component 0 gets --mem=10240M' submit job.sh x
	same "$out" '<--uid=bob><--mem=10240M><--time=0-01:00:00><:><--uid=bob><--mem=10240M><job.sh><x>'
	warns 'in place of --mem-per-cpu=3414M' submit -Ht5 -c3 --mem-per-cpu 3414 --wrap=true
	same "$out" '<--uid=bob><-Ht5><-c3><--wrap=true><--mem=10240M>'
	gives '<--uid=bob><-Mother><--wrap=true>' submit -Mother --wrap=true
	same "$(grep -c 'changed a job of bob' log)" 3
	around sbatch '' '"mode": "trial", "timeout": 100'
	gives '<--uid=bob><--wrap=true>' submit --wrap=true
	holds "$(<log)" 'would have changed a job of bob: it gets --mem=10240M'
}

@test "a change that no option can make is asked of the user, or left to the compiled policy" {
	around sbatch
	limit_to '{"ram":"10GiB"}'
	script '#SBATCH -c3 --mem-per-cpu=3414'
	refuses 'take it only if it gets --mem=10240M in place of --mem-per-cpu=3414M' submit job.sh
	refuses 'only if component 0 gets --mem=10240M' submit -c1 : --mem-per-cpu=1G --wrap=true
	echo 'JobSubmitPlugins = lua' >>live/config
	gives '<--uid=bob><job.sh>' submit job.sh
	unset RC_POLICY
	around sbatch 'jq "del(.exclusive)"'
	echo 'JobSubmitPlugins = lua' >>live/config
	script '#SBATCH --exclusive'
	refuses 'only if it goes without --exclusive' sbatch job.sh
}

@test "the site's check may change a job, which is then judged as it has become" {
	around sbatch 'jq ".nodes = 10 | del(.exclusive) | .account = \"a b\""'
	warns 'in place of --nodes=11 --exclusive' sbatch -N11 --exclusive --wrap=true
	same "$out" '<--wrap=true><--account=a b><--nodes=10>'
	[[ ! -e asked ]]
	around sbatch 'jq "{components: [., .]}"'
	refuses 'another number of components' sbatch -n1 --wrap=true
	for same in 'jq -S .' 'exit 0' 'echo fine'; do
		around sbatch "$same"
		gives '<-c2><-t5><--wrap=true>' sbatch -c2 -t5 --wrap=true
		around condor_submit "$same"
		gives $'<>request_cpus = 2\nqueue' condor_submit <<<$'request_cpus = 2\nqueue'
	done
	around condor_submit 'jq ".vcpus = 1"'
	warns 'did not pass it as it is' condor_submit <<<$'request_cpus = 2\nqueue'
	holds "$out" '<hold = true>'
}

@test "the advice for a job that the rules have changed is about the user's own options" {
	around sbatch 'jq ".nodes = 11"'
	STATUS=1 try 1 sbatch -n88 --wrap=true
	holds "$err" 'try --ntasks=80'
}

@test "a byte that is not UTF-8 skips no check" {
	around sbatch
	script $'#SBATCH -N10 --comment=caf\xE9' $'# \xE9' '#SBATCH hetjob' '#SBATCH -N1'
	refuses '11 nodes' sbatch job.sh
	refuses '11 nodes' sbatch <job.sh
	refuses '11 nodes' sbatch -J $'\xE9' -N10 : -N1 --wrap=true
	SBATCH_JOB_NAME=$'\xE9' refuses '11 nodes' sbatch -N10 : -N1 --wrap=true
	around condor_submit 'grep -q vcpus.:3 && exit 1'
	printf 'arguments = caf\xE9\nrequest_cpus = 3\nqueue\n' >job.sub
	refuses refused condor_submit job.sub
	refuses refused condor_submit <job.sub
}

@test "a check that fails, blocks or hangs is logged, and the job is submitted in silence" {
	around sbatch
	gives '<--mem=1.5G><--wrap=true>' sbatch --mem=1.5G --wrap=true
	holds "$(<log)" 'could not check'
	RC_POLICY=missing refuses '11 nodes' sbatch -N10 : -N1 --wrap=true
	RC_POLICY=$ROOT/man/examples/policy.json RC_CLUSTER=missing refuses 'over the limit' sbatch -c99 --wrap=true
	around sbatch '' '"timeout": 1'
	mkfifo never
	RC_CLUSTER=never gives '<--wrap=true>' timeout 60 sbatch --wrap=true
	holds "$(<log)" 'did not answer in time'
	around condor_submit 'exec sleep 600' '"timeout": 1'
	gives '<>queue' timeout 60 condor_submit <<<queue
	around condor_submit 'exit 1' '"mode": "enforce", "typo": 1'
	gives '<>queue' condor_submit <<<queue
	holds "$(<log)" 'wrappers.typo: unknown setting'
}

@test "a trial only logs, and off does not even that" {
	around sbatch "$HOLD" '"mode": "trial", "timeout": "2m"'
	gives '<-N10><:><-N1><--wrap=true>' sbatch -N10 : -N1 --wrap=true
	gives '<-N2><:><-N1><--gpus=1><--wrap=true>' sbatch "${STALL[@]}" --wrap=true
	same "$(grep -oP 'would have \K\w+' log | xargs)" 'held refused held repaired'
	around sbatch 'exit 1' '"mode": "off"'
	gives '<-N10><:><-N1><--wrap=true>' sbatch -N10 : -N1 --wrap=true
	[[ ! -s log ]]
}

@test "a user's own wrapper may call the site's, and PATH may name both twice" {
	mkdir own copy
	around sbatch
	printf '#!/bin/sh\n[ "$1" != -h ] || exit 9\nexec %s -h\n' "$PWD/wrappers/sbatch" >own/sbatch
	chmod +x own/sbatch
	cp wrappers/sbatch copy
	PATH=$PWD/own:$PWD/wrappers:$PWD/own:$PWD/copy:$PATH gives '<-h>' sbatch
	ln -s "$(command -v cat)" real
	gives '<-h>' env PATH="$PWD/real:$PWD/wrappers" wrappers/sbatch -h
	try 127 env PATH="$PWD/wrappers:$PWD/copy" sbatch
}

@test "copies of the example wrappers of 0.1.0 still work, under a profile too" {
	around sbatch
	around condor_submit
	rm wrappers/*
	install "$ROOT"/tests/data/wrappers-0.1.0/* wrappers
	export RC_PROFILE=$ROOT/man/examples/profile.json RC_POLICY=$ROOT/man/examples/policy.json
	gives '<-c2><--mem=1G><--wrap=true>' sbatch -c2 --mem=1G --wrap=true
	refuses 'need 11 nodes' sbatch -N10 --mem=1G : -N1 --wrap=true
	warns repaired sbatch --mem=1G "${STALL[@]}" --wrap=true
	holds "$out" '<--exclude=n'
	refuses 'vcpus 11 is over the limit of 10' condor_submit <<<$'request_cpus = 11\nqueue'
	gives $'<>request_cpus = 2\nqueue' condor_submit <<<$'request_cpus = 2\nqueue'
}

@test "--locate counts the command's own words and names the file" {
	script true
	gives 3:job.sh rc-parse --from=sbatch-args --locate -- -n 2 job.sh x
	gives 1:- rc-parse --from=sbatch-args --locate -- -n2
	gives 1: rc-parse --from=sbatch-args --locate -- --wrap=true
	gives 5:job.sub rc-parse --from=submit-args --locate -- -name s job.sub -maxjobs 3
	gives 3: rc-parse --from=submit-args --locate -- executable=x -queue 2
	rejects 'needs --from' rc-parse --locate job.sh
}
