# shellcheck shell=sh
# What the tests of set-up share: a scratch folder, and assertions on a command's output.

project=$(readlink -f "${0%/*}/../..")
scratch=$(readlink -f "$(mktemp -d)")
trap 'cd / && chmod -R u+w "$scratch" && rm -rf "$scratch"' EXIT
output=$scratch/output

fail() {
    cat "$output"
    echo "FAILED: $1"
    exit 1
}

# expect STATUS COMMAND...
expect() {
    wanted=$1
    shift
    status=0
    "$@" >"$output" 2>&1 </dev/null || status=$?
    [ "$status" = "$wanted" ] || fail "$*: the status is $status, not $wanted"
}

# Wherever its lines were wrapped.
said() {
    tr -s ' \n' '  ' <"$output" | grep -qF -- "$1"
}

says() {
    for text; do said "$text" || fail "it does not say '$text'"; done
}

lacks() {
    ! said "$1" || fail "it says '$1'"
}

holds() {
    "$@" || fail "$*"
}
