-- Notes what Slurm shows a job_submit script, as a Lua table, for tests/live/record-usage.
local FIELDS = [[cpus_per_task cpus_per_tres exc_nodes features max_nodes mem_per_tres min_cpus
  min_mem_per_cpu min_mem_per_node min_nodes ntasks_per_node ntasks_per_socket ntasks_per_tres
  num_tasks pn_min_cpus pn_min_tmp_disk req_nodes shared sockets_per_node time_limit tres_per_job
  tres_per_node tres_per_socket tres_per_task]]

function slurm_job_submit(job)
  local items = {}
  for field in FIELDS:gmatch("%S+") do
    local value = job[field]
    if value and value ~= slurm.NO_VAL16 and value ~= slurm.NO_VAL then
      table.insert(items, field .. (type(value) == "number" and "=%.0f" or "=%q"):format(value))
    end
  end
  job.admin_comment = "{" .. table.concat(items, ",") .. "}"
  return slurm.SUCCESS
end

function slurm_job_modify()
  return slurm.SUCCESS
end
