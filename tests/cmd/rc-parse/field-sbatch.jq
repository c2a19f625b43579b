# Prints each difference between the requests and $cases, the options as "sbatch -v" listed them,
# and then how many it compared.

def bytes:
	if . == "0?" then "all"
	else capture("(?<n>[0-9]+)(?<unit>[GT]?)")
		| (.n | tonumber) * {"": 1, G: 1024, T: 1048576}[.unit] * 1048576
	end;
def seconds:
	[splits("[-:]") | tonumber] | reverse | .[0] + .[1] * 60 + .[2] * 3600 + (.[3] // 0) * 86400;
def gpus($field):
	split(":") | {($field): (.[-1] | tonumber), gpu_type: .[:-1][0]};

def fields:
	.key as $key | .value
	| ({"nodes": "nodes", "ntasks": "tasks", "cpus-per-task": "vcpus"}[$key]
		// ($key | select(startswith("ntasks-")) | .[1:] | gsub("-"; "_")) // null) as $count
	| {"mem": "ram_per_node", "mem-per-cpu": "ram_per_cpu", "tmp": "disk"}[$key] as $size
	| ({"job-name": "name", "constraint": "features"}[$key]
		// ($key | select(test("^(account|qos|array|hint|exclude|reservation|distribution)$")))
		// null) as $text
	| if $count then {($count): tonumber}
	elif $size then {($size): bytes}
	elif $text then {($text): .}
	elif $key == "time" then {time: seconds}
	elif $key == "partition" then {partitions: split(",")}
	elif $key == "exclusive" then {exclusive: true}
	elif $key == "gres" then ltrimstr("gres:gpu:") | gpus("gpus_per_node")
	elif $key | startswith("gpus") then gpus($key | gsub("-"; "_"))
	else {extra: {($key): .}}
	end
	| with_entries(select(.value != null and .value != 0));

# sbatch makes paths absolute and rewrites the mail types, so those are compared loosely.
def agrees($name; $theirs):
	. == null or $name == "mail-type" or $name == "open-mode" or (. as $ours | $theirs | endswith($ours));

def differences($sbatch):
	(.components // [.]) as $ours
	| [$sbatch.components[] | reduce (to_entries[] | fields) as $part ({}; . * $part)] as $theirs
	| range([$ours, $theirs | length] | max) as $i
	| ($ours[$i].extra.sbatch // [] | map(capture("--(?<key>[^=]+)(=(?<value>.*))?")) | from_entries) as $extra
	| ($theirs[$i].extra // {}) as $their_extra
	| select(($ours[$i] | del(.extra)) != ($theirs[$i] | del(.extra))
		or ($extra | keys) != ($their_extra | keys)
		or any($extra | to_entries[]; .key as $name | .value | agrees($name; $their_extra[$name]) | not))
	| {file: $sbatch.file, ours: $ours[$i], theirs: $theirs[$i]};

[inputs] | (to_entries[] | .key as $i | .value | differences($cases[$i])), length
