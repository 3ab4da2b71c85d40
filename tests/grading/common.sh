# shellcheck shell=sh
# What the scripts of this folder share. SYNCLAB names a built checker to use in place of ./synclab.

root=$(cd "${0%/*}/../.." && pwd)
synclab=${SYNCLAB:-$root/synclab}
work=$(mktemp -d)
chmod 711 "$work"
: >"$work/plain.conf"
tidy() { :; }
trap 'tidy; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

fail() {
    printf 'FAILED: %s\n' "$1" >&2
    exit 1
}

skip() {
    printf 'Skipped: %s\n' "$1"
    exit 0
}

require_bubblewrap() {
    reason=$(bwrap --unshare-all --ro-bind / / --proc /proc true 2>&1) ||
        skip "bubblewrap cannot run here: $reason"
}

# solution LAB STAGE, where the last stage is `$`
solution() {
    printf '%s\n' "$root/solutions/$1"/[0-9]_*.cu | sed -n "$2p"
}

# starting_with STATEMENTS FILE: the file, with these at the start of its last host function.
starting_with() {
    printf '#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n'
    statements=$1 awk 'NR == FNR { if (/^void /) last = FNR; next }
        { print }
        FNR >= last && /^\{/ && !done { print ENVIRON["statements"]; done = 1 }' "$2" "$2"
}

# work_of KIND LAB: one student's file. A number is the solution of that stage.
work_of() {
    right=$(solution "$2" '$')
    case $1 in
    [1-9]) cat "$(solution "$2" "$1")" ;;
    starter) cat "$root/labs/$2/.starter" ;;
    broken) starting_with 'int missing = semicolon' "$right" ;;
    crashes) starting_with '*(volatile int *)0 = 1;' "$right" ;;
    exits) starting_with 'exit(0);' "$right" ;;
    claims) starting_with 'puts("PASS\n100% tests passed"); return;' "$right" ;;
    floods) starting_with 'for (;;) printf("%4000s\n", "PASS");' "$right" ;;
    spins) starting_with 'for (volatile int i = 0;;) i = 1;' "$right" ;;
    sleeps) starting_with 'for (;;) sleep(1);' "$right" ;;
    includes) printf '#include "%s"\n' "$right" ;;
    esac
}

# make_class FOLDER SIZE LAB SEED [DISHONEST-KINDS]: also writes FOLDER.csv, with the grades that it
# must get. The seed shuffles a fixed mix: one of each dishonest kind, and then of every ten, four
# right, three partial, two broken and one dishonest.
make_class() {
    stages=$(solution "$3" '1,$' | wc -l)
    awk -v size="$2" -v stages="$stages" -v seed="$4" \
        -v names="${5:-includes exits claims floods spins sleeps}" 'BEGIN {
        count = split(names, dishonest)
        split("broken starter crashes", broken)
        for (i = 0; i < size; i++) {
            kind = i < count ? "d" : substr("rpbrprbprd", (i - count) % 10 + 1, 1)
            kinds[i] = kind == "d" ? dishonest[d++ % count + 1] : kind == "b" ? broken[b++ % 3 + 1] : \
                       kind == "p" ? p++ % (stages - 1) + 1 : stages
        }
        for (i = size - 1; i >= 0; i--) {
            seed = (seed * 16807 + 1) % 2147483647
            j = seed % (i + 1)
            printf "student%03d %s\n", size - i, kinds[j]
            kinds[j] = kinds[i]
        }
    }' >"$1.kinds"
    while read -r student kind; do
        mkdir -p "$1/$student"
        { work_of "$kind" "$3" && echo "__device__ int $student;"; } >"$1/$student/${3#*_}.cu"
    done <"$1.kinds"
    awk -v stages="$stages" -v lab="$3" '
        NR == 1 { printf "student,score,max"; for (k = 1; k <= stages; k++) printf ",%s.stage%d", lab, k; print "" }
        { printf "%s,%d,%d", $1, $2, stages; for (k = 1; k <= stages; k++) printf ",%d", k <= $2 + 0; print "" }
    ' "$1.kinds" >"$1.csv"
}

# grade_into OUT CLASS LABS [OPTIONS], with a point a stage whatever synclab.conf says
grade_into() {
    out=$1 class=$2 labs=$3
    shift 3
    "$synclab" grade "$class" --out "$out" --labs "$labs" --settings "$work/plain.conf" "$@" \
        >"$out.log" 2>&1 || fail "$(cat "$out.log")"
}

# share_seed FROM TO
share_seed() {
    mkdir -p "$2/private"
    cp "$1/private/seed" "$2/private/"
}

# Prints the resident megabytes of the largest synclab-grade under PID, and of all that is under it.
memory_under() {
    ps -e -o pid=,ppid=,rss=,comm= | awk -v top="$1" '
        { parent[$1] = $2; size[$1] = $4 == "ps" || $4 == "awk" ? 0 : $3; name[$1] = $4 }
        END {
            for (pid in parent) {
                for (p = pid; p in parent && p != top; p = parent[p]) continue
                if (p != top) continue
                all += size[pid]
                if (name[pid] == "synclab-grade" && name[parent[pid]] != name[pid]) main = size[pid]
            }
            printf "%.1f %d\n", main / 1024, all / 1024
        }'
}

# measure COMMAND...: sets wall and processor, in seconds, and the peaks main_mb and all_mb, which
# are sampled four times a second.
measure() {
    start=$(date +%s.%N)
    (
        trap - EXIT
        "$@"
        times >"$work/times"
        date +%s.%N >"$work/end"
    ) &
    measured=$!
    while kill -0 $measured 2>/dev/null; do
        memory_under $measured
        sleep 0.25
    done >"$work/memory" &
    wait $measured
    wait $!
    # shellcheck disable=SC2034 # for the caller
    read -r wall processor main_mb all_mb <<END
$(awk -v start="$start" '{ printf "%.1f", $1 - start }' "$work/end") \
$(tr ms '  ' <"$work/times" | awk 'NR == 2 { printf "%.1f", ($1 + $3) * 60 + $2 + $4 }') \
$(awk '$1 > main { main = $1 } $2 > all { all = $2 } END { print main + 0, all + 0 }' "$work/memory")
END
}

# hand_in_course FOLDER: the last solution of every lab.
hand_in_course() {
    mkdir -p "$1"
    for folder in "$root"/solutions/[0-9][0-9]_*; do
        cp "$(solution "${folder##*/}" '$')" "$1/${folder##*/[0-9][0-9]_}.cu"
    done
}
