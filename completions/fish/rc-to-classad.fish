# Written by "make completions" from the command's options.
complete -c rc-to-classad -l format -x -a 'submit ad json' -d 'submit commands, a job ad, or that ad as JSON'
complete -c rc-to-classad -l executable -r -d 'write a whole submit file that runs FILE'
complete -c rc-to-classad -l time-attribute -x -d 'write the run time as +NAME, in that unit'
complete -c rc-to-classad -l exec -d 'run COMMAND, such as condor_submit, once for each request'
complete -c rc-to-classad -l strict -d 'refuse a request rather than lose a part of it'
complete -c rc-to-classad -l keep-going -d 'go on after a bad record or a failed COMMAND'
complete -c rc-to-classad -l help -d 'show this help'
complete -c rc-to-classad -l version -d 'show the version'
