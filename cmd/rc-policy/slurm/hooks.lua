---------------------------------------------------------------- What Slurm calls

--- Runs the site's own function, then the check.  Slurm would admit a job on which either fails.
---@param site_hook function?
---@param check fun(...): string?
local function hook(site_hook, check)
  return function(...)
    local ok, result = pcall(site_hook or function() end, ...)
    if not ok then slurm.log_error("%s", tostring(result)) end
    if ok and (tonumber(result) or slurm.SUCCESS) ~= slurm.SUCCESS then return result end
    if #policy.classes == 0 then return slurm.SUCCESS end

    ok, result = pcall(check, ...)
    if not ok then slurm.log_error("%s", tostring(result)) end
    if not result then return slurm.SUCCESS end
    slurm.log_user("%s", ok and result or "the policy check failed: see slurmctld's log")
    return slurm.ERROR
  end
end

slurm_job_submit, slurm_job_modify = hook(slurm_job_submit, submit), hook(slurm_job_modify, modify)

return slurm.SUCCESS
