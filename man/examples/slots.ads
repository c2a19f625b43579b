Name = "slot1@std1"
Machine = "std1"
PartitionableSlot = true
SlotID = 1
Cpus = 8
TotalCpus = 8
Memory = 42736
Disk = 100000000
DiskKBS = 150000
HighMemory = false
Rank = 0.0
Requirements = TARGET.RequestCpus <= MY.Cpus && TARGET.RequestMemory <= MY.Memory

Name = "slot1@std2"
Machine = "std2"
PartitionableSlot = true
SlotID = 1
Cpus = 8
TotalCpus = 8
Memory = 42736
Disk = 100000000
DiskKBS = 150000
HighMemory = false
Rank = 0.0
Requirements = TARGET.RequestCpus <= MY.Cpus && TARGET.RequestMemory <= MY.Memory

Name = "slot1@big1"
Machine = "big1"
PartitionableSlot = true
SlotID = 1
Cpus = 8
TotalCpus = 8
Memory = 131072
Disk = 100000000
DiskKBS = 150000
HighMemory = true
Rank = 0.0
Requirements = TARGET.RequestCpus <= MY.Cpus && TARGET.RequestMemory <= MY.Memory
