/* The instructions of xascon, xaes and xaddr, which no assembler knows, for C and for .S files.
 * docs/extensions.md has their encodings. Include it where the core has one of them. */
#pragma once
#if !defined(PROACT_HAS_XASCON) && !defined(PROACT_HAS_XAES) && !defined(PROACT_HAS_XADDR)
#error "the core has none of the extensions xascon, xaes and xaddr"
#endif

/* clang-format off */
#ifdef __ASSEMBLER__

#ifdef PROACT_HAS_XASCON
.macro ascon.sigma.lo rd, low, high, word
    .insn r CUSTOM_1, 7, \word, \rd, \low, \high
.endm
.macro ascon.sigma.hi rd, low, high, word
    .insn r CUSTOM_1, 7, 32 + \word, \rd, \low, \high
.endm
#endif

#ifdef PROACT_HAS_XAES
/* These two change byte `to` of rd, and keep its others. */
.macro sbox rd, rs1, to, from, inverse=0
    .insn r CUSTOM_0, 0, 16 * \inverse + 4 * (\to) + (\from), \rd, \rs1, \rd
.endm
.macro mixcol rd, rs1, to, inverse=0
    .insn r CUSTOM_0, 1, 16 * \inverse + 4 * (\to), \rd, \rs1, \rd
.endm
.macro sbox4 rd, rs1, rotation=0, inverse=0
    .insn r CUSTOM_0, 2, 16 * \inverse + (\rotation), \rd, \rs1, x0
.endm
.macro mixcol4 rd, rs1, inverse=0
    .insn r CUSTOM_0, 3, 16 * \inverse, \rd, \rs1, x0
.endm
.macro sbox4s rd, rs1, rs2
    .insn r CUSTOM_0, 4, 0, \rd, \rs1, \rs2
.endm
.macro isbox4s rd, rs1, rs2
    .insn r CUSTOM_0, 4, 16, \rd, \rs1, \rs2
.endm
.macro sbox4r rd, rs1, rs2
    .insn r CUSTOM_0, 5, 0, \rd, \rs1, \rs2
.endm
.macro mixcol4s rd, rs1, rs2
    .insn r CUSTOM_0, 6, 0, \rd, \rs1, \rs2
.endm
.macro imixcol4s rd, rs1, rs2
    .insn r CUSTOM_0, 6, 16, \rd, \rs1, \rs2
.endm
#endif

#ifdef PROACT_HAS_XADDR
/* rd = base + scale * (that byte of word). The scale is 1, 2 or 4, and funct3 its logarithm. */
.macro xaddr rd, base, word, byte, scale=1
    .if ((\scale) != 1 && (\scale) != 2 && (\scale) != 4) || (\byte) < 0 || (\byte) > 3
    .error "xaddr takes a byte from 0 to 3, and a scale of 1, 2 or 4"
    .endif
    .insn r CUSTOM_1, (\scale) / 2, \byte, \rd, \base, \word
.endm
#endif

/* clang-format on */
#else

#ifdef PROACT_HAS_XASCON
#define ascon_sigma_lo(low, high, word) PROACT_INSN(CUSTOM_1, 7, (word), low, high)
#define ascon_sigma_hi(low, high, word) PROACT_INSN(CUSTOM_1, 7, 32 + (word), low, high)
#endif

#ifdef PROACT_HAS_XAES
/* These two give `kept` with its byte `to` replaced. */
#define xaes_sbox(kept, x, to, from, inverse)                                                      \
    PROACT_INSN(CUSTOM_0, 0, 16 * (inverse) + 4 * (to) + (from), x, kept)
#define xaes_mixcol(kept, x, to, inverse)                                                          \
    PROACT_INSN(CUSTOM_0, 1, 16 * (inverse) + 4 * (to), x, kept)
#define xaes_sbox4(x, rotation, inverse) PROACT_INSN(CUSTOM_0, 2, 16 * (inverse) + (rotation), x, 0)
#define xaes_mixcol4(x, inverse) PROACT_INSN(CUSTOM_0, 3, 16 * (inverse), x, 0)
#define xaes_sbox4s(x, y) PROACT_INSN(CUSTOM_0, 4, 0, x, y)
#define xaes_isbox4s(x, y) PROACT_INSN(CUSTOM_0, 4, 16, x, y)
#define xaes_sbox4r(x, y) PROACT_INSN(CUSTOM_0, 5, 0, x, y)
#define xaes_mixcol4s(x, y) PROACT_INSN(CUSTOM_0, 6, 0, x, y)
#define xaes_imixcol4s(x, y) PROACT_INSN(CUSTOM_0, 6, 16, x, y)
#endif

#ifdef PROACT_HAS_XADDR
/* The address of table[that byte of word]. The table's entries have 1, 2 or 4 bytes. */
#define xaddr(table, word, byte)                                                                   \
    __extension__({                                                                                \
        _Static_assert(4 % sizeof *(table) == 0, "xaddr needs entries of 1, 2 or 4 bytes");        \
        (__typeof__(&*(table)))PROACT_INSN(CUSTOM_1, sizeof *(table) / 2, byte, table, word);      \
    })
#endif

#endif
