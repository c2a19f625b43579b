function slurm_bb_pools()
	return slurm.SUCCESS, '{"pools":[' ..
		'{"id":"fast","quantity":100,"granularity":1073741824},' ..
		'{"id":"bulk","quantity":10,"granularity":10737418240}]}'
end

for hook in ("job_process job_teardown setup data_in test_data_in real_size paths pre_run " ..
		"post_run data_out test_data_out get_status"):gmatch("%S+") do
	_G["slurm_bb_" .. hook] = function() return slurm.SUCCESS end
end
