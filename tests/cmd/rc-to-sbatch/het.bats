#!/usr/bin/env bats
# Heterogeneous jobs.  tests/live/slurm.bats shows that a real sbatch reads these as meant.
load ../../helper

het() {
	rc-to-sbatch "${@:2}" <<<"{\"components\":[$1]}"
}

@test "components are divided by a colon, or by hetjob" {
	gives '--ntasks=1 : : --nodes=2' het '{"tasks":1},{},{"nodes":2}'
	gives $'#SBATCH --ntasks=1\n#SBATCH hetjob\n#SBATCH hetjob' het '{"tasks":1},{},{}' --format=script
}

@test "--mem never comes before another memory option" {
	gives '--mem=1024M : --cpus-per-task=4 --mem=8192M' het '{"ram":"1G"},{"ram":"8G","vcpus":4}'
	gives '--mem-per-cpu=1024M : --ntasks=4 --mem-per-cpu=5M' \
		het '{"ram_per_node":"1G"},{"ram_per_cpu":"5M","tasks":4}'
	gives '--mem-per-cpu=5M : --mem=1024M' het '{"ram_per_cpu":"5M"},{"ram_per_node":"1G"}'
}

@test "--mem does not reach a component without memory" {
	gives '--cpus-per-task=2 --mem-per-cpu=512M : --ntasks=1' het '{"ram_per_node":"1G","vcpus":2},{"tasks":1}'
	gives '--ntasks=1 : --mem-per-cpu=0' het '{"tasks":1},{"ram_per_node":"all"}'
	gives $'#SBATCH hetjob\n#SBATCH --mem=1024M' het '{},{"ram_per_node":"1G"}' --format=script
	refuses 'components[0].ram_per_node: needs --mem' het '{"ram_per_node":"1G","tasks":4},{}'
	refuses 'needs --mem' het '{"ram":"1G"},{}' --memory=per-node
}

@test "time, QOS and account cannot be undone, so a leak is refused" {
	local field
	for field in '"time":60' '"qos":"q"' '"account":"a"'; do
		refuses 'pass it on to component 1' het "{$field},{}"
		refuses 'pass it on to component 1' het "{$field},{}" --format=script
		refuses 'pass it on to component 0' het "{},{$field}"
		try 0 het "{},{$field}" --format=script
		try 0 het "{$field},{$field}"
	done
}

@test "exclusions are undone with an empty value" {
	gives '--exclude=n1 : --exclude= :' het '{"exclude":"n1"},{},{}'
	gives '--exclude= : --exclude=n1' het '{},{"exclude":"n1"}'
}

@test "a hint that would leak is spelled out" {
	gives '--threads-per-core=1 : --ntasks=1' het '{"hint":"nomultithread"},{"tasks":1}'
	gives '--hint=nomultithread : --hint=multithread' het '{"hint":"nomultithread"},{"hint":"multithread"}'
	gives $'#SBATCH --threads-per-core=1\n#SBATCH hetjob\n#SBATCH --hint=multithread' \
		het '{"hint":"nomultithread"},{"hint":"multithread"}' --format=script
	refuses 'hint' het '{"hint":"multithread"},{}'
}

@test "an extra option that leaks is named, unless that is harmless" {
	warns 'pass --nice on to component 1' het '{"extra":{"sbatch":["--nice=5"]}},{}'
	warns 'pass --output on to component 0' het '{},{"extra":{"sbatch":["--output=x"]}}'
	gives '--output=x --parsable :' het '{"extra":{"sbatch":["--output=x","--parsable"]}},{}'
}

@test "all memory changes its form before an amount does" {
	gives '--mem-per-cpu=0 : --mem-per-cpu=5M' het '{"ram_per_node":"all"},{"ram_per_cpu":"5M"}'
}

@test "the first component gets the licenses of all" {
	gives '--licenses=a:3,b:1 : :' het '{"licenses":{"a":1}},{},{"licenses":{"b":1,"a":2}}'
	refuses 'up to 2147483647' het '{"licenses":{"a":2147483647}},{"licenses":{"a":1}}'
}

@test "an array is refused" {
	refuses 'no arrays of heterogeneous jobs' het '{"array":"1-3"},{}'
}

@test "hold beside the components holds them all" {
	gives '--hold : --hold' rc-to-sbatch <<<'{"hold":true,"components":[{},{}]}'
}
