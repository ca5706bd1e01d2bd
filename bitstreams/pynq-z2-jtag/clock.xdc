# What the ARM side gives the other design: a clock and a reset. Vivado derives the PLL's output.
set_property -dict {PACKAGE_PIN H16 IOSTANDARD LVCMOS33} [get_ports clk_125_i]
create_clock -name clk_125 -period 8.000 [get_ports clk_125_i]

# BTN3
set_property -dict {PACKAGE_PIN L19 IOSTANDARD LVCMOS33} [get_ports reset_i]
set_false_path -from [get_ports reset_i]
