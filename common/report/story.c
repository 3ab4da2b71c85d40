/* A story starts from the accesses that a finding names. It adds a little of what their threads did
 * on either side, the barriers around them, and any signal and fences between. The rest is counted.
 */
#include "report/story.h"

#include <stdlib.h>

#include "util/map.h"

enum { SHOWN_BEFORE = 2, SHOWN_AFTER = 1, SHOWN_LAST = 4, HAND_OFF_TRIES = 16 };

static const Event *events_end(const TraceLaunch *launch)
{
    return launch->events.items + launch->events.count;
}

static bool is_meeting(const Event *event)
{
    return event->kind >= TRACE_BARRIER;
}

bool event_holds(const Event *event, const Player *player)
{
    if (event->block != player->block)
        return false;
    if (!is_meeting(event) && event->kind != TRACE_FENCE)
        return event->thread == player->thread;
    return event->kind == TRACE_BARRIER ||
           (event->thread / SIM_LANES == player->thread / SIM_LANES &&
            event->lanes >> player->thread % SIM_LANES & 1);
}

const Player *story_player(const Story *story, const Event *event)
{
    for (unsigned i = 0; i < story->player_count; i++)
        if (event_holds(event, &story->players[i]))
            return &story->players[i];
    return NULL;
}

static void add_player(Story *story, Player player)
{
    for (unsigned i = 0; i < story->player_count; i++)
        if (story->players[i].block == player.block && story->players[i].thread == player.thread)
            return;
    story->players[story->player_count++] = player;
}

/* The lower thread stands on the left, whichever came first. */
static void add_actors(Story *story, Actor a, Actor b)
{
    bool swapped = a.block != b.block ? a.block > b.block : a.thread > b.thread;
    add_player(story, (Player){a.block, a.thread, swapped});
    add_player(story, (Player){b.block, b.thread, !swapped});
}

static bool is_access_of(const Event *event, const Finding *race, unsigned site)
{
    const Focus *focus = &race->focus;
    const Actor *actor = &focus->actors[site];
    return event_is_access(event) && event->block == actor->block &&
           event->thread == actor->thread && event->line == race->sites.items[site].line &&
           (event->kind != TRACE_READ) == actor->writes && event->array->object == focus->object &&
           event->offset <= focus->offset && focus->offset < event->offset + event->size;
}

/* In another schedule, the same access is the one with as many like it before it. */
static const Event *find_access(const Finding *race, unsigned site, const TraceLaunch *own,
                                const TraceLaunch *launch)
{
    size_t count = 0;
    for (const Event *event = own->events.items; event < events_end(own); event++)
        count += event->when <= race->focus.when && is_access_of(event, race, site);
    const Event *found = NULL;
    for (const Event *event = launch->events.items; count && event < events_end(launch); event++) {
        if (is_access_of(event, race, site)) {
            found = event;
            count--;
        }
    }
    return found;
}

/* From `event` on, the first read that the same thread makes on the same line as `like`. */
static const Event *next_read(const TraceLaunch *launch, const Event *event, const Event *like)
{
    for (; event < events_end(launch); event++)
        if (event->kind == TRACE_READ && event->block == like->block &&
            event->thread == like->thread && event->line == like->line)
            return event;
    return NULL;
}

/* A finding names the first of many accesses, which need not be the one that does the harm. */
static void find_spoilt(Story *story, const TraceLaunch *right)
{
    const Event *read = story->first->kind == TRACE_READ ? story->first : story->second;
    const Event *here = next_read(story->launch, story->launch->events.items, read);
    const Event *there = next_read(right, right->events.items, read);
    while (here && there && event_same_cell(here, there) && here->value == there->value) {
        here = next_read(story->launch, here + 1, read);
        there = next_read(right, there + 1, read);
    }
    if (here && there && here > story->second && event_same_cell(here, there)) {
        story->spoilt = here;
        story->unspoilt = there;
    }
}

static bool is_signal(const Story *story, const Event *event, const Event *beside)
{
    return event_is_access(event) && event->strength != SIM_PLAIN &&
           event->block == beside->block && !event_same_cell(event, story->first);
}

/* The last signal that the second block saw, of those that the first sent after its access. */
static void find_signal(Story *story)
{
    for (const Event *seen = story->second - 1; seen > story->first; seen--) {
        if (!is_signal(story, seen, story->second) || seen->kind == TRACE_WRITE)
            continue;
        for (const Event *sent = story->first + 1; sent < seen; sent++) {
            if (is_signal(story, sent, story->first) && event_changes(sent) &&
                event_same_cell(sent, seen) &&
                (sent->block != seen->block || sent->thread != seen->thread)) {
                story->sent = sent;
                story->seen = seen;
                return;
            }
        }
    }
}

