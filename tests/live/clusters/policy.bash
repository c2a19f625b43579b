# shellcheck shell=bash disable=SC2016 # jobs expand their own variables
# For tests that run as root in a cluster whose job_submit.lua they replace, by default from $POLICY.

SCRIPT=${SLURM_CONF%/*}/job_submit.lua

# Slurm admits a job on which the script fails, and only logs the error.
clean_up() {
	squeue -ho %A | xargs -r scancel
	try 1 grep -E 'error: .*lua' /run/lab/log/slurmctld.log
}

# Slurm reloads the script when its time, in whole seconds, has advanced.
install_script() {
	local before
	before=$(stat -c %Y "$SCRIPT")
	cat >"$SCRIPT"
	touch -d "@$((before + 1))" "$SCRIPT"
	chmod 777 "$SCRATCH"
}

enforce() {
	rc-policy --emit=slurm "${@:-$POLICY}" >compiled.lua
	install_script <compiled.lua
}

# held USER OPTION...: submits a job that tells where it runs, and prints its id.
held() {
	lab-as "$1" sbatch --parsable --hold -o %j.out "${@:2}" --wrap='echo $SLURM_JOB_NODELIST'
}

# runs_on PATTERN JOB
runs_on() {
	scontrol release "$2"
	eventually test -s "$2.out"
	[[ $(<"$2.out") =~ ^($1)$ ]] || fail "ran on $(<"$2.out"), not $1"
}

field() {
	scontrol show job "$1" | grep -oP "(?<= $2=)\\S*"
}

# update USER JOB CHANGE...
update() {
	lab-as "$1" scontrol update "JobId=$2" "${@:3}"
}
