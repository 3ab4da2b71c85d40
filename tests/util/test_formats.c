// Hashes against sha256sum, and escaping against what a parser would read back.
#include <stdlib.h>
#include <string.h>

#include "support/support.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/map.h"
#include "util/markup.h"
#include "util/sha256.h"
#include "util/utf8.h"

static void hashes_agree_with_sha256sum(void **state)
{
    (void)state;
    static const size_t sizes[] = {0, 1, 55, 56, 63, 64, 65, 119, 120, 1000};
    uint8_t bytes[1000];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)hash_mix(1, i);
    const char *path = scratch_path("bytes");
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_true(file_replace(path, bytes, sizes[i]));
        Run run = run_command(ARGV("sha256sum", path), NULL);
        Sha256 digest = sha256(bytes, sizes[i]);
        assert_contains(run.out, digest.hex);
        assert_int_equal(strlen(digest.hex), 64);
        run_free(&run);
    }
}

static void markup_stays_text(void **state)
{
    (void)state;
    Text text = {0};
    markup_printf(&text, "%s", "</script>\"a\" & 'é'\r\n\t\x1b\xff");
    assert_string_equal(text.chars,
                        "&lt;/script&gt;&quot;a&quot; &amp; &#39;é&#39;\n\t\uFFFD\uFFFD");
    free(text.chars);
}

static void any_bytes_give_well_formed_markup(void **state)
{
    (void)state;
    char bytes[4096] = {0};
    for (size_t i = 0; i + 1 < sizeof bytes; i++)
        bytes[i] = (char)(hash_mix(2, i) % 255 + 1);
    Text text = {0};
    markup_escape(&text, bytes);
    assert_null(strpbrk(text.chars, "<>\"'"));
    for (const char *c = text.chars; *c;) {
        uint32_t code;
        unsigned length = utf8_next(c, &code);
        assert_true(length && (!utf8_is_control(code) || code == '\n' || code == '\t'));
        c += length;
    }
    free(text.chars);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(hashes_agree_with_sha256sum),
                                       cmocka_unit_test(markup_stays_text),
                                       cmocka_unit_test(any_bytes_give_well_formed_markup)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
