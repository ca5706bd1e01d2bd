# Completion of ibexlab and ./ibexlab in fish. The program that was typed gives the answers.
function __ibexlab_answers
    set -l program (string replace -r '^~' $HOME -- (commandline -opc)[1])
    $program --complete fish (commandline -cp | string collect) 2>/dev/null
end
complete --command ibexlab --no-files --arguments '(__ibexlab_answers)'
