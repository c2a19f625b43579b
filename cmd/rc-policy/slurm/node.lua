---------------------------------------------------------------- What a node gives a job
-- This is cluster/node.c over again.

---@alias Hardware {cpus: number, threads: number, unit: number, spare_cpus: number?, ram: number, gpus: number}
---@alias Rules table<string, number|boolean> a partition's defaults and maxima
---@alias Amounts table<string, Span> by resource

--- The job as Slurm will read it in a partition.
---@param job Job
---@param rules Rules
local function with_defaults(job, rules)
  local has_gpus, more = names_gpus(job) or job.ntasks_per_tres, {}
  if has_gpus and rules.cpus_per_gpu and not (job.cpus_per_task or job.cpus_per_tres) then
    more.cpus_per_tres = "gpu:" .. rules.cpus_per_gpu
  end
  if not states_memory(job) then
    if has_gpus and rules.ram_per_gpu then
      more.mem_per_tres = "gpu:" .. rules.ram_per_gpu
    else
      more.min_mem_per_cpu, more.min_mem_per_node = rules.ram_per_cpu, rules.ram_per_node
    end
  elseif (job.min_mem_per_cpu or 0) > (rules.max_ram_per_cpu or ENDLESS) then
    local factor = ceil(job.min_mem_per_cpu / rules.max_ram_per_cpu)
    more.cpus_per_task = (positive(job.cpus_per_task) or 1) * factor
    more.min_mem_per_cpu = ceil(job.min_mem_per_cpu / factor)
  end
  return changed(job, more)
end

--- At most so many of the job's tasks fit on the node.
---@param job Job
---@param node Hardware
local function tasks_held(job, node)
  local task_gpus = gpu_count(job.tres_per_task)
  local task_cpus = max(job.cpus_per_task or 1, task_gpus * gpu_count(job.cpus_per_tres), 1)
  local held = floor(min(node.cpus, node.ram / (job.min_mem_per_cpu or 0)) / task_cpus)
  if held > 0 and may_overcommit(job) then held = ENDLESS end
  if task_gpus > 0 then held = min(held, floor(node.gpus / task_gpus)) end
  local gpus = max(gpu_count(job.tres_per_node), (names_gpus(job) or job.ntasks_per_tres) and 1 or 0)
  local fits = gpus <= node.gpus and (job.min_mem_per_node or 0) <= node.ram
    and (job.ntasks_per_node or 0) <= held
  return fits and held or 0
end

---@param amount Span
---@param size number what the node has
local function up_to(amount, size)
  return span(amount.least, max(amount.least, min(amount.most, size)))
end

---@param amount Span
---@param size number what the node has, which is ENDLESS if that is not known
local function all_of(amount, size)
  return size == ENDLESS and span(amount.least, ENDLESS) or span(max(amount.least, size))
end

---@param amount Span
local function scaled(amount, by, per)
  return span(ceil(amount.least * by / per), ceil(amount.most * by / per))
end

--- CPUs come in whole cores, and a job that shuns a core's other threads still holds them.
---@param job Job
---@param node Hardware
---@param cpus Span as asked
---@return Span cpus that it holds
---@return Span cpus for which it gets memory
local function in_cores(job, node, cpus, whole)
  local used = min(positive(job.threads_per_core) or ENDLESS, node.threads)
  local task_cpus = positive(job.cpus_per_task) or 1
  if whole then
    cpus = all_of(cpus, node.cpus)
    return cpus, scaled(cpus, used, node.threads)
  elseif used < node.threads then
    return up_to(scaled(cpus, node.threads, used), node.cpus), cpus
  elseif job.ntasks_per_core == 1 then
    cpus = up_to(scaled(cpus, ceil(task_cpus / node.threads) * node.threads, task_cpus), node.cpus)
  end
  return cpus, span(cpus.least, ceil(cpus.most / node.unit) * node.unit)
end

