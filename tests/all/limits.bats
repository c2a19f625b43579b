#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Huge, endless and truncated input to rc-check-hetjob, rc-policy, rc-rank and rc-glue.

load ../helper

# many COUNT FORMAT [SEPARATOR]: the format so many times, with a running number for each @.
many() {
	awk -v count="$1" -v format="$2" -v separator="${3-,}" 'BEGIN {
		pieces = split(format, piece, "@")
		for (i = 1; i <= count; i++) {
			printf "%s%s", (i > 1 ? separator : ""), piece[1]
			for (p = 2; p <= pieces; p++) printf "%d%s", i, piece[p]
		}
	}'
}

# nodes COUNT [MORE]: a cluster of so many unlike nodes, with more members.
nodes() {
	echo "{\"nodes\":[$(many "$1" '{"names":"n@","cpus":8,"ram":"@G"}')]${2:+,$2}}"
}

read_as() {
	case $1 in
	cluster) set -- rc-check-hetjob --format=json --user=u --cluster=- eight.json ;;
	publish) set -- rc-glue --site=S ;;
	policy) set -- rc-policy --emit=condor ;;
	slots) set -- rc-rank --job=job.ad ;;
	job) set -- rc-rank --job=- slots.ads ;;
	config) set -- rc-rank --job=job.ad --config=- slots.ads ;;
	query) set -- rc-glue --query ;;
	request) set -- env SOURCE_DATE_EPOCH=0 rc-glue --query --request=- glue.ldif ;;
	esac
	(
		[[ ${RC_SANITIZED:-} ]] || ulimit -v 524288
		exec timeout 300 "$@"
	)
}

