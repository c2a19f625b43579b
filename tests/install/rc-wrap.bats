#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031,SC2154 # each test has its own PATH; helper.bash sets out and err
# Turning the wrappers on and off, with a folder of the test's in place of /usr/local/bin.
load ../helper
load ../examples

new_site() {
	mock_schedulers
	stand_in systemctl 'echo "$*" >>systemctl.log'
	sed "s|@BINDIR@|$RC_BUILD|; s|@WRAPPERDIR@|$RC_BUILD/wrappers|" "$ROOT/cmd/wrappers/rc-wrap" |
		install /dev/stdin stand-ins/rc-wrap
	mkdir early
	echo '{"wrappers": {"log": "/dev/null", "timeout": 100}}' | install -m 644 /dev/stdin profile.json
	export PATH=$PWD/early:$PATH RC_CLUSTER=$PWD/etc/cluster.json RC_PROFILE=$PWD/profile.json
}

switch() {
	rc-wrap --dir="$PWD/early" "$@"
}

finds() {
	try 1 switch status
	holds "$err" "$1"
}

@test "one command turns a wrapper on, and one off, also for a shell that has run it" {
	new_site
	umask 077
	for _ in once again; do
		gives "$PWD/early/sbatch now checks each job, and then runs $PWD/stand-ins/sbatch." switch on sbatch
	done
	same "$(stat -c %a etc etc/cluster.json)" $'755\n644'
	refuses 'need 11 nodes' sbatch -N10 : -N1 --wrap=true
	gives "$PWD/early/sbatch now leads straight to $PWD/stand-ins/sbatch." switch off sbatch
	gives 'Submitted batch job 1' sbatch -N10 : -N1 --wrap=true
	same "$(uniq systemctl.log)" $'enable --now rc-snapshot@slurm.timer\ndisable --now rc-snapshot@slurm.timer'
	try 0 switch on sbatch
	rm stand-ins/sbatch
	gives "$PWD/early/sbatch is removed." switch off sbatch
}

@test "users who reach sbatch only through the site's link keep it, whatever the PATH of rc-wrap off" {
	new_site
	mkdir opt
	mv stand-ins/sbatch opt
	ln -s "$PWD/opt/sbatch" early
	PATH=$PATH:$PWD/opt try 0 switch on sbatch
	gives 'Submitted batch job 1' sbatch --wrap=true
	refuses 'need 11 nodes' sbatch -N10 : -N1 --wrap=true
	try 0 switch off sbatch
	same "$(readlink early/*)" "$PWD/opt/sbatch"
}

@test "the status shows what is in force, and names each file that turns a check off" {
	new_site
	try 0 switch on sbatch
	gives "$(printf '%s\n' 'sbatch: on' 'condor_submit: off' 'mode: enforce' "cluster: $RC_CLUSTER, 0 min old" \
		'policy: none' 'log: /dev/null')" switch status
	echo '{"classes": 1}' >policy.json
	RC_POLICY=policy.json finds 'policy.json: it has a mistake'
	touch -d '2 hours ago' "$RC_CLUSTER"
	finds 'out of date'
	chmod 600 profile.json
	warns 'profile.json: not every user can read it' switch on sbatch
	echo '{"wrappers": {"log": "nowhere"}}' >profile.json
	finds 'nowhere: No such file'
	echo '{"wrappers": {"mode": "trail"}}' >profile.json
	finds 'no job is checked'
	echo "$RC_BUILD/wrappers/hook.lua" >cli_filter.lua
	SLURM_CONF=$PWD/slurm.conf warns 'the hook still checks' switch off sbatch
}

@test "a file of the site's own is never replaced, and a scheduler that is down changes nothing" {
	new_site
	echo mine >mine
	for make in 'cp mine' "ln -s $PWD/mine"; do
		$make early/sbatch
		rejects 'is in the way' switch on sbatch
		gives '' switch off sbatch
		same "$(<early/sbatch)" mine
		rm early/sbatch
	done
	stand_in scontrol 'exit 1'
	rejects 'sbatch stays as it is' switch on sbatch
	same "$(ls early)" ''
	lacks "$(<systemctl.log)" enable
}

@test "rc-wrap says what is left to do, and what it does not understand" {
	new_site
	PATH=$PWD/stand-ins:$PATH warns "whose PATH has $PWD/early before $PWD/stand-ins" switch on sbatch
	stand_in systemctl 'exit 1'
	warns 'have cron run' switch on sbatch
	rejects 'salloc has no wrapper' switch off sbatch salloc
	same "$(readlink early/sbatch)" "$RC_BUILD/wrappers/sbatch"
	rejects usage: switch on
	rejects usage: switch enable sbatch
	rejects 'begins with /' rc-wrap --dir=early on sbatch
}

@test "a copy of the hook lets every job pass where rc-tools is not installed" {
	sed 's|@WRAPPERDIR@|/nowhere|' "$ROOT/cmd/wrappers/cli_filter/cli_filter.lua" >cli_filter.lua
	gives $'0\t0\t0' lua5.1 -e 'slurm = { SUCCESS = 0 }; dofile("cli_filter.lua")
		print(slurm_cli_setup_defaults(), slurm_cli_pre_submit({ type = "srun" }, 0), slurm_cli_post_submit())'
}
