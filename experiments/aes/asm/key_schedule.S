// The key schedules, unrolled. The last key length of words stays in registers.

#include "rounds.inc"

#define KEY a1
#define UNMIXED a2

#if KEYSIZE == 128
#define RECENT_WORDS A0, A1, A2, A3
#define LAST_WORD A3
#elif KEYSIZE == 192
#define RECENT_WORDS A0, A1, A2, A3, B0, B1
#define LAST_WORD B1
#else
#define RECENT_WORDS A0, A1, A2, A3, B0, B1, B2, B3
#define LAST_WORD B3
#endif

// Whether word .Lindex involves the S-box. Each other is the XOR of two earlier ones.
#define IS_ROTATED (.Lindex % AES_KEY_WORDS == 0)
#define IS_SUBSTITUTED (IS_ROTATED || (KEYSIZE == 256 && (.Lindex % AES_KEY_WORDS == 4)))

// Calls `action word, previous` for each word of the schedule, with its number in .Lindex. `word`
// is its register, which still holds the word one key length earlier.
.macro for_each_word action
    .set .Lindex, 0
    .rept AES_SCHEDULE_WORDS / AES_KEY_WORDS + 1
        for_each_register \action, LAST_WORD, RECENT_WORDS
    .endr
.endm

.macro for_each_register action, previous, word, rest:vararg
    .if .Lindex < AES_SCHEDULE_WORDS
        \action \word, \previous
        .set .Lindex, .Lindex + 1
        .ifnb \rest
            for_each_register \action, \word, \rest
        .endif
    .endif
.endm

// word ^= SubWord(previous, rotated by `rows` bytes)
.macro add_sub_word word, previous, rows
    .irp row, 0, 1, 2, 3
        add_sub_byte aes_sbox, \word, \row, \previous, ((\row + \rows) % 4)
    .endr
.endm

.macro expand_word word, previous
    .if .Lindex < AES_KEY_WORDS
        lw \word, (4 * .Lindex)(KEY)
    .elseif IS_ROTATED
        add_sub_word \word, \previous, 1
        xori \word, \word, .Lround_constant
        .set .Lround_constant, (.Lround_constant << 1) ^ ((.Lround_constant >> 7) * 0x11b)
    .elseif IS_SUBSTITUTED
        add_sub_word \word, \previous, 0
    .else
        xor \word, \word, \previous
    .endif
    sw \word, (4 * .Lindex)(SCHEDULE)
.endm

.macro expand_key
    .set .Lround_constant, 1
    for_each_word expand_word
.endm

// result = InvMixColumns(column). The S-box cancels the inverse S-box in the decryption table.
.macro inverse_mix_column result, column
    .irp row, 0, 1, 2, 3
        sub_byte aes_sbox, \column, \row
        slli TEMP, TEMP, 2
        add TEMP, TEMP, TABLE
        .if \row == 0
            lw \result, -2048(TEMP)
        .else
            xor_word \result, (1024 * \row - 2048), TEMP
        .endif
    .endr
.endm

// InvMixColumns is linear: where a word is the XOR of two earlier ones, so is its image. That fails
// for substituted words, and for those that depend on round key 0, which is not transformed.
.macro inverse_mix_word word, previous
    .if .Lindex >= 4 && .Lindex < 4 * AES_ROUNDS
        .if IS_SUBSTITUTED || (.Lindex - AES_KEY_WORDS < 4)
            lw UNMIXED, (4 * .Lindex)(SCHEDULE)
            inverse_mix_column \word, UNMIXED
        .else
            xor \word, \word, \previous
        .endif
        sw \word, (4 * .Lindex)(SCHEDULE)
    .endif
.endm

function aes_expand_key
    lui SBOX, %hi(aes_sbox)
    expand_key
    ret
end_function aes_expand_key

function aes_expand_decryption_key
    use_tables aes_decrypt_table, aes_sbox
    expand_key
    for_each_word inverse_mix_word
    ret
end_function aes_expand_decryption_key
