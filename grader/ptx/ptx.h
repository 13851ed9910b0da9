// A PTX module as parsed, with every name resolved. It says what is written, not what it means:
// any opcode is accepted, so that whoever uses the module can refuse an instruction by name.
#ifndef WARPLAB_PTX_H
#define WARPLAB_PTX_H

#include "base/files.h"
#include "ptx/machine.h"

#include <stdint.h>

// Where a source file comes from, judged by its path. One bit each, so that they can be combined.
typedef enum {
    PTX_FROM_SUBMISSION = 1 << 0, // the .cu file in the compiler driver's folder, PTX_SOURCE_FOLDER
    PTX_FROM_GROUPS = 1 << 1,     // the cooperative groups headers
    PTX_FROM_GROUPS_SYNC = 1 << 2, // their details/sync.h, which has both bits
    PTX_FROM_LIBCUDACXX = 1 << 3,  // <cuda/atomic> and the rest of libcu++
    PTX_FROM_CUB_OR_THRUST = 1 << 4,
    PTX_FROM_OTHER_SOLUTION = 1 << 5, // any other .cu file
} PtxOrigin;

#define PTX_SOURCE_FOLDER "warplab-source"

// What the .loc directives say of an instruction, its inlined_at chain followed outwards.
typedef struct {
    const char *file; // that `line` is in, for a whole program; NULL for a lab's one file
    int line;         // the innermost nonzero line in the submission, or 0
    unsigned origins; // of the files from the innermost out to the first frame in the submission,
                      // that one included; the last two origins count from anywhere in the chain
} PtxPlace;

typedef enum { PTX_GLOBAL, PTX_CONST, PTX_SHARED, PTX_LOCAL, PTX_PARAM } PtxSpace;

typedef struct PtxVariable PtxVariable;
typedef struct PtxFunction PtxFunction;

// Eight bytes of an initial value that hold an address: of a variable plus `addend`, or a function.
typedef struct {
    size_t offset;
    const PtxVariable *variable;
    const PtxFunction *function;
    int64_t addend;
} PtxRelocation;

struct PtxVariable {
    const char *name;
    size_t index; // in PtxModule.variables
    PtxSpace space;
    size_t bytes, alignment;      // bytes is 0 for an array of no size: dynamic shared memory
    const unsigned char *initial; // `initial_bytes` of it; the rest is zero
    size_t initial_bytes;
    LIST(PtxRelocation) relocations;
};

typedef LIST(const PtxVariable *) PtxVariables;

typedef enum {
    PTX_REGISTER, // `index`; `negated` for !%p
    PTX_INTEGER,  // `bits`, in two's complement; WARP_SZ is 32
    PTX_FLOAT32,  // `bits`, from 0f3F800000
    PTX_FLOAT64,  // `bits`, from 0d3FF0000000000000 or 1.5
    PTX_SPECIAL,  // `name`: any %name that is not declared, as "%tid.x"
    PTX_VARIABLE, // `variable`, and `bits` for the 4 of name+4
    PTX_FUNCTION, // `function`
    PTX_LABEL,    // `index`: the instruction that it stands before, which may be the count
    PTX_ADDRESS,  // [base+offset]: items[0] is a register, variable or integer; `bits` the offset
    PTX_VECTOR,   // {a, b}: `items`
    PTX_PAIR,     // a|b: `items`
    PTX_LIST,     // (a, b) in a call: `items`
    PTX_SINK,     // _
    PTX_OTHER,    // `name`: a call prototype, a table of branch targets, a texture's [a, {b}]
} PtxOperandKind;

typedef struct PtxOperand {
    PtxOperandKind kind;
    bool negated;
    size_t index;
    uint64_t bits;
    const char *name;
    const PtxVariable *variable;
    const PtxFunction *function;
    LIST(struct PtxOperand) items;
} PtxOperand;

typedef struct {
    const char *opcode; // whole: "ld.global.nc.v4.f32", "ld.shared::cta.u32"
    bool guarded;
    PtxOperand guard; // a register
    LIST(PtxOperand) operands;
    PtxPlace place;
    uint32_t ptx_line; // in the text of the PTX
} PtxInstruction;

struct PtxFunction {
    const char *name;
    size_t index; // in PtxModule.functions
    bool is_kernel, has_body;
    MachineCode machine;
    unsigned max_threads;          // the product of .maxntid or .reqntid, or 0
    PtxVariables params, results;  // in the PTX_PARAM space
    PtxVariables variables;        // declared in the body, at any depth, call parameters included
    LIST(unsigned char) registers; // the width of each in bits; 1 for a predicate
    LIST(PtxInstruction) instructions;
};

typedef struct {
    int arch;                      // 75 for sm_75
    bool is_debug;                 // it was compiled with -G
    LIST(PtxFunction *) functions; // a declaration and its definition are one function
    LIST(PtxVariable *) variables; // all of them, those of functions too
} PtxModule;

// `text` ends with a NUL. An error names the line of the PTX. No text can crash the parser.
Error ptx_parse(Pool *pool, const char *text, PtxModule *module);
// For a whole program: every file counts as the submission, but for the system's headers and those
// under the folder `toolkit`.
Error ptx_parse_program(Pool *pool, const char *text, const char *toolkit, PtxModule *module);

// NULL if there is none.
const PtxFunction *ptx_find_function(const PtxModule *module, const char *name);

// The bits of a numeric constant, converted to a float of `bytes` bytes.
uint64_t ptx_float_bits(PtxOperand constant, size_t bytes);

// Whether the opcode's first part is `name`. "red" is also a later part of others, as in bar.red.
bool ptx_opcode_is(const char *opcode, const char *name);
// Whether one of the opcode's dot-separated parts is `part`, or `part` followed by "::".
bool ptx_opcode_has(const char *opcode, const char *part);

// For each function of the module, whether anything takes its address.
bool *ptx_taken_addresses(Pool *pool, const PtxModule *module);

// Finds the uncompressed PTX in a fat binary. The text is copied into the pool.
Error ptx_extract(Pool *pool, const void *bytes, size_t length, const char **text);
// Reads the PTX of a shared object that nvcc made from one file. Only the section that nvcc fills
// is looked at, and it must hold one PTX, so host data cannot pass for the device's code.
Error ptx_read_library(Pool *pool, const char *path, PtxModule *module);

#endif
