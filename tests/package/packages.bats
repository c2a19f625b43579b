#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# The packages, on a new Debian 13 that has nothing but what the .deb asks for.  Needs root.
load ../helper

SYSTEM=$BATS_FILE_TMPDIR/system

setup_file() {
	"$ROOT/tests/live/lab/make-root" "$SYSTEM" trixie bare
	cp "$RC_BUILD"/rc-tools_*.deb "$SYSTEM/tmp/rc-tools.deb"
	printf '#!/bin/sh\necho "real $*"\n' | install /dev/stdin "$SYSTEM/usr/bin/sbatch"
	cp -r "$ROOT/tests/data/hetjob/ticket" "$SYSTEM/tmp"
	install /dev/stdin "$SYSTEM/usr/bin/scontrol" <<-'END'
		#!/bin/sh
		case $3 in reservations) echo No reservations in the system ;; topology) ;; *) cat "/tmp/ticket/$3.txt" ;; esac
	END
	printf '#!/bin/sh\necho "JOBID|STATE|PARTITION|CPUS|HET_JOB_ID|ARRAY_TASK_ID"\n' | install /dev/stdin "$SYSTEM/usr/bin/squeue"
	mkdir "$SYSTEM/etc/slurm"
}

inside() {
	env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \
		unshare --mount --pid --fork --root="$SYSTEM" --mount-proc bash -ec "$1"
}

# is_used_and_removed COMMAND: which removes the package, under a shell that has run the wrapper.
is_used_and_removed() {
	local never='sbatch -N10 : -N1 --wrap=true'
	gives 'real -N10 : -N1 --wrap=true' inside "$never"
	gives '--cpus-per-task=4 --mem-per-cpu=2862M' inside "echo '{\"ram\":12000000000,\"vcpus\":4}' | rc-to-sbatch"
	try 0 inside /usr/share/doc/rc-tools/examples/demo
	try 0 inside 'rc-wrap on sbatch; ln -sf /usr/libexec/rc-tools/cli_filter.lua /etc/slurm'
	refuses 'components 0 and 1 need 11 nodes' inside "$never"

	mkfifo "$SYSTEM/tmp/used" "$SYSTEM/tmp/removed"
	inside "sbatch --wrap=true; : >/tmp/used; : </tmp/removed; $never" >shell 3>&- &
	timeout 100 cat "$SYSTEM/tmp/used"
	"$@"
	: >"$SYSTEM/tmp/removed"
	wait $!
	rm "$SYSTEM"/tmp/{used,removed}
	same "$(<shell)" $'real --wrap=true\nreal -N10 : -N1 --wrap=true'
	[[ ! -L $SYSTEM/etc/slurm/cli_filter.lua && -s $SYSTEM/etc/slurm/cli_filter.lua ]]
	gives '' find "$SYSTEM/usr" -name 'rc-*' -not -name 'rc-local*'
}

@test "lintian finds no fault but the missing licence" {
	try 2 lintian --allow-root "$SYSTEM/tmp/rc-tools.deb"
	same "$out" 'E: rc-tools: no-copyright-file'
}

@test "the .deb changes nothing until a wrapper is on, and sbatch outlives it" {
	inside 'apt-get install -y --no-install-recommends /tmp/rc-tools.deb'
	inside 'rc-wrap on sbatch; dpkg -i /tmp/rc-tools.deb'
	same "$(readlink "$SYSTEM/usr/local/bin/sbatch")" /usr/libexec/rc-tools/sbatch
	inside 'rc-wrap off sbatch'
	is_used_and_removed inside 'dpkg --purge rc-tools'
}

@test "the .rpm has the same files, and does the same" {
	dpkg-deb --fsys-tarfile "$SYSTEM/tmp/rc-tools.deb" | tar -t | sed -n '/changelog/d; s/^\.\(.*[^/]\)$/\1/p' | sort >deb-files
	rpm -qp --qf '[%{FILEMODES:perms} %{FILENAMES}\n]' "$RC_BUILD"/rc-tools-*.rpm | sed -n 's/^-[^ ]* //p' | sort >rpm-files
	diff <(sed 's/\.gz$//' deb-files) <(sed 's/\.gz$//' rpm-files)
	rpm --root="$SYSTEM" --dbpath=/rpm --nodeps --install "$RC_BUILD"/rc-tools-*.rpm
	is_used_and_removed rpm --root="$SYSTEM" --dbpath=/rpm --nodeps --erase rc-tools
}
