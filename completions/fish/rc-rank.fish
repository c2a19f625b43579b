complete -c rc-rank -l job -r -d "The job's ad"
complete -c rc-rank -l config -r -d "HTCondor's configuration"
complete -c rc-rank -l format -x -a 'table json' -d 'A table, or a line of JSON for each slot'
complete -c rc-rank -l top -x -d 'Show so many slots'
complete -c rc-rank -l explain -d "Weigh the rank's terms, and say what defeats it"
complete -c rc-rank -l eval -x -d "Print this expression's value for each slot"
complete -c rc-rank -l param -x -d 'Print this setting, expanded, and read no slots'
complete -c rc-rank -l help -d 'Show this help'
complete -c rc-rank -l version -d 'Show the version'
