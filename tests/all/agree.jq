# For agree.bats: a line for each contradiction, then the number of jobs.
# With $exact, the cluster adds nothing to a request, so the upper bounds must hold too.

def bytes: (.[:-1] | tonumber) * pow(1024; .[-1:] as $unit | "KMGT" | index($unit) + 1);
def allocation:
  split(",") | map(split("=") | {(.[0]): .[1]}) | add
  | {nodes: (.node | tonumber), cpus: (.cpu | tonumber), ram: (.mem | bytes), gpus: (.["gres/gpu"] // null | tonumber? // null)};
def unless(holds; text): if holds then empty else text end;
def within($range): . >= $range[0] and ($range[1] == null or . <= $range[1]);

def of_usage:
  . as $job | ("nodes", "cpus", "ram", "gpus") as $key | .got[$key] | values
  | unless(within([$job.request.usage[$key][0],
        if $exact then $job.request.usage[$key][1] else null end]);
      "Slurm gave \(.) \($key), and the usage is \($job.request.usage[$key])");

# The mean node cannot have more than the fullest may.
def of_policy($verdict; $max):
  .got as $got | (.request | any(keys[]; startswith("ram"))) as $states_ram
  | [$max | to_entries[] | select(.key != "ram" or $states_ram) | $got[.key] / $got.nodes > .value] | any
  | unless(if . then $verdict != "admitted" else $verdict != "refused" or $got.nodes > 1 end;
      "rc-policy says \($verdict) under \($max)");

def of_ads:
  .request as $request | .ads[0]
  | if . == null then "rc-to-classad refuses" else
      (.MaxHosts // 1) as $slots
      | {nodes: $slots, cpus: ((.RequestCpus // 1) * $slots), gpus: ((.RequestGPUs // 0) * $slots),
         ram: ((.RequestMemory // 0) * 1048576 * $slots)}
      | to_entries[] | $request.usage[.key] as [$least, $most] | $request.usage.node[.key][1] as $fullest
      | unless(.value >= $least and ($most == null or $request.min_cpus_per_node or .value <= ([$most, $fullest * $slots] | max)?);
          "rc-to-classad asks for \(.value) \(.key), and the usage is \([$least, $most])")
    end;

def of_glue:
  (.request.partitions // [] | .[0]) as $queue | .glue[] | select($queue == null or .queue == $queue) | .accepts;

def contradictions:
  if .request == null then unless(.outcome == "rejected"; "rc-parse rejects it")
  elif .outcome == "started" then
    .got = (.allocated | allocation)
    | of_usage, of_ads,
      unless(.verdict != "impossible"; "rc-check-hetjob says impossible"),
      unless([of_glue] != [false]; "rc-glue says no"),
      unless(.written.usage == .request.usage; "rc-to-sbatch changes the usage to \(.written.usage)"),
      (select($exact)
        | unless(.filter[0] != "refused"; "rc-policy refuses what one node holds"),
          of_policy(.filter[0]; {cpus: 16, ram: (64 * pow(2; 30)), gpus: 4}),
          of_policy(.filter[1]; {cpus: 6, ram: (20 * pow(2; 30)), gpus: 2}),
          # Slurm does not show the script --overcommit.
          unless(.filter == .lua or (.request.overcommit and ([.filter, .lua] | transpose | all(.[0] == .[1] or .[1] == "doubt")));
            "the filter says \(.filter), and job_submit.lua \(.lua)"))
  else
    # What is rejected for the amounts alone must not be accepted by those who know the nodes.
    select($exact and (.request | keys - ["nodes", "max_nodes", "tasks", "vcpus", "ram_per_cpu", "ram_per_node", "exclusive", "usage"]) == [])
    | unless([of_glue] != [true]; "rc-glue says yes"), unless(.verdict != "starts"; "rc-check-hetjob says starts")
  end;

(foreach $rows[] as $row ({at: -1, written: -1}; .at += ($row.glue | if . then 1 else 0 end) | .written += ($row.written | length);
  .at as $at | $row + if $row.glue == null then {} else
    {request: $usages[$at], verdict: $verdicts[$at].verdict, written: (if $row.written == [] then null else $written[.written] end),
     filter: [$filter_whole[$at], $filter_part[$at]], lua: [$lua_whole[$at], $lua_part[$at]]} end)
 | "\(.args): \(contradictions)"),
"\($rows | length) jobs"
