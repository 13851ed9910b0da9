// See model.h. The host queues work at its own pace, and each piece starts when the host has queued
// it and all that it follows has ended. Pieces on different streams overlap but for their use of
// the card.
#include "sim/speed/model.h"

#include "ptx/names.h"
#include "sim/speed/run.h"
#include "sim/terms.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALL_FILL_BYTES = 4096,          // up to here, a fill or an upload needs no kernel
    SMALL_ALLOCATION_BYTES = 1 << 20, // up to here, the runtime has memory at hand
    WHOLE_LINE = (1 << LINE_SECTORS) - 1,
    REMEMBERED = 2 * MOST_QUEUED,
};

typedef struct {
    uint64_t serial;
    double queued_us, ended_us;
    TimeCost host_cost; // since the piece before
} Piece;

typedef struct {
    Observer observer;
    Card card;
    double *now_us;
    Pool pool;
    Caches caches;
    LIST(Listing *) listings;
    Run run;

    double started_us, host_us, ended_us, card_free_us;
    TimeCost host_cost; // what the host last spent time on
    double unwaited_us; // the same two before its last call, if that was a wait; else -1
    TimeCost unwaited_cost;
    Piece pieces[REMEMBERED]; // by serial
    LIST(double) stream_ended_us;
    double dirty_bytes; // in L2
    int64_t kept;       // allocations and streams, less frees
    unsigned made_streams;
    Moved moved; // by the copy or fill under way
    Actor actor;
    double bus_bytes, pageable_bytes, filled_bytes, freed_us;
    LIST(TimeCost) costs;
    uint32_t span_count;
    TimeSpan spans[MOST_SPANS];
} Model;

static void add_cost(Model *model, TimeCost cost)
{
    if (cost.us <= 0)
        return;
    cost.host_call = cost.line ? 0 : cost.host_call;
    cost.times = 1;
    for (TimeCost *known = model->costs.at; known < model->costs.at + model->costs.count; known++)
        if (known->cause == cost.cause && known->line == cost.line &&
            (known->host_call == cost.host_call || cost.cause == CAUSE_LAUNCHES)) {
            if (cost.us * known->times > known->us) {
                known->blocks = cost.blocks;
                known->threads = cost.threads;
            }
            known->us += cost.us;
            known->times++;
            return;
        }
    LIST_PUSH(&model->pool, &model->costs, cost);
}

// ---- The host

// The host's time counts only while the card has nothing to do. That is settled later, for work
// that is still queued, so it is put down to the longest thing that the host did.
static void host_spends(Model *model, Cause cause, uint32_t host_call, double us)
{
    model->host_us += us;
    if (us > model->host_cost.us)
        model->host_cost = (TimeCost){cause, .host_call = host_call, .us = us};
}

// For what does not queue work. An event that is recorded next comes after it.
static void host_waits(Model *model, Cause cause, uint32_t host_call, double us)
{
    host_spends(model, cause, host_call, us);
    *model->now_us = later(*model->now_us, model->host_us);
}

static void host_allocates(Model *model, const Segment *segment, uint32_t host_call)
{
    const Rates *rates = &model->card.rates;
    host_waits(model, CAUSE_ALLOCATIONS, host_call,
               segment->host_reaches                            ? rates->locked_allocation_us
               : segment->region.bytes > SMALL_ALLOCATION_BYTES ? rates->large_allocation_us
                                                                : rates->small_allocation_us);
}

static void host(Observer *self, const HostEvent *event)
{
    Model *model = (Model *)self;
    const Rates *rates = &model->card.rates;
    model->kept += event->deed == HOST_ALLOCATES || event->deed == HOST_MAKES_STREAM;
    model->unwaited_us = event->deed == HOST_HAS_WAITED ? model->host_us : -1;
    model->unwaited_cost = model->host_cost;
    switch (event->deed) {
    case HOST_QUEUES:
        host_spends(model, event->bytes > SMALL_FILL_BYTES ? CAUSE_HOST_COPIES : CAUSE_LAUNCHES,
                    event->host_call,
                    rates->host_call_us +
                        (double)event->bytes / rates->host_gigabytes_per_s / 1000);
        model->pieces[event->serial % REMEMBERED] =
            (Piece){event->serial, .queued_us = model->host_us, .host_cost = model->host_cost};
        model->host_cost.us = 0;
        break;
    case HOST_HAS_WAITED:
        if (model->ended_us > model->host_us)
            model->host_cost.us = 0;
        model->host_us = later(model->host_us, model->ended_us);
        host_waits(model, CAUSE_HOST_WAITS, event->host_call, rates->host_wait_us);
        break;
    case HOST_ALLOCATES: host_allocates(model, event->segment, event->host_call); break;
    case HOST_MAKES_STREAM:
        model->made_streams++;
        host_waits(model, CAUSE_ALLOCATIONS, event->host_call, rates->stream_us);
        break;
    }
}

