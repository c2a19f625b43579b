complete -c rc-policy -l policy -r -d 'The policy'
complete -c rc-policy -l user -x -a '(__fish_complete_users)' -d "Whose jobs they are, if not the caller's"
complete -c rc-policy -l on-doubt -x -a 'pass hold refuse' -d "If a node's share is unknown"
complete -c rc-policy -l keep-going -d 'Skip a bad record, and exit 2 at the end'
complete -c rc-policy -l check -d 'Only look for mistakes in the policy'
complete -c rc-policy -l emit -x -a 'condor slurm map' -d 'Compile the policy'
complete -c rc-policy -l map-file -r -d 'Where HTCondor finds the output of --emit=map'
complete -c rc-policy -l time-attribute -x -d "The site's own attribute for a job's run time"
complete -c rc-policy -l strict -d 'Refuse a policy that the target cannot express'
complete -c rc-policy -l help -d 'Show this help'
complete -c rc-policy -l version -d 'Show the version'
