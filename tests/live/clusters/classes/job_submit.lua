-- The controller does not start without a script.  Each test replaces this one.
function slurm_job_submit() return slurm.SUCCESS end
function slurm_job_modify() return slurm.SUCCESS end
