/* Instructions come from the ROM and data from the RAM, on separate buses. Loads cannot reach the
 * ROM, so the firmware has neither constant tables nor initialised variables. */
INCLUDE proact_map.ld

ENTRY(_start)

SECTIONS {
    .text 0 : { KEEP(*(.vectors)) *(.text .text.*) }
    .bss PROACT_CONTROLLER_MEMORY + 0x100 (NOLOAD) : { *(.sbss .sbss.* .bss .bss.*) }
    ASSERT(. <= PROACT_CONTROLLER_MEMORY + PROACT_CHIP_CONTROLLER_BYTES - 1K, "no room for the stack")
    .data : { *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*) }
    ASSERT(SIZEOF(.data) == 0, "the controller cannot have initialised data")
}
