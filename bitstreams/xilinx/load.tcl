# Loads a PYNQ-Z2 over JTAG: vivado -mode batch -source load.tcl -tclargs ibexlab.bit

if {$argc != 1} {
    error "Name one .bit file after -tclargs."
}

open_hw_manager
connect_hw_server
open_hw_target

# The chain also holds the ARM side's debug port.
set fpga ""
foreach device [get_hw_devices] {
    if {[string match xc7z020* [get_property PART $device]]} {
        set fpga $device
    }
}
if {$fpga eq ""} {
    error "There is no XC7Z020 on the JTAG chain."
}

current_hw_device $fpga
set_property PROGRAM.FILE [file normalize [lindex $argv 0]] $fpga
program_hw_devices $fpga
close_hw_target
