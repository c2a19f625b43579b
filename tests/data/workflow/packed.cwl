cwlVersion: v1.2
$graph:
- id: "#tool"
  class: CommandLineTool
  inputs: [{id: "#tool/n", type: int, default: 2}]
  hints: [{class: ResourceRequirement, coresMin: "${ return Math.max(inputs.n, 1); }"}]
- id: "#main"
  class: Workflow
  inputs: [{id: "#main/wide", type: int, default: 16}, {id: "#main/unset", type: ["null", int]}]
  steps:
  - {id: "#main/own", run: "#tool"}
  - {id: "#main/passed", run: "#tool", in: [{id: "#main/passed/n", source: "#main/wide", default: 3}]}
  - {id: "#main/unset", run: "#tool", in: [{id: "#main/unset/n", source: "#main/unset", default: 3}]}
  - {id: "#main/later", run: "#tool", in: [{id: "#main/later/n", source: "#main/own/wide"}]}
  - {id: "#main/computed", run: "#tool", in: {n: {valueFrom: $(5)}}}
  - {id: "#main/each", run: "#tool", scatter: "#main/each/n", in: {n: wide}}
