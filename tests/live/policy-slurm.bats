#!/usr/bin/env bats
# lab: slurm-lab clusters/policy
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; helper.bash sets out and err
load ../helper
load clusters/policy

POLICY=$ROOT/tests/live/clusters/policy/policy.json
BIG=big.example.org

seeded() {
	local line user admitted request filter said compared=0
	while read -r line <&3; do
		jq .policy <<<"$line" >policy.json
		enforce policy.json 2>/dev/null
		while read -r user admitted request <&4; do
			filter=true said=true
			rc-policy --policy=policy.json --user="$user" <<<"$request" &>filter || filter=false
			lab-as "$user" rc-to-sbatch --exec -- sbatch --hold --wrap=true <<<"$request" &>said || said=false
			same "$filter $said $request" "$admitted $admitted $request"
			$admitted || same "$(sed -n 's/^sbatch: error: //p;q' said)" "$(grep -oP 'refused: \K.*' filter)"
			compared=$((compared + 1))
		done 4< <(jq -r '.cases[] | "\(.user) \(.admitted) \(.request)"' <<<"$line")
	done 3< <(jq -nc --argjson seed "$1" --argjson policies "$2" --argjson requests "$3" --argjson nodes 2 --argjson rounded true -f "$ROOT/tests/cmd/rc-policy/policy.jq")
	((compared > 0))
}

@test "arithmetic, the filter and the controller agree on seeded jobs, with the same reasons" {
	seeded 1 "${RC_POLICIES:-4}" 12
}

@test "the limit is on what one node must give, however it is spelled" {
	enforce
	while IFS='|' read -r fits over reason; do
		read -ra options <<<"$fits"
		held bob "${options[@]}"
		read -ra options <<<"$over"
		refuses "$reason" held bob "${options[@]}"
	done <<-END
		-N2 --ntasks-per-node=10|-N2 -n21|vcpus 11 is over the limit of 10
		-n10|-n11|vcpus on a node may be over the limit of 10
		--mincpus=10|--mincpus=11|vcpus 11 is
		-G2 --cpus-per-gpu=5|-G2 -N1 --cpus-per-gpu=6|vcpus 12 is
		--gres=gpu:a100:1,gpu:t4:1|--gres=gpu:a100:2,gpu:t4:1|gpus 3 is
		-N1 -n2 --ntasks-per-gpu=1|-N1 -n3 --ntasks-per-gpu=1|gpus 3 is
		-c10 --mem-per-cpu=4096|-c10 --mem-per-cpu=4097|ram 40970 MiB is
		--mem=40G|--mem=0|ram on a node may be over
		--exclusive=user|--exclusive|vcpus on a node may be over
		--tmp=1024|--tmp=1025|disk 1025 MiB is
		-t120|-t0|time unlimited is
		-a1-2 -c10|-a1-2 -c11|vcpus 11 is
		-c1 : -c10|-c1 : -c11|vcpus 11 is
	END
	refuses 'vcpus 11 is' lab-as bob srun -c11 true
	refuses 'vcpus 11 is' lab-as bob salloc -c11 true
	enforce --on-doubt=pass "$POLICY"
	held bob -n11
	refuses 'vcpus 11 is' held bob -n11 -N1
}

@test "jobs run on the nodes of a class that takes them, or of no class" {
	enforce
	large=$(held alice --mem=41G) small=$(held alice -x n01) outside=$(held bob -p all -x 'n[01-02]')
	same "$(field "$large" ExcNodeList) $(field "$small" ExcNodeList)" "n[01-02] $BIG,n01"
	runs_on $BIG "$large"
	runs_on n02 "$small"
	runs_on free "$outside"
	refuses "no class of node $BIG takes the job" held alice -w $BIG
	refuses 'memory: only for groupM' held bob --mem=41G
}

@test "a release does not fill a node up to --ntasks-per-node" {
	enforce
	job=$(held bob -n4 --ntasks-per-node=20)
	runs_on 'n0.*' "$job"
	same "$(field "$job" NumCPUs)" 4
}

