/* A lab's program for a "GPU" whose memory is the host's: the real agent, the host runtime,
 * and a function that adds up each column of an image. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host_runtime.h"
#include "runtime/driver.h"
#include "runtime/session.h"

/* It works in place, so a run is right only if the input was restored before it. */
static void add_columns(char *image, uint64_t width, uint64_t height, uint64_t pitch,
                        uint32_t *sums)
{
    for (uint64_t y = 1; y < height; y++)
        for (uint64_t x = 0; x < width; x++)
            ((uint32_t *)image)[x] += ((uint32_t *)(image + y * pitch))[x];
    memcpy(sums, image, width * sizeof *sums);
}

static bool lock_next_page(uint64_t address)
{
    uint64_t page = (uint64_t)getpagesize();
    return mprotect((void *)(address / page * page + page), page, PROT_NONE) == 0;
}

/* The argument says what the third call does: "skip", "fault" or "exit". With "lock" it works, and
 * then makes the page after the sums unreadable. */
int main(int argc, char **argv)
{
    uint64_t a[SESSION_MAX_ARGUMENTS];
    for (int call = 1; synclab_next_call(a); call++) {
        const char *mishap = call == 3 && argc > 1 ? argv[1] : "";
        if (strcmp(mishap, "exit") == 0)
            return 0;
        if (strcmp(mishap, "fault") == 0)
            host_fault();
        bool locks = strcmp(mishap, "lock") == 0;
        if (locks && !lock_next_page(a[4] + a[1] * sizeof(uint32_t)))
            return 0;
        if (!*mishap || locks)
            add_columns((char *)a[0], a[1], a[2], a[3], (uint32_t *)a[4]);
    }
    return 0;
}
