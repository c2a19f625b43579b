# The input is pairs of requests, with their usage: as asked, and as read back.  Prints those that shrank.

def jobs:
	.array // "0" | split("%")[0] | split(",")
	| map([splits("[-:]") | tonumber] | range(.[0]; (.[1] // .[0]) + 1; .[2] // 1)) | unique;

def of_each(amount): [(.components // [.])[] | amount // 0];

def amounts:
	[.usage | .nodes[0], .cpus[0], .gpus[0], .ram[0], .node.cpus[0], .node.gpus[0], .node.ram[0]]
	+ (of_each(.disk), of_each(.time), of_each(.licenses.a), of_each(.gres.fpga), of_each(.retry_ram) | [max]);

def throttle: .array // "" | split("%")[1];

range(0; length; 2) as $i | .[$i:$i + 2]
| select((map([amounts] | flatten) | transpose | any(.[0] > .[1])) or (map([jobs, throttle]) | .[0] != .[1]))
