-- The slurm_cli_pre_submit that cli_filter.lua loads.  It leaves sbatch to its wrapper, which can do more.

local PROGRAM = "@WRAPPERDIR@/cli_filter"
local REFUSED, EXPLAINED = 1, 3

local words, done = {}, false

local function quoted(text)
	return "'" .. text:gsub("'", "'\\''") .. "'"
end

-- Returns the lines that it writes, and its exit status, which Lua 5.1 does not give for a pipe.
local function run(command)
	local pipe, lines = io.popen(command .. " </dev/null; echo $?"), {}
	if not pipe then
		return lines
	end
	for line in pipe:lines() do
		lines[#lines + 1] = line
	end
	pipe:close()
	return lines, tonumber(table.remove(lines) or "")
end

-- A step asks for nothing: it runs in what its job was given.
local function is_step(options)
	local shown = slurm.json_cli_options(options)
	return options.type == "srun"
		and (os.getenv("SLURM_JOB_ID") or os.getenv("SLURM_JOBID") or shown:find('[{,]"jobid":'))
end

-- At most so many: a colon among a program's own arguments counts too.
local function count_components()
	local file, count = io.open("/proc/self/cmdline"), 1
	local line = file and file:read("*a") or ""
	for at in line:gmatch("():") do
		count = count + (line:sub(at - 1, at + 1) == "\0:\0" and 1 or 0)
	end
	if file then
		file:close()
	end
	return count
end

-- Adds the component's options to the first so many words.
local function note(options, kept)
	for i = #words, kept + 1, -1 do
		words[i] = nil
	end
	for name in slurm.json_cli_options(options):gmatch('[{,]"([%w-]+)":"') do
		words[#words + 1] = quoted(name .. "=" .. tostring(options[name]))
	end
end

-- Slurm does not say which component is the last, so the job is checked as it grows.
return function(options, offset)
	if done or (options.type ~= "salloc" and options.type ~= "srun") or is_step(options) then
		return slurm.SUCCESS
	end
	words[#words + 1] = offset > 0 and ":" or quoted(options.type)
	local kept, more = #words, offset + 1 < count_components() and " :" or ""
	note(options, kept)
	local settings, status = run(quoted(PROGRAM) .. " " .. table.concat(words, " ") .. more)
	for _, setting in ipairs(settings) do
		local name, value = setting:match("^([^=]*)=?(.*)")
		options[name] = value
	end
	note(options, kept)
	done = status == EXPLAINED
	return status == REFUSED and slurm.ERROR or slurm.SUCCESS
end
