# fish completion for velourctl and velour-render.

function __velour_complete
    set -l partial (commandline --cut-at-cursor --current-token)
    set -l found (sh '@complete@' (commandline --cut-at-cursor --current-process --tokenize) "$partial")
    if test "$found" = :files
        __fish_complete_path "$partial"
    else
        string join \n -- $found
    end
end

complete --command @program@ --no-files --arguments '(__velour_complete)'
