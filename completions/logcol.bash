# shellcheck shell=bash
# Completion in bash for the logcol programs. "candidates", beside this file, knows what to offer.

_logcol_script=$(realpath -- "${BASH_SOURCE[0]}")

# Bash's own words are cut at colons and equals signs, and keep their quotes. This sets "words" as
# the program would get them, less any expansion, "index", and "quote" if one is open at the cursor.
_logcol_split() {
	local i char word='' open='' is_word='' is_escaped='' size=${#COMP_LINE}

	for ((i = 0; i <= size; i++)); do
		char=${COMP_LINE:i:1}
		if ((i == COMP_POINT)); then
			index=${#words[@]} quote=$open is_word=yes start=$word
		fi
		if [[ -n $char && -n $is_escaped ]]; then
			word+=$char is_escaped=''
		elif [[ -z $char || (-z $open && $char == [[:space:]\<\>]) ]]; then
			[[ -z $is_word ]] || words+=("$word")
			[[ $char != [\<\>] ]] || words+=("$char")
			word='' is_word=''
		elif [[ $char == \\ && $open != \' ]]; then
			is_escaped=yes is_word=yes
		elif [[ $char == "$open" ]]; then
			open=''
		elif [[ -z $open && $char == [\'\"] ]]; then
			open=$char is_word=yes
		else
			word+=$char is_word=yes
		fi
	done
	words[index]=$start
}

_logcol() {
	local words=() index=0 quote='' start='' lines=() candidate

	COMPREPLY=()
	_logcol_split
	mapfile -t lines < <("${_logcol_script%/*}/candidates" "$index" "${words[@]}")
	case ${lines[0]-} in
	files) compopt -o default ;;
	directories) compopt -o dirnames ;;
	parts) compopt -o nospace ;;
	esac
	for candidate in "${lines[@]:2}"; do
		candidate=${candidate%%$'\t'*}
		if [[ -z $quote ]]; then
			candidate=${candidate//\(/\\\(}
			candidate=${candidate//\)/\\\)}
		fi
		COMPREPLY+=("${2%"${lines[1]}"}$candidate")
	done
}

complete -F _logcol @PROGRAMS@
