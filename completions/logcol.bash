# shellcheck shell=bash
# Completion for every logcol program: options from its --help, files, and the names of the columns
# of the inputs that are already on the command line. It is installed under each program's name.

# Sets "inputs" to the files and directories on the line. Pipes are left alone: a look would eat
# their data.
_logcol_find_inputs() {
	local i word

	for ((i = 1; i < ${#COMP_WORDS[@]}; i++)); do
		word=${COMP_WORDS[i]//[\'\"\\]/}
		word=${word/#\~\//$HOME/}
		case ${COMP_WORDS[i - 1]} in
		-o | --output | -d | --directory | '>') continue ;;
		esac
		if ((i != COMP_CWORD)) && [[ -f $word || -d $word ]]; then
			inputs+=("$word")
		fi
	done
}

_logcol_columns() {
	local program=$1 reader=colcat input i inputs=() options=()

	_logcol_find_inputs
	for ((i = 1; i < ${#COMP_WORDS[@]}; i++)); do
		case ${COMP_WORDS[i]} in
		--header-in) options+=(--header-in) ;;
		-F | --separator | -f | --format)
			options+=("${COMP_WORDS[i]}" "${COMP_WORDS[i + 1]//[\'\"]/}") ;;
		-F?*) options+=("${COMP_WORDS[i]//[\'\"]/}") ;;
		esac
	done
	[[ ${program##*/} == logsplit ]] && reader=logsplit
	[[ $program == */* ]] && reader=${program%/*}/$reader
	# Names come from files, so only those that mean nothing to the shell are offered.
	for input in "${inputs[@]}"; do
		"$reader" "${options[@]}" -n 1 -t -H -- "$input" 2>/dev/null </dev/null | head -n 1
	done | tr '\t' '\n' | LC_ALL=C grep -axE '[A-Za-z_][A-Za-z0-9_.-]*' | sort -u
}

# Offers the lines of stdin for the end of the word, after its last comma, colon or the like.
_logcol_offer_last() {
	local word=$1 last=${1##*[,:=( ]} name

	last=${last#[-\'\"]}
	while IFS= read -r name; do
		[[ $name == "$last"* ]] && COMPREPLY+=("${word%"$last"}$name")
	done
	compopt -o nospace 2>/dev/null
	return 0
}

_logcol() {
	local program=${1/#\~\//$HOME/} word=$2 help option argument='' i=$((COMP_CWORD - 1))

	COMPREPLY=()
	help=$("$program" --help 2>/dev/null </dev/null) || return 0
	# Bash breaks words at colons and equals signs, as in -a sum:by and --key=ur.
	[[ ${COMP_WORDS[COMP_CWORD]} == [:=] ]] && i=$COMP_CWORD
	while ((i > 1)) && [[ ${COMP_WORDS[i]} == [:=] ]]; do
		[[ ${COMP_WORDS[i - 1]} == --* ]] && i=$((i - 1)) || i=$((i - 2))
	done
	option=${COMP_WORDS[i]}
	if [[ $option =~ ^-(-[a-z-]+|[a-zA-Z])$ &&
	    $help =~ $'\n'\ +(-.,\ )?$option(,\ --[a-z-]+)?\ ([A-Z=]+)\  ]]; then
		argument=${BASH_REMATCH[3]}
	fi

	case $argument in
	KEY | KEYS | COLS | EXPR)
		_logcol_offer_last "$word" < <(_logcol_columns "$program") ;;
	AGGS)
		if [[ ${word##*,} == *:* || (${COMP_WORDS[COMP_CWORD - 1]} == : && $word != *,*) ||
		    ${COMP_WORDS[COMP_CWORD]} == : ]]; then
			_logcol_offer_last "$word" < <(_logcol_columns "$program")
		else
			_logcol_offer_last "$word" < <(printf '%s\n' count pct \
			    {sum,min,max,mean,distinct,approx,p50,p95,p99}:)
		fi ;;
	ZONE)
		mapfile -t COMPREPLY < <(find "${TZDIR:-/usr/share/zoneinfo}" ! -type d \
		    -printf '%P\n' 2>/dev/null | awk -v start="$word" \
		    '/^[A-Z]/ && substr($0, 1, length(start)) == start') ;;
	DIR)
		compopt -o dirnames 2>/dev/null ;;
	FILE | '')
		if [[ -z $argument && $word == -* ]]; then
			mapfile -t COMPREPLY < <(compgen -W \
			    "$(sed -nE 's/^  ((-.), |    )(--[a-z-]+).*/\2 \3/p' <<<"$help")" -- "$word")
		else
			compopt -o default 2>/dev/null
		fi ;;
	esac
	return 0
}

# Loaded on demand, this file has its program's name. Sourced by hand, it serves all that lie
# beside logsplit and say that they are logcol's.
_logcol_register() {
	local name=${BASH_SOURCE[0]##*/} path

	if [[ $name != logcol.bash ]]; then
		complete -F _logcol "$name"
	elif path=$(type -P logsplit); then
		for path in "${path%/*}"/{col,log}*; do
			[[ -f $path ]] && grep -qsF '(logcol)' "$path" &&
			    complete -F _logcol "${path##*/}"
		done
	fi
	unset -f _logcol_register
}
_logcol_register
