version 1.2
# task commented { runtime { cpu: 99 } }
import "sizes.wdl" as sizes alias A as B

struct Sizes { Int? cpu  Float? gb }

workflow main {
  meta { note: "an open ~{ and a } in a string" }
  scatter (i in range(3)) { call first as again { input: label = "~{if i > 0 then "}" else "{"}" } }
}

task first {
  input {
    String label
    Sizes? given
    Map[String, Array[Pair[Int, File]]+]? unused
  }
  Sizes stock = Sizes { cpu: 3, gb: 1.5 }
  Sizes chosen = select_first([given, stock])
  command <<<
    #SBATCH -c 77
    echo "it's ${HOME" } ~{sep(">>>", ["a"])}
    runtime { cpu: 99 }
  >>>
  requirements { cpu: chosen.cpu  memory: chosen.gb + " GiB"  container: label }
  hints { inputs: input { label: hints { short: true } } }
  output { String done = "~{label + "}"}" }
}

task second {
  command { echo ${sep=" " [1, 2]} ~{true="}" false="" true} }
  runtime {
    disks: ["/a ~{gb} GB", "2"], gpu: true
    time_minutes: gb * 9
  }
  Int gb = 10
  parameter_meta { gb: { help: 'it is "${" wide' } }
}
