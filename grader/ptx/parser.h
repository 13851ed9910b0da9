// What the files of the PTX parser share. Nothing outside this folder includes it.
#ifndef WARPLAB_PTX_PARSER_H
#define WARPLAB_PTX_PARSER_H

#include "ptx/lexer.h"

// A hash table from bytes to an index. Starts as {0}.
typedef struct {
    struct TableEntry *entries;
    size_t count, room;
} Table;

// What a name stands for, until its scope closes.
typedef struct {
    Span name;
    PtxOperand meaning;
    size_t range;  // the 43 of %r<43>, or 0 for a single name
    size_t hidden; // 1 + the index of the binding that this one hides, or 0
} Binding;

// A use of a label, which may be defined further down.
typedef struct {
    Span name;
    PtxOperand *operand;
} LabelUse;

// One .loc directive.
typedef struct {
    size_t file;
    int line;
    size_t caller; // the number of the frame that it is inlined at, or 0
} Frame;

typedef struct {
    Lexer lexer;
    Pool *pool;   // the module's
    Pool scratch; // for everything below
    PtxModule *module;
    PtxFunction *function; // whose body is being read
    size_t register_total;

    Table names, ranges; // to 1 + the index of the innermost binding
    LIST(Binding) bindings;
    size_t binding_slots; // the most that `bindings` has held
    LIST(LabelUse) label_uses;
    struct {
        size_t bindings, label_uses; // their counts when the scope opened
    } scopes[PTX_MAX_DEPTH];
    int depth; // 0 is the module's scope

    const char *toolkit; // see ptx_parse_program; NULL for a lab's file
    Table files;         // to 1 + their index in `file_places`
    LIST(PtxPlace) file_places;
    Table positions;    // to the number of the latest frame there
    LIST(Frame) frames; // numbered from 1
    size_t frames_before_function;
} Parser;

// ---- table.c

// 0 if the key is absent.
size_t table_get(const Table *table, Span key);
// The key's bytes must last as long as the table.
void table_set(Pool *pool, Table *table, Span key, size_t value);

// ---- scopes.c

void scope_open(Parser *parser);
// Resolves the uses of the scope's labels.
void scope_close(Parser *parser);
void scope_bind(Parser *parser, Span name, size_t range, PtxOperand meaning);
bool scope_find(const Parser *parser, Span name, PtxOperand *meaning);

// ---- variables.c

bool ptx_at_variable(const Parser *parser);
PtxVariable *ptx_read_parameter(Parser *parser);
void ptx_read_variables(Parser *parser);
// After ".reg".
void ptx_read_registers(Parser *parser);

// ---- initialisers.c

// After "=".
void ptx_read_initialiser(Parser *parser, PtxVariable *variable, size_t value_bytes, bool is_float);

// ---- instructions.c

// An instruction or a label.
void ptx_read_statement(Parser *parser);

// ---- places.c

// After ".loc" and ".file".
void places_read_loc(Parser *parser);
void places_read_file(Parser *parser);
// The files are named last, so an instruction holds this stand-in until places_resolve.
PtxPlace places_current(const Parser *parser);
void places_resolve(Parser *parser);

#endif
