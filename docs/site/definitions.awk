# Finds the top-level definitions of a CUDA file, so that pages can quote them by name and the file
# needs no markers. A definition is the lines between two blank lines that lie outside all braces,
# and is named by each function, typedef and __device__ variable in it.
#
# With `wanted` set to some names, this prints those definitions. Without, it prints the whole file
# for Doxygen, line for line, with the markers of \snippet on the blank lines.

function add_name(text)
{
    sub(/.*[^A-Za-z0-9_]/, "", text)
    names[count] = names[count] " " text
}

function find_name(line)
{
    sub(/ *\/\/.*/, "", line)
    sub(/__(launch_bounds|align)__\([^)]*\)/, "", line)
    if (line ~ /^} *[A-Za-z_]/ || (!inside && line ~ /^__device__[^(]*;$/)) {
        sub(/( =|[[;]).*/, "", line)
        add_name(line)
    } else if (!inside && line ~ /^[A-Za-z_][^=]*\(/ && line !~ /;$/) {
        sub(/\(.*/, "", line)
        add_name(line)
    }
}

function markers(number,    text)
{
    text = names[number]
    gsub(/[^ ]+/, "[snippet:&]", text)
    return text
}

# A student's comments are shown as they are, and never read as Doxygen's commands.
function print_marked(    k, text)
{
    for (k = 1; k <= count; k++) {
        text = body[k]
        gsub(/\/\*[*!]/, "/* ", text)
        gsub(/\/\/[\/!]/, "// ", text)
        printf "%s//%s%s\n", text, markers(k), markers(k + 1)
    }
}

function print_wanted(    total, list, w, k)
{
    total = split(wanted, list, " ")
    for (w = 1; w <= total; w++)
        for (k = 1; k <= count; k++)
            if (index(names[k] " ", " " list[w] " "))
                printf "%s%s", (printed++ ? "\n" : ""), body[k]
    exit printed != total
}

BEGIN { count = 1 }
{ sub(/[ \t\r]+$/, "") }
/^$/ && !inside { count++; next }
{ body[count] = body[count] $0 "\n"; find_name($0) }
/^([^ \/].*)?\{$/ { inside = 1 }
/^}/ { inside = 0 }
END { if (wanted == "") print_marked(); else print_wanted() }
