/* What a program sees of the chip. Every C and C++ file gets this header without asking for it. */
#pragma once
#ifndef __ASSEMBLER__

#ifndef PROACT_OWN_TYPES
#include <stddef.h>
#include <stdint.h>
#else /* for a file that defines such types itself: these names last to the end of this header */
#define size_t __SIZE_TYPE__
#define uint8_t __UINT8_TYPE__
#define uint32_t __UINT32_TYPE__
#endif

#ifdef __cplusplus
#define _Static_assert static_assert
extern "C" {
#endif

#include "proact_fields.h" /* proact_in and proact_out: the fields that the manifest declares */
#include "proact_map.h"
#include "proact_marks.h" /* PROACT_NOTE and PROACT_PUBLIC */

#define PROACT_PORT(name) (PROACT_TARGET_PORTS + PROACT_PORT_##name)

#ifdef __riscv
/* One store relative to x0: it needs no register, so it does not disturb the code around it. */
#define PROACT_STRIKE(name)                                                                        \
    __extension__({ __asm__ volatile("sw x0, %0(x0)" ::"i"((int)PROACT_PORT(name)) : "memory"); })
#else /* built for the host, as the experiment's reference */
#define PROACT_STRIKE(name) ((void)0)
#endif

/* Trigger(1) opens a timed window and Trigger(0) closes it. A macro, so that it is one
 * instruction at every optimisation level. */
#define Trigger(open) ((open) ? PROACT_STRIKE(TRIGGER_ON) : PROACT_STRIKE(TRIGGER_OFF))

/* A trigger holds back loads and stores, but the compiler may move arithmetic on registers across
 * it. Pin the inputs after Trigger(1) and the results before Trigger(0). It costs nothing. */
#define PROACT_PIN(variable) __asm__ volatile("" : "+r"(variable))

/* The result of an R-type instruction in a custom opcode: CUSTOM_0 to CUSTOM_3. */
#define PROACT_INSN(opcode, funct3, funct7, rs1, rs2)                                              \
    __extension__({                                                                                \
        __UINT32_TYPE__ proact_rd;                                                                 \
        __asm__(".insn r " #opcode ", %3, %4, %0, %z1, %z2"                                        \
                : "=r"(proact_rd)                                                                  \
                : "rJ"((__UINT32_TYPE__)(rs1)), "rJ"((__UINT32_TYPE__)(rs2)), "i"(funct3),         \
                  "i"(funct7));                                                                    \
        proact_rd;                                                                                 \
    })

/* The length of the primary input. */
static inline size_t proact_input_length(void) {
    return PROACT_PRIMARY_LENGTH;
}

/* How many bytes of PROACT_OUT are the output. Without a call, as many as the input has. */
static inline void proact_set_output_length(size_t length) {
    extern uint32_t proact_output_length;
    proact_output_length = length;
}

/* The next word from the run's seed, for the price of one load. */
#ifdef __riscv
static inline __attribute__((always_inline)) uint32_t proact_random(void) {
    uint32_t word;
    __asm__ volatile("lw %0, %1(x0)" : "=r"(word) : "i"((int)PROACT_PORT(RANDOM)));
    return word;
}
#else
uint32_t proact_random(void); /* the same words, from host/harness.c */
#endif

/* Fills a buffer from proact_random(), four bytes to a word. */
void proact_random_bytes(void *buffer, size_t length);

/* A program may declare these two in its own way; toolchain/declarations.py sees to that, and
 * takes the declaration of PROACT_OUT as the end of this header. */
extern void *proact_in_pointer, *proact_out_pointer;
extern uint8_t PROACT_IN[PROACT_CHIP_BUFFER_BYTES] __attribute__((aligned(16)));
extern uint8_t PROACT_OUT[PROACT_CHIP_BUFFER_BYTES] __attribute__((aligned(16)));

#ifdef __cplusplus
}
#endif

#ifdef PROACT_OWN_TYPES
#undef size_t
#undef uint8_t
#undef uint32_t
#endif

#endif
