/* Data memory, from the bottom:  stack | .bss and heap | .data | fields | run-time | IN OUT log
 *
 * The stack lies lowest, so that it overflows into a bus error instead of into the tables. It gets
 * all that is free. In a larger memory it lies above the buffers instead. The toolchain checks
 * the estimates of proact_data_start and proact_stack_top, and sets both if either is wrong.
 *
 * There is no global pointer. With one, the cycle count of an access would depend on where the
 * linker happened to put the variable. */
INCLUDE proact_map.ld
INCLUDE proact_fields.ld

ENTRY(_start)

SECTIONS {
    /DISCARD/ : { *(.eh_frame .eh_frame_hdr .note.*) }

    .text PROACT_TARGET_CODE : {
        KEEP(*(.vectors))
        *(.text .text.*)
        INPUT_SECTION_FLAGS(SHF_EXECINSTR) *(*)
    }

    /* The linker lays out the sections several times, and takes this from the pass before. */
    PROVIDE(proact_data_start = proact_next_start);
    PROVIDE(proact_stack_top = proact_data_start);

    /* The linker drops an empty section together with its address, so that is set apart too. */
    . = proact_data_start;
    .bss proact_data_start : { *(.sbss .sbss.* .bss .bss.* COMMON) }

    /* The C library keeps errno here. */
    .tls : ALIGN(4) { *(.tdata .tdata.*) *(.tbss .tbss.* .tcommon) }
    proact_thread_pointer = SIZEOF(.tls) ? ADDR(.tls) : 0;
    /* The linker gives zeroed thread-local data no room: it expects a copy for each thread. */
    . = SIZEOF(.tls) ? ADDR(.tls) + SIZEOF(.tls) : .;

    /* Only in sections of these names does the linker reverse .ctors and .dtors, as it must. */
    proact_data_alignment = MAX(4, ALIGNOF(.data));
    . = ALIGN(proact_data_alignment);
    __preinit_array_start = .;
    .preinit_array . : { KEEP(*(.preinit_array .preinit_array.*)) }
    __preinit_array_end = .;
    __init_array_start = .;
    .init_array . : {
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))
        KEEP(*(.init_array .ctors))
    }
    __init_array_end = .;
    __fini_array_start = .;
    .fini_array . : {
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*)))
        KEEP(*(.fini_array .dtors))
    }
    __fini_array_end = .;

    .data . : {
        INPUT_SECTION_FLAGS(SHF_ALLOC) *(*)
        . = ALIGN(4);
    }
    /* The linker adds this to position-independent code, and the wildcard above misses it. */
    .got.plt : { *(.got.plt) }
    proact_data_end = .;
    proact_next_start = ABSOLUTE(MAX(PROACT_TARGET_DATA,
        (proact_upper_limit - MIN(ABSOLUTE(.) - proact_data_start, proact_upper_limit))
        & -MAX(16, MAX(ALIGNOF(.bss), ALIGNOF(.data)))));

    /* Fields, windows and origin of the program, so that the ELF can be run on its own. */
    .ibexlab 0 (INFO) : { KEEP(*(.ibexlab)) }
}
