#!/usr/bin/env bats
# shellcheck disable=SC2154 # helper.bash sets out and err
# Constant ClassAd expressions in submit files.  data/constants.tsv holds what HTCondor 23.9 and
# 25.14 both made of each: in three macro functions, and as request_memory in condor_q -af.
load ../../helper

parse() {
	printf '%s\n' "$@" >job.sub
	rc-parse job.sub
}

# field FILTER LINE...
field() {
	parse "${@:2}" >request && jq -r "$1" request
}

@test "the macro functions give what condor_submit gives" {
	tail -n +2 "$ROOT/tests/data/constants.tsv" >cases
	while IFS=$'\t' read -r expression int real spelled _; do
		gives "$spelled" field .name "x = $expression" 'batch_name = $EVAL(x)' queue
		if [ "$int" = refused ]; then
			rejects 'is not a number' parse "x = $expression" 'batch_name = $INT(x)' queue
		else
			gives "$int $real" field .name "x = $expression" 'batch_name = $INT(x) $REAL(x)' queue
		fi
	done <cases
}

@test "a constant amount is HTCondor's, rounded up" {
	tail -n +2 "$ROOT/tests/data/constants.tsv" >cases
	while IFS=$'\t' read -r expression _ _ _ mib; do
		if [ "$mib" = error ]; then
			rejects 'has no value' parse "request_memory = $expression" queue
		else
			gives "{\"ram_per_node\":$(jq -n "${mib/true/1} | ceil * $MiB")}" \
				parse "request_memory = $expression" queue
		fi
	done <cases
}

@test "the last bit of a real does not round an amount up" {
	gives '{"vcpus":110}' parse 'request_cpus = 1.1 * 100' queue
	warns 'is rounded up to 111' parse 'request_cpus = 1.1 * 100 + 1e-9' queue
}

@test "an amount can be chosen for each job, and the number of jobs worked out" {
	gives $'{"vcpus":4}\n{"vcpus":8}\n{"vcpus":2}' parse 'request_cpus = {4, 8, 2, 1}[$(Step)]' 'queue max({2,3})'
}

@test "what needs an attribute or another function stays an expression" {
	for expression in 'isUndefined(Cpus) ? 1 : 2' 'min({4, Cpus})' 'random(4) ?: 2' '[a = 1].a'; do
		gives "$expression" field .vcpus.expr "request_cpus = $expression" queue
	done
}

@test "an integer never wraps round" {
	for expression in '4611686018427387904 * 4 + 5' 'max({99999999999999999999, 1})' 'max({pow(2, 70), 1})'; do
		rejects 'too large' parse "request_cpus = $expression" queue
	done
}

@test "the parts of a path, and attributes in a macro function, are what condor_submit makes of them" {
	while IFS='|' read -r value macro expected; do
		gives "<$expected>" field .name "x = $value" "batch_name = <$macro>" queue
	done <<-'EOF'
		/a/b/c.tar.gz|$Fd(x) $Fddb(x) $Fxb(x) $Fqan(x) $Ffp(x) $Fw(x)|b/ a/b gz 'c.tar' /a/b/ \a\b\c.tar.gz
		'a/b.c'|$Fp(x) $Fnx(x) $Fq(x)|a/ b.c "a/b.c"
		c.x|$Fpx(x) $Fdx(x) $Fpn(x)|.x .x c
		a\b\c.d|$Fup(x)|a/b/
		Foo ?: 4|$INT(x) $STRING(x) $EVAL(x)|4 Foo ?: 4 4
		MY.RequestCpus ?: 3|$INT(x)|3
		foo.txt|$STRING(x) $EVAL(x)|foo.txt undefined
	EOF
	rejects '"MEM * 2" is not a number' parse 'x = MEM * 2' 'request_memory = $INT(x)' queue
}

@test "what only condor_submit can expand is never guessed" {
	for macro in '$Ff(path)' '$Fdd(path)' '$INT(size)' '$INT(clock)'; do
		gives "$macro" field .vcpus.expr 'path = a/4' 'size = size("abc")' 'clock = CurrentTime' "request_cpus = $macro" queue
	done
	rejects 'the jobs cannot be counted' parse 'x = size("abc")' 'queue $INT(x)'
	rejects 'whether the job is parallel' parse 'x = strcat("para", "llel")' 'universe = $STRING(x)' 'machine_count = 2' queue
}
