/* Marks: statements for the simulator that emit no instruction. proact.h includes this.
 *
 *   PROACT_NOTE("name", value)      names a 32-bit value at this point
 *   PROACT_PUBLIC(pointer, bytes)   from here on, those bytes are no secret
 *
 * Each writes its address, and where its operands lie, into a section that is never uploaded.
 * toolchain/shadow.py describes the records, and the second build with PROACT_SHADOW. */
#pragma once

#ifndef __riscv /* built for the host, as the experiment's reference */

void proact_note(const char *name, uint32_t value);
#define PROACT_NOTE(name, value) proact_note("" name, (__UINT32_TYPE__)(__UINTPTR_TYPE__)(value))
#define PROACT_PUBLIC(pointer, bytes) ((void)(pointer), (void)(bytes))

#else

/* A byte is noted as it lies, since widening it could take an instruction. */
#define PROACT_NOTE(name, value)                                                                   \
    __extension__({                                                                                \
        (void)sizeof("" name); /* which must be a string literal */                                \
        if (PROACT_HAS_TYPE(value, unsigned char)) {                                               \
            PROACT_NOTE_AS(name, 1, (unsigned char)(__UINT32_TYPE__)(value));                      \
        } else if (PROACT_HAS_TYPE(value, unsigned short)) {                                       \
            PROACT_NOTE_AS(name, 2, (unsigned short)(__UINT32_TYPE__)(value));                     \
        } else {                                                                                   \
            PROACT_NOTE_AS(name, 4, (__UINT32_TYPE__)(value));                                     \
        }                                                                                          \
    })

/* The bytes must be in memory here, and be read from there afterwards. */
#define PROACT_PUBLIC(pointer, bytes)                                                              \
    __extension__({                                                                                \
        __asm__ volatile __inline__(                                                               \
            PROACT_MARK(PROACT_SHADOW_ONLY("nop"), 0,                                              \
                        ".asciz \"\"\n.ifb %i0\n.asciz \"%0\"\n.else\n.asciz \"=\"\n.4byte %0\n"   \
                        ".endif\n.asciz \"%1\"")::"ir"((const volatile void *)(pointer)),          \
            "nr"((__UINT32_TYPE__)(bytes))                                                         \
            : "memory");                                                                           \
    })

#define PROACT_NOTE_AS(name, width, value)                                                         \
    if (__builtin_constant_p(value)) {                                                             \
        PROACT_NOTE_IN(name, width, "nr"(value), PROACT_SHADOW_ONLY("nop"));                       \
    } else {                                                                                       \
        PROACT_NOTE_VARIABLE(name, width, value);                                                  \
    }

#ifdef __clang__ /* which, given the choice, would move every value to memory */
#define PROACT_NOTE_VARIABLE(name, width, value)                                                   \
    PROACT_NOTE_IN(name, width, "nr"(value), PROACT_SHADOW_ONLY("nop"))
#else /* %i0 is blank for a register */
#define PROACT_NOTE_VARIABLE(name, width, value)                                                   \
    PROACT_NOTE_IN(name, width, "ro"(value),                                                       \
                   ".ifb %i0\n" PROACT_SHADOW_ONLY("nop") "\n.else\n" PROACT_SHADOW_ONLY(          \
                       "lb x0, %0") "\n.endif")
#endif

#define PROACT_NOTE_IN(name, width, operand, instruction)                                          \
    __asm__ volatile __inline__(PROACT_MARK(                                                       \
        instruction, width, ".ascii " PROACT_TEXT(name) ", \"\\0\", \"%0\\0\"")::operand)

/* The flag ? drops the record with a duplicate of an inline function. The line keeps the compiler
 * from merging two marks. */
#define PROACT_MARK(instruction, width, strings)                                                   \
    "98760: " instruction "\n98761: .pushsection .debug_ibexlab_marks, \"?\", @progbits\n"         \
    ".4byte 98760b, 98761b, " #width " /* " PROACT_TEXT(__LINE__) " */\n" strings "\n.popsection"

#define PROACT_TEXT(tokens) PROACT_TEXT_AS_IS(tokens)
#define PROACT_TEXT_AS_IS(tokens) #tokens

/* Compilers judge an asm by the number of its lines, so both builds have the same. */
#ifdef PROACT_SHADOW
#define PROACT_SHADOW_ONLY(instruction) instruction
#else
#define PROACT_SHADOW_ONLY(instruction) ".fill 0"
#endif

#ifdef __cplusplus
#define PROACT_HAS_TYPE(value, type) __is_same(const __typeof__((void)0, (value)), const type)
#else
#define PROACT_HAS_TYPE(value, type)                                                               \
    __builtin_types_compatible_p(__typeof__((void)0, (value)), type)
#endif

#endif
