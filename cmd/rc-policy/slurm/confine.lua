---------------------------------------------------------------- A job in all its partitions

local NO_PARTITION = "the job names no partition that exists and that its owner may use"

--- Those that the job names or will be given, as far as its owner can use them.
---@param list string?
---@return string[]
local function partition_names(partitions, list)
  local names = {}
  for _, name in ipairs(items_of(list)) do table.insert(names, partitions[name] and name or nil) end
  for name, partition in pairs((list or "") == "" and partitions or {}) do
    if partition.flag_default == 1 then return {name} end
  end
  return names
end

---@param job Job
---@param owner Owner
---@return Trial[]
local function trials_of(job, owner, partitions)
  local names, site, trials = partition_names(partitions, job.partition), site_of(partitions), {}
  local time, nodes = default_time(partitions, names), allowed_nodes(partitions, names)
  for i, name in ipairs(names) do trials[i] = new_trial(site, name, job, owner, time, nodes) end
  return trials
end

--- Slurm has one list of excluded nodes for all of a job's partitions.  So another partition is kept
--- only if the first still has room without the nodes that it bars.
---@param verdict Verdict
---@param trial Trial
---@param job Job with the verdict's changes
local function add_partition(verdict, trial, job)
  local outcome, barred = try(trial, job, policy.doubt_passes), {}
  local first = verdict.trials[1]
  for _, kind in ipairs(trial.site.kinds) do
    local is_new = trial.counts[kind] ~= nil
    for _, kept in ipairs(verdict.trials) do is_new = is_new and not kept.counts[kind] end
    barred[kind] = trial.counts[kind] and outcome.barred[kind] or not is_new and verdict.barred[kind] or nil
  end
  if outcome.taken and has_room(first, with_defaults(job, first.rules), barred) then
    verdict.barred = barred
    table.insert(verdict.trials, trial)
  end
end

--- The first partition that takes the job as it is decides its shape, or else the first that can.
---@param job Job
---@param trials Trial[]
---@return Verdict?
---@return string? reason
local function judge(job, trials, may_pin)
  local verdict, reason
  for _, trial in ipairs(trials) do
    local found, objection = fit(trial, job, may_pin)
    verdict, reason = verdict or found, reason or objection
    if found and not next(found.changes) then
      verdict = found
      break
    end
  end
  if not verdict then return nil, reason end

  local names = {}
  for _, trial in ipairs(trials) do
    if trial ~= verdict.trials[1] then add_partition(verdict, trial, changed(job, verdict.changes)) end
    table.insert(names, set_of(verdict.trials)[trial] and trial.partition or nil)
  end
  if #names < #trials then verdict.changes.partition = table.concat(names, ",") end
  return verdict
end

-- What a change is called when the user is told of it.
local OPTIONS = {
  {"partition", "--partition=%s"}, {"min_nodes", "--nodes=%s"}, {"ntasks_per_node", "--ntasks-per-node=%.0f"},
  {"tres_per_node", "--gpus-per-node=%s"}, {"min_mem_per_node", "--mem=%.0fM"},
  {"min_mem_per_cpu", "--mem-per-cpu=%.0fM"}, {"time_limit", "--time=%.0f"},
}

---@param changes Job
local function nodes_text(changes)
  local range = changes.max_nodes > changes.min_nodes and "%.0f-%.0f" or "%.0f"
  return range:format(changes.min_nodes, changes.max_nodes) .. (changes.use_min_nodes and " --use-min-nodes" or "")
end

--- Writes the verdict into the job, and tells its owner of the changes.
---@param verdict Verdict
---@param own string? the nodes that the owner has excluded
local function apply(job_desc, verdict, own)
  local barred, told = host_list(verdict.trials[1].site, verdict.barred), {}
  job_desc.exc_nodes = (own or "") .. ((own or "") ~= "" and barred ~= "" and "," or "") .. barred
  for field, value in pairs(verdict.changes) do
    if UNSET[field] ~= nil then job_desc[field] = value end
  end
  local flags = verdict.changes.use_min_nodes and job_desc.bitflags
  if flags and floor(flags / slurm.USE_MIN_NODES) % 2 == 0 then
    job_desc.bitflags = flags + slurm.USE_MIN_NODES
  end
  for _, option in ipairs(OPTIONS) do
    local value = verdict.changes[option[1]]
    value = option[1] == "tres_per_node" and value and value:match("%d+$") or value
    value = option[1] == "min_nodes" and value and nodes_text(verdict.changes) or value
    table.insert(told, value and option[2]:format(value) or nil)
  end
  if #told > 0 then slurm.log_user("%s", policy.words.fitted .. table.concat(told, " ")) end
end
