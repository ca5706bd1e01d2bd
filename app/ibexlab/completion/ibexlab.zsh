# Completion of ibexlab and ./ibexlab in zsh. The program that was typed gives the answers.
_ibexlab() {
    local program=${(Q)words[1]} line="${words[1,CURRENT-1]} $QIPREFIX$PREFIX"
    local -a answers final open
    answers=(${(f)"$(${program/#\~/$HOME} --complete zsh $line 2>/dev/null)"})
    final=(${${(M)answers:#final*}#final?})
    open=(${${(M)answers:#open*}#open?})
    if compset -P '\~/'; then # or compadd would quote the tilde
        final=(${final#\~/})
        open=(${open#\~/})
    fi
    compadd -a final
    compadd -S '' -a open
    ((compstate[nmatches]))
}
(($+functions[compdef])) || { autoload -Uz compinit && compinit }
compdef _ibexlab ibexlab
