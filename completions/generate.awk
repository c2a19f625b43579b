# Turns one command's --help into its completions, in the folders bash, zsh and fish under "to".
# An option's value is completed from its alternatives, "a|b", or as a FILE, a PATH or a USER.

function quoted(text) {
	gsub(/'/, "'\\''", text)
	return "'" text "'"
}

function add_option(name, value, help,    words, action, argument, prefix, reply) {
	if (value ~ /^[a-z0-9|-]+$/) {
		words = value
		gsub(/\|/, " ", words)
		reply = "-W '" words "'"; action = "(" words ")"; argument = " -x -a '" words "'"
	} else if (value == "USER") {
		reply = "-u"; action = "_users"; argument = " -x -a '(__fish_complete_users)'"
	} else if (value == "FILE" || value == "PATH") {
		action = "_files"; argument = " -r"
	} else if (value) {
		argument = " -x"
	}
	if (match(help, /COMMAND, such as [^,]+/))
		bash = bash "\t--:*) from=(-W " substr(help, RSTART + 17, RLENGTH - 17) ") ;;\n"
	if (reply)
		bash = bash "\t--" name ":*) from=(" reply ") ;;\n"
	names = names (names ? " --" : "--") name
	fish = fish "complete -c " command " -l " name argument " -d " quoted(help) "\n"

	prefix = name ~ /^(help|version)$/ ? "(- *)" : help ~ /may be repeated/ ? "*" : ""
	gsub(/\[|\]|:/, "\\\\&", help)
	zsh = zsh "\t" quoted(prefix "--" name (value ? "=[" help "]:" name ":" action : "[" help "]")) " \\\n"
}

function write_bash(file,    handler) {
	handler = "_" command
	gsub(/-/, "_", handler)
	print "# shellcheck shell=bash\n" NOTICE "\n" handler "() {" >file
	print "\tlocal word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} from=(-W '')" >file
	print "\t[[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}" >file
	print "\t[[ $word != = ]] || word=''\n" >file
	print "\tcase $option:$word in\n" bash "\t*:-*) from=(-W '" names "') ;;\n\tesac" >file
	print "\tmapfile -t COMPREPLY < <(compgen \"${from[@]}\" -- \"$word\")\n}\n" >file
	print "complete -o default -F " handler " " command >file
}

BEGIN { NOTICE = "# Written by \"make completions\" from the command's options.\n" }

/^usage: / { command = $2 }

# "  --name=VALUE  help", where a long first part has the help on the next line.
/^  --/ {
	split(substr($1, 3), parts, "=")
	value = substr($1, length(parts[1]) + 4)
	if (NF == 1)
		getline
	sub(/^(  --[^ ]+)? +/, "")
	add_option(parts[1], value, $0)
}

END {
	if (!command)
		exit 1
	write_bash(to "/bash/" command)
	print "#compdef " command "\n" NOTICE "\n_arguments -S \\\n" zsh "\t'*:file:_files'" >(to "/zsh/_" command)
	printf "%s%s", NOTICE, fish >(to "/fish/" command ".fish")
}
