# Builds ibexlab.bit and ibexlab.hwh for a PYNQ-Z2: vivado -mode batch -source build.tcl
#
#   ARM side, GP0 (AXI3) -- SmartConnect -- chip (AXI4-Lite, 64 KB at 0x4000_0000) -- pins

source [file join [file dirname [info script]] flow.tcl]

set system ibexlab_system

create_chip_project
create_bd_design $system

# pynq wants the processor at the top level. Loading a design changes none of its settings but the
# clock divisors, so those of DDR and MIO are left alone, and no board files are needed.
set zynq [create_bd_cell -type ip -vlnv xilinx.com:ip:processing_system7 zynq]
set_property -dict [list \
    CONFIG.PCW_CRYSTAL_PERIPHERAL_FREQMHZ 50 \
    CONFIG.PCW_APU_PERIPHERAL_FREQMHZ 650 \
    CONFIG.PCW_USE_M_AXI_GP0 1 \
    CONFIG.PCW_EN_CLK0_PORT 1 \
    CONFIG.PCW_EN_RST0_PORT 1 \
    CONFIG.PCW_FCLK0_PERIPHERAL_CLKSRC {IO PLL} \
    CONFIG.PCW_FPGA0_PERIPHERAL_FREQMHZ $design(clock_mhz) \
] $zynq
apply_bd_automation -rule xilinx.com:bd_rule:processing_system7 \
    -config {make_external "FIXED_IO, DDR" Master "Disable" Slave "Disable"} $zynq

create_bd_cell -type ip -vlnv xilinx.com:ip:proc_sys_reset reset
set bridge [create_bd_cell -type ip -vlnv xilinx.com:ip:smartconnect bridge]
set_property -dict {CONFIG.NUM_SI 1 CONFIG.NUM_MI 1} $bridge
create_bd_cell -type module -reference $design(top) chip

connect_bd_intf_net [get_bd_intf_pins zynq/M_AXI_GP0] [get_bd_intf_pins bridge/S00_AXI]
connect_bd_intf_net [get_bd_intf_pins bridge/M00_AXI] [get_bd_intf_pins chip/s_axi]
foreach {driver loads} {
    zynq/FCLK_CLK0           {zynq/M_AXI_GP0_ACLK reset/slowest_sync_clk bridge/aclk chip/aclk}
    zynq/FCLK_RESET0_N       {reset/ext_reset_in}
    reset/peripheral_aresetn {bridge/aresetn chip/aresetn}
} {
    foreach load $loads {
        connect_bd_net [get_bd_pins $driver] [get_bd_pins $load]
    }
}
foreach {name shape} {
    uart_rx_i {-dir I}
    uart_tx_o {-dir O}
    trigger_o {-dir O}
    clock_o   {-dir O}
    led_o     {-dir O -from 3 -to 0}
} {
    connect_bd_net [create_bd_port {*}$shape $name] [get_bd_pins chip/$name]
}
assign_bd_address -offset 0x40000000 -range 0x10000 \
    -target_address_space [get_bd_addr_spaces zynq/Data] [get_bd_addr_segs chip/s_axi/reg0]
validate_bd_design
save_bd_design

# One synthesis run for everything, so that the project's defines and includes reach the chip.
set diagram [get_files $system.bd]
set_property synth_checkpoint_mode None $diagram
generate_target all $diagram
add_files -norecurse [make_wrapper -top -files $diagram]

implement ${system}_wrapper
# By its full name: SmartConnect may leave .hwh files of its own.
file copy project/ibexlab.gen/sources_1/bd/$system/hw_handoff/$system.hwh ibexlab.hwh
