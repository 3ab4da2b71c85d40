# shellcheck shell=sh
# Finds the tools that are on the machine. One that is too old counts as missing. Each find_ function
# sets variables of its name, and changes nothing else.

OLDEST_NVCC=12.0
OLDEST_CMAKE=3.22

# at_least VERSION LEAST
at_least() {
    [ "$(printf '%s\n' "$1" "$2" | sort -t . -k 1,1n -k 2,2n -k 3,3n | head -n 1)" = "$2" ]
}

# Each file of that name on PATH, one a line.
all_on_path() {
    printf '%s\n' "$PATH" | tr : '\n' | while IFS= read -r folder; do
        if [ -x "$folder/$1" ] && [ ! -d "$folder/$1" ]; then printf '%s\n' "$folder/$1"; fi
    done
}

nvcc_candidates() {
    if [ -n "${SYNCLAB_NVCC-}" ]; then
        command -v "$SYNCLAB_NVCC" || true
        return
    fi
    for home in "$toolchain/cuda" ${CUDA_HOME:+"$CUDA_HOME"} ${CUDA_PATH:+"$CUDA_PATH"}; do
        printf '%s\n' "$home/bin/nvcc"
    done
    all_on_path nvcc
    for home in ${SYNCLAB_CUDA_FOLDERS-/usr/local/cuda /opt/cuda /usr/local/cuda-*}; do
        printf '%s\n' "$home/bin/nvcc"
    done
}

# Asks nvcc where its headers are. It cannot say without a host compiler, and Debian's never does.
headers_of() {
    named=$("$1" --dryrun -c none.cu 2>&1 | sed -n 's/^#\$ INCLUDES="-I\([^"]*\)".*/\1/p')
    for folder in "$named" "${1%/*}/../include" "${1%/*}"/../targets/*/include /usr/include; do
        if [ -f "$folder/cuda_runtime_api.h" ]; then
            readlink -f "$folder"
            return
        fi
    done
}

# Sets nvcc, nvcc_version and nvcc_include, or adds a line to `passed_over` that says why not.
try_nvcc() {
    # nvcc looks for the rest of itself beside the name that it is run by.
    nvcc=$(readlink -f "$1")
    [ "${nvcc##*/}" = nvcc ] || nvcc=$1
    nvcc_version=$("$nvcc" --version 2>/dev/null | sed -n 's/.*, V\([0-9.]*\).*/\1/p')
    if [ -z "$nvcc_version" ]; then
        reason="does not run"
    elif ! at_least "$nvcc_version" $OLDEST_NVCC; then
        reason="is $nvcc_version, and $OLDEST_NVCC or newer is needed"
    elif is_install && [ "${nvcc_version%%.*}" != "$(cat "$root/cuda-major")" ]; then
        reason="is $nvcc_version, and this install was built for CUDA $(cat "$root/cuda-major")"
    else
        nvcc_include=$(headers_of "$nvcc")
        [ -z "$nvcc_include" ] || return 0
        reason="lacks the CUDA runtime's headers"
    fi
    case $passed_over in *"$nvcc "*) ;; *) passed_over="$passed_over$nvcc $reason.
" ;; esac
    return 1
}

find_nvcc() {
    passed_over=
    while IFS= read -r candidate; do
        if [ -x "$candidate" ] && try_nvcc "$candidate" </dev/null; then return 0; fi
    done <<END
$(nvcc_candidates)
END
    nvcc=
    return 1
}

# The toolkit keeps its rules for compilers in one small header.
accepts_host() {
    "$nvcc" "$@" -E -x c++ -D__CUDACC__ "$nvcc_include/crt/host_config.h" >/dev/null 2>&1 </dev/null
}

# Leaves host_compiler empty where nvcc is content with its default, or with the user's choice.
find_host_compiler() {
    host_compiler=
    accepts_host && return 0
    case ${NVCC_CCBIN:+-ccbin}${NVCC_PREPEND_FLAGS-}${NVCC_APPEND_FLAGS-} in
    *-ccbin* | *--compiler-bindir*) return 1 ;;
    esac
    for name in $(seq -f g++-%g 20 -1 7) clang++ $(seq -f clang++-%g 30 -1 7); do
        host_compiler=$(command -v "$name") && accepts_host -ccbin "$host_compiler" && return 0
    done
    host_compiler=
    return 1
}

# Compiles a kernel, as a toolkit may accept the compiler and still fail on the C library's headers.
# Prints what nvcc says.
nvcc_works() {
    remove_on_stop=$(mktemp -d) || fail "cannot make a temporary folder. Check TMPDIR."
    echo '__global__ void kernel(void) {}' >"$remove_on_stop/probe.cu"
    works=0
    (cd "$remove_on_stop" && TMPDIR=. LC_ALL=C "$nvcc" -w -arch=compute_80 -ptx \
        ${host_compiler:+-ccbin "$host_compiler"} probe.cu 2>&1 </dev/null) || works=1
    rm -rf "$remove_on_stop"
    return $works
}

find_cmake() {
    while IFS= read -r cmake; do
        cmake_version=$("$cmake" --version 2>/dev/null </dev/null |
            sed -n 's/^cmake version \([0-9.]*\).*/\1/p')
        if [ -n "$cmake_version" ] && at_least "$cmake_version" $OLDEST_CMAKE; then return 0; fi
    done <<END
$toolchain/cmake/bin/cmake
$(all_on_path cmake)
END
    cmake=
    return 1
}

# first_of COMMAND...
first_of() {
    for name; do
        if [ -n "$name" ] && command -v "$name"; then return 0; fi
    done
    return 1
}

find_c_compiler() {
    c_compiler=${CC:-$(first_of cc gcc clang)} && has "${c_compiler%% *}"
}