static void set_pair(Story *story, const Event *a, const Event *b, bool signalled)
{
    story->pair[0] = a;
    story->pair[1] = b;
    story->first = a < b ? a : b;
    story->second = a < b ? b : a;
    add_actors(story, (Actor){a->block, a->thread}, (Actor){b->block, b->thread});
    if (signalled)
        find_signal(story);
    if (!story->sent)
        return;
    unsigned side = story_player(story, story->first)->side;
    add_player(story, (Player){story->sent->block, story->sent->thread, side});
    add_player(story, (Player){story->seen->block, story->seen->thread, !side});
}

typedef struct {
    Story *story;
    bool *kept; /* for each event of the launch */
} Choice;

static void keep(const Choice *choice, const Event *event)
{
    choice->kept[event - choice->story->launch->events.items] = true;
}

/* Walks from `start` by `direction`, keeping a few of the player's own events and one meeting. */
static void keep_near(const Choice *choice, const Player *player, ptrdiff_t start, int direction,
                      unsigned count)
{
    const TraceLaunch *launch = choice->story->launch;
    for (ptrdiff_t i = start; i >= 0 && i < (ptrdiff_t)launch->events.count; i += direction) {
        const Event *event = &launch->events.items[i];
        if (!event_holds(event, player))
            continue;
        if (is_meeting(event)) {
            keep(choice, event);
            return;
        }
        choice->kept[i] |= count > 0;
        count -= count > 0;
    }
}

/* Keeps the last event of that kind which holds the thread of `end`, between two events. */
static bool keep_last(const Choice *choice, EventKind kind, const Event *from, const Event *to,
                      const Event *end)
{
    const Player *player = story_player(choice->story, end);
    for (const Event *event = to - 1; event > from; event--) {
        if (event->kind == kind && event_holds(event, player)) {
            keep(choice, event);
            return true;
        }
    }
    return false;
}

static void keep_last_write(const Choice *choice)
{
    const Story *story = choice->story;
    for (const Event *event = story->second - 1; event > story->first; event--) {
        if (event_changes(event) && event_same_cell(event, story->first) &&
            story_player(story, event)) {
            keep(choice, event);
            return;
        }
    }
}

static void keep_one_wait(const Choice *choice)
{
    const Story *story = choice->story;
    for (const Event *event = story->sent - 1; event >= story->launch->events.items; event--) {
        if (event->polls && event->block == story->seen->block &&
            event->thread == story->seen->thread && event_same_cell(event, story->seen)) {
            keep(choice, event);
            return;
        }
    }
}

static void add_skipped(Story *story, StoryRow *skip)
{
    if (skip->skipped[0] || skip->skipped[1])
        LIST_PUSH(story->rows, *skip);
    *skip = (StoryRow){ROW_SKIP};
}

/* One event takes no more room than a note that it is left out. */
static void keep_singles(const Choice *choice, const Event *end)
{
    const Story *story = choice->story;
    const Event *hidden = NULL;
    unsigned count = 0;
    for (const Event *event = story->launch->events.items; event < end; event++) {
        if (choice->kept[event - story->launch->events.items]) {
            if (count == 1)
                keep(choice, hidden);
            count = 0;
        } else if (story_player(story, event)) {
            hidden = event;
            count++;
        }
    }
}

/* `unfenced` holds the ends of the signal that lack a fence. */
static void make_rows(const Choice *choice, const Event *end, const Event *const *unfenced)
{
    Story *story = choice->story;
    StoryRow skip = {ROW_SKIP};
    keep_singles(choice, end);
    for (const Event *event = story->launch->events.items; event < end; event++) {
        const Player *player = story_player(story, event);
        if (!choice->kept[event - story->launch->events.items]) {
            if (player)
                skip.skipped[player->side]++;
            continue;
        }
        add_skipped(story, &skip);
        if (event == (story->seen ? story->seen : story->second))
            LIST_PUSH(story->rows, (StoryRow){ROW_GAP});
        if (event == unfenced[0])
            LIST_PUSH(story->rows, (StoryRow){ROW_NO_FENCE, event});
        LIST_PUSH(story->rows, (StoryRow){ROW_EVENT, event});
        if (event == unfenced[1])
            LIST_PUSH(story->rows, (StoryRow){ROW_NO_FENCE, event});
    }
    add_skipped(story, &skip);
}

static void keep_signal(const Choice *choice, const Event **unfenced)
{
    const Story *story = choice->story;
    const Event *sent = story->sent, *seen = story->seen;
    keep(choice, sent);
    keep(choice, seen);
    keep_one_wait(choice);
    keep_last(choice, TRACE_BARRIER, story->first, sent, sent);
    bool released = keep_last(choice, TRACE_FENCE, story->first, sent, sent);
    released |= keep_last(choice, TRACE_FENCE, story->first, sent, story->first);
    bool acquired = keep_last(choice, TRACE_FENCE, seen, story->second, seen);
    acquired |= keep_last(choice, TRACE_FENCE, seen, story->second, story->second);
    unfenced[0] = released || sent->releases || !story->finding ? NULL : sent;
    unfenced[1] = acquired || seen->acquires || !story->finding ? NULL : seen;
}

