# Completion in fish for the logcol programs. "candidates", beside this file, knows what to offer.
# Fish loads this file through a link that has the program's name.

set -g __logcol_home (dirname -- (realpath -- (status filename)))

# Fish does not show a completion what follows the cursor.
function __logcol_complete
    set -l before (commandline --current-process --cut-at-cursor --tokenize)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l word
    for closing in '' "'" '"'
        set word (string unescape -- "$typed$closing"); and break
    end
    set -l lines ($__logcol_home/candidates (count $before) $before "$word")
    set -l kept (string sub --length (math (string length -- "$word") - \
        (string length -- "$lines[2]")) -- "$word")
    switch "$lines[1]"
        case files
            string join \n -- "$kept"(__fish_complete_path "$lines[2]")
        case directories
            string join \n -- "$kept"(__fish_complete_directories "$lines[2]")
        case '*'
            string join \n -- "$kept"$lines[3..-1]
    end
end

complete --command (basename -- (status filename) .fish) --no-files \
    --arguments '(__logcol_complete)'
