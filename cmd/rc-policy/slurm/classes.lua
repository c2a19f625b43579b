---------------------------------------------------------------- Classes
-- This is classes.c over again.

--- Whose job it is, and what else matters of it and is not noted.
---@alias Owner {name: string?, gid: number?, account: string?, qos: string?, features: string?}

local MAX_STEPS = 2000 -- of one search for a gap

local members = {}
for name, group in pairs(policy.groups) do members[name] = set_of(group.users) end
for _, class in ipairs(policy.classes) do
  class.box = {}
  for _, resource in ipairs(policy.resources) do
    local name = resource[1]
    local limit, threshold = class.max[name], class.above[name]
    class.box[name] = span(threshold and threshold[1] + 1 or 0, limit and limit[1] or ENDLESS)
  end
end

---@param owner Owner
local function is_member(class, owner)
  for _, group in ipairs(class.groups or {}) do
    if members[group][owner.name] or owner.gid == (policy.groups[group].gid or false) then return true end
  end
  return not class.groups
end

--- Why the class is closed to a job, whatever its amounts.
---@param owner Owner
---@param partition string
---@return string?
local function why_closed(class, owner, partition)
  if not is_member(class, owner) then return class.shut end
  if class.accounts and not set_of(class.accounts.names)[owner.account] then return class.accounts.others end
  if class.partitions and not set_of(class.partitions.names)[partition] then return class.partitions.others end
end

---@param a Amounts
---@param b Amounts
local function overlap(a, b)
  for name, amount in pairs(a) do
    if amount.most < b[name].least or b[name].most < amount.least then return false end
  end
  return true
end

--- Whether the boxes from the first on take every job within the amounts.
---@param boxes Amounts[]
---@param amounts Amounts
---@param budget {left: number}
local function covers(boxes, amounts, first, budget)
  while boxes[first] and not overlap(boxes[first], amounts) do first = first + 1 end
  budget.left = budget.left - 1
  if not boxes[first] or budget.left < 0 then return false end
  for _, resource in ipairs(policy.resources) do
    local name = resource[1]
    local amount, taken = amounts[name], boxes[first][name]
    local function with(least, most) return changed(amounts, {[name] = span(least, most)}) end
    if amount.least < taken.least or amount.most > taken.most then
      local function is_left(least, most) return not covers(boxes, with(least, most), first + 1, budget) end
      if amount.least < taken.least and is_left(amount.least, taken.least - 1)
        or amount.most > taken.most and is_left(taken.most + 1, amount.most) then
        return false
      end
      amounts = with(max(amount.least, taken.least), min(amount.most, taken.most))
    end
  end
  return true
end

---@param boxes Amounts[]
---@param amounts Amounts
---@return "admitted"|"doubt"|"refused"
local function verdict_on(boxes, amounts)
  if covers(boxes, amounts, 1, {left = MAX_STEPS}) then return "admitted" end
  for _, box in ipairs(boxes) do
    if overlap(box, amounts) then return "doubt" end
  end
  return "refused"
end

--- What stands in the way however the job is placed.
---@param amounts Amounts
---@return string?
local function objection_of(class, amounts)
  for _, resource in ipairs(policy.resources) do
    local name, unit = resource[1], resource[2]
    local amount, taken = amounts[name], class.box[name]
    local function say(number, words, bound)
      local text = number == ENDLESS and "unlimited" or ("%.0f%s"):format(number, unit)
      return name .. " " .. text .. words .. bound[name][2]
    end
    if amount.least > taken.most then return say(amount.least, policy.words.over, class.max) end
    if amount.most < taken.least then return say(amount.most, policy.words.not_above, class.above) end
  end
end

---@param amounts Amounts
---@return string?
local function doubt_of(class, amounts)
  for _, resource in ipairs(policy.resources) do
    local name = resource[1]
    local subject = name == "nodes" and name or name .. " on a node"
    if amounts[name].most > class.box[name].most then
      return subject .. " may be over the limit of " .. class.max[name][2]
    elseif amounts[name].least < class.box[name].least then
      return subject .. " may not be above " .. class.above[name][2]
    end
  end
end
