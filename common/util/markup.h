/** @file
 * Puts users' text into HTML, SVG or XML, where it stays text.
 */
#ifndef SYNCLAB_UTIL_MARKUP_H
#define SYNCLAB_UTIL_MARKUP_H

#include "util/text.h"

/** Appends `string` as an element's content, or as an attribute's value in quotes of either kind.
 * Bytes that are not UTF-8, and control characters but for tabs and newlines, become U+FFFD, so the
 * document stays well formed. Carriage returns are left out. */
void markup_escape(Text *text, const char *string);
/** Formats, then escapes all of the result. */
void markup_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);

#endif
