# shellcheck shell=sh
# What all the scripts of set-up share: where things go, and how they stop. `root` is the real path
# of a checkout, or of an install's share/synclab.

user_cache=${XDG_CACHE_HOME:-${HOME-}/.cache}/synclab

say() {
    printf '%s\n' "$@" >&2
}

fail() {
    say "synclab: $1"
    exit 2
}

has() {
    command -v "$1" >/dev/null 2>&1
}

# An install has no sources. It works with the major version of CUDA that this file names.
is_install() {
    [ -f "$root/cuda-major" ]
}

# CMake, make and nvcc each give some of these characters a meaning.
is_plain_path() {
    case $1 in
    *[]\"\$\`\\\;:,#\(\)\&\|\<\>*?=%[]*) return 1 ;;
    esac
}

front_door=./synclab
if is_install; then front_door=synclab; fi
front_door=${SYNCLAB_FRONT_DOOR:-$front_door}

toolchain=$root/.toolchain
if is_install || ! is_plain_path "$root"; then toolchain=$user_cache/toolchain; fi

# Holds the lock of a folder on descriptor 9. Some network file systems have no locks.
lock() {
    if ! { mkdir -p "$1" && touch "$1/lock"; } 2>/dev/null; then
        fail "cannot write in $1. Work in a copy that is your own, on a disk with room."
    fi
    exec 9>"$1/lock"
    if has flock && ! flock -n 9 2>/dev/null; then
        say "Waiting for another synclab, which is setting up."
        flock 9 || true
    fi
}

unlock() {
    exec 9>&-
}

clear_progress() {
    if [ -t 2 ]; then printf '\r\033[K' >&2; fi
}

# Dies of the signal, so that a loop in the caller's shell stops too.
stop() {
    trap - INT
    if [ -n "${remove_on_stop-}" ]; then rm -rf "$remove_on_stop"; fi
    clear_progress
    say "Stopped. The same command goes on from here."
    kill -s INT $$
}