samples() {
	cp "$ROOT"/man/examples/*.{json,ad,ads,conf} "$ROOT"/tests/data/saved/glue.{ldif,json} .
}

# each_row STATUS: reads rows of READERS ~ GENERATOR ~ TEXT.  The text is sought in the output or,
# for status 2, in the message.
each_row() {
	local readers reader generator text
	samples
	while IFS='~' read -r readers generator text; do
		for reader in $readers; do
			echo "$reader ~$generator"
			if (($1 == 2)); then
				rejects "${text# }" read_as "$reader"
			else
				try "$1" read_as "$reader"
				holds "$out" "${text# }"
			fi < <(eval "$generator" 2>/dev/null 3>&- || true) # the reader may leave early
		done
	done
}

# bats test_tags=slow
@test "one endless record, line or entry is refused" {
	each_row 2 <<-'EOF'
		policy slots job query request ~ printf '{"a":"'; yes | tr -d '\n' ~ larger than 4 MiB
		cluster publish ~ printf '{"a":"'; yes | tr -d '\n' ~ larger than 16 MiB
		cluster publish policy slots job query request ~ yes '{"a":' ~ nested 64 deep
		slots job ~ yes 'A = 1' ~ an ad is larger than 4 MiB
		slots job ~ printf 'A = '; yes | tr -d '\n' ~ an ad is larger than 4 MiB
		config ~ yes '# nothing' ~ larger than 64 MiB
		query ~ printf 'dn: '; yes | tr -d '\n' ~ longer than 4 MiB
		query ~ echo 'dn: a'; yes " $(many 50 more)" ~ longer than 4 MiB
		query ~ yes "GLUE2EntityName: $(many 200 name)" ~ an entry takes more than 64 MiB
	EOF
}

# bats test_tags=slow
@test "endless records are refused where they must be kept" {
	each_row 2 <<-'EOF'
		cluster publish policy ~ yes "$(nodes 1)" ~ stdin:
		query ~ yes "dn: $(many 9000 name)"$'\nobjectClass: GLUE2ComputingShare' ~ more than 256 MiB
		query ~ yes "{\"ComputingShare\":[{\"ID\":\"a\",\"OtherInfo\":[$(many 8193 '"a"')]}]}" ~ more than 256 MiB
	EOF
	echo 'Requirements = false' >job.ad
	rejects 'more than 1000000 slots' read_as slots < <(yes $'Name = "a"\n' 3>&- || true)
}

@test "past a stated limit, the message names it" {
	each_row 2 <<-'EOF'
		cluster publish ~ echo '{"nodes":[{"names":"n[1-10000001]","cpus":1}]}' ~ ten million
		cluster publish ~ echo '{"nodes":[{"names":"n1","cpus":65536}]}' ~ more CPUs than Slurm can count
		cluster ~ echo '{"nodes":[{"names":"r[1-9999]c[1-9999]n1","cpus":1}]}' ~ 200000 ranges
		cluster ~ echo "{\"nodes\":[$(many 2000 '{"names":"g@r[1-90000]n[1-2]","cpus":1}')]}" ~ more than 128 MiB
		cluster publish ~ nodes 130001 ~ more than 130000 groups
		cluster ~ nodes 1 "\"licenses\":{$(many 4097 '"l@":1')}" ~ 4096 entries
		publish ~ nodes 20001 ~ 20000 groups
		publish ~ nodes 1 "\"partitions\":[$(many 1001 '{"name":"p@"}')]" ~ 1000 partitions
		publish ~ nodes 1 "\"qos\":[$(many 1001 '{"name":"q@"}')]" ~ 1000 QOS
		publish ~ nodes 5000 "\"partitions\":[$(many 1000 '{"name":"p@"}')]" ~ 32 MiB of links
		policy ~ echo "{\"classes\":[$(many 257 '{"name":"c@"}')]}" ~ 256 entries
		policy ~ echo "{\"steer\":[$(many 257 '{}')]}" ~ 256 entries
		policy ~ echo "{\"groups\":{$(many 4097 '"g@":[]')}}" ~ 4096 entries
		policy ~ echo "{\"groups\":{\"g\":[]},\"classes\":[$(many 200 "{\"name\":\"c@\",\"groups\":[$(many 100 '"g"')]}")]}" ~ 16384 times
		policy ~ echo '{"classes":[{"name":"c","nodes":["n[1-999999999]"]}]}' ~ 100000 nodes
		job ~ echo "Requirements = $(many 2000 '(' '')" ~ nested
		config ~ many 5000 'A@ = 1\n' '' ~ 4096 names
		config ~ echo 'A = x'; many 60 'A = $(A)$(A)\n' '' ~ expand
	EOF
}

@test "large input within the limits is answered" {
	each_row 0 <<-'EOF'
		cluster ~ echo '{"nodes":[{"names":"n[1-10000000]","cpus":8}]}' ~ "starts"
		cluster ~ nodes 10000 "\"partitions\":[$(many 10000 '{"name":"p@","nodes":"n[1-10000]"}'),{\"name\":\"d\",\"default\":true}]" ~ "starts"
		cluster ~ nodes 1 "\"associations\":[$(many 50000 '{"account":"a@"}'),{\"account\":\"a7\",\"user\":\"u\"}]" ~ "starts"
		publish ~ nodes 2000 "\"partitions\":[$(many 5 '{"name":"p@"}')]" ~ TotalLogicalCPUs: 16000
		policy ~ echo "{\"groups\":{$(many 4096 '"g@":["u@"]')},\"classes\":[$(many 256 '{"name":"c@","groups":["g@"],"max":{"vcpus":@}}')]}" ~ c256
		slots ~ many 200000 'A@ = 1\n' ''; cat slots.ads ~ slot1@std2
		query ~ many 5000 'dn: s@\nGLUE2ComputingShareExecutionEnvironmentForeignKey: e\n\n' ''; echo 'dn: e'; many 100000 'GLUE2ExecutionEnvironmentPlatform: @\n' '' ~ s5000
	EOF
}

@test "a job too large to check is passed on as unknown" {
	echo '{"nodes":[{"names":"r[1-30000]n[1-3]","cpus":8}]}' >cluster.json
	for component in '{"exclude":"r[1-30000]n[1-2]"}' '{"nodelist":"r@[00-49]n1"}'; do
		echo "{\"components\":[$(many 299 "$component")]}" >eight.json
		try 0 read_as cluster <cluster.json
		holds "$out" '"unknown","reasons":["the job and the cluster together are too large'
	done
}

# cut_everywhere READER FILE STATUSES: at some twenty places.  An error leaves no output.
cut_everywhere() {
	local size bytes status
	size=$(($(wc -c <"$2") - 2))
	try 0 read_as "$1" <"$2"
	[[ $out ]]
	for ((bytes = 1; bytes < size; bytes += 1 + size / 20)); do
		status=0
		head -c "$bytes" "$2" >part
		read_as "$1" <part >out 2>err || status=$?
		[[ $status == ["$3"] && ($status != 2 || (! -s out && -s err)) && ! $(tail -c 1 out) ]] ||
			fail "$2, cut after $bytes bytes: exit $status: $(<err)"
	done
}

@test "truncated JSON is an error, and other truncated input ends cleanly" {
	samples
	while read -r row; do
		# shellcheck disable=SC2086 # three words
		cut_everywhere $row
	done <<-'EOF'
		cluster cluster.json 2
		publish busy.json 2
		policy policy.json 2
		query glue.json 2
		request eight.json 2
		query glue.ldif 012
		slots slots.ads 012
		job job.ad 012
		config negotiator.conf 02
	EOF
}
