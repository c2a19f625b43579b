#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # helper.bash sets out and err; the texts hold CWL
# CWL's expressions and workflows.
load ../../helper

# tool LINE...: its ResourceRequirement has these lines.
tool() {
	printf '%s\n' 'class: CommandLineTool' 'inputs: {n: {type: int, default: 6}, none: int?, need: int, f: File?}' \
		requirements: '  ResourceRequirement:' "${@/#/    }" | rc-parse
}

@test "an expression comes to what it does in JavaScript, rounded up" {
	local cores text
	while read -r cores text; do
		gives "{\"vcpus\":$cores}" tool 'coresMin: |' "  $text"
	done <<-'END'
		7168 $(7 * 1024)
		7 $(7 / 2 * 2)
		4 $((0.1 + 0.2) * 10)
		5 $(10 - 3 - 2)
		13 $(1 + inputs.n * 2)
		3 $(Math.round(2.5) + Math.floor(-0.5) + Math.ceil(0.1))
		64 ${ return Math.min(Math.pow(2, inputs.n), 100, 70); }
		4 $(inputs.none || 4)
		2 $(inputs.n > 6 ? 1 : inputs.none === null ? 2 : inputs.need)
		3 $(parseInt(inputs.n / 1.6))
	END
	gives '{"vcpus":9}' tool 'coresMin: $(inputs.none)' 'coresMax: 9'
	gives '{"vcpus":6}' rc-parse <<<'{"coresMin":"$(2*3)"}'
	rejects negative tool 'coresMin: $(1 - 2)'
}

@test "an amount that only a run can tell is named, and the rest is read" {
	for text in '$(inputs.need)' '$(inputs.f.size / 1024)' '$(inputs.f ? 1 : 2)' '$(inputs.other)' '$(1 / 0)' '$(1 << 4)' \
		'$(010)' '$(2)0' '$(own(2))' '$(2 + "0")' '${ var a = 1; return a; }' $'${ return\n      2; }'; do
		warns 'outdirMin: "$' tool 'coresMin: 2' 'tmpdirMin: 5' 'outdirMin: |' "  $text"
		[[ $out == '{"vcpus":2,"lost":["outdirMin: '* ]] || fail "$text: $out"
	done
	warns ramMin tool "ramMin: \$(a$(lines 50 é | tr -d '\n'))"
	gives "$out" rc-parse <<<"$out"
}

@test "the innermost requirement counts, and any requirement over a hint" {
	mkdir -p flows/tools
	echo '{class: ResourceRequirement, coresMin: 5}' | sed '1i ---' >flows/tools/five.yml
	printf '%s\n' 'class: CommandLineTool' 'requirements: [{$import: five.yml}]' >flows/tools/own.cwl
	echo '{"class":"CommandLineTool","hints":{"ResourceRequirement":{"coresMin":9},"ToolTimeLimit":{"timelimit":7}}}' >flows/tools/hinted.cwl
	printf '%s\n' 'class: Workflow' 'steps: {deep: {run: hinted.cwl}}' >flows/tools/inner.cwl
	cat >flows/main.cwl <<-'END'
		class: Workflow
		requirements: {ResourceRequirement: {coresMin: 2, ramMin: 1}}
		hints: {ToolTimeLimit: {timelimit: 60}}
		steps:
		  a: {run: tools/own.cwl, requirements: {ResourceRequirement: {coresMin: 3}}}
		  b: {run: tools/hinted.cwl}
		  c: {run: tools/inner.cwl, requirements: {ResourceRequirement: {coresMin: 3}}}
	END
	reads '{"name":"a","vcpus":5,"time":60} {"name":"b","vcpus":2,"ram":1048576,"time":7} {"name":"c/deep","vcpus":3,"time":7}' \
		rc-parse flows/main.cwl
	rm flows/tools/own.cwl
	mkfifo flows/tools/own.cwl
	warns 'a.run: tools/own.cwl is not there' rc-parse flows/main.cwl
	holds "$out" '{"vcpus":3,"time":60,"name":"a","lost":["a.run: '
	echo 'class: [' >flows/tools/hinted.cwl
	try 2 rc-parse flows/main.cwl
	holds "$err" 'flows/tools/hinted.cwl:2: not valid YAML'
}

@test "a step's inputs count over the tool's defaults" {
	warns 'later.coresMin' rc-parse "$ROOT/tests/data/workflow/packed.cwl"
	same "$(jq -sc 'map([.name, .vcpus // (.lost | length > 0)])' <<<"$out")" \
		'[["own",2],["passed",16],["unset",3],["later",true],["computed",true],["each",true]]'
}

@test "a workflow that runs itself, or multiplies its steps, is bounded" {
	printf '%s\n' 'class: Workflow' 'steps: {a: {run: self.cwl}}' >self.cwl
	rejects 'nested 32 deep' rc-parse self.cwl
	for i in {1..20}; do
		printf '%s\n' 'class: Workflow' "steps: {a: {run: w$((i - 1))}, b: {run: w$((i - 1))}}" >"w$i"
	done
	printf '%s\n' 'class: CommandLineTool' "doc: $(lines 100000 x | tr -d '\n')" >w0
	try 2 rc-parse w20
	holds "$err" 'larger than 64 MiB'
}

@test "a misspelt or misplaced requirement is not passed over" {
	printf '%s\n' 'class: CommandLineTool' 'hints: {ResourceRequirment: {ramMin: 8000}, ShellCommandRequirement: {}}' >tool.cwl
	warns 'ResourceRequirment: not carried over' rc-parse tool.cwl
	lacks "$out" Shell
	for entry in 'cwltool:CUDARequirement: {deviceCountMin: 4}' 'arv:ROCmRequirement: {deviceCountMin: 4}' \
		'ToolTimeLimit: {limit: 60}' 'cwltool:MPIRequirement: {procs: 4}' 'arv:PartitionRequirement: {partitions: a}'; do
		printf '%s\n' 'class: CommandLineTool' 'hints:' "  $entry" >tool.cwl
		warns 'unknown key, and not carried over' rc-parse tool.cwl
	done
	printf '%s\n' 'class: CommandLineTool' 'requirement: [{class: ResourceRequirement, ramMin: 8000}]' >tool.cwl
	rejects 'requirement: unknown key' rc-parse tool.cwl
	printf '%s\n' 'class: Workflow' 'steps: {a: {run: {class: CommandLineTool}, ResourceRequirement: {ramMin: 8000}}}' >flow.cwl
	rejects 'steps.a.ResourceRequirement: belongs in requirements or hints' rc-parse flow.cwl
}
