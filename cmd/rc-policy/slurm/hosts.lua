---------------------------------------------------------------- Host names

local MAX_NAMED_HOSTS = 200000 -- bounds the work on a user's --nodelist and --exclude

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
---@param nodes string[] names, and patterns with * and ?
---@return fun(host: string): boolean
local function host_test(nodes)
  local names, shortened, patterns = {}, {}, {}
  for _, node in ipairs(nodes) do
    local name = node:lower()
    if name:find("[*?]") then
      table.insert(patterns, "^" .. name:gsub("[.-]", "%%%0"):gsub("%?", "."):gsub("%*", ".*") .. "$")
    else
      names[name], shortened[name:match("^[^.]*")] = true, true
    end
  end
  return function(host)
    local full, short = host:lower(), host:lower():match("^[^.]*")
    for _, pattern in ipairs(patterns) do
      if full:find(pattern) or short:find(pattern) then return true end
    end
    return names[full] or shortened[full] or names[short]
  end
end
