---------------------------------------------------------------- Keeping a job within a class
-- This is cluster/fit.c over again.  What a job leaves open is closed, if it must be: its time, its
-- memory and the number of its nodes.

---@class Verdict
---@field changes Job
---@field barred table<Kind, boolean>
---@field trials Trial[] of the partitions that it keeps

local MAX_TRIES = 1000 -- bounds the work on one job in one partition

--- No more time or CPUs than the job's QOS, its partition's or its account allow.
---@param trial Trial
---@param what "time"|"cpu"
---@param amount number
local function within_walls(trial, what, amount)
  local walls, owner = policy.cluster and policy.cluster.walls or {}, trial.owner
  local function wall(key) return walls[what .. " " .. key] or ENDLESS end
  return min(amount, wall("qos " .. (owner.qos or "normal")), wall("partition " .. trial.partition),
    wall("account " .. (owner.account or "")))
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
      and within_walls(trial, "time", class.box.time.most) or nil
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
---@param job Job with its defaults
---@return number[] counts
---@return boolean is_short whether the job could go on to more nodes than there are
local function node_counts(trial, job)
  local counts, most_tasks, most_gpus, present = {}, 1, 1, 0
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

--- Slurm charges for --ntasks-per-node on every node, in whole cores, even if tasks are fewer.
---@param trial Trial
---@param job Job with its defaults
---@param changes Job
local function cpus_charged(trial, job, changes)
  local unit, cpus = 1, (changes.ntasks_per_node or 0) * (positive(job.cpus_per_task) or 1)
  for kind in pairs(trial.counts) do unit = max(unit, kind.node.unit) end
  return changes.min_nodes * ceil(cpus / unit) * unit
end

--- The changes that give the job no more nodes than a class allows, from the widest range down.  Slurm
--- takes the most nodes of a range, but the fewest for a job without one, which gets --use-min-nodes.
---@param trial Trial
---@param job Job with its defaults
---@return Job[]
local function node_ranges(trial, job)
  local nodes, is_open, ranges = layout_of(job), not positive(job.max_nodes), {}
  local least, limit = max(nodes.least, is_open and trial.nodes.least or 0), nodes.most
  while limit > 0 do
    local highest = 0
    for _, class in ipairs(trial.open) do
      if class.box.nodes.most < limit then highest = max(highest, class.box.nodes.most) end
    end
    limit = highest
    local most = min(limit, trial.nodes.most, positive((gpus_to_spread(job))) or ENDLESS)
    if most >= least then
      table.insert(ranges, {min_nodes = least, max_nodes = most, use_min_nodes = is_open and most > least or nil})
    end
  end
  return ranges
end

--- Tries the job as it is, and then in other shapes, until a class takes it on enough nodes.
---@param trial Trial
---@param job Job
---@param may_pin boolean? its owner cannot change how a queued job is spread
---@param last_resort boolean? whether doubt passes if no shape settles it
---@return Verdict?
---@return string? reason why not
local function first_fit(trial, job, may_pin, last_resort)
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
  local function works_spread(grant, shaped, cpus)
    local counts, too_few = node_counts(trial, shaped)
    for _, count in ipairs(counts) do
      local shape = changed(grant, pinned(job, count))
      local verdict = tries < MAX_TRIES and cpus_charged(trial, shaped, shape) <= cpus and works(shape)
      if verdict then return verdict end
    end
    is_short = is_short or too_few or not doubt
  end
  local function works_reshaped(grant)
    local shaped, cpus = with_defaults(changed(job, grant), trial.rules), within_walls(trial, "cpu", ENDLESS)
    for _, range in ipairs(node_ranges(trial, shaped)) do
      local verdict = tries < MAX_TRIES and works(changed(grant, range))
      if verdict then return verdict end
    end
    return works_spread(grant, shaped, cpus) or cpus < ENDLESS and works_spread(grant, shaped, ENDLESS)
  end
  local verdict = works({})
  if verdict then return verdict end

  local grants = grants_for(trial, job)
  for _, grant in ipairs(grants) do
    verdict = tries < MAX_TRIES and works(grant) or doubt and may_pin and policy.cluster and works_reshaped(grant)
    if verdict then return verdict end
  end
  for _, grant in ipairs(last_resort and not is_short and grants or {}) do
    verdict = works(grant, true)
    if verdict then return verdict end
  end
  local advice = may_pin and policy.words.advice or "set NumNodes in the same update, or submit the job again"
  return nil, named and "no class of node " .. named .. " takes the job" or why_not(trial, job, is_short, advice)
end

--- The open classes whose thresholds the job is above, however it is placed.
---@param trial Trial
---@param job Job
local function surely_above(trial, job)
  local amounts, classes = amounts_on(with_defaults(job, trial.rules), trial.rules, UNKNOWN), {}
  for _, class in ipairs(trial.open) do
    local is_above = true
    for name in pairs(class.above) do is_above = is_above and amounts[name].least >= class.box[name].least end
    table.insert(classes, is_above and class or nil)
  end
  return classes
end

--- A new shape lifts a job above a class's threshold only if no other class can take it.
---@param trial Trial
---@param job Job
---@return Verdict?
---@return string? reason why not
local function fit(trial, job, may_pin)
  local open, verdict, reason = trial.open, first_fit(trial, job, may_pin, policy.doubt_passes)
  if verdict and verdict.changes.min_nodes then
    trial.open = surely_above(trial, job)
    verdict = #trial.open < #open and first_fit(trial, job, may_pin) or verdict
    trial.open = open
  end
  return verdict, reason
end
