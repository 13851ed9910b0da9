// Reads machine code. NVIDIA does not document its encoding; the fields here are as nvdisasm shows
// them for sm_75 to sm_120. An opcode that is not known counts as a plain instruction.
#include "ptx/slices.h"

#include <string.h>

enum { INSTRUCTION_BYTES = 16, ALWAYS = 7 };

// `count` bits, of at most 56.
static uint64_t bits(Slice instruction, unsigned first, unsigned count)
{
    return slice_field(instruction, first / 8, 8) >> first % 8 & (((uint64_t)1 << count) - 1);
}

static MachineKind kind_of(uint64_t opcode)
{
    static const struct {
        uint16_t first, last;
        MachineKind kind;
    } OPCODES[] = {
        {0x002, 0x005, MACHINE_MOVE},          // MOV, P2R, R2P, CS2R
        {0x006, 0x006, MACHINE_VOTE},          // VOTE
        {0x007, 0x01F, MACHINE_INTEGER},       // IADD3, LOP3, ISETP, FSETP and others
        {0x020, 0x023, MACHINE_FLOAT},         // FADD, FMUL, FFMA
        {0x024, 0x024, MACHINE_MULTIPLY},      // IMAD
        {0x025, 0x027, MACHINE_WIDE_MULTIPLY}, // IMAD.WIDE, IMAD.HI
        {0x028, 0x02B, MACHINE_DOUBLE},        // DADD, DMUL, DFMA, DSETP
        {0x03C, 0x04F, MACHINE_INTEGER},       // VIMNMX and the like
        {0x086, 0x086, MACHINE_VOTE},          // VOTEU
        {0x100, 0x113, MACHINE_SPECIAL},       // MUFU, POPC, I2F and others
        {0x119, 0x119, MACHINE_FETCH},         // S2R
        {0x11D, 0x11D, MACHINE_BARRIER},       // BAR
        {0x141, 0x142, MACHINE_JOIN},          // BSYNC, BREAK
        {0x144, 0x144, MACHINE_CALL},          // CALL.REL
        {0x145, 0x145, MACHINE_JOIN},          // BSSY
        {0x147, 0x147, MACHINE_BRANCH},        // BRA
        {0x148, 0x148, MACHINE_JOIN},          // WARPSYNC
        {0x14D, 0x14D, MACHINE_EXIT},          // EXIT
        {0x150, 0x150, MACHINE_RETURN},        // RET
        {0x180, 0x181, MACHINE_LOAD},          // LD, LDG
        {0x182, 0x182, MACHINE_FETCH},         // LDC
        {0x183, 0x183, MACHINE_LOCAL_LOAD},    // LDL
        {0x184, 0x184, MACHINE_LOAD},          // LDS
        {0x185, 0x186, MACHINE_STORE},         // ST, STG
        {0x187, 0x187, MACHINE_LOCAL_STORE},   // STL
        {0x188, 0x188, MACHINE_STORE},         // STS
        {0x189, 0x189, MACHINE_SHUFFLE},       // SHFL
        {0x18A, 0x18E, MACHINE_ATOMIC},        // ATOM, ATOMS, RED
        {0x192, 0x192, MACHINE_FENCE},         // MEMBAR
        {0x1A1, 0x1A1, MACHINE_MATCH},         // MATCH
        {0x1A2, 0x1A3, MACHINE_ATOMIC},        // ATOM and ATOMG of floats
        {0x1A6, 0x1A6, MACHINE_ATOMIC},        // REDG of floats
        {0x1A8, 0x1A9, MACHINE_ATOMIC},        // ATOMG
        {0x1AE, 0x1AE, MACHINE_COPY},          // LDGSTS
        {0x1C3, 0x1C3, MACHINE_FETCH},         // S2UR
        {0x1C4, 0x1C4, MACHINE_REDUCE},        // REDUX
    };
    for (size_t i = 0; i < COUNT_OF(OPCODES); i++)
        if (opcode >= OPCODES[i].first && opcode <= OPCODES[i].last)
            return OPCODES[i].kind;
    return MACHINE_OTHER;
}

