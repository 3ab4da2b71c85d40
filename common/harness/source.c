#include "harness/source.h"

#include <ctype.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "runtime/session.h"
#include "util/file.h"
#include "util/utf8.h"

static void append_utf16(Text *text, const uint8_t *bytes, size_t size)
{
    bool big_endian = bytes[0] == 0xfe;
    uint32_t high = 0;
    for (size_t i = 2; i + 1 < size; i += 2) {
        uint32_t unit = bytes[i + big_endian] | (uint32_t)bytes[i + !big_endian] << 8;
        if (unit >> 10 == 0xd800 >> 10)
            high = (unit & 0x3ff) << 10;
        else
            utf8_append(text, unit >> 10 == 0xdc00 >> 10 ? 0x10000 + high + (unit & 0x3ff) : unit);
    }
}

static bool starts_with(const Text *text, const char *mark)
{
    return strncmp(text->chars, mark, strlen(mark)) == 0;
}

static char *read_fault(size_t limit)
{
    if (errno == EFBIG)
        return xformat("it is larger than %zu bytes (--max-file raises that limit)", limit);
    return xstrdup(strerror(errno));
}

char *source_read(const char *path, size_t limit, Text *source)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return xstrdup("it is not a regular file");
    Text raw = {0};
    char *fault = file_read(path, limit, &raw) ? NULL : read_fault(limit);
    if (!fault) {
        size_t mark = starts_with(&raw, "\xef\xbb\xbf") ? 3 : 0;
        text_append(source, "", 0);
        if (starts_with(&raw, "\xff\xfe") || starts_with(&raw, "\xfe\xff"))
            append_utf16(source, (const uint8_t *)raw.chars, raw.length);
        else
            text_append(source, raw.chars + mark, raw.length - mark);
        // A compiler takes a zero byte for a blank, and our strings would end there.
        for (size_t i = 0; i < source->length; i++)
            if (!source->chars[i])
                source->chars[i] = ' ';
    }
    free(raw.chars);
    return fault;
}

char *source_line(const char *source, unsigned number)
{
    for (; number > 1 && *source; number--) {
        source += strcspn(source, "\r\n");
        source += source[0] == '\r' && source[1] == '\n' ? 2 : *source != '\0';
    }
    if (number != 1 || !*source)
        return NULL;
    source += strspn(source, " \t");
    size_t length = strcspn(source, "\r\n");
    while (length && isblank((unsigned char)source[length - 1]))
        length--;
    return xformat("%.*s", (int)length, source);
}

void append_quoted(Text *text, const char *string)
{
    text_printf(text, "\"");
    for (const char *c = string; *c; c++) {
        if (*c == '\n')
            text_printf(text, "\\n");
        else
            text_printf(text, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    }
    text_printf(text, "\"");
}

/* Where the identifier that ends at `end` starts. */
static const char *identifier_start(const char *end)
{
    while (isalnum((unsigned char)end[-1]) || end[-1] == '_')
        end--;
    return end;
}

char *prototype_name(const char *prototype)
{
    const char *end = strchr(prototype, '(');
    const char *start = identifier_start(end);
    return xformat("%.*s", (int)(end - start), start);
}

/* Each parameter becomes a variable of its type, with a name that no macro of the student's has. */
static void append_call(Text *text, const char *prototype)
{
    Text arguments = {0};
    const char *end = strchr(prototype, '(');
    for (unsigned i = 0; *end != ')'; i++) {
        const char *type = end + 1;
        end = type + strcspn(type, ",)");
        text_printf(text,
                    "%.*s synclab_%u;\n"
                    "__builtin_memcpy(&synclab_%u, synclab_arguments + %u, sizeof synclab_%u);\n",
                    (int)(identifier_start(end) - type), type, i, i, i, i);
        text_printf(&arguments, "%ssynclab_%u", i ? ", " : "", i);
    }
    char *name = prototype_name(prototype);
    text_printf(text, "#line 1 \"" SOURCE_CALL_NAME "\"\n%s(%s);\n", name, arguments.chars);
    text_printf(text, "#line 100 \"" SOURCE_MAIN_NAME "\"\n");
    free(name);
    free(arguments.chars);
}

char *source_for_compiler(const char *path, const Text *source, const char *prototype)
{
    Text text = {0};
    // A lab file may have a `main` of its own, and may not tell the two builds apart.
    if (prototype)
        text_printf(&text, "#include <stdint.h>\n"
                           "extern \"C\" int synclab_next_call(uint64_t *);\n"
                           "#undef __CUDACC_DEBUG__\n"
                           "#define main synclab_unused_main\n");
    text_printf(&text, "#line 1 ");
    append_quoted(&text, path);
    text_printf(&text, "\n%s\n", source->chars);
    if (prototype) {
        text_printf(&text,
                    "\n#line 1 \"" SOURCE_MAIN_NAME "\"\n"
                    "#undef main\n"
                    "int main() {\n"
                    "uint64_t synclab_arguments[%d];\n"
                    "while (synclab_next_call(synclab_arguments)) {\n",
                    SESSION_MAX_ARGUMENTS);
        append_call(&text, prototype);
        text_printf(&text, "}\n}\n");
    }
    return text_take(&text);
}