@test "an update that no class takes is refused with the reason" {
	enforce
	job=$(held bob -N1 -n2 -c2 --gres=gpu:1)
	while IFS='|' read -r change reason; do
		refuses "$reason" update bob "$job" "$change"
	done <<-END
		MinMemoryNode=40961|ram 40961 MiB is
		MinMemoryCPU=10241|ram 40964 MiB is
		NumCPUs=11|vcpus 11 is
		NumTasks=6|vcpus 12 is
		CPUsPerTask=6|vcpus 12 is
		MinCPUsNode=11|vcpus on a node may be over
		Gres=gpu:3|gpus 3 is
		Gres=gpu:0|would still give the job its GPUs
		MinTmpDiskNode=1025|cannot be changed across a limit
		TimeLimit=121|time 121 min is
		ReqNodeList=$BIG|no class of node $BIG
		OverSubscribe=no|may be over
		TresPerTask=cpu=6|vcpus 12 is
	END
	refuses 'set NumNodes in the same update' update bob "$(held bob)" NumTasks=12
	update bob "$(held bob -N2 --ntasks-per-node=10)" NumNodes=1-1
	refuses 'vcpus 12 is' update bob "$(held bob -N2 -n4 -c3)" NumNodes=1-1
	refuses 'vcpus 11 is' update bob "$(held bob -a1-3)_2" MinCPUsNode=11
	refuses 'vcpus 11 is' update bob "$(held bob -c1 : -c1)+1" MinCPUsNode=11
}

@test "updates add up, and leave the owner's comment alone" {
	enforce
	job=$(held bob -N1 --comment='rc-policy{max_nodes=9;min_nodes=9}')
	update bob "$job" NumTasks=3
	same "$(field "$job" Comment)" 'rc-policy{max_nodes=9;min_nodes=9}'
	update bob "$job" Comment='rc-policy{num_tasks=1}'
	touch -d '+1 minute' "$SCRIPT" # so that it forgets what it can
	refuses 'vcpus 12 is' update bob "$job" CPUsPerTask=4
	update bob "$job" CPUsPerTask=3
	refuses 'vcpus 12 is' update bob "$job" NumTasks=4
	update bob "$job" NumTasks=2
	update bob "$job" CPUsPerTask=5
	same "$(field "$job" Comment)" 'rc-policy{num_tasks=1}'
	runs_on 'n0.*' "$job"
	same "$(field "$job" NumTasks) $(field "$job" NumCPUs)" '2 10'
}

@test "an update that fails halfway leaves no large job on the small nodes" {
	enforce
	waiting=$(held alice --mem=41G --begin=now+1hour) job=$(held alice --mem=41G)
	scontrol release "$waiting"
	refuses 'hold it, update it, and release it' update alice "$waiting" MinMemoryNode=500
	try 1 update alice "$job" MinMemoryNode=500 Nice=-1
	same "$(field "$job" MinMemoryNode)" 41G
	runs_on $BIG "$job"
}

@test "an update that fails halfway leaves no small job on the large nodes" {
	enforce
	waiting=$(held alice --begin=now+1hour) job=$(held alice)
	scontrol release "$waiting"
	refuses 'hold it, update it, and release it' update alice "$waiting" MinMemoryNode=50000 Nice=-1
	try 1 update alice "$job" MinMemoryNode=50000 Nice=-1
	runs_on 'n0.*' "$job"
}

