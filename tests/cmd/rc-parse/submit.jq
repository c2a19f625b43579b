# Prints each case whose result differs from the jobs that condor_submit made, in $cases, and then
# how many it compared.  The input is what "result" in submit.bats wrote.

# A number as it is, and sums and products of numbers worked out; anything else is "expr".
def plain:
	tostring
	| if test("^-?[0-9.]+( [*+] [0-9.]+)*$")
	then split(" + ") | map(reduce (split(" * ")[] | tonumber) as $n (1; . * $n)) | add | ceil
	else "expr" end;

# The tool's defaults, and 0, stand for what was not stated.
def theirs:
	[.RequestCpus // 1, .RequestMemory // 128,
		(.RequestDisk // 0 | if tostring | startswith("MAX") then 0 else . end),
		.RequestGPUs // 0, .GPUsMinMemory // 0, .AllowedExecuteDuration // 0, .MinHosts]
	| map(plain) | .[1] |= (if . == 0 then 128 else . end);

def units($unit; $default): if . == null then $default elif type == "object" then "expr" else . / $unit end;

def ours:
	[(.vcpus | units(1; 1)), (.ram_per_node | units(1048576; 128)), (.disk | units(1024; 0)),
		(.gpus // .gpus_per_node | units(1; 0)), (.gpu_ram | units(1048576; 0)), (.time | units(1; 0)),
		.nodes // 1];

def distinct: reduce .[] as $job ([]; if index([$job]) then . else . + [$job] end);

def differs:
	.said as $said
	| if .real.jobs == null then $said == "" and (.real.error | test("used together") | not)
	elif .status != 0 then $said | test("is negative") | not
	else (.requests | map(ours)) != (.real.jobs | map(theirs) | distinct)
	end;

def result:
	split("\u0001") | {status: (.[0] | tonumber), requests: (.[1] | split("\n") | map(fromjson)), said: .[2]};

split("\u0002")[:-1]
| (to_entries[] | {real: $cases[.key]} + (.value | result) | select(differs)), length
