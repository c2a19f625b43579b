-- Gives salloc and srun the checks of rc-wrappers(7).  sbatch has its own wrapper, which can do more.
-- Link this file beside slurm.conf, and set CliFilterPlugins=lua there.

local PROGRAM = "@WRAPPERDIR@/cli_filter"
local REFUSED, EXPLAINED = 1, 3

local words, done = {}, false

local function quoted(text)
	return "'" .. text:gsub("'", "'\\''") .. "'"
end

-- Lua 5.1 returns the status of wait(2), and later versions take it apart.
local function exit_status(command)
	local first, how, status = os.execute(command)
	if type(first) == "number" then
		return first / 256
	end
	return how == "exit" and status
end

-- A step asks for nothing: it runs in what its job was given.
local function is_step(options, shown)
	return options.type == "srun"
		and (os.getenv("SLURM_JOB_ID") or os.getenv("SLURM_JOBID") or shown:find('[{,]"jobid":'))
end

-- Slurm does not say which component is the last, so the job is checked as it grows.
function slurm_cli_pre_submit(options, offset)
	if done or (options.type ~= "salloc" and options.type ~= "srun") then
		return slurm.SUCCESS
	end
	local shown = slurm.json_cli_options(options)
	if is_step(options, shown) then
		return slurm.SUCCESS
	end
	words[#words + 1] = offset > 0 and ":" or quoted(options.type)
	for name in shown:gmatch('[{,]"([%w-]+)":"') do
		words[#words + 1] = quoted(name .. "=" .. tostring(options[name]))
	end
	local status = exit_status(quoted(PROGRAM) .. " " .. table.concat(words, " ") .. " </dev/null")
	done = status == EXPLAINED
	return status == REFUSED and slurm.ERROR or slurm.SUCCESS
end

function slurm_cli_setup_defaults()
	return slurm.SUCCESS
end

function slurm_cli_post_submit()
	return slurm.SUCCESS
end
