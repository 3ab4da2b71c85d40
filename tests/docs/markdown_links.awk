# Reads the paths of Markdown files, and prints their dead links.

function has_anchor(path, name,    kind, text, language, count, i, used)
{
    count = read_blocks(path, kind, text, language)
    for (i = 1; i <= count; i++)
        if (kind[i] == "heading" && anchor(text[i], used) == name)
            return 1
    return 0
}

function check_link(page, link,    path, name)
{
    path = link_path(page, link)
    name = link
    if (!exists(path) || (sub(/^[^#]*#/, "", name) && path ~ /\.md$/ && !has_anchor(path, name))) {
        print page ": dead link to " link
        dead++
    }
}

{
    blocks = read_blocks($0, kinds, texts, languages)
    for (b = 1; b <= blocks; b++)
        for (rest = texts[b]; kinds[b] != "fence" && find_link(rest, found); rest = found["after"])
            if (!is_external(found["link"]))
                check_link($0, found["link"])
}

END { exit dead || !NR }