static void tell_pair(Story *story, unsigned before, unsigned after)
{
    Choice choice = {story, xcalloc(story->launch->events.count, sizeof(bool))};
    const Event *unfenced[2] = {NULL, NULL};
    for (unsigned i = 0; i < 2; i++) {
        const Player *player = story_player(story, story->pair[i]);
        ptrdiff_t at = story->pair[i] - story->launch->events.items;
        keep(&choice, story->pair[i]);
        keep_near(&choice, player, at - 1, -1, before);
        keep_near(&choice, player, at + 1, 1, after);
        keep_last(&choice, TRACE_FENCE, story->first, story->second, story->pair[i]);
    }
    keep_last_write(&choice);
    if (story->spoilt)
        keep(&choice, story->spoilt);
    if (story->sent)
        keep_signal(&choice, unfenced);
    make_rows(&choice, events_end(story->launch), unfenced);
    free(choice.kept);
}

Story story_of_race(const Finding *race, const TraceLaunch *own, const TraceLaunch *launch,
                    const TraceLaunch *right)
{
    Story story = {launch, race};
    const Event *a = find_access(race, 0, own, launch), *b = find_access(race, 1, own, launch);
    if (!a || !b)
        return story;
    set_pair(&story, a, b,
             race->cause == CAUSE_MISSING_RELEASE || race->cause == CAUSE_MISSING_ACQUIRE ||
                 race->cause == CAUSE_NARROW_SCOPE);
    if (right)
        find_spoilt(&story, right);
    bool crowded = story.sent || story.spoilt;
    tell_pair(&story, crowded ? 0 : SHOWN_BEFORE, crowded ? 0 : SHOWN_AFTER);
    return story;
}

Story story_of_sites(const Finding *finding, const TraceLaunch *launch)
{
    const Focus *focus = &finding->focus;
    Story story = {launch, finding};
    add_actors(&story, focus->actors[0], focus->actors[focus->actor_count - 1]);
    ptrdiff_t end = 0;
    while (end < (ptrdiff_t)launch->events.count && launch->events.items[end].when <= focus->when)
        end++;
    /* The barrier that went wrong is told in the finding's words. */
    while (end && finding->kind == FINDING_BARRIER_DIVERGENCE &&
           launch->events.items[end - 1].kind == TRACE_BARRIER &&
           launch->events.items[end - 1].when == focus->when)
        end--;
    Choice choice = {&story, xcalloc(launch->events.count + 1, sizeof(bool))};
    for (unsigned i = 0; i < story.player_count; i++)
        keep_near(&choice, &story.players[i], end - 1, -1, SHOWN_LAST);
    if (end)
        make_rows(&choice, launch->events.items + end, (const Event *[]){NULL, NULL});
    LIST_PUSH(story.rows, (StoryRow){ROW_SITES});
    free(choice.kept);
    return story;
}

Story story_of_hand_off(const TraceLaunch *launch)
{
    Story story = {0};
    Map writers = {0};
    unsigned tries = 0;
    for (const Event *event = launch->events.items;
         event < events_end(launch) && !story.sent && tries < HAND_OFF_TRIES; event++) {
        if (!event_is_access(event) || event->array->space != SIM_SPACE_GLOBAL || event->polls)
            continue;
        uint64_t key = hash_mix(event->array->object, (uint64_t)event->offset);
        const Event *write = map_get_pointer(&writers, key);
        if (event_changes(event)) {
            map_set_pointer(&writers, key, event);
        } else if (write && write->block != event->block) {
            story = (Story){launch, .kind = STORY_OF_HAND_OFF};
            set_pair(&story, write, event, true);
            tries++;
        }
    }
    map_free(&writers);
    if (story.sent)
        tell_pair(&story, 0, 0);
    return story;
}

Story story_of_stale_value(const Trace *survey)
{
    Story story = {.kind = STORY_OF_STALE_VALUE};
    const Event *a = NULL, *b = NULL;
    for (size_t i = 0; i < survey->launches.count && survey->wrong.found; i++) {
        const TraceLaunch *launch = &survey->launches.items[i];
        for (const Event *event = launch->events.items; event < events_end(launch); event++) {
            if (!event_is_access(event) || event->array->object != survey->wrong.object ||
                event->offset != survey->wrong.offset)
                continue;
            if (event_changes(event) || event->value != survey->wrong.bits)
                return story;
            if (!a) {
                a = event;
                story.launch = launch;
            } else if (!b && launch == story.launch && event->block != a->block) {
                b = event;
            }
        }
    }
    if (b) {
        set_pair(&story, a, b, false);
        tell_pair(&story, SHOWN_LAST, 0);
    }
    return story;
}