// ---- Work

static Listing *listing_for(Model *model, const Program *program)
{
    for (size_t i = 0; i < model->listings.count; i++)
        if (model->listings.at[i]->program == program)
            return model->listings.at[i];
    Listing *listing = listing_of(&model->pool, &model->card.rates, program);
    LIST_PUSH(&model->pool, &model->listings, listing);
    return listing;
}

static void work_begin(Observer *self, const WorkEvent *work)
{
    Model *model = (Model *)self;
    model->actor = work->actor;
    model->moved = (Moved){0};
    model->bus_bytes = model->pageable_bytes = model->filled_bytes = 0;
    if (!work->launch)
        return;
    model->run = (Run){&model->card, .caches = &model->caches, .launch = work->launch,
                       .listing = listing_for(model, work->launch->program),
                       .tenancies = model->run.tenancies};
    run_begin(&model->run);
}

// A copy reads and writes in turn, so L2 ends up with the last part of each side.
static void pass_through(Model *model, const TransferEvent *event)
{
    Caches *caches = &model->caches;
    Line *from = event->from ? caches_lines(caches, event->from) : NULL,
         *to = event->to ? caches_lines(caches, event->to) : NULL;
    for (size_t done = 0; done < event->bytes; done += LINE_BYTES) {
        if (from)
            caches_read(caches, &from[(event->from_offset + done) / LINE_BYTES], WHOLE_LINE, NULL,
                        &model->moved);
        if (to)
            caches_write(caches, &to[(event->to_offset + done) / LINE_BYTES], WHOLE_LINE, NULL,
                         &model->moved);
    }
}

static void transfer(Observer *self, const TransferEvent *event)
{
    Model *model = (Model *)self;
    if (model->actor == ACTOR_FREE) {
        model->freed_us = event->to->host_reaches ? model->card.rates.locked_allocation_us
                          : event->bytes > SMALL_ALLOCATION_BYTES
                              ? model->card.rates.large_allocation_us
                              : 0;
    }
    if (model->actor != ACTOR_COPY && model->actor != ACTOR_FILL)
        return;
    double bytes = (double)event->bytes;
    pass_through(model, event);
    if (!event->to)
        model->pageable_bytes += bytes;
    else if (event->to->host_reaches ||
             (event->from ? event->from->host_reaches : model->actor == ACTOR_COPY))
        model->bus_bytes += bytes;
    if (!event->from)
        model->filled_bytes += bytes;
}

// When all that the work follows had ended.
static double ready_at(const Model *model, const WorkEvent *work)
{
    double ready_us = model->started_us;
    for (size_t stream = 0; stream < model->stream_ended_us.count && stream < work->stream_count;
         stream++) {
        const Piece *last = &model->pieces[work->after[stream] % REMEMBERED];
        if (stream == work->stream)
            ready_us = later(ready_us, model->stream_ended_us.at[stream]);
        else if (last->serial == work->after[stream])
            ready_us = later(ready_us, last->ended_us);
    }
    return ready_us;
}

static void end_at(Model *model, const WorkEvent *work, double ended_us)
{
    model->pieces[work->serial % REMEMBERED] = (Piece){work->serial, .ended_us = ended_us};
    while (model->stream_ended_us.count <= work->stream)
        LIST_PUSH(&model->pool, &model->stream_ended_us, 0);
    model->stream_ended_us.at[work->stream] = ended_us;
}

// It takes no time on the card, but other streams may wait for it.
static void marker(Observer *self, const WorkEvent *work)
{
    end_at((Model *)self, work, ready_at((Model *)self, work));
}

