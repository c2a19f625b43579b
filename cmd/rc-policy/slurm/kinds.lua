---------------------------------------------------------------- Kinds of node
-- The nodes are drawn from the partitions as they are now.  A policy or a record may name hosts
-- that Slurm does not have, and to exclude one would fail every job.

--- Nodes that are alike in hardware and classes.  Those in no class are judged by all of them.
---@class Kind
---@field node Hardware
---@field classes table<table, boolean>
---@field free boolean whether it is in no class
---@field hosts string[]
---@field counts table<string, number> of its nodes, by partition

---@class Site
---@field kinds Kind[] from the smallest up
---@field kind_of table<string, Kind> by host
---@field hosts table<string, Set> by partition
---@field lists table<string, string> what host_list has worked out

local UNKNOWN = {cpus = ENDLESS, threads = 1, unit = 1, ram = ENDLESS, gpus = ENDLESS}

local hardware_of = {} ---@type table<string, Hardware>
for _, node in ipairs(policy.cluster and policy.cluster.nodes or {}) do
  node.ram, node.offers = node.ram or ENDLESS, set_of(node.offers)
  for host in pairs(hosts_in(node.names, ENDLESS)) do hardware_of[host] = node end
end
for _, class in ipairs(policy.classes) do class.has = class.nodes and host_test(class.nodes) end

---@param host string
---@return Kind
---@return string key which is the same for all hosts of that kind
local function new_kind(host)
  local kind = {node = hardware_of[host] or UNKNOWN, classes = {}, hosts = {}, counts = {}}
  local key = {kind.node.names}
  for _, class in ipairs(policy.classes) do
    if not class.has or class.has(host) then
      kind.classes[class] = true
      table.insert(key, class.name)
    end
  end
  kind.free = not next(kind.classes)
  if kind.free then kind.classes = set_of(policy.classes) end
  return kind, table.concat(key, "\n")
end

---@param a Kind
---@param b Kind
local function is_smaller(a, b)
  for _, part in ipairs({"cpus", "ram", "gpus"}) do
    if a.node[part] ~= b.node[part] then return a.node[part] < b.node[part] end
  end
  return a.hosts[1] < b.hosts[1]
end

---@return Site
local function survey(partitions)
  local site, by_key = {kinds = {}, kind_of = {}, hosts = {}, lists = {}}, {}
  for name, partition in pairs(partitions) do
    site.hosts[name] = hosts_in(partition.nodes, ENDLESS)
    for host in pairs(site.hosts[name]) do
      local kind = site.kind_of[host]
      if not kind then
        local new, key = new_kind(host)
        if not by_key[key] then table.insert(site.kinds, new) end
        kind = by_key[key] or new
        by_key[key], site.kind_of[host] = kind, kind
        table.insert(kind.hosts, host)
      end
      kind.counts[name] = (kind.counts[name] or 0) + 1
    end
  end
  for _, kind in ipairs(site.kinds) do table.sort(kind.hosts) end
  table.sort(site.kinds, is_smaller)
  return site
end

local sites = {} ---@type table<string, Site> users may see different partitions

---@return Site
local function site_of(partitions)
  local lines = {}
  for name, partition in pairs(partitions) do table.insert(lines, name .. " " .. (partition.nodes or "")) end
  table.sort(lines)
  local key = table.concat(lines, "\n")
  sites[key] = sites[key] or survey(partitions)
  return sites[key]
end

--- The nodes of some kinds, as a list for Slurm.
---@param site Site
---@param kinds table<Kind, boolean>
local function host_list(site, kinds)
  local marks = {}
  for i, kind in ipairs(site.kinds) do marks[i] = kinds[kind] and "x" or "-" end
  local key = table.concat(marks)
  if not site.lists[key] then
    local hosts = {}
    for kind in pairs(kinds) do
      for _, host in ipairs(kind.hosts) do table.insert(hosts, host) end
    end
    table.sort(hosts)
    site.lists[key] = ranged(hosts)
  end
  return site.lists[key]
end

--- Whether the node may have the features and the types of GPU that the job asks for.
---@param node Hardware
---@param job Job
---@param features string?
local function suits(node, job, features)
  if not node.offers then return true end
  for _, field in ipairs({"tres_per_job", "tres_per_node", "tres_per_socket", "tres_per_task"}) do
    local list = job[field] or ""
    local typed = not list:find("gpu.*gpu") and list:match("(gpu:%a[^:=,]*)")
    if typed and not node.offers[typed] then return false end
  end
  if not features or features == "" or features:find("[*(]") then return true end
  local any, all = false, true
  for name in features:gmatch("[^&|,%[%]]+") do
    any, all = any or node.offers[name], all and node.offers[name]
  end
  return all or any and features:find("[|[]")
end
