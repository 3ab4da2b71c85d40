/** @file
 * The difference between two short texts, by lines.
 */
#ifndef SYNCLAB_UTIL_DIFF_H
#define SYNCLAB_UTIL_DIFF_H

/** The hunks of a unified diff with the fewest changed lines, to free; "" if there are none. Time
 * and memory go with the product of the two counts of lines. */
char *diff_lines(const char *before, const char *after);

#endif
