cwlVersion: v1.2
class: Workflow
requirements:
  InlineJavascriptRequirement: {}
  ResourceRequirement: {coresMin: 2}
inputs: []
outputs: []
steps:
  index:
    run: {class: CommandLineTool, baseCommand: index, inputs: [], outputs: []}
    in: []
    out: []
  align:
    run:
      class: CommandLineTool
      baseCommand: align
      requirements:
        ResourceRequirement:
          coresMin: $(inputs.threads)
          ramMin: $(7 * 1024)
      inputs:
        threads: {type: int, default: 8}
      outputs: []
    in: []
    out: []
