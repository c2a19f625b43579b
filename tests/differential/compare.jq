# Comparing the checker's answers with what Slurm did.

def rows:
	split("\n") | map(select(. != "") | split("\t")) | .[0] as $names
	| .[1:][] | [$names, .] | transpose | map({key: .[0], value: .[1]}) | from_entries;

# Each answer under the id of the mark before it.  What rc-parse refuses counts as rejected.
def by_id:
	reduce .[] as $record ({};
		if $record.refused // "" | startswith("case ") then .id = $record.refused[5:]
		elif $record.refused then
			.answers[.id] = {verdict: "impossible", rejected: true, reasons: [$record.refused]}
		else .answers[.id] = $record end)
	| .answers // {};

def bytes: (.[:-1] | tonumber) * {K: 1024, M: 1048576, G: 1073741824, T: 1099511627776}[.[-1:]];

# One component's AllocTRES under the checker's names, without what the site does not track.
def amounts($tracked):
	split(",") | map(split("=") | {key: .[0], value: .[1]}) | from_entries
	| {nodes: .node, cpus: .cpu, ram: (.mem | if . then bytes else null end), billing,
		gpus: (."gres/gpu" // if $tracked | contains("gres/gpu") then 0 else null end)}
	| with_entries(select(.value != null) | .value |= tonumber);

def same_allocation($tracked):
	[.ours.placement[]?.allocated] as $ours | .allocated | split(" : ") | map(amounts($tracked))
	| length == ($ours | length) and
		all(to_entries[]; $ours[.key] as $own | .value | all(to_entries[]; .value == $own[.key]));

def says_no: .ours.verdict | . == "impossible" or . == "stalls" or . == "waits";

# The first way in which the checker is wrong, or null.
def kind:
	if .outcome == "started" and .ours.verdict == "impossible" then "false-refusal"
	elif .right.verdict == false then
		if .ours.verdict == "starts" then "false-start" elif says_no then "false-stop" else .ours.verdict end
	elif .right.allocated == false then "allocated"
	elif .right.rejected == false then "rejected"
	else null end;

def compare($answers; $table; $tracked):
	($answers | by_id) as $ours | $table | rows
	| .ours = ($ours[.id] // {verdict: "error", reasons: ["the checker gave no answer"]})
	| (.outcome == "started") as $started
	| .right = {
		verdict: (if $started then .ours.verdict == "starts" else says_no end),
		allocated: (if $started and .allocated then same_allocation($tracked) else null end),
		rejected: (if $started then null else .ours.rejected == (.outcome == "rejected") end)}
	| .kind = kind;

def our_allocation:
	[.ours.placement[]? | [.nodes, (.allocated // empty
		| "cpu=\(.cpus),mem=\((.ram // 0) / 1048576)M,node=\(.nodes),billing=\(.billing),gpu=\(.gpus)")]
		| join(" ")] | join(" : ");

def slurm_says: [.outcome, .detail, .allocated | select(. != null and . != "")] | join(" ");

def we_say:
	[.ours.verdict, (.ours.rejected | if . == null then "" elif . then "(rejected)" else "(accepted)" end),
		if .ours.verdict == "starts" then our_allocation else .ours.reasons | join("; ") end
		| select(. != "")] | join(" ");

def line: [.id, .kind, slurm_says, we_say, .user, .args] | join("\t");

def paragraph:
	"\(.user): \(.args)", "  slurm: \(slurm_says) (--test-only: \(.test_only))", "  ours:  \(we_say)",
	(.ours.suggestion // empty | "  suggestion: \(tojson)"), (.kind // empty | "  DIFFERS: \(.)");

def pad($width): tostring | " " * ([$width - length, 1] | max) + .;

# How many of the cases pass the test.
def share(test):
	length as $all | map(select(test)) | length
	| if $all == 0 then "-" else "\(.)/\($all)" + ("\(. * 1000 / $all | floor / 10)%" | pad(7)) end;

def figure($name; cases; ours; theirs):
	map(select(cases)) | $name + (share(ours) | pad(54 - ($name | length)))
		+ (map(select(.test_only and theirs != null)) | share(theirs) | pad(20));

def figures:
	("rc-check-hetjob" | pad(54)) + ("--test-only" | pad(20)),
	figure("verdicts right"; true; .right.verdict; (.test_only == "pass") == (.outcome == "started")),
	figure("  of heterogeneous jobs"; .args | test("(^| ):( |$)"); .right.verdict;
		(.test_only == "pass") == (.outcome == "started")),
	figure("unknown"; true; .ours.verdict == "unknown"; null),
	figure("running jobs called impossible"; .outcome == "started"; .ours.verdict == "impossible";
		.test_only == "fail"),
	figure("allocations exact"; .right.allocated != null; .right.allocated; null),
	figure("rejections exact"; .right.rejected != null; .right.rejected;
		(.test_only == "fail") == (.outcome == "rejected")),
	figure("refusals with a suggestion"; .ours.verdict == "impossible"; .ours.suggestion; null),
	figure("stalls and waits with one"; says_no and .ours.verdict != "impossible"; .ours.suggestion; null),
	"Slurm: " + (group_by(.outcome) | map("\(length) \(.[0].outcome)") | join(", "));
