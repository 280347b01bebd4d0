#!/bin/sh
# Puts the binary, its man pages and its completions under a prefix: install.sh BINARY PREFIX
set -eu
binary=$1 share=$2/share

mkdir -p "$2/bin" "$share/bash-completion/completions" "$share/zsh/site-functions" "$share/fish/vendor_completions.d"
install "$binary" "$2/bin/hopscope"
"$binary" man "$share/man/man1"
"$binary" completions bash >"$share/bash-completion/completions/hopscope"
"$binary" completions zsh >"$share/zsh/site-functions/_hopscope"
"$binary" completions fish >"$share/fish/vendor_completions.d/hopscope.fish"
