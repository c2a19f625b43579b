#!/usr/bin/env bats
# The layout of the source, as rc-devel(7) gives it.
load ../helper

# From the top down.  A file is in the first layer that matches it, and includes its own layer's
# files and those of later lines.  Layers on one line do not see each other.
LIBRARY='requests.[ch] carry.[ch] profile.[ch]
schedulers.[ch]
slurm/ condor/ foreign/
record/
json/
filter/
core/'
declare -gA COMMANDS=(
	[rc-check-hetjob]=$'main.c\naudit/\n(checker|gaps|explain).[ch]\nsuggest/\n[a-z]*\\.[ch]$\nlimits/\nfit/\njob/\nsolver/'
	[rc-glue]=$'main.c\nrender/ publish/ query/\nglue.[ch]'
	[rc-parse]=$'(main|formats).[ch]\nconf/ queue/ wdl/\nworkflow/ sbatch/ scontrol/ submit/ pool/ foreign/\nformula/ yaml/\n[a-z]*\\.[ch]$'
	[rc-rank]=$'(main|modes|report).[ch]\nexplain/ check/\nmatch/\nconfig[a-z_]*.[ch]\nclassad/'
	[rc-policy]=$'main.c\ncondor/ slurm/\n(admit|emit).[ch]\ncluster/\n[a-z]*\\.[ch]$'
)

# upward LAYERS <lines of "FILE INCLUDED": prints those that do not point down.
upward() {
	LAYERS=$1 awk '
		function layer(path, i) {
			for (i = 1; i <= count; i++) if (path ~ "^" pattern[i]) return i
			print path, "is in no layer"
		}
		BEGIN {
			for (line = 1; line <= split(ENVIRON["LAYERS"], lines, "\n"); line++)
				for (i = 1; i <= split(lines[line], words, " "); i++) {
					pattern[++count] = words[i]
					depth[count] = line
				}
		}
		layer($1) != layer($2) && depth[layer($2)] <= depth[layer($1)]'
}

# includes FOLDER: a line "FILE INCLUDED" for each include of ours in it.
includes() {
	(cd "$ROOT/$1" && grep -r --include='*.[ch]' '^#include "') | sed 's/:#include "/ /; s/"$//'
}

@test "in the library, includes point down" {
	includes lib >all
	gives '' upward "$LIBRARY" <all
	gives 'core/text.c json/json.h' upward "$LIBRARY" <<<'core/text.c json/json.h'
	gives 'slurm/plan.c condor/macros.h' upward "$LIBRARY" <<<'slurm/plan.c condor/macros.h'
}

@test "a command includes the library and its own files, which point down" {
	for folder in "$ROOT"/cmd/rc-*/; do
		name=$(basename "$folder")
		includes "cmd/$name" >all
		gives '' awk -v own="$name/" '$2 ~ /^rc-/ && index($2, own) != 1' all
		sed -n "s| $name/| |p" all >own
		gives '' upward "${COMMANDS[$name]:-[a-z_]*\\.[ch]$}" <own
	done
}

@test "the wrappers include the library and their own files" {
	includes cmd/wrappers >all
	try 1 grep ' rc-' all
	sed -n 's| wrappers/| |p' all >own
	gives '' upward $'sbatch/ condor_submit/ cli_filter/ site_status/\n[a-z]*\\.[ch]$' <own
}

@test "lib/core is tiny, and needs only libc" {
	(($(cat "$ROOT"/lib/core/* | wc -l) <= 1500))
	try 0 "${CC:-cc}" -std=c11 -D_GNU_SOURCE -I"$ROOT/lib" -shared -fPIC -Wl,--no-undefined "$ROOT"/lib/core/*.c
}

@test "no folder has more than 15 C files" {
	find "$ROOT"/{cmd,lib} -name '*.c' -printf '%h\n' | sort | uniq -c >counts
	gives '' awk '$1 > 15' counts
}

@test "the neutral request knows no scheduler's key" {
	try 1 grep -rE 'RC_SBATCH|RC_CONDOR|"(sbatch|condor)"' "$ROOT"/lib/record/{request,usage}*
}

@test "only rc-rank links PCRE2" {
	same "$(cd "$RC_BUILD" && grep -l libpcre2 rc-*)" rc-rank
}

@test "only rc-parse links libyaml" {
	same "$(cd "$RC_BUILD" && grep -l yaml_parser_parse rc-*)" rc-parse
}
