---------------------------------------------------------------- Submission

-- Slurm shows this script too little of a queued job to judge a change to it, so what the job asks
-- for is noted in its AdminComment, which its owner cannot edit.
local NOTE = " ?rc%-policy(%b{})"

---@param comment string?
---@param job Job
---@return string comment with that job's note, and no other
local function with_note(comment, job)
  local items, rest = {}, (comment or ""):gsub(NOTE, "")
  for field, value in pairs(job) do
    local text = type(value) == "number" and ("%.0f"):format(value)
      or value:gsub("[^%w,:/=._%[%]-]", function(c) return ("%%%02x"):format(c:byte()) end)
    table.insert(items, field .. "=" .. text)
  end
  table.sort(items)
  return rest .. (rest == "" and "" or " ") .. "rc-policy{" .. table.concat(items, ";") .. "}"
end

---@param comment string?
---@return Job?
local function read_note(comment)
  local job, note = {}, (comment or ""):match(NOTE)
  for field, text in (note or ""):gmatch("([%w_]+)=([^;}]*)") do
    job[field] = (UNSET[field] or field:find("^min_mem")) and tonumber(text)
      or text:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end)
  end
  return note and job
end

---@param job Job
---@param record table? of the job, once it is queued
---@return Owner
local function owner_of(job_desc, job, record)
  record = record or job_desc
  local account, qos = job.account or job_desc.default_account, job_desc.qos or record.qos or job_desc.default_qos
  return {name = job_desc.user_name, gid = record.group_id, account = account and account:lower(),
    qos = qos and qos:lower(), features = job_desc.features or record.features}
end

---@return string? reason for refusing
local function submit(job_desc, partitions)
  if job_desc.user_id == 0 then return end
  local job = fields_of(job_desc)
  local reservation = (slurm.reservations or {})[job_desc.reservation or ""]
  job.partition = job.partition or reservation and reservation.partition

  -- Any update, even a release, makes Slurm fill each node up to --ntasks-per-node.
  local _, tasks = layout_of(job)
  if (job.ntasks_per_node or 0) > tasks.most then
    job.ntasks_per_node, job_desc.ntasks_per_node = tasks.most, tasks.most
  end
  local trials = trials_of(job, owner_of(job_desc, job), partitions)
  if #trials == 0 then return NO_PARTITION end
  local verdict, reason = judge(job, trials, true)
  if not verdict then return reason end
  apply(job_desc, verdict, job.exc_nodes)
  job_desc.admin_comment = with_note(job_desc.admin_comment, fields_of(changed(job, verdict.changes)))
end
