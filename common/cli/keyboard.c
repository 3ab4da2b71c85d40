/* The handler only notes a signal, and keyboard_wait() acts on it. The terminal is taken only while
 * we are in the foreground, since touching it from the background would stop us. */
#include "cli/keyboard.h"

#include <poll.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/interrupt.h"

static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGTSTP};
static struct sigaction old_actions[COUNT_OF(caught)];
static volatile sig_atomic_t ending_signal, wants_to_stop;

static struct termios old_modes;
static bool terminal_taken, input_ended;

static void note_signal(int number)
{
    if (number == SIGTSTP)
        wants_to_stop = 1;
    else
        ending_signal = number;
}

void keyboard_open(void)
{
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        if (sigaction(caught[i], NULL, &old_actions[i]) == 0 &&
            old_actions[i].sa_handler != SIG_IGN)
            sigaction(caught[i], &action, NULL);
}

static void release_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        sigaction(caught[i], &old_actions[i], NULL);
}

static bool in_background(void)
{
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void take_terminal(void)
{
    if (terminal_taken || in_background() || tcgetattr(STDIN_FILENO, &old_modes) != 0)
        return;
    struct termios modes = old_modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    terminal_taken = tcsetattr(STDIN_FILENO, TCSANOW, &modes) == 0;
}

static void release_all(void)
{
    if (terminal_taken && !in_background())
        tcsetattr(STDIN_FILENO, TCSANOW, &old_modes);
    terminal_taken = false;
    release_signals();
}

static void stop_until_resumed(void)
{
    wants_to_stop = 0;
    release_all();
    raise(SIGTSTP);
    keyboard_open();
}

static int read_key(void)
{
    unsigned char key;
    if (read(STDIN_FILENO, &key, 1) != 1) {
        input_ended = true;
        return terminal_taken ? KEY_QUIT : KEY_NONE;
    }
    return terminal_taken && key == old_modes.c_cc[VEOF] ? KEY_QUIT : key;
}

int keyboard_wait(int milliseconds, bool busy)
{
    if (wants_to_stop)
        stop_until_resumed();
    take_terminal();
    bool listening = terminal_taken || !(busy || input_ended || isatty(STDIN_FILENO));
    struct pollfd input = {listening ? STDIN_FILENO : -1, POLLIN, 0};
    int ready = ending_signal ? 0 : poll(&input, 1, milliseconds);
    if (ending_signal)
        return KEY_QUIT;
    return ready > 0 ? read_key() : KEY_NONE;
}

pid_t keyboard_fork(void)
{
    fflush(NULL);
    sigset_t before = interrupts_defer();
    pid_t child = fork();
    if (child == 0)
        release_signals();
    interrupts_resume(&before);
    return child;
}

void keyboard_close(void)
{
    release_all();
    if (ending_signal)
        raise(ending_signal);
}
