// SHA-256 as FIPS 180-4 defines it, written out because `grade` may link no library.
#include "base/digest.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK_BYTES = 64, ROUNDS = 64, STATE_WORDS = 8 };

typedef struct {
    uint32_t state[STATE_WORDS], round_constants[ROUNDS];
} Hasher;

static uint32_t fraction_bits(double root)
{
    return (uint32_t)((root - floor(root)) * 0x1p32);
}

// The standard's constants are the fractions of the square and cube roots of the first primes.
static void start(Hasher *hasher)
{
    for (int candidate = 2, found = 0; found < ROUNDS; candidate++) {
        int divisor = 2;
        while (candidate % divisor)
            divisor++;
        if (divisor < candidate)
            continue;
        if (found < STATE_WORDS)
            hasher->state[found] = fraction_bits(sqrt(candidate));
        hasher->round_constants[found++] = fraction_bits(cbrt(candidate));
    }
}

static uint32_t rotate(uint32_t word, int by)
{
    return word >> by | word << (32 - by);
}

static void absorb(Hasher *hasher, const unsigned char *block)
{
    uint32_t w[ROUNDS], v[STATE_WORDS];
    for (int i = 0; i < 16; i++, block += 4)
        w[i] = (uint32_t)block[0] << 24 | (uint32_t)(block[1] << 16 | block[2] << 8 | block[3]);
    for (int i = 16; i < ROUNDS; i++)
        w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) +
               w[i - 7] + (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
    memcpy(v, hasher->state, sizeof v);
    for (int i = 0; i < ROUNDS; i++) {
        uint32_t choice = (v[4] & v[5]) ^ (~v[4] & v[6]);
        uint32_t majority = (v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]);
        uint32_t first = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) + choice +
                         hasher->round_constants[i] + w[i];
        uint32_t second = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) + majority;
        memmove(v + 1, v, sizeof v - sizeof *v);
        v[4] += first;
        v[0] = first + second;
    }
    for (int i = 0; i < STATE_WORDS; i++)
        hasher->state[i] += v[i];
}

char *digest_of(Pool *pool, const void *data, size_t length)
{
    Hasher hasher;
    start(&hasher);
    const unsigned char *bytes = data;
    size_t rest = length % BLOCK_BYTES, whole = length - rest;
    for (size_t at = 0; at < whole; at += BLOCK_BYTES)
        absorb(&hasher, bytes + at);

    unsigned char tail[2 * BLOCK_BYTES] = {0};
    size_t tail_bytes = rest + 9 <= BLOCK_BYTES ? BLOCK_BYTES : sizeof tail;
    memcpy(tail, bytes + whole, rest);
    tail[rest] = 0x80;
    for (size_t i = 0; i < 8; i++)
        tail[tail_bytes - 1 - i] = (unsigned char)((uint64_t)length * 8 >> 8 * i);
    for (size_t at = 0; at < tail_bytes; at += BLOCK_BYTES)
        absorb(&hasher, tail + at);

    char *hex = pool_alloc(pool, 8 * STATE_WORDS + 1);
    for (size_t i = 0; i < STATE_WORDS; i++)
        snprintf(hex + 8 * i, 9, "%08x", hasher.state[i]);
    return hex;
}
