// The parser's hash table: open addressing, at most half full, and nothing is ever removed.
#include "ptx/parser.h"

#include <string.h>

enum { FIRST_ROOM = 64 };

typedef struct TableEntry {
    Span key;
    size_t value;
} TableEntry;

// FNV-1a.
static size_t hash(Span key)
{
    uint32_t value = 2166136261u;
    for (size_t i = 0; i < key.length; i++)
        value = (value ^ (unsigned char)key.at[i]) * 16777619u;
    return value ^ value >> 16;
}

// The key's entry, or the empty one where it belongs.
static TableEntry *entry_for(const Table *table, Span key)
{
    for (size_t i = hash(key);; i++) {
        TableEntry *entry = &table->entries[i & (table->room - 1)];
        if (!entry->key.at ||
            (entry->key.length == key.length && memcmp(entry->key.at, key.at, key.length) == 0))
            return entry;
    }
}

static void grow(Pool *pool, Table *table)
{
    Table old = *table;
    table->room = old.room ? 2 * old.room : FIRST_ROOM;
    table->entries = pool_alloc(pool, table->room * sizeof *table->entries);
    for (size_t i = 0; i < old.room; i++)
        if (old.entries[i].key.at)
            *entry_for(table, old.entries[i].key) = old.entries[i];
}

size_t table_get(const Table *table, Span key)
{
    return table->room ? entry_for(table, key)->value : 0;
}

void table_set(Pool *pool, Table *table, Span key, size_t value)
{
    if (2 * table->count >= table->room)
        grow(pool, table);
    TableEntry *entry = entry_for(table, key);
    table->count += !entry->key.at;
    *entry = (TableEntry){key, value};
}
