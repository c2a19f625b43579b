-- What follows is the same for every policy, and runs on Lua 5.1 to 5.4.

---@alias Span {least: number, most: number}
---@alias Job table<string, number|string> the fields of a job that decide its class
---@alias Set table<string, boolean>

local ENDLESS = math.huge
local MAX_NAMED_HOSTS = 200000 -- bounds the work on a user's --nodelist
local max, min, ceil = math.max, math.min, math.ceil

-- Those fields, each with the value by which Slurm says that it was not given.
local UNSET = {
  cpus_per_task = slurm.NO_VAL16, ntasks_per_node = slurm.NO_VAL16, pn_min_cpus = slurm.NO_VAL16,
  ntasks_per_tres = slurm.NO_VAL16, sockets_per_node = slurm.NO_VAL16, shared = slurm.NO_VAL16,
  num_tasks = slurm.NO_VAL, min_cpus = slurm.NO_VAL, min_nodes = slurm.NO_VAL,
  max_nodes = slurm.NO_VAL, pn_min_tmp_disk = slurm.NO_VAL, time_limit = slurm.NO_VAL,
  min_mem_per_node = false, min_mem_per_cpu = false, mem_per_tres = false, cpus_per_tres = false,
  tres_per_job = false, tres_per_node = false, tres_per_socket = false, tres_per_task = false,
  req_nodes = false, exc_nodes = false,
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

---------------------------------------------------------------- What one node must give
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
  local sum = 0
  for item in (tres or ""):lower():gmatch("[^,]+") do
    local rest = item:gsub("^gres[:/]", ""):match("^gpu(.*)")
    if rest and (rest == "" or rest:find("^[:=]")) then
      local count, unit = rest:match("[:=]%s*%+?(%d+)([kmgtp]?)i?b?$")
      local power = count and unit ~= "" and ("kmgtp"):find(unit) or 0
      sum = sum + (tonumber(count) or 1) * 1024 ^ power
    end
  end
  return sum
end

---@param job Job
---@return Span nodes
---@return Span tasks on the fullest of them
local function layout_of(job)
  local gpus, node_gpus = gpu_count(job.tres_per_job), gpu_count(job.tres_per_node)
  local task_gpus = positive(gpu_count(job.tres_per_task))
  local per_gpu = job.ntasks_per_tres or 0
  local tasks = positive(per_gpu * gpus) or positive(job.num_tasks)
    or positive(task_gpus and ceil(gpus / task_gpus))
  local per_node = positive(job.ntasks_per_node) or positive(per_gpu * node_gpus)
    or positive(task_gpus and ceil(node_gpus / task_gpus))
  local least = positive(job.min_nodes) or 1
  local nodes = span(least, max(least, positive(job.max_nodes) or ENDLESS))
  local loose_gpus = gpus > 0 and not task_gpus and per_gpu == 0

  -- Slurm takes more nodes than it must only for what one cannot hold.
  if not positive(job.max_nodes) then
    if gpus > 0 and node_gpus > 0 then
      nodes = span(max(least, ceil(gpus / node_gpus)))
    elseif tasks and per_node then
      least = max(least, ceil(tasks / per_node))
      nodes = span(least, loose_gpus and ENDLESS or least)
    elseif not tasks and gpus == 0 and not (job.req_nodes or ""):find("[,[]") then
      nodes = span(least)
    end
  end
  -- Every node gets a GPU, but for those that Slurm adds on its own to hold the tasks.
  if gpus > 0 and not (nodes.most == ENDLESS and loose_gpus and tasks and not per_node) then
    nodes.most = max(nodes.least, min(nodes.most, gpus))
  end
  if not tasks then return nodes, per_gpu > 0 and span(1, per_node or ENDLESS) or span(per_node or 1) end
  nodes = span(min(nodes.least, tasks), min(nodes.most, tasks))
  local share = share_of(tasks, nodes)
  return nodes, span(min(share.least, per_node or ENDLESS), min(share.most, per_node or ENDLESS))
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

---@param job Job
---@return table<string, Span> amounts by resource
local function amounts_of(job)
  local nodes, tasks = layout_of(job)
  local gpus = gpus_of(job, nodes, tasks)
  local task_cpus = positive(job.cpus_per_task) or 1
  local cpus = larger(times(span(task_cpus), tasks), times(span(gpu_count(job.cpus_per_tres)), gpus))

  -- scontrol can ask for more CPUs than the tasks need, and these may all be on one node.
  local planned = positive(job.num_tasks) and job.num_tasks * task_cpus or nodes.least * cpus.most
  if (job.min_cpus or 0) > planned then
    local share = share_of(job.min_cpus, nodes)
    cpus = larger(cpus, job.ntasks_per_tres and span(0, share.most) or share)
  end
  -- Fewer CPUs than tasks is the only sign of --overcommit, and no proof of it.
  local counted = job.ntasks_per_tres or gpu_count(job.tres_per_job) * gpu_count(job.tres_per_task) > 0
  if not counted and (job.min_cpus or ENDLESS) < (job.num_tasks or job.ntasks_per_node or 0) then
    cpus.least = task_cpus
  end
  -- Beside a number of tasks, Slurm looks for that many CPUs but may not give them.
  cpus = larger(cpus, span(positive(job.num_tasks) and 0 or job.pn_min_cpus or 0, job.pn_min_cpus or 0))
  if job.shared == slurm.JOB_SHARED_NONE then
    cpus, gpus = span(cpus.least, ENDLESS), span(gpus.least, ENDLESS)
  end

  local ram = larger(span(job.min_mem_per_node or 0), larger(
    times(span(job.min_mem_per_cpu or 0), cpus), times(span(gpu_count(job.mem_per_tres)), gpus)))
  if job.min_mem_per_node == 0 or job.min_mem_per_cpu == 0 then ram = span(0, ENDLESS) end
  local endless = job.time_limit == slurm.INFINITE or job.time_limit == 0
  return {vcpus = cpus, ram = ram, gpus = gpus, disk = span(job.pn_min_tmp_disk or 0),
    time = span(endless and ENDLESS or job.time_limit or 0)}
end

---------------------------------------------------------------- Classes

---@param list string[]
---@return Set
local function set_of(list)
  local set = {}
  for _, name in ipairs(list) do set[name] = true end
  return set
end

local members = {}
for name, users in pairs(policy.groups) do members[name] = set_of(users) end

---@param user string?
local function is_open(class, user)
  for _, group in ipairs(class.groups or {}) do
    if members[group][user] then return true end
  end
  return not class.groups
end

---@param amounts table<string, Span>
---@return string? objection that holds however the job is placed
---@return string? doubt
local function objection_of(class, user, amounts)
  if not is_open(class, user) then return class.shut end
  local doubt
  for _, resource in ipairs(policy.resources) do
    local name, unit = resource[1], resource[2]
    local amount, limit, floor = amounts[name], class.max[name], class.above[name]
    local function say(number, words, bound)
      local text = number == ENDLESS and "unlimited" or ("%.0f%s"):format(number, unit)
      return name .. " " .. text .. words .. bound[2]
    end
    if limit and amount.least > limit[1] then
      return say(amount.least, policy.words.over, limit)
    elseif floor and amount.most <= floor[1] then
      return say(amount.most, policy.words.not_above, floor)
    elseif limit and amount.most > limit[1] then
      doubt = doubt or name .. " on a node may be over the limit of " .. limit[2]
    elseif floor and amount.least <= floor[1] then
      doubt = doubt or name .. " on a node may not be above " .. floor[2]
    end
  end
  return nil, doubt
end

---@param job Job
---@param user string?
---@return table? classes that take the job
---@return string? reason why none does
local function classes_of(job, user)
  local amounts = amounts_of(job)
  local sure, possible, objections, first_doubt = {}, {}, {}, nil
  for _, class in ipairs(policy.classes) do
    local objection, doubt = objection_of(class, user, amounts)
    table.insert(objection and objections or doubt and possible or sure,
      objection and class.name .. ": " .. objection or class)
    first_doubt = first_doubt or doubt and class.name .. ": " .. doubt
  end
  if #sure > 0 then return sure end
  if not first_doubt then return nil, policy.words.no_class .. table.concat(objections, "; ") end
  if policy.doubt_passes then return possible end
  return nil, "cannot tell whether a class takes the job: " .. first_doubt
    .. " (give --ntasks-per-node and --gpus-per-node, and neither --exclusive nor --mem=0)"
end

---------------------------------------------------------------- Nodes

--- Adds the names in a list such as "a[01-03,07],b1" to a set, up to a number that bounds the work.
---@param list string
---@param hosts Set
---@param budget {left: number}
local function expand(list, hosts, budget)
  for name in list:gsub("%b[]", function(b) return (b:gsub(",", ";")) end):gmatch("[^,%s]+") do
    local before, ranges, after = name:match("^(.-)%[(.-)%](.*)$")
    if not before then hosts[name] = true end
    for first, last in (ranges or ""):gmatch("(%d+)%-?(%d*)") do
      for n = tonumber(first), tonumber(last) or tonumber(first) do
        budget.left = budget.left - 1
        if budget.left < 0 then return hosts end
        local digits = ("%.0f"):format(n)
        expand(before .. ("0"):rep(#first - #digits) .. digits .. after, hosts, budget)
      end
    end
  end
  return hosts
end

---@param list string?
---@param limit number
---@return Set
local function hosts_in(list, limit)
  return expand(list or "", {}, {left = limit})
end

--- The reverse of hosts_in.  Slurm stores the list with every job.
---@param hosts string[] in order
local function ranged(hosts)
  local runs, items = {}, {}
  for _, host in ipairs(hosts) do
    local stem, digits = host:match("^(.-)(%d%d?%d?%d?%d?%d?)$")
    local run = runs[#runs]
    if stem and run and run.last and stem == run.stem and #digits == #run.last
      and tonumber(digits) == tonumber(run.last) + 1 then
      run.last = digits
    else
      table.insert(runs, {host = host, stem = stem, first = digits, last = digits})
    end
  end
  for i, run in ipairs(runs) do
    items[i] = run.first == run.last and run.host
      or run.stem .. "[" .. run.first .. "-" .. run.last .. "]"
  end
  return table.concat(items, ",")
end

--- A short name stands for any full name that starts with it, and the other way round.
---@return fun(host: string): boolean whether one of the classes has that node
local function node_test(classes)
  local names, shortened = {}, {}
  for _, class in ipairs(classes) do
    if not class.nodes then return function() return true end end
    for _, name in ipairs(class.nodes) do
      names[name:lower()], shortened[name:lower():match("^[^.]*")] = true, true
    end
  end
  return function(host)
    host = host:lower()
    return names[host] or shortened[host] or names[host:match("^[^.]*")]
  end
end

---@alias Barred {hosts: Set, list: string}
local barred_cache = {} ---@type table<string, Barred>

--- The nodes that are in a class, but in none of these.  They are drawn from the partitions: a
--- policy may name hosts that Slurm does not have, and to exclude one would fail every job.
---@return Barred
local function barred_nodes(classes, partitions)
  local lists, names = {}, {}
  for _, partition in pairs(partitions) do table.insert(lists, partition.nodes or "") end
  for i, class in ipairs(classes) do names[i] = class.name end
  table.sort(lists)
  local nodes = table.concat(lists, ",")
  local key = table.concat(names, "\n") .. "\n" .. nodes
  if not barred_cache[key] then
    local is_classed, is_allowed, hosts = node_test(policy.classes), node_test(classes), {}
    for host in pairs(hosts_in(nodes, ENDLESS)) do
      if is_classed(host) and not is_allowed(host) then table.insert(hosts, host) end
    end
    table.sort(hosts)
    barred_cache[key] = {hosts = set_of(hosts), list = ranged(hosts)}
  end
  return barred_cache[key]
end

---------------------------------------------------------------- Submission and modification

-- Slurm shows this script too little of a queued job to judge a change to it, so what the job asks
-- for is noted in its AdminComment.  Slurm fails an owner's update that touches that, even through
-- this script, so later notes go in the Comment, where the script keeps them from being edited.
local NOTE = " ?rc%-policy(%b{})"

---@param comment string?
---@param note string? with its braces
---@return string comment with that note, and no other
local function with_note(comment, note)
  local rest = (comment or ""):gsub(NOTE, ""):gsub("rc%-policy{", "rc-policy {")
  return note and rest .. (rest == "" and "" or " ") .. "rc-policy" .. note or rest
end

---@param job Job
local function note_of(job)
  local items = {}
  for field, value in pairs(job) do
    local text = type(value) == "number" and ("%.0f"):format(value)
      or value:gsub("[^%w,:/=._%[%]-]", function(c) return ("%%%02x"):format(c:byte()) end)
    table.insert(items, field .. "=" .. text)
  end
  table.sort(items)
  return "{" .. table.concat(items, ";") .. "}"
end

---@param note string
---@return Job
local function read_note(note)
  local job = {}
  for field, text in note:gmatch("([%w_]+)=([^;}]*)") do
    job[field] = (UNSET[field] or field:find("^min_mem")) and tonumber(text)
      or text:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end)
  end
  return job
end

--- Keeps the job off the nodes whose classes do not take it.
---@param job Job
---@param user string?
---@param running_on string? its nodes, once it has some
---@return string? reason for refusing it
local function confine(job_desc, job, user, partitions, running_on)
  local classes, reason = classes_of(job, user)
  if not classes then return reason end

  local barred = barred_nodes(classes, partitions)
  for host in pairs(hosts_in(running_on or job.req_nodes, MAX_NAMED_HOSTS)) do
    if barred.hosts[host] then return "no class of node " .. host .. " takes the job" end
  end
  if not running_on then
    local own = job.exc_nodes or ""
    job_desc.exc_nodes = own .. (own ~= "" and barred.list ~= "" and "," or "") .. barred.list
  end
end

---@return string? reason for refusing
local function submit(job_desc, partitions)
  local job = fields_of(job_desc)
  -- Any update, even a release, makes Slurm fill each node up to --ntasks-per-node.
  local _, tasks = layout_of(job)
  if (job.ntasks_per_node or 0) > tasks.most then
    job.ntasks_per_node, job_desc.ntasks_per_node = tasks.most, tasks.most
  end
  local reason = confine(job_desc, job, job_desc.user_name, partitions)
  if job_desc.comment then job_desc.comment = with_note(job_desc.comment) end
  job_desc.admin_comment = with_note(job_desc.admin_comment, note_of(job))
  return reason
end

--- The job as it will be.  A change may fail after its note is written, so where Slurm shows a
--- field that the job asked for, Slurm's value counts.
---@param job Job as noted
---@param shown Job
---@param changes Job
local function after_change(job, shown, changes)
  local has_memory = job.min_mem_per_node or job.min_mem_per_cpu
  for field in pairs(UNSET) do
    if (field:find("tres") and not UNSET[field]) or (field:find("^min_mem") and has_memory) then
      job[field] = shown[field]
    elseif job[field] then
      job[field] = shown[field] or job[field]
    end
  end
  -- Both stay as they were when CPUsPerTask is lowered; the total follows only the tasks.
  job.pn_min_cpus, job.min_cpus = shown.pn_min_cpus, shown.min_cpus
  local function differs(field) return changes[field] and changes[field] ~= (job[field] or 1) end
  if differs("num_tasks") or (job.ntasks_per_node and differs("min_nodes")) then
    job.min_cpus = nil
  end
  if changes.min_mem_per_node or changes.min_mem_per_cpu then
    job.min_mem_per_node, job.min_mem_per_cpu = nil, nil
  end
  for field, value in pairs(changes) do job[field] = value end
  if job.ntasks_per_node then job.num_tasks = nil end -- see submit
  return job
end

---@param job Job
local function names_gpus(job)
  return gpu_count(job.tres_per_job) + gpu_count(job.tres_per_node)
    + gpu_count(job.tres_per_socket) + gpu_count(job.tres_per_task) > 0
end

---@return string? reason for refusing
local function modify(job_desc, job_rec, partitions)
  local first = (job_rec.admin_comment or ""):match(NOTE)
  local latest = (job_rec.comment or ""):match(NOTE)
  if job_desc.comment then job_desc.comment = with_note(job_desc.comment, latest) end

  local changes, shown = fields_of(job_desc), fields_of(job_rec)
  local running_on = job_rec.job_state % 256 ~= 0 and (job_rec.nodes or "") or nil
  if running_on then -- nothing else changes its share of a node
    changes = {time_limit = changes.time_limit, min_mem_per_node = changes.min_mem_per_node,
      min_mem_per_cpu = changes.min_mem_per_cpu}
  end
  if not (next(changes) or job_desc.partition) then return end

  -- The record of a pending job has no user_name, so the request's has to be the owner's.
  if job_desc.user_id ~= job_rec.user_id then return "cannot tell who owns the job" end
  local note = latest or first
  if not first and (changes.num_tasks or changes.cpus_per_task or changes.ntasks_per_node) then
    return "cannot tell the tasks of a job that was queued before the policy: submit it again"
  end
  local job = after_change(note and read_note(note) or fields_of(job_rec), shown, changes)
  if names_gpus(shown) and not names_gpus(job) then
    return "Slurm would still give the job its GPUs: submit it again without them"
  end
  local reason = confine(job_desc, job, job_desc.user_name, partitions, running_on)
  if not running_on and note_of(job) ~= note then
    job_desc.comment = with_note(job_desc.comment or job_rec.comment, note_of(job))
  end
  return reason
end

--- Runs the site's own function, then the check.  Slurm would admit a job on which either fails.
---@param site_hook function?
---@param check fun(...): string?
local function hook(site_hook, check)
  return function(...)
    local ok, result = pcall(site_hook or function() end, ...)
    if not ok then slurm.log_error("%s", tostring(result)) end
    if ok and (tonumber(result) or slurm.SUCCESS) ~= slurm.SUCCESS then return result end
    if #policy.classes == 0 then return slurm.SUCCESS end

    ok, result = pcall(check, ...)
    if not ok then slurm.log_error("%s", tostring(result)) end
    if not result then return slurm.SUCCESS end
    slurm.log_user("%s", ok and result or "the policy check failed: see slurmctld's log")
    return slurm.ERROR
  end
end

slurm_job_submit, slurm_job_modify = hook(slurm_job_submit, submit), hook(slurm_job_modify, modify)

return slurm.SUCCESS
