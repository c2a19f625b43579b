-- What follows is the same for every policy, and runs on Lua 5.1 to 5.4.

---------------------------------------------------------------- Jobs

---@alias Span {least: number, most: number}
---@alias Job table<string, number|string> the fields of a job that decide its class
---@alias Set table<string, boolean>

local ENDLESS = math.huge
local max, min, ceil, floor = math.max, math.min, math.ceil, math.floor

-- Those fields, each with the value by which Slurm says that it was not given.
local UNSET = {
  cpus_per_task = slurm.NO_VAL16, ntasks_per_node = slurm.NO_VAL16, pn_min_cpus = slurm.NO_VAL16,
  ntasks_per_tres = slurm.NO_VAL16, sockets_per_node = slurm.NO_VAL16, shared = slurm.NO_VAL16,
  ntasks_per_core = slurm.NO_VAL16, threads_per_core = slurm.NO_VAL16,
  core_spec = slurm.NO_VAL16, thread_spec = slurm.NO_VAL16,
  num_tasks = slurm.NO_VAL, min_cpus = slurm.NO_VAL, min_nodes = slurm.NO_VAL,
  max_nodes = slurm.NO_VAL, pn_min_tmp_disk = slurm.NO_VAL, time_limit = slurm.NO_VAL,
  min_mem_per_node = false, min_mem_per_cpu = false, mem_per_tres = false, cpus_per_tres = false,
  tres_per_job = false, tres_per_node = false, tres_per_socket = false, tres_per_task = false,
  req_nodes = false, exc_nodes = false, partition = false, account = false,
}

---@return Job
local function fields_of(slurm_job)
  local job = {}
  for field, unset in pairs(UNSET) do
    local value = slurm_job[field]
    if value ~= unset then job[field] = value end
  end
  return job
end

--- A copy of the job with other values in some fields.  One form of memory replaces the other.
---@param job Job
---@param changes Job
---@return Job
local function changed(job, changes)
  local copy = {}
  for field, value in pairs(job) do copy[field] = value end
  if changes.min_mem_per_node or changes.min_mem_per_cpu then
    copy.min_mem_per_node, copy.min_mem_per_cpu = nil, nil
  end
  for field, value in pairs(changes) do copy[field] = value end
  return copy
end

--- The pieces of a list such as "a,b".
---@param list string?
---@return string[]
local function items_of(list)
  local items = {}
  for item in (list or ""):gmatch("[^,]+") do table.insert(items, item) end
  return items
end

---@param list string[]
---@return Set
local function set_of(list)
  local set = {}
  for _, name in ipairs(list) do set[name] = true end
  return set
end
