/** @file
 * Single keys from standard input, for a command that runs until it is told to stop. A terminal is
 * put back as it was on every way out: a normal end, a signal, and Ctrl-Z.
 */
#ifndef SYNCLAB_CLI_KEYBOARD_H
#define SYNCLAB_CLI_KEYBOARD_H

#include <stdbool.h>
#include <sys/types.h>

enum { KEY_NONE, KEY_QUIT = 'q' };

/** Catches the signals that would end or stop us, until keyboard_close(). */
void keyboard_open(void);
/** Waits up to `milliseconds` for a key. Ctrl-D, and a signal to end, come as KEY_QUIT. While
 * `busy`, input that is not a terminal's is left for later, so that a script's keys act in turn. */
int keyboard_wait(int milliseconds, bool busy);
/** fork(), for a child that takes signals as if the keyboard had not been opened. */
pid_t keyboard_fork(void);
/** Puts the terminal back. A signal that was caught now takes effect. */
void keyboard_close(void);

#endif