// In instructions, from the next one. sm_90 moved the lowest bits.
static int32_t distance_of(Slice instruction, int arch)
{
    uint64_t words = bits(instruction, 34, 32);
    return (int32_t)(uint32_t)(arch >= 90 ? words << 8 | bits(instruction, 16, 8) : words) / 4;
}

static MachineInstruction decode(Slice instruction, size_t at, size_t count, int arch)
{
    static const uint8_t BYTES[] = {1, 1, 2, 2, 4, 8, 16, 16};
    uint64_t board = bits(instruction, 110, 3);
    MachineInstruction result = {.kind = kind_of(bits(instruction, 0, 9)),
                                 .bytes = BYTES[bits(instruction, 73, 3)],
                                 .stall = (uint8_t)bits(instruction, 105, 4),
                                 .board = (uint8_t)(board < SCOREBOARDS ? board : SCOREBOARDS),
                                 .awaits = (uint8_t)bits(instruction, 116, SCOREBOARDS),
                                 .is_guarded = bits(instruction, 12, 4) != ALWAYS};
    if (result.kind >= MACHINE_BRANCH) // these can have a second predicate, or a uniform one
        result.is_guarded |= bits(instruction, 87, 4) != ALWAYS || bits(instruction, 91, 1);
    if (result.kind != MACHINE_BRANCH && result.kind != MACHINE_CALL)
        return result;
    result.target = (uint32_t)(at + 1) + (uint32_t)distance_of(instruction, arch);
    // BRA.DIV leads to code for a warp that has come apart where it should be whole.
    if (result.target >= count || (result.kind == MACHINE_BRANCH && bits(instruction, 32, 2) == 2))
        result.kind = MACHINE_JOIN;
    return result;
}

typedef struct {
    Pool *pool;
    Slice file, symbols, names;
    PtxModule *module;
} Cubin;

static Slice symbol_at(const Cubin *cubin, uint64_t index)
{
    return slice_part(cubin->symbols, index * sizeof(Elf64_Sym), sizeof(Elf64_Sym));
}

static MachineCode *code_of(const Cubin *cubin, Slice symbol)
{
    for (size_t i = 0; symbol.length && i < cubin->module->functions.count; i++) {
        PtxFunction *function = cubin->module->functions.at[i];
        Slice name = slice_part(cubin->names, ELF_FIELD(symbol, Elf64_Sym, st_name),
                                strlen(function->name) + 1);
        if (function->is_kernel && name.length && memcmp(name.at, function->name, name.length) == 0)
            return &function->machine;
    }
    return NULL;
}

// .nv.info is a list of attributes. The two that matter each hold a symbol and a number.
static void read_attributes(const Cubin *cubin)
{
    enum { HAS_LENGTH = 4, FRAME_BYTES = 0x11, REGISTERS = 0x2F, HEADER_BYTES = 4 };
    Slice info, body;
    elf_find_section(cubin->file, ".nv.info", &info);
    while (info.length >= HEADER_BYTES) {
        unsigned attribute = info.at[1];
        if (!slice_take(&info, HEADER_BYTES, info.at[0] == HAS_LENGTH ? slice_field(info, 2, 2) : 0,
                        &body))
            return;
        MachineCode *code = body.length == 8 && (attribute == REGISTERS || attribute == FRAME_BYTES)
                                ? code_of(cubin, symbol_at(cubin, slice_field(body, 0, 4)))
                                : NULL;
        if (code && attribute == FRAME_BYTES)
            code->local_bytes = (unsigned)slice_field(body, 4, 3);
        else if (code)
            code->registers = (unsigned)slice_field(body, 4, 1);
    }
}

// ---- The line of PTX for each instruction, from a DWARF line table

static uint64_t take_number(Slice *program, size_t bytes)
{
    Slice number = {0};
    if (!slice_take(program, 0, bytes, &number))
        program->length = 0;
    return slice_field(number, 0, bytes < 8 ? bytes : 8);
}

static uint64_t take_leb128(Slice *program, bool is_signed)
{
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; (byte & 0x80) && shift < 56; shift += 7)
        value |= ((byte = take_number(program, 1)) & 0x7F) << shift;
    return is_signed && (byte & 0x40) ? value | ~(uint64_t)0 << shift : value;
}

