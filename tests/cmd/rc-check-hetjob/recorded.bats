#!/usr/bin/env bats
# rc-check-hetjob against what a real Slurm did.
load ../../helper
load ../../hetjob

# A job with lists of partitions that is said to start, but sticks.
MISSED=overlap-g050

@test "every recorded job starts if and only if Slurm started it, but for the known misses" {
	for folder in "$SITES"/*/; do
		name=$(basename "$folder")
		site "$name"
		cases "$name" >got
		same "$(wc -l <got)" "$(tail -n +2 "$folder/cases.tsv" | wc -l)"
		try 1 grep -vE -e '^[^ ]+ (started starts|(stuck|rejected) (impossible|stalls|waits)) ' -e "^($MISSED) " got
	done
}

@test "one-line dumps, and dumps in another order, give the same record" {
	for name in mixed limits licbb; do
		site "$name"
		tables=$(find "$SITES/$name" -maxdepth 1 -name 'sacctmgr*')
		# shellcheck disable=SC2086 # a list of files
		same_json "$(cat $tables "$SITES/$name"/oneline/{partitions,burst,nodes,assoc_mgr,licenses,config}.txt | rc-parse | jq -c 'del(.date)')" \
			"$(jq -c 'del(.date)' cluster.json)"
	done
}

# bats test_tags=slow
@test "dumps from Slurm 22.05 give the same verdicts, but for its laxer licenses" {
	for name in mixed limits licbb; do
		site "$name"
		cases "$name" | grep -vE ' -L|--licenses' >newer
		find "$SITES/$name" -path "*/$name/sacctmgr-factors.txt" -o -path '*/slurm-22.05/*.txt' | sort |
			xargs -d '\n' rc-parse >cluster.json
		cases "$name" | grep -vE ' -L|--licenses' | diff newer -
	done
}

# bats test_tags=slow
@test "the sacctmgr tables do for a site that hides assoc_mgr, and what they lack is named" {
	site limits
	cases limits | grep -v ' bob ' >whole
	rc-parse "$SITES"/limits/{config,nodes,partitions,licenses,burst,sacctmgr-qos,sacctmgr-factors,sacctmgr-assoc}.txt >cluster.json
	cases limits 2>/dev/null | grep -v ' bob ' | diff whole -
	warns 'which is the default of bob' rc-check-hetjob --cluster=cluster.json --user=bob <<<'{}'
	warns ParentName rc-check-hetjob --cluster=cluster.json --user=bob --account=chem <<<'{}'
}
