# Written by "make completions" from the command's options.
complete -c rc-parse -l from -x -a 'auto json arvados cwl k8s wdl sbatch sbatch-args submit submit-args scontrol condor-status' -d 'the input'\''s format; auto tells it by content'
complete -c rc-parse -l merge -d 'fold all requests into one, later over earlier'
complete -c rc-parse -l reserve-ram -x -d 'add this much memory to each task'
complete -c rc-parse -l time-attribute -x -d 'take a submit file'\''s run time from +NAME'
complete -c rc-parse -l locate -d 'only say which file the arguments name'
complete -c rc-parse -l keep-going -d 'skip a bad record, and exit 2 at the end'
complete -c rc-parse -l help -d 'show this help'
complete -c rc-parse -l version -d 'show the version'
