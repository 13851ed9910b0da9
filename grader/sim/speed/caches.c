// See caches.h.
#include "sim/speed/caches.h"

#include <stdlib.h>

static const uint8_t COUNT[] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};

Line *caches_lines(Caches *caches, const Segment *segment)
{
    Line **lines = &caches->lines[segment_number(segment)];
    if (!*lines)
        *lines = must_have(calloc(segment->region.bytes / LINE_BYTES + 1, sizeof(Line)));
    return *lines;
}

void caches_forget(Caches *caches, const Segment *segment)
{
    free(caches->lines[segment_number(segment)]);
    caches->lines[segment_number(segment)] = NULL;
}

void caches_empty(Caches *caches)
{
    caches->emptied_at = caches->fetched += caches->l2_sectors + 1;
    caches->dirtied = 0;
}

static void bring_into_l2(Caches *caches, Line *line, unsigned sectors)
{
    caches->fetched += COUNT[sectors & ~line->in_l2];
    line->in_l2 |= (uint8_t)sectors;
    line->l2_stamp = caches->fetched;
}

// L2 drops clean lines first. So while little has been written, all of that stays.
static bool is_kept(const Caches *caches, const Line *line)
{
    return line->dirty && caches->dirtied <= caches->dirty_sectors &&
           caches->fetched - line->l2_stamp <= caches->fetched - caches->emptied_at;
}

static void age(const Caches *caches, Line *line)
{
    if (caches->fetched - line->l2_stamp > caches->l2_sectors && !is_kept(caches, line))
        line->in_l2 = line->dirty = 0;
}

// What an earlier launch left is lost to all the warps' reads, which on a card go in step.
static bool is_pushed_out(const Caches *caches, const Line *line, const Reader *reader)
{
    uint32_t age = caches->launched_at - line->l2_stamp;
    return line->in_l2 && age > 0 && age <= caches->l2_sectors &&
           (uint64_t)reader->from_memory * caches->l2_sectors >
               (uint64_t)reader->l2_share * (caches->l2_sectors - age);
}

void caches_read(Caches *caches, Line *line, unsigned sectors, Reader *reader, Moved *moved)
{
    age(caches, line);
    if (reader) {
        uint32_t since = line->reader == reader->name && line->l1_stamp <= reader->waited_at
                             ? reader->fetched - line->l1_stamp
                             : 0;
        if ((line->reader ^ reader->name) >= MAX_BLOCK_WARPS || since > reader->l1_share)
            line->in_l1 = 0;
        if ((since > reader->l2_share || is_pushed_out(caches, line, reader)) &&
            !is_kept(caches, line))
            line->in_l2 = line->dirty = 0;
        reader->fetched += line->in_l1 ? 0 : LINE_SECTORS;
        sectors &= ~line->in_l1;
        line->in_l1 |= (uint8_t)sectors;
        line->reader = reader->name;
        line->l1_stamp = reader->fetched;
    }
    // Memory delivers sectors in pairs.
    unsigned missing = sectors & ~line->in_l2;
    missing = (missing | (missing & 5) << 1 | (missing & 10) >> 1) & ~line->in_l2;
    moved->from_l2 += COUNT[sectors];
    moved->from_memory += COUNT[missing];
    if (reader)
        reader->from_memory += COUNT[missing];
    caches->read_sectors += COUNT[missing];
    bring_into_l2(caches, line, missing);
}

void caches_write(Caches *caches, Line *line, unsigned sectors, const Reader *writer, Moved *moved)
{
    age(caches, line);
    if (!writer || (line->reader ^ writer->name) >= MAX_BLOCK_WARPS)
        line->in_l1 = 0;
    if (writer && line->reader != writer->name) {
        line->reader = writer->name;
        line->l1_stamp = writer->fetched;
    }
    moved->to_memory += COUNT[sectors & ~line->dirty];
    caches->dirtied += COUNT[sectors & ~line->dirty];
    line->dirty |= (uint8_t)sectors;
    bring_into_l2(caches, line, sectors);
}
