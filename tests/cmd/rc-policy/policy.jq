# Seeded random policies, each with requests at its boundaries and what arithmetic says of them.
# jq -nc --argjson seed 1 --argjson policies 9 --argjson requests 20 -f policy.jq prints lines of
# {policy, cases: [{user, request, admitted}]}.  Every request fixes the amounts of its nodes, of which
# there are up to --argjson nodes, or one.

def mix: (. * 48271 + 11) % 2147483647;
# The generator's state is a path, so that no draw depends on the order of evaluation.
def draw($path; $n): reduce ($path | tostring | explode[]) as $c ($seed; . + $c | mix | . % 46337 * (. % 46327) | mix) % $n;
def one_of($path): .[draw($path; length)];

def users: ["alice", "bob", "carol"];
def grain: {vcpus: 1, ram: 1048576, gpus: 1, disk: 1048576, time: 60};
def steps: {vcpus: [1, 2, 3, 4, 6], ram: [200, 512, 1000, 1024, 3000], gpus: [0, 1, 2], disk: [10, 100, 500], time: [1, 30, 90, 1440]};

# One bound in four is not a whole number of grains.
def bound($path; $name; $grains):
  $grains * grain[$name] + (if draw($path + ["odd"]; 4) == 0 then grain[$name] / 2 | floor else 0 end);

def class($path):
  reduce (steps | to_entries[]) as {key: $name, value: $steps} ({name: "class\($path[-1])"};
    ($path + [$name]) as $p | draw($p; $steps | length) as $i
    | if draw($p + ["max"]; 2) == 0 then .max[$name] = bound($p; $name; $steps[$i]) else . end
    | if $i > 0 and draw($p + ["above"]; 5) == 0
      then .above[$name] = bound($p + ["above"]; $name; $steps[draw($p + ["low"]; $i)]) else . end)
  | if draw($path + ["groups"]; 3) == 0 then .groups = ([["g1"], ["g2"], ["g1", "g2"]] | one_of($path + ["which"])) else . end;

def policy($n): {groups: {g1: ["alice"], g2: ["bob", "alice"]}, classes: [range(1 + draw([$n]; 3)) | class([$n, .])]};

# Amounts in grains: inside one class, but for one amount that is on a bound or just past it.
def amounts($path; $class):
  (grain | keys | one_of($path + ["edge"])) as $edge
  | grain | with_entries(.key as $name | .value as $grain
    | [$class.above[$name], $class.max[$name] | values / $grain | floor] as $bounds
    | .value = if $bounds == [] then (if draw($path + [$name]; 2) == 0 then 0 else steps[$name] | one_of($path + [$name, 1]) end)
      elif $name == $edge then ($bounds | one_of($path + [$name])) + draw($path + [$name, 1]; 2)
      elif $class.max[$name] then $bounds[-1] else $bounds[0] + 1 end)
  | .vcpus = ([.vcpus, 1] | max);

# With --argjson rounded true, no memory is spelled per CPU that might be a limit rounded up for each.
def is_plain($policy):
  . as $a | $ARGS.named.rounded != true or all($policy.classes[].max.ram | values / 1048576 | floor; . >= $a.ram or . <= $a.ram - $a.vcpus);

def spelled($path; $policy):
  . as $a | ([range(1; 4) | select($a.vcpus % . == 0 and $a.ram % . == 0 and $a.gpus % . == 0)] | one_of($path)) as $tasks
  | (1 + draw($path + ["nodes"]; $ARGS.named.nodes // 1)) as $nodes
  | (if $nodes == 1 then {$nodes, $tasks} else
      [{$nodes, tasks_per_node: $tasks}, {tasks: ($nodes * $tasks), tasks_per_node: $tasks}] | one_of($path + ["tasks"]) end)
  + {vcpus: ($a.vcpus / $tasks), disk: ($a.disk * 1048576), time: ($a.time * 60)}
  + ([{ram_per_node: $a.ram}, (select($a.ram % $a.vcpus == 0 and ($a | is_plain($policy))) | {ram: ($a.ram / $tasks)}, {ram_per_cpu: ($a.ram / $a.vcpus)}),
      (select($a.gpus > 0 and $a.ram % $a.gpus == 0) | {ram_per_gpu: ($a.ram / $a.gpus)})]
     | one_of($path + ["ram"]) | map_values(. * 1048576))
  + ([{gpus: ($a.gpus * $nodes), gpus_per_node: (if $nodes > 1 then $a.gpus else 0 end)}, {gpus_per_node: $a.gpus}, {gpus_per_task: ($a.gpus / $tasks)}] | one_of($path + ["gpus"]))
  | with_entries(select(.value > 0));

def takes($policy; $user; $amounts):
  (.groups == null or any($policy.groups[.groups[]][]; . == $user))
  and all(.max // {} | to_entries[]; $amounts[.key] * grain[.key] <= .value)
  and all(.above // {} | to_entries[]; $amounts[.key] * grain[.key] > .value);

range($policies) as $n | policy($n) as $policy
| {$policy, cases: [range($requests) | [$n, "case", .] as $path
    | (users | one_of($path + ["user"])) as $user
    | amounts($path; $policy.classes | one_of($path)) as $amounts
    | {$user, request: ($amounts | spelled($path + ["spelling"]; $policy)),
       admitted: any($policy.classes[]; takes($policy; $user; $amounts))}]}