// A sequence of rows starts at an address that a relocation ties to its kernel.
static MachineCode *start_sequence(const Cubin *cubin, uint64_t offset)
{
    Slice entries, entry;
    size_t bytes = sizeof(Elf64_Rela);
    if (!elf_find_section(cubin->file, ".rela.nv_debug_line_sass", &entries)) {
        elf_find_section(cubin->file, ".rel.nv_debug_line_sass", &entries);
        bytes = sizeof(Elf64_Rel);
    }
    while (slice_take(&entries, 0, bytes, &entry)) {
        if (ELF_FIELD(entry, Elf64_Rel, r_offset) != offset)
            continue;
        Slice symbol = symbol_at(cubin, ELF64_R_SYM(ELF_FIELD(entry, Elf64_Rel, r_info)));
        MachineCode *code = code_of(cubin, symbol);
        if (!code || code->instructions.count)
            return NULL;
        Slice text = elf_section(cubin->file, ELF_FIELD(symbol, Elf64_Sym, st_shndx));
        size_t count = text.length / INSTRUCTION_BYTES;
        for (size_t at = 0; slice_take(&text, 0, INSTRUCTION_BYTES, &entry); at++)
            LIST_PUSH(cubin->pool, &code->instructions,
                      decode(entry, at, count, cubin->module->arch));
        return code;
    }
    return NULL;
}

static void read_unit(const Cubin *cubin, Slice table, Slice unit)
{
    enum { HEADER_LENGTH_AT = 2, HEADER_AT = 6, LINE_BASE_AT = 8, RANGE_AT, BASE_AT };
    enum { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_ADDRESS = 2, CONSTANT_PC = 8, FIXED_PC };
    uint64_t range = slice_field(unit, RANGE_AT, 1), base = slice_field(unit, BASE_AT, 1);
    uint64_t address = 0, line = 1;
    Slice program = unit;
    take_number(&program, HEADER_AT + slice_field(unit, HEADER_LENGTH_AT, 4));
    MachineCode *code = NULL;
    size_t done = 0; // instructions, up to the row before
    while (program.length && range) {
        uint64_t opcode = take_number(&program, 1);
        if (opcode >= base) {
            address += (opcode - base) / range;
            line += (uint64_t)(int8_t)slice_field(unit, LINE_BASE_AT, 1) + (opcode - base) % range;
        } else if (opcode == EXTENDED) {
            uint64_t length = take_leb128(&program, false);
            if (slice_field(program, 0, 1) == SET_ADDRESS) {
                code = start_sequence(cubin, (uint64_t)(program.at + 1 - table.at));
                address = done = 0;
                line = 1;
            }
            take_number(&program, length);
        } else if (opcode == ADVANCE_PC || opcode == FIXED_PC) {
            address += opcode == FIXED_PC ? take_number(&program, 2) : take_leb128(&program, false);
        } else if (opcode == ADVANCE_LINE) {
            line += take_leb128(&program, true);
        } else if (opcode == CONSTANT_PC) {
            address += (UINT8_MAX - base) / range;
        } else {
            for (uint64_t left = slice_field(unit, BASE_AT + opcode, 1); left > 0; left--)
                take_leb128(&program, false);
        }
        if (!code || (opcode < base && opcode != COPY) ||
            address / INSTRUCTION_BYTES >= code->instructions.count)
            continue;
        MachineInstruction *all = code->instructions.at;
        for (; done < address / INSTRUCTION_BYTES; done++)
            all[done + 1].ptx_line = all[done].ptx_line;
        all[done].ptx_line = (uint32_t)line;
    }
}

void machine_code_read(Pool *pool, Slice file, PtxModule *module)
{
    Cubin cubin = {pool, file, .module = module};
    Slice table, unit;
    elf_find_section(file, ".symtab", &cubin.symbols);
    elf_find_section(file, ".strtab", &cubin.names);
    read_attributes(&cubin);
    elf_find_section(file, ".nv_debug_line_sass", &table);
    for (Slice rest = table; slice_take(&rest, 4, slice_field(rest, 0, 4), &unit);)
        read_unit(&cubin, table, unit);
}
