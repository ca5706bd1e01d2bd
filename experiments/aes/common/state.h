// The AES state as four words, one a column, with row 0 in the lowest byte.
//
// The modes work on this type. An implementation in C plugs into them with a folder on the include
// path, whose cipher.h defines:
//
//     AES_INLINE aes_state encrypt(const aes_schedule *schedule, aes_state state);
//     AES_INLINE aes_state decrypt(const aes_schedule *schedule, aes_state state);

#ifndef AES_STATE_H
#define AES_STATE_H

#include <string.h>

#include "../aes.h"

// Hints that change the speed and never the result. Other compilers do without them.
#if defined(__GNUC__)
#define AES_INLINE static inline __attribute__((always_inline))
#define AES_UNROLL _Pragma("GCC unroll 64")
#define AES_WORD_ALIGNED(pointer) __builtin_assume_aligned(pointer, 4)
#else
#define AES_INLINE static inline
#define AES_UNROLL
#define AES_WORD_ALIGNED(pointer) (pointer)
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "load_word and store_word need a little-endian processor"
#endif

typedef struct {
    uint32_t column[4];
} aes_state;

// Casting bytes to uint32_t would break C's aliasing rules. This memcpy compiles to one lw.
AES_INLINE uint32_t load_word(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, AES_WORD_ALIGNED(bytes), sizeof word);
    return word;
}

AES_INLINE void store_word(uint8_t *bytes, uint32_t word) {
    memcpy(AES_WORD_ALIGNED(bytes), &word, sizeof word);
}

AES_INLINE aes_state load_state(const uint8_t *block) {
    return (aes_state){
        {load_word(block), load_word(block + 4), load_word(block + 8), load_word(block + 12)}};
}

AES_INLINE void store_state(uint8_t *block, aes_state state) {
    store_word(block, state.column[0]);
    store_word(block + 4, state.column[1]);
    store_word(block + 8, state.column[2]);
    store_word(block + 12, state.column[3]);
}

AES_INLINE aes_state xor_states(aes_state a, aes_state b) {
    return (aes_state){{a.column[0] ^ b.column[0], a.column[1] ^ b.column[1],
                        a.column[2] ^ b.column[2], a.column[3] ^ b.column[3]}};
}

AES_INLINE aes_state round_key(const aes_schedule *schedule, int round) {
    const uint32_t *words = &schedule->words[4 * round];
    return (aes_state){{words[0], words[1], words[2], words[3]}};
}

AES_INLINE uint32_t byte_in_row(uint32_t column, int row) {
    return (column >> (8 * row)) & 0xff;
}

// ShiftRows moves row r by r columns to the left, and its inverse to the right.
typedef enum { SHIFT_LEFT = 1, SHIFT_RIGHT = 3 } aes_shift;

// The column whose byte in `row` is shifted into column `index`.
AES_INLINE uint32_t shifted_column(const aes_state *state, int index, int row, aes_shift shift) {
    return state->column[(index + row * shift) % 4];
}

#endif
