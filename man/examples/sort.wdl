version 1.1

task sort {
  input {
    File bam
    Int threads = 4
  }
  command <<< samtools sort -@ ~{threads} ~{bam} >>>
  runtime {
    cpu: threads
    memory: "~{2 * threads} GiB"
    disks: ceil(3 * size(bam, "GiB"))
  }
}
