-- A stand-in for slurmctld: lua5.1 slurmctld.lua JOB_SUBMIT.LUA [USER [PARTITIONS.TXT]] <jobs
-- Each line is a job as Slurm shows it, a Lua table.  The file is from "scontrol show partitions".
-- Prints for each job "admitted", "doubt" or "refused", the nodes that it excludes, and the message.
local message
slurm = {
  SUCCESS = 0, ERROR = -1, JOB_SHARED_NONE = 0,
  NO_VAL16 = 2 ^ 16 - 2, NO_VAL = 2 ^ 32 - 2, INFINITE = 2 ^ 32 - 1,
  log_user = function(format, ...) message = format:format(...) end,
  log_error = function(format, ...) error(format:format(...)) end,
}
dofile(arg[1])

local function minutes(time)
  local days, hours, rest = time:match("^(%d*)%-?(%d%d):(%d%d)")
  return time == "NONE" and slurm.NO_VAL or not days and slurm.INFINITE
    or ((tonumber(days) or 0) * 24 + hours) * 60 + rest
end

local partitions = {}
local text = arg[3] and assert(io.open(arg[3])):read("*a")
  or "PartitionName=p Default=YES DefaultTime=NONE MaxTime=UNLIMITED Nodes=n[1-99]"
for record in (text .. "\n\n"):gmatch("(PartitionName=.-)\n\n") do
  local function value(key) return (" " .. record):match("%s" .. key .. "=(%S+)") end
  partitions[value("PartitionName")] = {
    nodes = value("Nodes"), flag_default = value("Default") == "YES" and 1 or 0,
    default_time = minutes(value("DefaultTime")), max_time = minutes(value("MaxTime")),
  }
end

for line in io.lines() do
  local job = assert(loadstring("return " .. line))()
  job.user_name, message = arg[2] or "alice", ""
  job.user_id = job.user_name == "root" and 0 or 1000
  print(slurm_job_submit(job, partitions) == slurm.SUCCESS and "admitted"
    or message:find("^cannot tell") and "doubt" or "refused", job.exc_nodes or "", message)
end
