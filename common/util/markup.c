#include "util/markup.h"

#include <stdlib.h>
#include <string.h>

#include "util/utf8.h"

static const char *replacement(uint32_t code)
{
    static const char specials[] = "&<>\"'\r\t\n";
    static const char *const written[] = {"&amp;", "&lt;", "&gt;", "&quot;",
                                          "&#39;", "",     "\t",   "\n"};
    const char *special = code < 0x80 ? strchr(specials, (int)code) : NULL;
    if (special)
        return written[special - specials];
    return utf8_is_control(code) || code == 0xfffe || code == 0xffff ? "\xef\xbf\xbd" : NULL;
}

void markup_escape(Text *text, const char *string)
{
    text_append(text, "", 0);
    while (*string) {
        uint32_t code;
        unsigned length = utf8_next(string, &code);
        const char *instead = replacement(length ? code : 0xffff);
        text_append(text, instead ? instead : string, instead ? strlen(instead) : length);
        string += length ? length : 1;
    }
}

void markup_printf(Text *text, const char *format, ...)
{
    Text plain = {0};
    va_list args;
    va_start(args, format);
    text_vprintf(&plain, format, args);
    va_end(args);
    char *string = text_take(&plain);
    markup_escape(text, string);
    free(string);
}
