#compdef @PROGRAMS@
# Completion in zsh for the logcol programs. "candidates", beside this file, knows what to offer.

local home=${${(%):-%x}:A:h} word=$PREFIX expl
local -a lines described suffix

[[ $compstate[quote] == \' ]] || word=${word//(#b)\\(?)/$match[1]}
lines=("${(@f)$("$home/candidates" $((CURRENT - 1)) \
    "${(@Q)words[1,CURRENT-1]}" "$word" "${(@Q)words[CURRENT+1,-1]}")}")
case $lines[1] in
files | directories)
	compset -p $(($#word - $#lines[2]))
	[[ $lines[1] == files ]] || suffix=(-/)
	_files $suffix ;;
*)
	compset -p $(($#PREFIX - $#lines[2]))
	[[ $lines[1] == words ]] || suffix=(-S '')
	described=(${${lines[3,-1]//:/\\:}/$'\t'/:})
	_describe -t values value described "$suffix[@]" ;;
esac
