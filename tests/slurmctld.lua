-- A stand-in for slurmctld: lua5.1 slurmctld.lua JOB_SUBMIT.LUA [USER] <jobs
-- Each line is a job as Slurm shows it, a Lua table.  Prints "admitted", "doubt" or "refused" for each.
local message
slurm = {
  SUCCESS = 0, ERROR = -1, JOB_SHARED_NONE = 0,
  NO_VAL16 = 2 ^ 16 - 2, NO_VAL = 2 ^ 32 - 2, INFINITE = 2 ^ 32 - 1,
  log_user = function(format, ...) message = format:format(...) end,
  log_error = function(format, ...) error(format:format(...)) end,
}
dofile(arg[1])

for line in io.lines() do
  local job = assert(loadstring("return " .. line))()
  job.user_name = arg[2] or "alice"
  print(slurm_job_submit(job, {}) == slurm.SUCCESS and "admitted"
    or message:find("^cannot tell") and "doubt" or "refused")
end
