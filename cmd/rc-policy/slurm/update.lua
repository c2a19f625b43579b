---------------------------------------------------------------- Updates
-- Slurm fails an owner's update that touches the AdminComment, even through this script.  So the
-- note stays that of the submission, and what has changed since is read from what Slurm shows.

-- The order in which Slurm applies an update.  It may fail after any step, and takes none back.
local STEPS = {
  {"partition", "account"},
  {"min_cpus", "pn_min_cpus", "cpus_per_task", "min_nodes", "max_nodes", "num_tasks"},
  {"time_limit"},
  {"min_mem_per_node", "min_mem_per_cpu", "pn_min_tmp_disk", "sockets_per_node", "threads_per_core"},
}

-- Slurm does not show a job's lists of nodes.  So by job, these are the lists that its owner
-- has set since, and whether its release must move it.  No limit rests on this, which is lost when
-- Slurm loads the script again.
local recent, recent_count, recent_since, MAX_RECENT = {}, 0, os.time(), 100000

local function remember(job_id, entry)
  if recent_count >= MAX_RECENT then recent, recent_count, recent_since = {}, 0, os.time() end
  recent[job_id], recent_count = entry, recent_count + (recent[job_id] and 0 or 1)
end

--- A task that has left its array has a number of its own, and the array's history.
local function recall(job_rec)
  return recent[job_rec.job_id] or recent[job_rec.array_job_id or false]
end

--- The list without the nodes that Slurm lacks, which would fail every later update.
---@param site Site
---@param list string?
local function known_nodes(site, list)
  local hosts = {}
  for host in pairs(hosts_in(list, MAX_NAMED_HOSTS)) do table.insert(hosts, site.kind_of[host] and host or nil) end
  table.sort(hosts)
  return ranged(hosts)
end

--- Whether the memory that Slurm shows is just its default.
---@param shown Job
local function has_usual_memory(shown)
  local rules = policy.cluster and policy.cluster.partitions[items_of(shown.partition)[1]] or {}
  return shown.min_mem_per_cpu == rules.ram_per_cpu and positive(shown.min_mem_per_node) == rules.ram_per_node
end

--- The job as it is now.  See show_counts for how its tasks can be told.
---@param noted Job
---@param shown Job
local function as_it_is(noted, shown)
  local job = changed(noted, shown)
  for field in pairs(UNSET) do
    if field:find("tres") and not UNSET[field] then job[field] = shown[field] end
  end
  if not (noted.min_mem_per_node or noted.min_mem_per_cpu) and (shown.mem_per_tres or has_usual_memory(shown)) then
    job.min_mem_per_node, job.min_mem_per_cpu = nil, nil
  end
  job.cpus_per_task = tonumber((shown.tres_per_task or ""):match("cpu[=:](%d+)") or "") or job.cpus_per_task

  local tasks = ceil(shown.min_cpus / (positive(job.cpus_per_task) or 1))
  if shown.min_cpus ~= noted.min_cpus and not (job.cpus_per_tres or job.ntasks_per_tres) then
    job.num_tasks = (tasks > job.min_nodes or job.num_tasks) and tasks or nil
  end
  return job
end

--- Has Slurm show the tasks and their CPUs after the update, in NumCPUs and TresPerTask.
---@param job Job before the update
---@param changes Job
local function show_counts(job, changes)
  local task_cpus = tonumber((changes.tres_per_task or ""):match("cpu[=:](%d+)") or "")
  changes.cpus_per_task = changes.cpus_per_task or task_cpus or changes.tres_per_task and job.cpus_per_task
  if changes.cpus_per_task then
    local items = {("cpu=%.0f"):format(changes.cpus_per_task)}
    for _, item in ipairs(items_of(changes.tres_per_task or job.tres_per_task)) do
      table.insert(items, not item:find("^cpu[=:]") and item or nil)
    end
    changes.tres_per_task = table.concat(items, ",")
  end

  local after = changed(job, changes)
  if job.ntasks_per_node and changes.min_nodes and not changes.num_tasks then
    changes.num_tasks = changes.min_nodes * job.ntasks_per_node
  end
  if changes.num_tasks or changes.cpus_per_task or changes.min_cpus then
    local tasks = changes.num_tasks or job.num_tasks or after.min_nodes * (job.ntasks_per_node or 1)
    changes.min_cpus = max(changes.min_cpus or 0, tasks * (positive(after.cpus_per_task) or 1))
  end
