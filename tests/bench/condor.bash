# shellcheck shell=bash disable=SC2034,SC2154 # bench.bash sets tests and work
# What the benchmarks of rc-rank share.

data=$tests/data/rank

# slots COUNT: copies of a recorded slot, which differ in all that the match and the rank read.
slots() {
	awk -v count="$1" '{ names[NR] = $1; lines[NR] = $0 } END {
		for (i = 0; i < count; i++) {
			cpus = 8 * (1 + i % 7); busy = i * 37 % 101 % (cpus + 1); core = i % 5 ? 5342 : 16384
			sizes = children = users = ""
			for (j = 0; j < busy; j += 3) {
				sizes = sizes (j ? "," : "") (busy - j < 3 ? busy - j : 3)
				children = children (j ? "," : "") "\"slot1_" (1 + j / 3) "@n" i ".lab.test\""
				users = users (j ? "," : "") "\"user" (i + j) % 997 "@lab.test\""
			}
			new["ChildCpus"] = "{ " sizes " }"; new["ChildName"] = "{ " children " }"
			new["ChildRemoteOwner"] = new["ChildRemoteUser"] = "{ " users " }"
			new["Machine"] = "\"n" i ".lab.test\""; new["Name"] = "\"slot1@n" i ".lab.test\""
			new["TotalCpus"] = cpus ".0"; new["Cpus"] = cpus - busy
			new["TotalSlotCpus"] = cpus; new["TotalSlotMemory"] = cpus * core
			new["TotalMemory"] = cpus * core; new["Memory"] = (cpus - busy) * core
			new["MemoryPerCore"] = core; new["HighMemory"] = i % 5 ? "false" : "true"
			new["DiskKBS"] = 100000 + i * 7919 % 200000; new["SpareUtil"] = i * 13 % 100
			new["TotalLoadAvg"] = sprintf("%.2f", busy * (i % 11) / 10)
			for (j = 1; j <= NR; j++)
				print (names[j] in new) ? names[j] " = " new[names[j]] : lines[j]
			print ""
		}
	}' "$data/slot.ad"
}

# The lab's own, with $work as its /tmp and no network.  It must not wait for a name server.
echo 'hosts: files' >"$work/nsswitch.conf"
condor_q=(unshare --net --mount sh -c 'mount --bind "$0" "$LAB_ROOT/tmp" &&
	mount --bind "$0/nsswitch.conf" "$LAB_ROOT/etc/nsswitch.conf" &&
	chroot "$LAB_ROOT" ip link set lo up &&
	CONDOR_CONFIG=ONLY_ENV exec chroot "$LAB_ROOT" condor_q "$@"' "$work")

# measure LABEL PATTERN COMMAND...: shows its cost and its count, lest an early error pass for speed.
measure() {
	command time -q -o "$work/cost" -f '%U %S %M' "${@:3}" >"$work/said" || (($? == 1))
	awk -v label="$1" '{ printf "%s: %.2f s of CPU, %.1f MiB at most\n", label, $1 + $2, $3 / 1024 }' "$work/cost"
	grep -E "$2" "$work/said" | sed 's/^ */  /'
}
