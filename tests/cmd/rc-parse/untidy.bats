#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # helper.bash sets out and err; the changes are run by eval
# Every reader of rc-parse, on files as editors, mail and web pages leave them.
load ../../helper

JSON='defaults.json container.json pod.json cwl.json wdl.json pool.json'
DUMPS='cluster.txt limits.txt tables.txt licenses.txt'
TEXTS="job.sh job.sub $DUMPS"

samples() {
	local data=$ROOT/tests/data
	cp "$ROOT"/man/examples/{defaults.json,container.json,pod.json,job.sh,job.sub} .
	echo '{"class": "ResourceRequirement", "coresMin": 2, "ramMin": 1024}' >cwl.json
	echo '{"runtime": {"cpu": 2, "memory": "2GiB", "disks": 10}}' >wdl.json
	printf '%s\n' '[{"Machine": "a", "Name": "1@a", "State": "Unclaimed", "Cpus": 5, "Memory": 1024},' \
		'{"ClusterId": 1, "JobStatus": 1, "RequestCpus": 3}]' >pool.json
	cat "$data"/load/{config,nodes,partitions,jobs}.txt >cluster.txt
	cat "$data"/hetjob/limits/assoc_mgr.txt >limits.txt
	cat "$data"/hetjob/limits/sacctmgr-{qos,assoc}.txt >tables.txt
	cat "$data"/hetjob/licbb/{licenses,burst}.txt >licenses.txt
}

# read_as SAMPLE FILE: through each way in that the sample has.
read_as() {
	rc-parse "$2" || return
	case $1 in
	job.sh) rc-parse --from=sbatch-args -- "$2" ;;
	job.sub) rc-parse --from=submit-args -- "$2" ;;
	defaults.json) rc-parse --merge "$2" - <<<'{"vcpus":2}' ;;
	esac
}

# alike SAMPLES CHANGE: the filter changes each sample, but not what is read from it.
alike() {
	local sample
	for sample in $1; do
		[[ -f $sample.read ]] || read_as "$sample" "$sample" >"$sample.read" 2>/dev/null
		[[ -s $sample.read ]]
		eval "$2" <"$sample" >untidy
		! cmp -s "$sample" untidy || fail "$2 leaves $sample as it is"
		read_as "$sample" untidy >got 2>messages || fail "$2 on $sample:" "$(<messages)"
		same "$(<got)" "$(<"$sample.read")" || fail "after $2 on $sample"
	done
}

# named SAMPLES CHANGE CAUSE: the changed sample is rejected, with the cause.
named() {
	local sample
	for sample in $1; do
		eval "$2" <"$sample" >untidy
		rejects "$3" rc-parse untidy || fail "after $2 on $sample"
	done
}

@test "line breaks and a byte-order mark make no difference" {
	samples
	alike "$JSON $TEXTS" '{ printf "\357\273\277"; cat; }'
	alike "$JSON $TEXTS" 'sed "s/\$/\r/"'
	alike "$JSON $TEXTS" 'head -c -1'
	alike "$JSON $TEXTS" 'sed G'
	alike "$JSON" 'tr "\n" "\r"'
	alike "$DUMPS" 'sed "s/\$/\r\r/"'
}

@test "spaces and tabs make no difference" {
	samples
	alike "$JSON $TEXTS" 'sed "s/\$/ \t/"'
	alike "$JSON $TEXTS" 'tr " " "\t"'
	alike "$JSON $TEXTS" 'sed "s/ /  /g"'
	alike "$JSON job.sub $DUMPS" 'sed "s/^/    /"'
	alike "$DUMPS" 'sed "s/ /\xC2\xA0/g"'
	alike "$DUMPS" 'sed "s/ /\xA0/g"'
}

@test "the case of names, and quotes around numbers, make no difference" {
	samples
	alike "$JSON" 'sed -E "s/\"[A-Za-z_]+\":/\U&/g"'
	alike job.sub 'sed -E "s/^[a-z_]+/\U&/"'
	alike job.sh 'sed "s/12G/12g/"'
	alike 'container.json cwl.json wdl.json pool.json' 'sed -E "s/: ([0-9]+)/: \"\1\"/g"'
	alike job.sh 'sed -E "s/-c 4/-c \"4\"/"'
}

@test "accents in any encoding do no harm in text that is not kept" {
	samples
	for accent in '\xC3\xA9' '\xE9'; do
		alike 'job.sh job.sub' "sed '1a# caf$accent'"
		alike cluster.txt "sed 's/JobName=wrap/JobName=caf$accent/'"
	done
}

@test "accents in a name are kept if UTF-8, and otherwise named" {
	samples
	while read -r sample change; do
		sed "$change" "$sample" >accented
		try 0 rc-parse accented
		holds "$out" voilà
		named accented 'sed "s/\xC3\xA0/\xE0/g"' 'not UTF-8'
	done <<-'EOF'
		defaults.json s/lab/voilà/
		container.json s/batch/voilà/
		pool.json s/"a"/"voilà"/
		job.sh s/=align$/=voilà/
		job.sub 1ibatch_name = voilà
		cluster.txt s/short/voilà/
		tables.txt s/normal/voilà/
		licenses.txt s/ansys/voilà/
	EOF
}

@test "what cannot be read gets its cause" {
	samples
	named "$JSON $TEXTS" 'iconv -t UTF-16' UTF-16
	named "$JSON $TEXTS" 'iconv -t UTF-16BE' UTF-16
	named "$TEXTS" 'tr "\n" "\r"' 'CR alone'
	named 'defaults.json pod.json job.sh job.sub' 'sed "s/ /\xC2\xA0/g"' 'no-break space'
	named job.sub 'sed "/^request_disk/s/ /\xC2\xA0/"' 'no-break space'
	named job.sub 'sed "s/16)/16) # three/"' 'nothing may follow it'
	named cluster.txt 'sed "s/^ *//"' 'is the text cut off'
}

@test "an empty file, a folder and a compressed file are errors in every format" {
	: >empty
	mkdir folder
	gzip <"$ROOT/man/examples/job.sh" >packed
	for format in auto json arvados cwl wdl k8s sbatch submit scontrol condor-status sbatch-args; do
		rejects 'is empty' rc-parse --from="$format" empty
		rejects 'Is a directory' rc-parse --from="$format" folder
		rejects 'this is gzip' rc-parse --from="$format" packed
	done
	rejects 'Is a directory' rc-parse --from=submit-args folder
	rejects 'this is gzip' rc-parse --from=submit-args packed
}

@test "where the scheduler reads an untidy line otherwise, so do we, with a warning" {
	script '#sbatch -c 4'
	warns 'job.sh:2: warning: sbatch ignores #SBATCH unless it is in capitals' rc-parse job.sh
	same "$out" '{}'
	script $'#SBATCH -J a\302\240-c4'
	warns 'no-break space' rc-parse job.sh
	same "$out" $'{"name":"a\302\240-c4"}'
	warns 'stdin:1: warning: this line holds a no-break space' rc-parse <<<$'batch_name = a\302\240\nqueue'
	same "$out" $'{"name":"a\302\240"}'
	warns 'drop the quotes' rc-parse <<<$'request_cpus = "4"\nqueue'
	same "$out" '{"vcpus":{"expr":"\"4\""}}'
}

@test "a message shows the no-break space that spoils a value" {
	rejects '"2\xa0GiB" is not a size' rc-parse <<<'{"ram":"2\u00a0GiB"}'
}
