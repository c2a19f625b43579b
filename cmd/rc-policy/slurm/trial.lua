---------------------------------------------------------------- A job in one partition
-- This is cluster/trial.c over again.

--- What stays the same while a job is tried in several shapes.
---@class Trial
---@field site Site
---@field partition string
---@field rules Rules
---@field owner Owner
---@field nodes Span that the job's partitions allow
---@field counts table<Kind, number> the nodes that the job could have, but for the policy
---@field named table<Kind, string> one of those that it names
---@field open table[] classes

---@class Outcome
---@field barred table<Kind, boolean>
---@field taken boolean? by a class of some node in the partition
---@field doubt boolean? on some node in the partition
---@field named string? a node that the job names and that is barred
---@field has_room boolean on the nodes that are not barred

--- A job in several partitions may get the default time of any.
---@param names string[]
---@return Span
local function default_time(partitions, names)
  local time = span(ENDLESS, 0)
  for _, name in ipairs(names) do
    local partition = partitions[name]
    local minutes = partition.default_time ~= slurm.NO_VAL and partition.default_time or partition.max_time
    minutes = minutes == slurm.INFINITE and ENDLESS or minutes
    time = span(min(time.least, minutes), max(time.most, minutes))
  end
  return time
end

--- A job waits for ever if its range of nodes goes beyond its partition's.
---@param names string[]
---@return Span
local function allowed_nodes(partitions, names)
  local nodes = span(ENDLESS)
  for _, name in ipairs(names) do
    local partition = partitions[name]
    nodes = span(min(nodes.least, partition.min_nodes or 0), min(nodes.most, positive(partition.max_nodes) or ENDLESS))
  end
  return nodes
end

---@param job Job
---@param owner Owner
---@param time Span by default
---@param nodes Span
---@return Trial
local function new_trial(site, partition, job, owner, time, nodes)
  local cluster = policy.cluster or {partitions = {}, rules = {}}
  local trial = {site = site, partition = partition, owner = owner, nodes = nodes, counts = {}, named = {}, open = {},
    rules = changed(cluster.partitions[partition] or cluster.rules, {time = time, gpus_everywhere = true})}
  for _, kind in ipairs(site.kinds) do
    trial.counts[kind] = kind.counts[partition]
    if trial.counts[kind] and kind.node.gpus == 0 then trial.rules.gpus_everywhere = false end
  end
  for host in pairs(hosts_in(job.exc_nodes, MAX_NAMED_HOSTS)) do
    local kind = site.hosts[partition][host] and site.kind_of[host]
    if kind then trial.counts[kind] = trial.counts[kind] - 1 end
  end
  for host in pairs(hosts_in(job.req_nodes, MAX_NAMED_HOSTS)) do
    local kind = site.kind_of[host]
    if kind and host < (trial.named[kind] or host .. "+") then trial.named[kind] = host end
  end
  for _, class in ipairs(policy.classes) do
    -- The filter cannot know the default time without a cluster, and both decide alike.
    local too_short = class.above.time and not (job.time_limit or policy.cluster)
    if not (too_short or why_closed(class, owner, partition)) then table.insert(trial.open, class) end
  end
  return trial
end

--- Whether the nodes that are not barred may hold the job.  If not, they surely do not.
---@param trial Trial
---@param job Job with its defaults
---@param barred table<Kind, boolean>
local function has_room(trial, job, barred)
  local nodes, tasks, gpus, most_tasks, most_gpus = 0, 0, 0, 0, 0
  for kind, count in pairs(trial.counts) do
    local held = tasks_held(job, kind.node)
    if count > 0 and held > 0 and not barred[kind] and suits(kind.node, job, trial.owner.features) then
      nodes, tasks, gpus = nodes + count, tasks + count * held, gpus + count * kind.node.gpus
      most_tasks, most_gpus = max(most_tasks, held), max(most_gpus, kind.node.gpus)
    end
  end
  local needed, _, total = layout_of(job)
  if needed.most < nodes then tasks, gpus = min(tasks, needed.most * most_tasks), min(gpus, needed.most * most_gpus) end
  return nodes >= needed.least and tasks >= (total or 0) and gpus >= gpu_count(job.tres_per_job)
end

--- Bars the nodes whose classes do not take the job.
---@param trial Trial
---@param asked Job
---@param doubt_passes boolean?
---@return Outcome
local function try(trial, asked, doubt_passes)
  local job, outcome = with_defaults(asked, trial.rules), {barred = {}}
  for _, kind in ipairs(trial.site.kinds) do
    local boxes = {}
    for _, class in ipairs(trial.open) do
      if kind.classes[class] then table.insert(boxes, class.box) end
    end
    local verdict = verdict_on(boxes, amounts_on(job, trial.rules, kind.node))
    local taken = verdict == "admitted" or verdict == "doubt" and doubt_passes
    outcome.barred[kind] = not (taken or kind.free) or nil
    if trial.counts[kind] then
      outcome.taken, outcome.doubt = outcome.taken or taken, outcome.doubt or verdict == "doubt"
    end
    if outcome.barred[kind] then outcome.named = outcome.named or trial.named[kind] end
  end
  outcome.has_room = has_room(trial, job, outcome.barred)
  return outcome
end

--- What the class says of the job on the smallest of its nodes that holds it.
---@param trial Trial
---@param asked Job
---@return string? objection
---@return string? doubt
local function opinion_of(class, trial, asked)
  local job, chosen, is_suited = with_defaults(asked, trial.rules), nil, false
  local closed = why_closed(class, trial.owner, trial.partition)
  for _, kind in ipairs(trial.site.kinds) do
    if trial.counts[kind] and kind.classes[class] then
      chosen = chosen and tasks_held(job, chosen) > 0 and chosen or kind.node
      is_suited = is_suited or suits(kind.node, job, trial.owner.features)
    end
  end
  if closed or not chosen then return closed or policy.words.elsewhere .. trial.partition end

  -- A default is no objection, as it could have been lowered.
  local amounts = amounts_on(job, trial.rules, chosen)
  if not states_memory(asked) then
    for _, name in ipairs({"ram", "ram_per_cpu"}) do
      amounts[name] = up_to(span(0, amounts[name].most), class.box[name].most)
    end
  end
  if not asked.time_limit then
    amounts.time = up_to(span(0, policy.cluster and amounts.time.most or 0), class.box.time.most)
  end
  local objection = objection_of(class, amounts) or not is_suited and policy.words.unsuited or nil
  return objection, not objection and doubt_of(class, amounts) or nil
end

---@param trial Trial
---@param job Job
---@param is_short boolean? of nodes, in every shape in which the job could be taken
---@param advice string for a job in doubt
---@return string
local function why_not(trial, job, is_short, advice)
  local objections, first_doubt = {}, nil
  for _, class in ipairs(policy.classes) do
    local objection, doubt = opinion_of(class, trial, job)
    table.insert(objections, class.name .. ": " .. (objection or policy.words.too_few))
    first_doubt = first_doubt or doubt and class.name .. ": " .. doubt
  end
  if is_short or not first_doubt then return policy.words.no_class .. table.concat(objections, "; ") end
  return policy.words.doubt .. first_doubt .. " (" .. advice .. ")"
end
