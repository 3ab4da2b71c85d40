/* What streams, events and the host's waits order. Launches, copies and fills are numbered, and a
 * Past says which of the latest are sure to have finished at some point.
 *
 * Where CUDA leaves room for doubt we assume more order, which can hide a race but not invent one:
 * the per-thread default stream counts as the legacy one, and one host thread's wait as all's. */
#include "runtime/stub/stub.h"

static uint64_t issued;
static Past host;     /* what the host has waited for */
static Past legacy;   /* the default stream's, for which each blocking stream waits */
static Past blocking; /* all of theirs, for which the default stream waits */

static uint64_t bits_now(Past past)
{
    return issued - past.latest < STREAM_WINDOW ? past.bits << (issued - past.latest) : 0;
}

static Past join(Past a, Past b)
{
    return (Past){issued, bits_now(a) | bits_now(b)};
}

Past stub_queue_after(Queue *queue, Past also)
{
    Past past = join(host, also);
    if (!queue)
        return legacy = blocking = join(past, blocking);
    queue->past = join(past, queue->past);
    if (queue->blocks) {
        queue->past = join(queue->past, legacy);
        blocking = join(blocking, queue->past);
    }
    return queue->past;
}

StreamOrder stub_queue_add(Queue *queue)
{
    Past past = stub_queue_after(queue, (Past){++issued, 1});
    return (StreamOrder){issued, ~past.bits};
}

void stub_host_after(Past past)
{
    host = join(host, past);
}

void stub_host_after_all(void)
{
    host = (Past){issued, UINT64_MAX};
}