@test "an update is judged with the disk and the lists of nodes that earlier ones have set" {
	enforce
	job=$(held alice --mem=41G -w $BIG)
	refuses 'cannot be changed across a limit' update alice "$job" MinTmpDiskNode=2000
	update alice "$job" MinTmpDiskNode=1024 ReqNodeList= ExcNodeList=n01
	or_no update alice "$job" ExcNodeList=n01,nosuch # which only Slurm 24.11 takes
	gives '' update alice "$job" MinMemoryNode=500
	runs_on n02 "$job"
	job=$(held bob)
	update bob "$job" ExcNodeList=n01
	moved=$(held alice) kept=$(held bob --begin=now+1hour)
	update alice "$moved" MinMemoryNode=50000
	update bob "$kept" ExcNodeList=n01
	sleep 1
	enforce
	try 0 update bob "$job" TimeLimit=5
	holds "$err" 'only a note: the site'\''s policy accepts the update'
	gives '' lab-as bob scontrol release "$kept"
	same "$(field "$kept" ExcNodeList)" "n01,$BIG"
	lab-as alice scontrol release "$moved"
	same "$(field "$moved" ExcNodeList)" 'n[01-02]'
}

@test "root is not restricted" {
	enforce
	runs_on $BIG "$(held root -c40 -w $BIG)"
	job=$(held bob)
	update root "$job" MinCPUsNode=11 ExcNodeList='n[01-02]'
	runs_on $BIG "$job"
}

@test "an update moves the job to its new class, and keeps the owner's exclusions" {
	enforce
	up=$(held alice) down=$(held alice --mem=41G -x n01) cleared=$(held bob -x n01)
	update alice "$up" MinMemoryNode=50000
	update root "$down" MinMemoryNode=60000
	update alice "$down" MinMemoryNode=500 Partition=batch
	update bob "$cleared" ExcNodeList=
	same "$(field "$cleared" ExcNodeList)" $BIG
	runs_on $BIG "$up"
	runs_on n02 "$down"
	update bob "$cleared" ExcNodeList=n02
	update bob "$cleared" MinMemoryNode=500
	same "$(field "$cleared" ExcNodeList)" "n02,$BIG"
	refuses 'only for groupM' update bob "$cleared" MinMemoryNode=50000
}

@test "a running job may shrink, but not outgrow its class" {
	enforce
	job=$(lab-as bob sbatch --parsable -N2 -c10 -t60 --wrap='touch started; sleep 600')
	eventually test -e started
	update bob "$job" TimeLimit=50
	refuses 'time 121 min is' update bob "$job" TimeLimit=121
	update root "$job" TimeLimit=180
	update bob "$job" TimeLimit=150
	update bob "$job" NumNodes=1
}

@test "a job from before the policy is judged only when its resources change" {
	echo '{}' >none.json
	enforce none.json
	job=$(held bob -c20) small=$(held bob)
	same "$(field "$job" ExcNodeList)" '(null)'
	enforce
	update bob "$job" Name=other
	lab-as bob scontrol hold "$job"
	refuses 'vcpus 20 is' update bob "$job" TimeLimit=5
	lab-as bob scontrol release "$job"
	refuses 'queued before the policy' update bob "$small" NumTasks=2
	update bob "$small" MinMemoryNode=500
	same "$(field "$small" ExcNodeList)" $BIG
}

@test "a site's own script runs first, and its changes are judged" {
	enforce
	install_script <<-END
		function slurm_job_submit(job)
		  if job.name == "no" then slurm.log_user("the site says no") return slurm.ERROR end
		  if job.name == "wide" then job.pn_min_cpus = 11 end
		  return slurm.SUCCESS
		end
		function slurm_job_modify(job) return job.name == "no" and slurm.ERROR or slurm.SUCCESS end
		dofile("$PWD/compiled.lua")
	END
	refuses 'the site says no' held bob -J no
	refuses 'vcpus 11 is' held bob -J wide
	job=$(held bob)
	try 1 update bob "$job" Name=no
	refuses 'vcpus 11 is' update bob "$job" MinCPUsNode=11
}

@test "odd names stay text" {
	for name in 'a,b' "it's" '100%s %d' 'é ]] --'; do
		jq -n --arg name "$name" '{groups: {($name): [$name, "alice"]},
			classes: [{$name, groups: [$name], max: {vcpus: 1}}]}' >odd.json
		enforce odd.json
		held alice
		refuses "$name: vcpus 2 is" held alice -c2
		refuses "$name: only for $name" held bob
	done
}
