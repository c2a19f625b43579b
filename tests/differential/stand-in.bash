# shellcheck shell=bash
# A checker whose answers the tests choose.

# shellcheck disable=SC2034 # for the tests
TOOLS=$ROOT/tests/differential

# stand_in FILTER: from now on, the checker's answer to a request is what the jq filter makes of it.
stand_in() {
	mkdir bin
	ln -s "$RC_BUILD"/{rc-parse,rc-to-sbatch} bin
	echo "if .refused then . else $1 end" >bin/filter
	printf '#!/bin/sh\nexec jq -cf %s\n' "$PWD/bin/filter" >bin/rc-check-hetjob
	chmod +x bin/rc-check-hetjob
	export RC_BUILD=$PWD/bin
}