static double start_of(Model *model, const WorkEvent *work)
{
    const Piece *piece = &model->pieces[work->serial % REMEMBERED];
    double ready_us = ready_at(model, work);
    TimeCost idle = piece->host_cost;
    idle.us = piece->queued_us - later(ready_us, model->ended_us);
    add_cost(model, idle);
    return later(ready_us, piece->queued_us);
}

static void add_span(Model *model, const WorkEvent *work, double start_us, double end_us)
{
    if (model->span_count == MOST_SPANS) {
        TimeSpan *last = &model->spans[MOST_SPANS - 1];
        last->end_us = later(last->end_us, end_us - model->started_us);
        last->times++;
        return;
    }
    TimeSpan *span = &model->spans[model->span_count++];
    *span = (TimeSpan){.times = 1, start_us - model->started_us, end_us - model->started_us};
    strcpy(span->name, work->actor == ACTOR_FILL ? "fill" : "copy");
    if (!work->launch)
        return;
    ptx_plain_name(work->launch->program->name, span->name, sizeof span->name);
    span->blocks = (uint32_t)volume_of(work->launch->grid);
    span->threads = (uint32_t)volume_of(work->launch->block);
}

static void work_end(Observer *self, const WorkEvent *work)
{
    Model *model = (Model *)self;
    const Rates *rates = &model->card.rates;
    if (work->actor == ACTOR_FREE)
        host_waits(model, CAUSE_ALLOCATIONS, work->host_call, model->freed_us);
    if (model->pageable_bytes > 0)
        host_waits(model, CAUSE_HOST_COPIES, work->host_call,
                   rates->host_read_us +
                       model->pageable_bytes / 1000 *
                           (1 / rates->host_gigabytes_per_s + 1 / rates->host_sum_gigabytes_per_s));
    if (work->actor == ACTOR_FREE || work->actor == ACTOR_HOST || model->pageable_bytes > 0) {
        marker(self, work);
        return;
    }
    LaunchTime time = {{model->bus_bytes > 0 ? CAUSE_HOST_COPIES : CAUSE_COPIES}};
    double fixed_us = rates->launch_us;
    if (work->launch) {
        time = run_end(&model->run, &model->dirty_bytes);
        pool_free(&model->run.pool);
    } else {
        const Moved *moved = &model->moved;
        time.cost.us = time.busy_us =
            later(memory_us(rates, (double)moved->from_memory * SECTOR_BYTES,
                            (double)moved->to_memory * SECTOR_BYTES, &model->dirty_bytes),
                  later(moved->to_memory * rates->l2_write_ns / 1000,
                        model->bus_bytes / rates->locked_gigabytes_per_s / 1000));
        if (model->filled_bytes > 0 && model->filled_bytes <= SMALL_FILL_BYTES)
            fixed_us = rates->small_fill_us;
    }
    double start_us = start_of(model, work) + fixed_us;
    model->card_free_us = later(model->card_free_us, start_us) + time.busy_us;
    double ended_us = later(start_us + time.cost.us, model->card_free_us);
    end_at(model, work, ended_us);
    model->ended_us = later(model->ended_us, ended_us);
    *model->now_us = later(*model->now_us, model->ended_us);
    add_span(model, work, start_us - fixed_us, ended_us);
    time.cost.host_call = work->host_call;
    add_cost(model, time.cost);
    add_cost(model, (TimeCost){CAUSE_LAUNCHES, .host_call = work->host_call, .us = fixed_us});
}

// ---- The observer

#define RUN (&((Model *)self)->run)

static void segment_end(Observer *self, Segment *segment)
{
    Model *model = (Model *)self;
    if (segment->region.is_shared)
        return;
    model->kept -= !segment->region.name[0] && segment->region.made_by;
    caches_forget(&model->caches, segment);
}

static void block_begin(Observer *self, uint32_t seat, uint64_t block)
{
    (void)block;
    run_block_begin(RUN, seat);
}

static void block_end(Observer *self, uint32_t seat)
{
    run_block_end(RUN, seat);
}

static void stretch(Observer *self, WarpId who, uint32_t from, uint32_t to, uint32_t lanes)
{
    run_stretch(RUN, who, from, to, lanes);
}

static void access(Observer *self, AccessEvent *event)
{
    run_access(RUN, event);
}

