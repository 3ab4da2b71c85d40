# Reads the site's HTML files, in their folder, and prints the links that lead to no file or anchor.

function note(attribute, value)
{
    if (attribute == "id" || attribute == "name")
        anchors[FILENAME "#" value]
    else if (!is_external(value) && value != "#")
        links[(value ~ /^#/ ? FILENAME : "") value] = FILENAME
}

{
    for (rest = $0; match(rest, / (href|src|data|id|name)="[^"]*"/); rest = substr(rest, RSTART + RLENGTH)) {
        split(substr(rest, RSTART + 1, RLENGTH - 2), pair, "=\"")
        note(pair[1], pair[2])
    }
}

END {
    for (link in links)
        if (link ~ /#/ ? !(link in anchors) : !exists(link)) {
            print links[link] ": dead link to " link
            dead++
        }
    exit dead > 0
}
