# Reads the paths of Markdown files, and prints the code, inline or fenced, that their pages in $HTML
# do not show as it was written. Doxygen takes many characters for commands, and says nothing.

function squeezed(text)
{
    gsub(/[ \n]/, "", text)
    return text
}

function shown_text(path,    line, text, count, entity, i)
{
    while ((getline line <path) > 0)
        text = text line
    close(path)
    gsub(/<span class="lineno"> *(<a [^>]*>)? *[0-9]+/, "", text)
    gsub(/<[^>]*>|&#160;/, "", text)
    count = split("lt < gt > quot \" #39 ' #64 @ #42 * #124 | amp \\&", entity, " ")
    for (i = 1; i < count; i += 2)
        gsub("&" entity[i] ";", entity[i + 1], text)
    gsub(/&#92;|\\/, "", text)
    return squeezed(text)
}

function expect(code,    bare)
{
    bare = code
    gsub(/\\/, "", bare)
    if (!index(shown, squeezed(bare))) {
        print $0 ": the site does not show " code
        lost++
    }
}

{
    shown = shown_text(ENVIRON["HTML"] "/" page_name($0) ".html")
    blocks = read_blocks($0, kinds, texts, languages)
    for (b = 2; b <= blocks; b++) {
        if (kinds[b] == "fence")
            expect(texts[b])
        else if (texts[b] !~ /\]\(\.\.\/\.\.\/solutions\//)
            for (p = split(texts[b], pieces, /`/) - 1; p > 0; p -= 2)
                expect(pieces[p])
    }
}

END { exit lost || !NR }
