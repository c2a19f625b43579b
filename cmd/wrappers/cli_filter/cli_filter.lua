-- Gives salloc and srun the checks of rc-wrappers(7).  Copy this file beside slurm.conf, and set
-- CliFilterPlugins=lua there.
--
-- Every command that submits fails without this file.  So it only loads the checks, and a copy
-- stays right when rc-tools is upgraded or removed, and on a machine that never had it.

local checks = loadfile("@WRAPPERDIR@/hook.lua")

local function pass()
	return slurm.SUCCESS
end

slurm_cli_setup_defaults = pass
slurm_cli_pre_submit = checks and checks() or pass
slurm_cli_post_submit = pass
