BEGIN {
	start_random(seed)
	conf("# Drawn from seed " seed " for Slurm " slurm)
	draw_cluster()
	draw_policy()
	print "id\tuser\targs" >"jobs.tsv"
	for (job = 1; job <= jobs; job++) {
		line = draw_job()
		printf "%d-%03d\t%s\t%s\n", seed, job, user, line >"jobs.tsv"
	}
}
