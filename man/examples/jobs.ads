ClusterId = 7
ProcId = 0
RequestCpus = 1
RequestMemory = 100000
Requirements = (TARGET.Memory >= RequestMemory)

ClusterId = 8
ProcId = 0
RequestCpus = 1
RequestMemory = 200000
Requirements = (TARGET.Memory >= RequestMemory)

ClusterId = 9
ProcId = 0
RequestCpus = 1
RequestMemory = 7000
Requirements = (HighMemry) && (TARGET.Memory >= RequestMemory)
