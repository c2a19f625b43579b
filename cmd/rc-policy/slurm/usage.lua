---------------------------------------------------------------- What a job asks of one node
-- This is lib/record/usage.c over again, on the job as Slurm shows it.

---@param count number?
---@return number? count unless it is 0, which Slurm also uses for "not given"
local function positive(count)
  return count and count > 0 and count or nil
end

---@return Span
local function span(least, most)
  return {least = least, most = most or least}
end

---@param a Span
---@param b Span
local function times(a, b)
  local function product(x, y) return (x == 0 or y == 0) and 0 or x * y end
  return span(product(a.least, b.least), product(a.most, b.most))
end

---@param a Span
---@param b Span
local function larger(a, b)
  return span(max(a.least, b.least), max(a.most, b.most))
end

--- The fullest node's share of a job's total.
---@param total number
---@param nodes Span
local function share_of(total, nodes)
  if total == 0 then return span(0) end
  return span(max(1, ceil(total / nodes.most)), max(1, total - nodes.least + 1))
end

--- Adds up the counts of GPUs in a list such as "gres/gpu:a100:2,gres/gpu=1,cpu=4".
---@param tres string?
---@return number
local function gpu_count(tres)
  if not tres then return 0 end
  local sum = 0
  for item in tres:lower():gmatch("[^,]+") do
    local rest = item:gsub("^gres[:/]", ""):match("^gpu(.*)")
    if rest and (rest == "" or rest:find("^[:=]")) then
      local count, unit = rest:match("[:=]%s*%+?(%d+)([kmgtp]?)i?b?$")
      local power = count and unit ~= "" and ("kmgtp"):find(unit) or 0
      sum = sum + (tonumber(count) or 1) * 1024 ^ power
    end
  end
  return sum
end

--- The --ntasks that --ntasks-per-gpu has replaced by fewer.  Only its CPUs are left in the job.
---@param job Job
---@return number?
local function replaced_tasks(job)
  local gpus = max(gpu_count(job.tres_per_job), gpu_count(job.tres_per_node) * (job.min_nodes or 1))
  local task_cpus = positive(job.cpus_per_task) or 1
  local planned = gpus * max((job.ntasks_per_tres or 0) * task_cpus, gpu_count(job.cpus_per_tres))
  if positive(job.ntasks_per_tres) and gpus > 0 and (job.min_cpus or 0) > planned then
    return ceil(job.min_cpus / task_cpus)
  end
end

---@param job Job
---@return Span nodes
---@return Span tasks on the fullest of them
---@return number? tasks on all of them, if the job says
local function layout_of(job)
  local gpus, node_gpus = gpu_count(job.tres_per_job), gpu_count(job.tres_per_node)
  local task_gpus = positive(gpu_count(job.tres_per_task))
  local per_gpu = job.ntasks_per_tres or 0
  local tasks = positive(per_gpu * gpus) or positive(job.num_tasks)
    or positive(task_gpus and ceil(gpus / task_gpus))
  local per_node = positive(job.ntasks_per_node) or positive(per_gpu * node_gpus)
    or positive(task_gpus and ceil(node_gpus / task_gpus))
  local most_tasks = tasks and max(tasks, replaced_tasks(job) or 0)
  local least = positive(job.min_nodes) or 1
  local nodes = span(least, max(least, positive(job.max_nodes) or ENDLESS))
  local loose_gpus = gpus > 0 and not task_gpus and per_gpu == 0

  -- Slurm takes more nodes than it must only for what one cannot hold.
  if not positive(job.max_nodes) then
    if gpus > 0 and node_gpus > 0 then
      nodes = span(max(least, ceil(gpus / node_gpus)))
    elseif tasks and per_node then
      least = max(least, ceil(tasks / per_node))
      nodes = span(least, loose_gpus and ENDLESS or max(least, ceil(most_tasks / per_node)))
    elseif not tasks and gpus == 0 and not (job.req_nodes or ""):find("[,[]") then
      nodes = span(least)
    end
  end
  -- Every node gets a GPU, but for those that Slurm adds on its own to hold the tasks.
  if gpus > 0 and not (nodes.most == ENDLESS and loose_gpus and tasks and not per_node) then
    nodes.most = max(nodes.least, min(nodes.most, gpus))
  end
  if not tasks then return nodes, per_gpu > 0 and span(1, per_node or ENDLESS) or span(per_node or 1) end
  nodes = span(min(nodes.least, tasks), min(nodes.most, most_tasks))
  local share = span(share_of(tasks, nodes).least, share_of(most_tasks, nodes).most)
  return nodes, span(min(share.least, per_node or ENDLESS), min(share.most, per_node or ENDLESS)), tasks
end

---@param job Job
---@param nodes Span
---@param tasks Span
local function gpus_of(job, nodes, tasks)
  local sockets = positive(job.sockets_per_node) and span(job.sockets_per_node) or span(1, ENDLESS)
  local share = share_of(gpu_count(job.tres_per_job), nodes)
  if share.most == 0 and positive(job.ntasks_per_tres) and gpu_count(job.tres_per_node) == 0 then
    return span(ceil(tasks.least / job.ntasks_per_tres), ceil(tasks.most / job.ntasks_per_tres))
  end
  local gpus = larger(span(gpu_count(job.tres_per_node)),
    larger(times(span(gpu_count(job.tres_per_task)), tasks),
      times(span(gpu_count(job.tres_per_socket)), sockets)))
  return larger(gpus, gpus.most > 0 and span(share.least) or share)
end

--- Fewer CPUs than tasks is the only sign of --overcommit, and no proof of it.
---@param job Job
local function may_overcommit(job)
  local counted = job.ntasks_per_tres or gpu_count(job.tres_per_job) * gpu_count(job.tres_per_task) > 0
  return not counted and (job.min_cpus or ENDLESS) < (job.num_tasks or job.ntasks_per_node or 0)
end

---@param job Job
---@param nodes Span
---@param tasks Span
---@param gpus Span
local function cpus_of(job, nodes, tasks, gpus)
  local task_cpus = positive(job.cpus_per_task) or 1
  local cpus = larger(times(span(task_cpus), tasks), times(span(gpu_count(job.cpus_per_tres)), gpus))

  -- scontrol can ask for more CPUs than the tasks need, and these may all be on one node.
  local planned = positive(job.num_tasks) and job.num_tasks * task_cpus or nodes.least * cpus.most
  planned = max(planned, gpu_count(job.tres_per_job) * gpu_count(job.cpus_per_tres))
  if (job.min_cpus or 0) > planned and not replaced_tasks(job) then
    local share = share_of(job.min_cpus, nodes)
    cpus = larger(cpus, job.ntasks_per_tres and span(0, share.most) or share)
  end
  if may_overcommit(job) then cpus.least = task_cpus end
  -- Beside a number of tasks, Slurm looks for that many CPUs but may not give them.
  return larger(cpus, span(positive(job.num_tasks) and 0 or job.pn_min_cpus or 0, job.pn_min_cpus or 0))
end

---@param job Job
local function names_gpus(job)
  return gpu_count(job.tres_per_job) + gpu_count(job.tres_per_node)
    + gpu_count(job.tres_per_socket) + gpu_count(job.tres_per_task) > 0
end

---@param job Job
local function states_memory(job)
  return job.min_mem_per_node or job.min_mem_per_cpu or gpu_count(job.mem_per_tres) > 0
end
