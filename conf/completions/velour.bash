# shellcheck shell=bash
# bash completion for velourctl and velour-render.

_velour() {
	# shellcheck disable=SC2034
	local cur prev words cword word typed
	# Keys are followed by "=", and devices have ":" in their names.
	_init_completion -n =: || return
	typed=${cur#[\"\']}
	typed=${typed//\\/}

	while IFS=$'\t' read -r word _; do
		if [ "$word" = :files ]; then
			_filedir
		elif [[ $word = "$typed"* ]]; then
			[[ $word = *= ]] && compopt -o nospace
			if [[ $cur != [\"\']* ]]; then
				# Readline replaces only what follows the last "=" or ":".
				printf -v word %q "${word#"${typed%"${typed##*[=:]}"}"}"
			fi
			COMPREPLY+=("$word")
		fi
	done < <(sh '@complete@' "${words[@]:0:cword}" "$typed")
}

complete -F _velour velourctl velour-render