end

--- The nodes whose classes would not take the job if Slurm applied only a part of the update.
---@param job Job before the update
---@param changes Job
---@param shown Job
---@return table<Kind, boolean>
local function barred_halfway(job_desc, job_rec, partitions, job, changes, shown)
  local barred, states = {}, {job}
  for _, fields in ipairs(STEPS) do
    local step = {}
    for _, field in ipairs(fields) do step[field] = changes[field] end
    if next(step) then table.insert(states, changed(states[#states], step)) end
  end
  -- Memory that only looks like the old partition's default stays as it is in the new one.
  local last = states[#states]
  local memory = {min_mem_per_cpu = shown.min_mem_per_cpu, min_mem_per_node = shown.min_mem_per_node}
  if changes.partition and not states_memory(last) and positive(memory.min_mem_per_cpu or memory.min_mem_per_node) then
    table.insert(states, changed(last, memory))
  end
  for _, state in ipairs(states) do
    for _, trial in ipairs(trials_of(state, owner_of(job_desc, state, job_rec), partitions)) do
      for kind in pairs(try(trial, state, policy.doubt_passes).barred) do
        barred[kind] = barred[kind] or trial.counts[kind] and true
      end
    end
  end
  return barred
end

--- Only an operator can give a running job more time, and nothing else changes its share of a node.
---@param job Job as it is
---@return string? reason for refusing
local function extend(job_desc, job_rec, partitions, job)
  local minutes = fields_of(job_desc).time_limit
  if not minutes or minutes ~= 0 and minutes <= job_rec.time_limit then return end
  job = changed(job, {time_limit = minutes, req_nodes = job_rec.nodes})
  local _, reason = judge(job, trials_of(job, owner_of(job_desc, job, job_rec), partitions))
  return reason
end

--- Keeps a waiting job off the nodes whose classes do not take it once it has changed.
---@param before Job
---@param changes Job
---@param is_confined boolean whether it was queued under the policy
---@return string? reason for refusing
local function move(job_desc, job_rec, partitions, before, changes, is_confined)
  local job = changed(before, changes)
  local trials = trials_of(job, owner_of(job_desc, job, job_rec), partitions)
  if #trials == 0 then return NO_PARTITION end
  local verdict, reason = judge(job, trials)
  if not verdict then return reason end

  local is_moving, first = false, verdict.trials[1]
  if is_confined then
    local all = changed(changes, verdict.changes)
    for kind in pairs(barred_halfway(job_desc, job_rec, partitions, before, all, fields_of(job_rec))) do
      is_moving, verdict.barred[kind] = is_moving or not verdict.barred[kind], true
    end
  end
  if is_moving and job_rec.priority ~= 0 and not has_room(first, with_defaults(job, first.rules), verdict.barred) then
    return "the job must move to the nodes of another class: hold it, update it, and release it"
  end
  if is_confined and not (changes.exc_nodes or recall(job_rec)) and job_rec.submit_time < recent_since then
    slurm.log_user("%s", "this is only a note: the site's policy accepts the update, and has reset ExcNodeList; "
      .. "if you had changed it, change it again")
  end
  remember(job_rec.job_id, {is_moving = is_moving, req_nodes = job.req_nodes,
    exc_nodes = known_nodes(first.site, job.exc_nodes)})
  apply(job_desc, verdict, job.exc_nodes)
end

--- Whether updates have taken the job to other nodes than those of its note.
---@param job Job as it is
---@param noted Job
local function has_moved(job_desc, job_rec, partitions, job, noted)
  local function barred(state)
    local verdict = judge(state, trials_of(state, owner_of(job_desc, state, job_rec), partitions))
    return verdict and host_list(verdict.trials[1].site, verdict.barred)
  end
  local now = barred(job)
  return now and now ~= barred(noted)
end

--- Whether every class says the same of both amounts of disk.
local function is_like_disk(a, b)
  for _, class in ipairs(policy.classes) do
    local function takes(mib) return class.box.disk.least <= mib and mib <= class.box.disk.most end
    if takes(a) ~= takes(b) then return false end
  end
  return true
end

--- Why the script could not judge the job any more after its owner's update.
---@param job Job before the update
---@param changes Job
---@param is_noted boolean
---@return string?
local function why_untraceable(job, changes, is_noted)
  if not is_noted and (changes.num_tasks or changes.cpus_per_task or changes.tres_per_task) then
    return "the tasks of a job that was queued before the policy cannot be changed: submit it again"
  end
  if names_gpus(job) and not names_gpus(changed(job, changes)) then
    return "Slurm would still give the job its GPUs: submit it again without them"
  end
  if changes.pn_min_tmp_disk and not is_like_disk(changes.pn_min_tmp_disk, job.pn_min_tmp_disk or 0) then
    return "MinTmpDiskNode cannot be changed across a limit of the site's policy: submit the job again with --tmp"
  end
end

--- What root asks for is done, on the nodes of a class if one takes the job and root has not chosen.
---@param job Job before the update
---@param changes Job
---@param is_due boolean? whether its nodes must be chosen anew
local function obey_root(job_desc, job_rec, partitions, job, changes, is_due)
  if is_due and not changes.exc_nodes then move(job_desc, job_rec, partitions, job, changes, false) end
  local entry = recall(job_rec)
  if entry then
    remember(job_rec.job_id, changed(entry, {exc_nodes = changes.exc_nodes, req_nodes = changes.req_nodes}))
  end
  if read_note(job_rec.admin_comment) and next(changes) then
    job_desc.admin_comment = with_note(job_desc.admin_comment or job_rec.admin_comment, changed(job, changes))
  end
end

---@param uid number of whoever makes the change
---@return string? reason for refusing
local function modify(job_desc, job_rec, partitions, uid)
  if job_rec.user_id == 0 then return end
  local changes, shown, noted = fields_of(job_desc), fields_of(job_rec), read_note(job_rec.admin_comment)
  local job, latest = as_it_is(noted or shown, shown), recall(job_rec) or {}
  job = changed(job, {exc_nodes = latest.exc_nodes, req_nodes = latest.req_nodes})

  -- The record of a pending job has no user_name, so the request's has to be the owner's.
  if job_desc.user_id ~= job_rec.user_id and uid ~= 0 then
    return "the site's policy cannot tell who owns the job: ask its owner or root to change it"
  end
  local is_pending = job_rec.job_state % 256 == 0 -- the higher bits are flags
  if not is_pending then return uid ~= 0 and extend(job_desc, job_rec, partitions, job) or nil end

  local is_release = job_desc.priority == slurm.INFINITE
  local is_due = next(changes) or is_release
    and (latest.is_moving or noted and not recall(job_rec) and has_moved(job_desc, job_rec, partitions, job, noted))
  local obstacle = uid ~= 0 and why_untraceable(job, changes, noted ~= nil)
  if obstacle then return obstacle end
  if noted then show_counts(job, changes) end
  for field, value in pairs(changes) do
    if job_desc[field] ~= value then job_desc[field] = value end
  end
  -- Or else Slurm would fill each node up to --ntasks-per-node.
  if job.ntasks_per_node and job.num_tasks and not changes.num_tasks then job_desc.num_tasks = job.num_tasks end

  if uid == 0 then return obey_root(job_desc, job_rec, partitions, job, changes, is_due) end
  if is_due then return move(job_desc, job_rec, partitions, job, changes, noted ~= nil) end
end
