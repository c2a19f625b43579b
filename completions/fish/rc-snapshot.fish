# Written by "make completions" from the command's options.
complete -c rc-snapshot -l timeout -x -d 'give up on a command after so long (2m)'
complete -c rc-snapshot -l private -d 'record what Slurm'\''s PrivateData hides, too'
complete -c rc-snapshot -l user -x -a '(__fish_complete_users)' -d 'of Slurm, only what a check of this user'\''s job needs'
complete -c rc-snapshot -l slots -d 'of HTCondor, only the slots'\'' ads'
complete -c rc-snapshot -l profile -r -d 'the site'\''s settings'
complete -c rc-snapshot -l help -d 'show this help'
complete -c rc-snapshot -l version -d 'show the version'
