/* Each file has a header before its bytes, and much the same header in the directory at the end. */
#include "util/zip.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { VERSION = 20, MADE_ON_UNIX = 3 << 8, NAMES_ARE_UTF8 = 1 << 11, STORED = 0 };

static void put(Text *text, uint64_t value, unsigned bytes)
{
    for (; bytes; bytes--, value >>= 8)
        text_append(text, &(char){(char)value}, 1);
}

static uint32_t checksum(const Text *content)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < content->length; i++) {
        crc ^= (uint8_t)content->chars[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}

static void put_description(Text *text, const char *name, const Text *content, time_t date)
{
    struct tm parts = {0};
    localtime_r(&date, &parts);
    int years = parts.tm_year < 80 ? 0 : parts.tm_year - 80;
    put(text, VERSION, 2);
    put(text, NAMES_ARE_UTF8, 2);
    put(text, STORED, 2);
    put(text, parts.tm_hour << 11 | parts.tm_min << 5 | parts.tm_sec / 2, 2);
    put(text, years << 9 | (parts.tm_mon + 1) << 5 | parts.tm_mday, 2);
    put(text, checksum(content), 4);
    put(text, content->length, 4); // packed
    put(text, content->length, 4);
    put(text, strlen(name), 2);
    put(text, 0, 2); // no extra field
}

void zip_add(Zip *zip, const char *name, const Text *content, time_t date)
{
    text_printf(&zip->directory, "PK\1\2");
    put(&zip->directory, MADE_ON_UNIX | VERSION, 2);
    put_description(&zip->directory, name, content, date);
    put(&zip->directory, 0, 6); // no comment, the first disk, no attributes of zip's own
    put(&zip->directory, (uint64_t)(S_IFREG | 0644) << 16, 4);
    put(&zip->directory, zip->files.length, 4);
    text_printf(&zip->directory, "%s", name);

    text_printf(&zip->files, "PK\3\4");
    put_description(&zip->files, name, content, date);
    text_printf(&zip->files, "%s", name);
    text_append(&zip->files, content->chars, content->length);
    zip->count++;
}

Text zip_finish(Zip *zip)
{
    Text bytes = zip->files;
    text_append(&bytes, zip->directory.chars, zip->directory.length);
    text_printf(&bytes, "PK\5\6");
    put(&bytes, 0, 4);          // the first disk, for this record and the directory
    put(&bytes, zip->count, 2); // on this disk
    put(&bytes, zip->count, 2);
    put(&bytes, zip->directory.length, 4);
    put(&bytes, zip->files.length, 4);
    put(&bytes, 0, 2); // no comment
    free(zip->directory.chars);
    *zip = (Zip){0};
    return bytes;
}
