#compdef velourctl velour-render

local line word help
local -a whole unfinished

for line in ${(f)"$(sh '@complete@' "${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}")"}; do
	if [[ $line = :files ]]; then
		_files
		return
	fi
	word=${line%%$'\t'*}
	help=${line#"$word"}
	line=${word//:/\\:}${help/$'\t'/:}
	if [[ $word = *= ]]; then unfinished+=("$line"); else whole+=("$line"); fi
done
_describe argument whole -- unfinished -S ''
