#!/usr/bin/env bats
# Untidy files read as the clean ones do, or get a message that names the cause.
# The readers are those of rc-check-hetjob, rc-policy, rc-rank and rc-glue.

load ../helper

# READER | SYNTAX | SAMPLE | COMMAND, with @ for the file
READERS='cluster | json | cluster.json | rc-check-hetjob --format=json --cluster=@ coupled.json
publish | json | busy.json | rc-glue --site=S @
policy | json | policy.json | rc-policy --emit=condor @
slots | text | slots.ads | rc-rank --job=job.ad @
slots-json | json | slots.json | rc-rank --job=job.ad @
job | text | job.ad | rc-rank --job=@ slots.ads
config | text | negotiator.conf | rc-rank --job=job.ad --config=@ slots.ads
ldif | text | glue.ldif | rc-glue --query --request=eight.json @
glue-json | json | glue.json | rc-glue --query --request=eight.json @
request | json | eight.json | rc-glue --query --request=@ glue.ldif'

# each_change: reads rows of READERS ~ FILTER ~ MESSAGE, where READERS is a pattern for a name or a
# syntax.  Without a message, the filtered sample must give what the sample gives.
each_change() {
	local rows which filter message name syntax sample command clean status failures=0
	local -A tried=()
	rows=$(cat)
	export SOURCE_DATE_EPOCH=0 LC_ALL=C
	cp "$ROOT"/man/examples/*.{json,ad,ads,conf} "$ROOT"/tests/data/saved/glue.{ldif,json} .
	jq -n '[{Name: "a", Cpus: 8, Memory: 9000, Disk: 9000, Requirements: "/Expr(Cpus > 1)/"}]' >slots.json
	while IFS='| ' read -r name syntax sample command; do
		command=${command/@/file}
		cp "$sample" file
		clean=$($command 2>/dev/null)
		[[ $clean ]]
		while IFS='~' read -r which filter message; do
			[[ $name =~ ^(${which% })$ || $syntax == "${which% }" ]] || continue
			tried[$which~$filter]=1
			eval "$filter" <"$sample" >file
			status=0 message=${message# }
			$command >out 2>err || status=$?
			if [[ $message ]]; then
				[[ $status == 2 && ! -s out && $(<err) == *"$message"* ]]
			else
				[[ $status == 0 && $(<out) == "$clean" ]] && ! cmp -s file "$sample"
			fi || fail "$name,$filter: exit $status: $(<err)" || failures=1
		done <<<"$rows"
	done <<<"$READERS"
	same "${#tried[@]} rows were tried" "$(wc -l <<<"$rows") rows were tried"
	return "$failures"
}

@test "marks, line ends and white space change nothing" {
	each_change <<-'EOF'
		.* ~ sed '1s/^/\xEF\xBB\xBF/'
		.* ~ sed 's/$/\r/'
		.* ~ sed '1s/^/\xEF\xBB\xBF\r\n\n/; s/$/\r/; $s/$/\n\n/'
		.* ~ printf %s "$(cat)"
		json ~ sed 's/^/\t /; s/$/ \t/; s/":/" \t: /g'
		json ~ tr '\n' '\r'
		slots|job|config ~ sed 's/^/\t /; s/$/ \t/; s/ = /\t=\t/'
		slots|job|config ~ sed 's/ = /=/'
		ldif ~ sed '/^ /!s/: /:  \t/; s/Slots:.*/& \t/; s/^$/\t/'
	EOF
}

@test "names are read in any case, and numbers in quotes" {
	each_change <<-'EOF'
		cluster|publish|slots-json|glue-json|request ~ sed -E 's/"[A-Za-z_]+":/\U&/g; s/"MATLAB"/"matlab"/'
		policy ~ sed -E 's/"[a-z]+":/\U&/g'
		slots|job|config ~ sed -E 's/^[A-Za-z_]+ =/\U&/'
		slots|job|config ~ sed -E 's/^[A-Za-z_]+ =/\L&/'
		ldif ~ sed -E 's/^[A-Za-z2]+:/\L&/'
		ldif ~ sed -E 's/^[A-Za-z2]+:/\U&/'
		cluster|publish|policy|glue-json|request ~ jq '(.. | numbers) |= tostring'
		cluster|publish|policy|glue-json|request ~ jq '(.. | numbers) |= " \(.) "'
		cluster|publish ~ jq '(.. | booleans) |= tostring'
		cluster|publish ~ jq '(.partitions[] | .name, (.nodes | strings)) |= " \(.) "'
	EOF
}

@test "accents are read where the format allows them" {
	each_change <<-'EOF'
		text ~ sed '1s/^/# Z\xC3\xBCrich\n/'
		text ~ sed '1s/^/# Z\xFCrich\n/'
		slots|job|config ~ sed '1s/^/Town = "Z\xC3\xBCrich"\n/'
		slots|job|config ~ sed '1s/^/Town = "Z\xFCrich"\n/'
		cluster ~ jq '.cluster = "Z\u00FCrich"'
		slots-json|glue-json ~ jq '(.. | objects).Town = "Z\u00FCrich"'
		json ~ sed '0,/":/s//\xFC":/' ~ not UTF-8
	EOF
}

@test "what cannot be read is named" {
	each_change <<-'EOF'
		.* ~ iconv -f UTF-8 -t UTF-16 ~ UTF-16
		.* ~ iconv -f UTF-8 -t UTF-16BE ~ UTF-16
		.* ~ gzip ~ try zcat
		text ~ tr '\n' '\r' ~ CR alone
		json ~ sed '0,/":/s//&\xC2\xA0/' ~ no-break space
		slots|job|config ~ sed 's/ = /\xC2\xA0= /' ~ no-break space
		slots|job|config ~ sed 's/ = / =\xC2\xA0/' ~ no-break space
		slots|job|config|ldif ~ sed 's/^[A-Z]/\xC2\xA0&/' ~ no-break space
		ldif ~ sed 's/: /:\xC2\xA0/' ~ no-break space
		cluster|publish ~ sed 's/"names": *"/&\xC2\xA0/' ~ no-break space
		cluster|publish|policy|slots.*|job|ldif|glue-json|request ~ true ~ empty
		cluster|publish|policy|slots.*|job|ldif|glue-json|request ~ printf '\xEF\xBB\xBF \r\n' ~ empty
	EOF
}

@test "a directory or a missing file is named" {
	local command
	cp "$ROOT"/man/examples/*.{json,ad,ads} "$ROOT/tests/data/saved/glue.ldif" .
	mkdir folder
	while IFS='| ' read -r _ _ _ command; do
		# shellcheck disable=SC2086 # a command and its words
		rejects 'folder: Is a directory' ${command/@/folder}
		# shellcheck disable=SC2086
		rejects 'absent: No such file' ${command/@/absent}
	done <<<"$READERS"
}
