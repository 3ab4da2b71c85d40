# Tidies the output of `diff -U2 -F` for a reader. Each part is headed by the function that it starts
# in, and not by line numbers, and has no blank line at either end.

/^@@/ {
    name = $0
    sub(/\(.*/, "", name)
    sub(/.*[^A-Za-z0-9_]/, "", name)
    parts++
    begun = blank = 0
    next
}

!parts { next }
/^ $/ { blank = begun; next }

{
    if (!begun && name && /^.[ {]/)
        print "@@ in " name "() @@"
    else if (!begun && parts > 1)
        print "@@ further down @@"
    print (blank ? "\n" : "") $0
    begun = 1
    blank = 0
}
