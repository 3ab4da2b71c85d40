#include "util/shell.h"

#include <stdbool.h>
#include <string.h>

void shell_append(Text *text, const char *word)
{
    bool plain = *word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                             "0123456789_-./")];
    text_printf(text, "%s", plain ? "" : "'");
    for (const char *c = word; *c; c++)
        text_printf(text, *c == '\'' ? "'\\'%c" : "%c", *c);
    text_printf(text, "%s", plain ? "" : "'");
}
