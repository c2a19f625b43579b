#!/usr/bin/env bats
# A script's burst buffer lines.  What is expected is what scontrol show jobs had for such scripts.
# shellcheck disable=SC2154 # try sets out and err
load ../../helper

script() {
	printf '%s\n' '#!/bin/sh' "$@" true >job.sh
}

buffers() {
	rc-parse "$@" | jq -c '[(.components // [.])[].burst_buffer]'
}

@test "lines are joined, follow --bb, and end where slurmctld stops reading" {
	script "#BB_LUA pool=fast \\" '#BB_LUA  capacity=1GiB' '' '#BB_LUA b' ' #x' '#BB_LUA late'
	same "$(buffers --from=sbatch-args -- --bb='#BB_LUA first' job.sh)" \
		'["#BB_LUA first\n#BB_LUA pool=fast capacity=1GiB\n#BB_LUA b"]'
}

@test "each component has its own lines, but with --bb the first has all, and a later one none" {
	script '#BB_LUA zero' '#SBATCH -n1' '#SBATCH hetjob' '#SBATCH -n1' '#BB_LUA one'
	same "$(buffers job.sh)" '["#BB_LUA zero","#BB_LUA one"]'
	script '#BB_LUA zero' '#SBATCH -n1' '#SBATCH hetjob' '#SBATCH -n1 --bb="#BB_LUA opt"' '#BB_LUA one'
	same "$(buffers job.sh)" '["#BB_LUA zero","#BB_LUA opt"]'
	script '#BB_LUA zero' '#SBATCH -n1 --bb="#BB_LUA opt"' '#SBATCH hetjob' '#SBATCH -n1' '#BB_LUA one'
	same "$(buffers job.sh)" '["#BB_LUA opt\n#BB_LUA zero\n#BB_LUA one","#BB_LUA one"]'
}

@test "the lines of --bbf come before the script's, and a file with other lines is kept by its name" {
	script '#BB_LUA own'
	echo '#BB_LUA file' >file
	reads '{"burst_buffer":"#BB_LUA file\n#BB_LUA own"}' args --bbf=file job.sh
	echo '#SITE x' >>file
	warns 'only the name of the file "file" is kept' args --bbf=file job.sh
	holds "$out" '{"burst_buffer_file":"file","lost":["burst_buffer: '
	script '#SBATCH --bbf=file'
	reads '{"burst_buffer_file":"file"}' args job.sh
}

@test "a script that is written again asks for each buffer once" {
	for option in -n1 '--bb="#DW opt"' --bb=capacity=1G; do
		script '#DW zero' '#DW zero' '#SBATCH -n1' '#SBATCH hetjob' "#SBATCH $option" '#DW one'
		rc-parse job.sh | rc-to-sbatch --script=job.sh >again.sh
		same "$(buffers again.sh)" "$(buffers job.sh)"
	done
}

@test "a script that the command names keeps its lines, and another gets them" {
	script '#SBATCH -n2' '#DW a' '#DW b'
	rc-parse job.sh >request
	gives '--ntasks=2 -H job.sh' rc-to-sbatch request --exec -- echo -H job.sh
	gives $'#SBATCH --ntasks=2\n#DW a\n#DW b' rc-to-sbatch --format=script request
	script '#DW b'
	gives '--ntasks=2 --bb=#DW a job.sh' rc-to-sbatch request --exec -- echo job.sh
}

@test "only directives are written as lines" {
	try 1 rc-to-sbatch --format=script <<<'{"burst_buffer":"#DW a\nreboot"}'
	holds "$err" 'holds a newline'
}