static void local_access(Observer *self, WarpId who, const Op *op, uint32_t lanes, uint64_t offset)
{
    run_local_access(RUN, who, op, lanes, offset);
}

static void match(Observer *self, WarpId who, const Op *op, unsigned different_values)
{
    run_match(RUN, who, op, different_values);
}

static void fence(Observer *self, WarpId who, const Op *op, uint32_t lanes)
{
    (void)lanes;
    run_fence(RUN, who, op);
}

static void barrier_arrive(Observer *self, WarpId who, const Op *op, unsigned number,
                           uint32_t lanes)
{
    (void)lanes;
    run_barrier_arrive(RUN, who, op, number);
}

static void barrier_open(Observer *self, const BarrierEvent *barrier)
{
    run_barrier_open(RUN, barrier);
}

static void destroy(Observer *self)
{
    Model *model = (Model *)self;
    for (size_t i = 0; i < MAX_ALLOCATIONS; i++)
        free(model->caches.lines[i]);
    pool_free(&model->pool);
    free(model);
}

Observer *model_create(const Card *card, double *now_us)
{
    Model *model = must_have(calloc(1, sizeof *model));
    model->observer = (Observer){.host = host,
                                 .work_begin = work_begin,
                                 .work_end = work_end,
                                 .marker = marker,
                                 .transfer = transfer,
                                 .segment_end = segment_end,
                                 .block_begin = block_begin,
                                 .block_end = block_end,
                                 .stretch = stretch,
                                 .access = access,
                                 .local_access = local_access,
                                 .match = match,
                                 .fence = fence,
                                 .barrier_arrive = barrier_arrive,
                                 .barrier_open = barrier_open,
                                 .destroy = destroy};
    model->card = *card;
    model->now_us = now_us;
    model->caches.l2_sectors = (uint32_t)(card->rates.l2_kept_megabytes * (1 << 20) / SECTOR_BYTES);
    model->caches.dirty_sectors =
        (uint32_t)(card->rates.l2_dirty_megabytes * (1 << 20) / SECTOR_BYTES);
    model_start(&model->observer);
    return &model->observer;
}

void model_start(Observer *self)
{
    Model *model = (Model *)self;
    const Rates *rates = &model->card.rates;
    // Every call starts from the same number, so that rounding is the same too.
    model->started_us = model->ended_us = model->card_free_us = *model->now_us =
        rates->head_start_us;
    model->host_us = model->host_cost.us = 0;
    model->unwaited_us = -1;
    model->kept = model->span_count = model->made_streams = 0;
    model->caches.read_sectors = 0;
    model->costs.count = model->stream_ended_us.count = 0;
    model->dirty_bytes = 0;
    memset(model->pieces, 0, sizeof model->pieces);
    caches_empty(&model->caches);
}

static int by_falling_time(const void *a, const void *b)
{
    double x = ((const TimeCost *)a)->us, y = ((const TimeCost *)b)->us;
    return (x < y) - (x > y);
}

ModelledTime model_stop(Observer *self)
{
    Model *model = (Model *)self;
    if (model->unwaited_us >= 0) {
        model->host_us = model->unwaited_us;
        model->host_cost = model->unwaited_cost;
    }
    // Streams that run side by side end together. Only then can each be waited for and destroyed.
    const Rates *rates = &model->card.rates;
    double closed_us =
        model->ended_us + model->made_streams * (rates->host_wait_us + rates->stream_us);
    if (model->made_streams > 1 && closed_us > model->host_us) {
        model->host_us = closed_us;
        model->host_cost = (TimeCost){CAUSE_HOST_WAITS};
    }
    model->host_cost.us = model->host_us - model->ended_us;
    add_cost(model, model->host_cost);
    ModelledTime time = {later(model->ended_us, model->host_us) - model->started_us +
                             rates->timer_us,
                         model->caches.read_sectors * SECTOR_BYTES, model->kept > 0};
    if (model->costs.count)
        qsort(model->costs.at, model->costs.count, sizeof(TimeCost), by_falling_time);
    for (; time.cost_count < MOST_COSTS && time.cost_count < model->costs.count; time.cost_count++)
        time.costs[time.cost_count] = model->costs.at[time.cost_count];
    time.span_count = model->span_count;
    memcpy(time.spans, model->spans, sizeof time.spans);
    return time;
}
