#!/usr/bin/env bats
# lab: slurm-lab clusters/guide
# shellcheck disable=SC2016,SC2154 # jobs expand their own words; helper.bash sets out and err
# A cluster with accounting, set up by the commands of rc-wrappers(7).  The tests build on each other.
load ../helper
load slurm

NEVER=(-N3 : -N1)
STALL=(-N1 : -N1 --gpus=1)

# The lab has neither systemd nor /etc/slurm, and its /usr is read-only.
setup_file() {
	mount --bind "$ROOT/installed/usr/local" /usr/local
	rm -rf /etc/slurm && ln -s "${SLURM_CONF%/*}" /etc/slurm
	install /dev/null /run/lab/bin/systemctl
}

# step PATTERN: runs those of the guide's commands.
step() {
	sed -n 's/^# //p' "$ROOT/man/rc-wrappers.7" | grep -E "$1" | sed 's|/usr/libexec|/usr/local/libexec|' | sh -e
	sed -i 's|^{}$|{"wrappers": {}}|; s|"wrappers": {|&"timeout": 100, "log": "/run/lab/work/log",|; s|,}|}|' /etc/rc-tools/profile.json
}

as_installed() {
	PATH=/usr/local/sbin:/usr/local/bin:${PATH//"$RC_BUILD":/}
	unset RC_PROFILE
	install -m 666 /dev/null /run/lab/work/log
	chmod 777 .
	script 'echo "$SBATCH_ACCOUNT ${SBATCH_JOB_NAME:-none} $*"'
}

clean_up() {
	scancel --partition=p
}

# runs USER ARGUMENT...: in silence.
runs() {
	try 0 lab-as "$1" sbatch --parsable -o /dev/null "${@:2}" job.sh
	same "$err" ''
	eventually in_state "$out" COMPLETED
}

reconfigured() {
	[[ $(scontrol show config 2>&1) =~ $1 ]] && [[ $(sinfo -h -p p -o %t) == idle ]]
}

@test "on trial, a job that never starts is only logged" {
	as_installed
	step '^(mkdir|echo .*trial|rc-wrap|cp|echo Cli|scontrol)'
	eventually reconfigured 'CliFilterPlugins *= lua'
	same "$(jq -c '[.groups[].name, (.associations[] | .spent.cpu // empty)]' /etc/rc-tools/cluster.json)" '["alice",0]'
	try 0 lab-as alice sbatch "${NEVER[@]}" job.sh
	same "$err" ''
	holds "$(</run/lab/work/log)" 'sbatch: would have refused a job of alice: components 0 and 1 need 4 nodes'
}

@test "then it is refused, by sbatch, salloc and srun" {
	as_installed
	step "^echo '\{\}'"
	refuses $'need 4 nodes of partition p, which has 3\nsbatch: try' lab-as alice sbatch "${NEVER[@]}" job.sh
	refuses 'salloc: the job was refused: components 0 and 1' lab-as alice timeout 100 salloc "${NEVER[@]}" true
	refuses 'srun: the job was refused: components 0 and 1' lab-as alice timeout 100 srun "${NEVER[@]}" true
	refuses 'account science' lab-as alice sbatch -n12 job.sh
	refuses 'MaxTime' lab-as alice sbatch -t 100 -J $'caf\xE9' job.sh
	refuses 'MaxTime' lab-as alice timeout 100 srun -t 100 -J "it's" --exclusive --mem=0 --gres=gpu:1 -O true
	refuses 'account science' sbatch --uid=alice -n12 job.sh
	eventually is_idle
	same "$(cut -d: -f4 /run/lab/work/log | sort -u)" ' refused a job of alice'
}

@test "Slurm's own refusal comes first, and then why" {
	as_installed
	try 1 lab-as alice sbatch --mem=9000 job.sh
	[[ $err == *'Batch job submission failed'*'sbatch: the job needs 9000 MiB'*'try --mem=8000M' ]]
	refuses 'salloc: the job needs 9000 MiB' lab-as alice salloc --mem=9000 true
	try 0 lab-as dave sbatch --help
}

@test "what Slurm would run is run, and hears nothing, however old the record" {
	as_installed
	scontrol create PartitionName=new Nodes=n2
	scontrol update PartitionName=club MaxTime=10
	rc-snapshot slurm old.json && scontrol update PartitionName=club MaxTime=100
	sacctmgr -Qi add user carol Account=physics >/dev/null
	sacctmgr -Qi modify user carol set QOS+=long >/dev/null
	eventually lab-as carol /usr/bin/sbatch --test-only -q long job.sh
	RC_CLUSTER=old.json runs alice -p club -t 50
	runs carol -p new -q long
	runs alice -q long -t 100 -a 1-2
	try 0 sbatch --uid=bob -H job.sh
	gives n2 lab-as alice srun -Q -w n2 hostname
	same "$(</run/lab/work/log)" ''
}

@test "a repaired job is the same job, and runs" {
	as_installed
	SBATCH_ACCOUNT=physics warns 'component 0 now excludes n1' lab-as alice sbatch --parsable -o out "${STALL[@]}" job.sh 'a b'
	eventually in_state "$out" COMPLETED
	same "$(recorded "$out" 'JobName|Command' | sed -n 1p)" "JobName=job.sh Command=$PWD/job.sh"
	same "$(<out)" 'physics none a b'
}

@test "without the compiled policy, a job still ends up within its class" {
	as_installed
	echo '{"classes": [{"name": "c", "max": {"vcpus": 2, "time": "10m"}}]}' >policy.json
	export RC_POLICY=$PWD/policy.json
	warns 'changed the job' lab-as alice sbatch --parsable -H -n4 job.sh
	same "$(recorded "$out" 'TimeLimit|NumNodes|Command')" "TimeLimit=00:10:00 NumNodes=2-2 Command=$PWD/job.sh"
	warns 'changed the job' lab-as alice timeout 100 srun -n4 sh -c 'squeue -h -j "$SLURM_JOB_ID" -o "%l %D"'
	same "$(sort -u <<<"$out")" '10:00 2'
	refuses 'only if it gets --time' lab-as alice timeout 100 salloc -n1 : -n1 true
}

# bats test_tags=slow
@test "a held job shows why, and its owner can release it" {
	as_installed
	scontrol update NodeName=n3 State=DRAIN Reason=test
	rc-snapshot slurm drained.json
	RC_CLUSTER=drained.json warns 'is held' lab-as alice sbatch --parsable --comment=mine -N2 : -N1 job.sh
	scontrol update NodeName=n3 State=RESUME
	holds "$(scontrol show job "$out")" 'Comment=mine; held by rc-tools: '
	same "$(squeue -h -j "$out" -o %r | sort -u)" JobHeldUser
	lab-as alice scontrol release "$out"
	eventually in_state "$out" COMPLETED
}

# bats test_tags=slow
@test "no job's text, planned node or failed call spoils the record" {
	as_installed
	forged=$'x\n\nJobId=9 JobName=x\n UserId=root(0) JobState=RUNNING Partition=p\n NumNodes=1 NumCPUs=99\n9|RUNNING|p|99|N/A|N/A'
	eventually is_idle
	lab-as alice sbatch -H -J "$forged" --comment="$forged" job.sh
	scontrol create NodeName=f1 CPUs=2 State=FUTURE
	scontrol create PartitionName=planned Nodes=f1
	rc-snapshot slurm c.json
	same "$(jq '.nodes[] | select(.names == "f1") | .down' c.json)" true
	scontrol delete PartitionName=planned
	scontrol delete NodeName=f1
	same "$(jq -c .jobs c.json)" '[{"partitions":["p"],"state":"waiting","count":1,"cpus":1}]'
	cp c.json good.json
	kill -STOP "$(</run/lab/slurmdbd.pid)"
	rejects 'sacctmgr did not answer in time' rc-snapshot --timeout=1s slurm c.json || failed=yes
	kill -CONT "$(</run/lab/slurmdbd.pid)"
	[[ -z ${failed:-} ]] && cmp c.json good.json
}

@test "a job that the site's job_submit mends runs, and one that it does not is stopped" {
	as_installed
	cat >/etc/slurm/job_submit.lua <<-'END'
		function slurm_job_submit(job)
			if job.name == "mend" then job.time_limit, job.min_nodes, job.max_nodes = 5, 1, 1 end
			return slurm.SUCCESS
		end
		function slurm_job_modify() return slurm.SUCCESS end
	END
	echo JobSubmitPlugins=lua >>"$SLURM_CONF"
	scontrol reconfigure
	eventually reconfigured 'JobSubmitPlugins *= lua'
	runs alice -J mend -p p -t 100
	runs alice -J mend -p p -N3 : -p p -N1
	refuses 'need 4 nodes' lab-as alice sbatch "${NEVER[@]}" job.sh
	refuses MaxTime lab-as alice sbatch -p p -t 100 -a 1-3 job.sh
	eventually is_idle
	warns 'is held' lab-as alice sbatch --parsable "${STALL[@]}" job.sh
	holds "$(scontrol show job "$out")" 'Comment=held by rc-tools: the job could fit'
	same "$(squeue -h -j "$out" -o %r | sort -u)" JobHeldUser
}
