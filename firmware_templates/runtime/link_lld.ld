/* The layout of link.ld, for lld. That cannot estimate where data starts, so the toolchain always
 * sets proact_data_start and proact_stack_top. */
INCLUDE proact_map.ld
INCLUDE proact_fields.ld

ENTRY(_start)

SECTIONS {
    /* lld's wildcards would also match the empty tables that it makes for dynamic linking. */
    /DISCARD/ : { *(.eh_frame .eh_frame_hdr .note.* .rela.dyn .rela.plt) }

    .text PROACT_TARGET_CODE : {
        KEEP(*(.vectors))
        *(.text .text.*)
        INPUT_SECTION_FLAGS(SHF_EXECINSTR) *(*)
    }

    . = proact_data_start;
    .bss proact_data_start : { *(.sbss .sbss.* .bss .bss.* COMMON) }

    /* The C library keeps errno here. Zeroed thread-local data gets no room by itself. */
    .tls : ALIGN(4) { *(.tdata .tdata.*) *(.tbss .tbss.* .tcommon) }
    proact_thread_pointer = SIZEOF(.tls) ? ADDR(.tls) : 0;
    . = SIZEOF(.tls) ? ADDR(.tls) + SIZEOF(.tls) : .;

    .data ALIGN(MAX(4, ALIGNOF(.data))) : {
        __preinit_array_start = .;
        KEEP(*(.preinit_array .preinit_array.*))
        __preinit_array_end = .;
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))
        KEEP(*(.init_array .ctors))
        __init_array_end = .;
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*)))
        KEEP(*(.fini_array .dtors))
        __fini_array_end = .;
        INPUT_SECTION_FLAGS(SHF_ALLOC) *(*)
        . = ALIGN(4);
    }
    proact_data_end = .;

    .ibexlab 0 (INFO) : { KEEP(*(.ibexlab)) }
}
