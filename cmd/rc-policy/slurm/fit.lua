---------------------------------------------------------------- Keeping a job within a class
-- This is cluster/fit.c over again.  What a job leaves open is closed, if it must be: its time, its
-- memory and the number of its nodes.

---@class Verdict
---@field changes Job
---@field barred table<Kind, boolean>
---@field trials Trial[] of the partitions that it keeps

local MAX_TRIES = 1000 -- bounds the work on one job in one partition

--- No longer than the job's QOS, its partition's or its account allow.
---@param trial Trial
---@param minutes number
local function within_walls(trial, minutes)
  local walls, owner = policy.cluster and policy.cluster.walls or {}, trial.owner
  return min(minutes, walls["qos " .. (owner.qos or "normal")] or ENDLESS,
    walls["partition " .. trial.partition] or ENDLESS, walls["account " .. (owner.account or "")] or ENDLESS)
end

--- The memory that a job without any may have in the class, for each node and for each CPU.
---@param trial Trial
---@param asked Job
local function lowered_default(class, trial, asked)
  local job, rules = with_defaults(asked, trial.rules), trial.rules
  local cpu_ram = min(class.box.ram_per_cpu.most, rules.max_ram_per_cpu or ENDLESS)
  local node_ram = min(class.box.ram.most, rules.max_ram_per_node or ENDLESS,
    cpu_ram * amounts_on(job, {}, UNKNOWN).vcpus.least)
  for kind in pairs(trial.counts) do
    if kind.classes[class] and tasks_held(job, kind.node) > 0 then
      local amounts = amounts_on(job, rules, kind.node)
      node_ram, cpu_ram = min(node_ram, amounts.ram.most), min(cpu_ram, amounts.ram_per_cpu.most)
    end
  end
  return node_ram, class.max.ram_per_cpu and cpu_ram
end

--- Memory for each CPU was rounded up to a MiB, and Slurm adds to it for whole cores.  A node's
--- memory does not grow so, and is what the job gets if only these put it over the limit.
---@param job Job
local function unrounded(class, job)
  local each, cpus = positive(job.min_mem_per_cpu), amounts_on(job, {}, UNKNOWN).vcpus.most
  return each and class.max.ram and (each - 1) * cpus < class.box.ram.most and min(each * cpus, class.box.ram.most)
end

--- The times and amounts of memory to try: none, and then those of each class in turn.
---@param trial Trial
---@param job Job
---@return Job[]
local function grants_for(trial, job)
  local grants = {{}}
  for _, class in ipairs(trial.open) do
    local time = not job.time_limit and trial.rules.time.most > class.box.time.most
      and within_walls(trial, class.box.time.most) or nil
    local node_ram, cpu_ram = unrounded(class, job), nil
    if policy.cluster and not states_memory(job) then node_ram, cpu_ram = lowered_default(class, trial, job) end
    -- To Slurm, 0 is all that there is.
    if time ~= 0 then
      table.insert(grants, time and {time_limit = time} or nil)
      table.insert(grants, positive(cpu_ram or nil) and {time_limit = time, min_mem_per_cpu = cpu_ram} or nil)
      table.insert(grants, positive(node_ram or nil) and node_ram < ENDLESS
        and {time_limit = time, min_mem_per_node = node_ram} or nil)
    end
  end
  return grants
end

--- The GPUs whose spread over the nodes is left to Slurm, and their name.
---@param job Job
local function gpus_to_spread(job)
  local total = gpu_count(job.tres_per_job)
  if gpu_count(job.tres_per_node) + gpu_count(job.tres_per_socket) + gpu_count(job.tres_per_task) > 0
    or (job.tres_per_job or ""):find("gpu.*gpu") then
    return 0
  end
  if total == 0 and positive(job.ntasks_per_tres) then
    total = ceil((job.num_tasks or 0) / job.ntasks_per_tres)
  end
  return total, "gres/" .. ((job.tres_per_job or ""):match("(gpu:[^:=,]+)[:=]") or "gpu")
end

--- The changes that spread the job evenly over so many nodes.
---@param job Job
---@param count number
---@return Job
local function pinned(job, count)
  local changes, gpus, name = {min_nodes = count, max_nodes = count}, gpus_to_spread(job)
  local _, _, tasks = layout_of(job)
  local share = tasks and not job.ntasks_per_tres and ceil(tasks / count)
  if count > 1 and share and share < (job.ntasks_per_node or ENDLESS) then
    changes.num_tasks, changes.ntasks_per_node = tasks, share
  end
  if count > 1 and gpus > 0 and gpus % count == 0 then
    local others = job.tres_per_node and job.tres_per_node .. "," or ""
    changes.tres_per_node = others .. ("%s:%.0f"):format(name, gpus / count)
  end
  return changes
end

--- The numbers of nodes that are worth a try, from the fewest that may hold the job.
---@param trial Trial
---@param asked Job
---@return number[] counts
---@return boolean is_short whether the job could go on to more nodes than there are
local function node_counts(trial, asked)
  local job, counts, most_tasks, most_gpus, present = with_defaults(asked, trial.rules), {}, 1, 1, 0
  for kind, count in pairs(trial.counts) do
    most_tasks, most_gpus = max(most_tasks, tasks_held(job, kind.node)), max(most_gpus, kind.node.gpus)
    present = present + count
  end
  local nodes, _, tasks = layout_of(job)
  local gpus = gpus_to_spread(job)
  local count = max(nodes.least, ceil((tasks or 0) / most_tasks), ceil(gpus / most_gpus))
  -- Slurm wants a GPU for each node that is asked for.
  while count <= min(nodes.most, present, positive(gpus) or ENDLESS) and #counts < MAX_TRIES do
    table.insert(counts, count)
    count = gpus > 0 and count + 1 or (tasks or 0) > count and ceil(tasks / (ceil(tasks / count) - 1)) or ENDLESS
  end
  return counts, count < ENDLESS and count <= nodes.most
end

--- Tries the job as it is, and then in other shapes, until a class takes it on enough nodes.
---@param trial Trial
---@param job Job
---@param may_pin boolean? its owner cannot change how a queued job is spread
---@return Verdict?
---@return string? reason why not
local function fit(trial, job, may_pin)
  -- Slurm has the last word on a job for which it has no room anyway.
  local hopeless = not has_room(trial, with_defaults(job, trial.rules), {})
  local tries, is_short, named, doubt = 0, false, nil, false
  local function works(changes, doubt_passes)
    local outcome = try(trial, changed(job, changes), doubt_passes)
    tries, doubt, named = tries + 1, outcome.doubt, named or outcome.taken and outcome.named
    is_short = is_short or outcome.taken
    return outcome.taken and not outcome.named and (outcome.has_room or hopeless)
      and {changes = changes, barred = outcome.barred, trials = {trial}}
  end
  local verdict = works({})
  if verdict then return verdict end

  local grants = grants_for(trial, job)
  for _, grant in ipairs(grants) do
    verdict = tries < MAX_TRIES and works(grant)
    if verdict then return verdict end
    if doubt and may_pin and policy.cluster then
      local counts, too_few = node_counts(trial, changed(job, grant))
      for _, count in ipairs(counts) do
        verdict = tries < MAX_TRIES and works(changed(grant, pinned(job, count)))
        if verdict then return verdict end
      end
      is_short = is_short or too_few or not doubt
    end
  end
  for _, grant in ipairs(policy.doubt_passes and not is_short and grants or {}) do
    verdict = works(grant, true)
    if verdict then return verdict end
  end
  return nil, named and "no class of node " .. named .. " takes the job" or why_not(trial, job, is_short)
end
