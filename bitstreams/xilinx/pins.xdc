# The PYNQ-Z2's pins that both of its designs use.

# PMODB, which shares no pin with another header. Pins 2 and 3 suit a USB-UART Pmod, and the
# pull-up keeps the line idle without one.
set_property -dict {PACKAGE_PIN Y14 IOSTANDARD LVCMOS33} [get_ports uart_tx_o]
set_property -dict {PACKAGE_PIN T11 IOSTANDARD LVCMOS33 PULLUP TRUE} [get_ports uart_rx_i]
# Pins 7 and 9: of different differential pairs, so that the clock does not couple into the trigger.
set_property -dict {PACKAGE_PIN V16 IOSTANDARD LVCMOS33 SLEW FAST} [get_ports trigger_o]
set_property -dict {PACKAGE_PIN V12 IOSTANDARD LVCMOS33 SLEW FAST} [get_ports clock_o]

# LD0 to LD3
set_property -dict {PACKAGE_PIN R14 IOSTANDARD LVCMOS33} [get_ports {led_o[0]}]
set_property -dict {PACKAGE_PIN P14 IOSTANDARD LVCMOS33} [get_ports {led_o[1]}]
set_property -dict {PACKAGE_PIN N16 IOSTANDARD LVCMOS33} [get_ports {led_o[2]}]
set_property -dict {PACKAGE_PIN M14 IOSTANDARD LVCMOS33} [get_ports {led_o[3]}]

# Nothing outside is timed against these.
set_false_path -from [get_ports uart_rx_i]
set_false_path -to [get_ports {uart_tx_o trigger_o led_o[*]}]
