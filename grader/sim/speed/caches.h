// Which sectors L1 and L2 hold, by how much has come into each since they were last used.
//
// The simulator runs a few warps at a time, and a card thousands. So between two uses by one warp,
// every warp beside it is taken to have fetched as much as that warp did.
#ifndef WARPLAB_SIM_SPEED_CACHES_H
#define WARPLAB_SIM_SPEED_CACHES_H

#include "sim/execute/observer.h"

enum { SECTOR_BYTES = 32, LINE_SECTORS = 4, LINE_BYTES = LINE_SECTORS * SECTOR_BYTES };

typedef struct {
    uint32_t reader;   // the tenancy and the warp that last brought it into L1, or wrote it
    uint32_t l1_stamp; // what that warp had fetched by then
    uint32_t l2_stamp; // and the card
    uint32_t arrival;  // from memory, by the clock of the warp that asked and `Caches.cycles`
    uint8_t in_l1, in_l2, dirty; // a bit for each sector
} Line;

typedef struct {
    Line *lines[MAX_ALLOCATIONS]; // by segment, once it is used
    uint32_t l2_sectors, fetched;
    uint32_t dirty_sectors, dirtied, emptied_at; // see is_kept
    uint32_t launched_at;                        // `fetched`, when the launch began
    uint32_t cycles;       // of the launches before this one. It may wrap around.
    uint64_t read_sectors; // from memory
} Caches;

typedef struct {
    uint32_t name;      // a block's tenancy of L1, times MAX_BLOCK_WARPS, plus the warp
    uint32_t fetched;   // the sectors of each line, since a whole one takes room
    uint32_t waited_at; // `fetched`, when it last waited. Its loads since then went together.
    uint32_t l1_share, l2_share;
    uint32_t from_memory;
} Reader;

// What an access comes to, in sectors.
typedef struct {
    unsigned from_l2, from_memory, to_memory;
} Moved;

static inline size_t segment_number(const Segment *segment)
{
    return (segment->address - GLOBAL_WINDOW) >> GLOBAL_RANGE_BITS;
}

Line *caches_lines(Caches *caches, const Segment *segment);
void caches_forget(Caches *caches, const Segment *segment);
void caches_empty(Caches *caches);

// `reader` is NULL for work that passes L1 by. These add to `moved`.
void caches_read(Caches *caches, Line *line, unsigned sectors, Reader *reader, Moved *moved);
void caches_write(Caches *caches, Line *line, unsigned sectors, const Reader *writer, Moved *moved);

#endif
