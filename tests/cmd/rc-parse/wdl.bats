#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # helper.bash sets out and err; the texts hold WDL
# WDL source.
load ../../helper

# task ATTRIBUTES [DECLARATIONS]: the attributes are on line 4.
task() {
	printf '%s\n' 'version 1.1' 'task t { input { Int n = 7  Float x = 7  Int? none  Int need  File f  File? maybe }' \
		"${2:-} command {}" "runtime { $1 } }" | rc-parse
}

@test "each task gives a request, whatever its command and strings hold" {
	local expected="{\"name\":\"first\",\"vcpus\":3,\"ram\":$((1536 * MiB))}
		{\"name\":\"second\",\"disk\":$((10000000000 + 2 * GiB)),\"gpus\":1,\"time\":5400}"
	reads "$expected" rc-parse "$ROOT/tests/data/workflow/tasks.wdl"
	reads "$expected" rc-parse --from=wdl < <(sed 's/$/\r/' "$ROOT/tests/data/workflow/tasks.wdl")
	gives '{"vcpus":2,"name":"old"}' rc-parse <<<'task old { Int? n command { ${n} } runtime { cpu: "${default=2 n}" } }'
	reads '{"name":"t","gpus":1,"gpu_type":"t7"}' task 'gpuType: "t" + n  gpuCount: 1'
}

@test "expressions follow the specification's types" {
	local cpus text
	while read -r cpus text; do
		gives "{\"vcpus\":$cpus,\"name\":\"t\"}" task "cpu: $text"
	done <<-'END'
		6 n / 2 * 2
		7 x / 2 * 2
		7 n / 2.0 * 2
		15 1 + n * 2
		4 n - 2 - 1
		24 3 * 2 ** 3
		3 n % 4
		10 ceil(x / 2) + floor(x / 2) + round(2.5)
		7 min(max(n, 2), 9)
		7 max(n, 2.0) / 2 * 2
		7 (if true then n else 0.5) / 2 * 2
		5 select_first([none, 5, need])
		2 if defined(none) || n <= 6 then need else 2
		2 if !(n != 7) && "a" == 'a' then 2 else 1
		77 "~{n}${n}"
		17 1 + "" + n
		3 "~{true='3' false='4' n > 1}"
		9 {"a": 8, "b": 9}["b"]
		6 [4, 5][1] + (1, 2).left
		2 length([f, f])
	END
	gives '{"ram":3500000000,"name":"t"}' task 'memory: size' 'String size = "~{half} GB"  Float half = x / 2'
}

@test "what only a run can tell is named and never guessed, and the rest is read" {
	local why text
	while IFS=@ read -r why text; do
		warns "stdin:4: warning: t.memory: $why" task "memory: $text  cpu: n" 'Int a = b  Int b = a'
		[[ $out == '{"vcpus":7,"name":"t","lost":["t.memory: '* ]] || fail "$text: $out"
	done <<-'END'
		depends on the size of the input files@"~{max(4, ceil(size(f, "GB")))} GB"
		depends on the input files (maybe)@if defined(maybe) then "1 GB" else "2 GB"
		depends on the input files (f)@read_int(f)
		depends on the input need, which has no default@select_first([need, 2]) + "G"
		depends on an optional input@"1~{none} GB"
		depends on a, which depends on itself@a
		depends on other, which the task does not declare@other
		divides by zero@n / 0
		divides by zero, or is too large@9223372036854775807 + 1
		is an expression@object { gb: 3 }.gb / 2 + "G"
		is an expression@010 + "G"
	END
}

@test "what the request leaves out of the file is said" {
	warns 't.n: a call sets this input' rc-parse <<<'version 1.0 task t { input { Int n = 1 } runtime { cpu: n } }
		workflow w { call t { input: n = 8 } }'
	refuses 'a call sets this input' rc-to-sbatch --strict <<<"$out"
	warns 'imports are not read' rc-parse <<<'version 1.0 import "a.wdl" workflow w { call a.t }'
	same "$out" ''
	warns 't.zones: not carried over' task 'zones: need'
	warns 'cpu: is given again' task 'cpu: 3  cpu: 2'
	same "$out" '{"vcpus":2,"name":"t"}'
	warns 't.hints: ' task 'gpu: true' 'hints { gpu: 2 }'
}

@test "bad WDL gets its line, and a bad task is one bad record" {
	rejects 'stdin:4: not valid WDL: expected ":", at "= 4' task 'cpu = 4'
	rejects 'stdin:4: not valid WDL: a string or a command is not closed' task 'memory: "4 GB'
	rejects 'stdin:4: t.memory: "2 gigs" is not a size' task 'memory: "2 gigs"'
	rejects 'give the unit' task 'memory: n'
	rejects '"n" is declared twice' task 'cpu: n' 'Int n = 2'
	rejects 'expected the version' rc-parse <<<'version 2.0'
	rejects 'at the end' rc-parse <<<'version 1.0 task a { runtime { cpu: 1 } } task b { runtime { cpu: 1'
	try 2 rc-parse --keep-going <<<'version 1.0 task a { runtime { cpu: -1 } } task b { runtime { cpu: 2 } }'
	same "$out" '{"vcpus":2,"name":"b"}'
}

@test "size, nesting and growth are bounded" {
	local chain='' doubled='String s0 = "1"'
	for i in {1..300}; do
		chain+=" Int a$i = a$((i + 1))"
		((i > 40)) || doubled+=" String s$i = s$((i - 1)) + s$((i - 1))"
	done
	warns 'nested too deep' task 'cpu: a1' "$chain"
	warns 't.cpu: is an expression' task 'cpu: s40' "$doubled"
	for opening in '(' - '"~{' '[' 'if '; do
		rejects 'nested too deep' task "cpu: $(lines 10000 "$opening" | tr -d '\n')"
	done
	rejects 'larger than 4 MiB' rc-parse < <(echo version 1.0; lines 500000 '# comment')
}