---@param job Job
---@param node Hardware
---@param cpus Span
---@param gpus Span
local function memory_of(job, node, cpus, gpus)
  if job.min_mem_per_node == 0 or job.min_mem_per_cpu == 0 then return all_of(span(0), node.ram) end
  if not states_memory(job) then return span(0, policy.cluster and node.ram or 0) end
  return up_to(larger(span(job.min_mem_per_node or 0), larger(
    times(span(job.min_mem_per_cpu or 0), cpus), times(span(gpu_count(job.mem_per_tres)), gpus))), node.ram)
end

---@param job Job
---@param ram Span
---@param cpus Span
local function memory_per_cpu(job, ram, cpus)
  if positive(job.min_mem_per_cpu) and not job.mem_per_tres then return span(job.min_mem_per_cpu) end
  local most = ram.most / cpus.least
  if job.mem_per_tres and job.cpus_per_tres and not (job.min_mem_per_node or job.min_mem_per_cpu) then
    most = min(most, gpu_count(job.mem_per_tres) / max(1, gpu_count(job.cpus_per_tres)))
  end
  return span(ceil(min(most, ram.least / cpus.most)), ceil(most))
end

--- Under MaxMemPerCPU, Slurm adds CPUs to pay for a node's memory, the same number to each task.
---@param cpus Span
---@param ram Span
---@param tasks Span
---@param rules Rules
local function paying_cpus(cpus, ram, tasks, rules, node)
  local step = tasks.least == tasks.most and tasks.least or 1
  local function needed(mib) return min(node.cpus, ceil(mib / rules.max_ram_per_cpu / step) * step) end
  return larger(cpus, span(needed(ram.least), needed(ram.most)))
end

--- The CPUs that are left for a job that sets some aside.  Only cores replace the system's own.
---@param job Job
---@param node Hardware
local function cpus_left(job, node)
  local spare = node.spare_cpus or 0
  return max(1, node.cpus + spare - (job.core_spec and job.core_spec * node.threads or max(job.thread_spec, spare)))
end

--- What the job gets of such a node, if that is its fullest.
---@param job Job with its defaults
---@param rules Rules
---@param node Hardware
---@return Amounts
local function amounts_on(job, rules, node)
  -- Unless the site allows these options, Slurm's commands drop them.
  local specializes = job.core_spec or job.thread_spec
  local whole = rules.whole or job.shared == slurm.JOB_SHARED_NONE or specializes
  local nodes, tasks = layout_of(job)
  tasks = up_to(tasks, tasks_held(job, node))

  local gpus = up_to(gpus_of(job, nodes, tasks), node.gpus)
  local cpus, paid = in_cores(job, node, up_to(cpus_of(job, nodes, tasks, gpus), node.cpus), whole)
  -- The job keeps all of the node's CPUs from others, and has memory for those that it uses.
  if specializes and node.cpus < ENDLESS then
    cpus, paid = all_of(cpus, cpus_left(job, node)), scaled(paid, cpus_left(job, node), node.cpus)
  end
  -- A whole node's GPUs come unasked.  They let a job into a class for GPUs only if every node of its
  -- partition has some.
  local is_unasked = gpus.least == 0 and not rules.gpus_everywhere
  if whole then gpus = is_unasked and span(0, node.gpus) or all_of(gpus, node.gpus) end

  local ram = memory_of(job, node, paid, gpus)
  if rules.max_ram_per_cpu and not (positive(job.min_mem_per_cpu) or job.mem_per_tres) then
    cpus = paying_cpus(cpus, ram, tasks, rules, node)
  end
  local endless = job.time_limit == slurm.INFINITE or job.time_limit == 0
  return {vcpus = cpus, ram = ram, gpus = gpus, disk = span(job.pn_min_tmp_disk or 0),
    time = job.time_limit and span(endless and ENDLESS or job.time_limit) or rules.time,
    nodes = nodes, ram_per_cpu = memory_per_cpu(job, ram, cpus)}
end
