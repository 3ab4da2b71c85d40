#include "util/json.h"

#include <inttypes.h>
#include <math.h>

#include "util/utf8.h"

/* A byte that is not UTF-8 becomes the replacement character, so the document is always valid. */
static void append_string(Text *text, const char *string)
{
    text_append(text, "\"", 1);
    while (*string) {
        uint32_t code;
        unsigned length = utf8_next(string, &code);
        if (!length || code < 0x20 || (code >= 0x7f && code < 0xa0))
            text_printf(text, "\\u%04" PRIx32, length ? code : 0xfffd);
        else
            text_printf(text, "%s%.*s", code == '"' || code == '\\' ? "\\" : "", (int)length,
                        string);
        string += length ? length : 1;
    }
    text_append(text, "\"", 1);
}

static void start_member(Json *json, const char *key)
{
    if (json->depth)
        text_printf(&json->text, "%s\n%*s", json->empty ? "" : ",", (int)json->depth * 2, "");
    if (key)
        text_printf(&json->text, "\"%s\": ", key);
    json->empty = false;
}

void json_begin(Json *json, const char *key, char bracket)
{
    start_member(json, key);
    text_append(&json->text, &bracket, 1);
    json->depth++;
    json->empty = true;
}

void json_end(Json *json, char bracket)
{
    json->depth--;
    if (!json->empty)
        text_printf(&json->text, "\n%*s", (int)json->depth * 2, "");
    text_append(&json->text, &bracket, 1);
    json->empty = false;
}

void json_put_string(Json *json, const char *key, const char *value)
{
    if (value) {
        start_member(json, key);
        append_string(&json->text, value);
    }
}

void json_put_number(Json *json, const char *key, uint64_t value)
{
    start_member(json, key);
    text_printf(&json->text, "%" PRIu64, value < INT64_MAX ? value : INT64_MAX);
}

void json_put_bool(Json *json, const char *key, bool value)
{
    start_member(json, key);
    text_printf(&json->text, "%s", value ? "true" : "false");
}

void json_put_real(Json *json, const char *key, double value)
{
    if (isfinite(value)) {
        start_member(json, key);
        text_printf(&json->text, "%.6g", value);
    }
}

char *json_take(Json *json)
{
    text_append(&json->text, "\n", 1);
    return text_take(&json->text);
}
