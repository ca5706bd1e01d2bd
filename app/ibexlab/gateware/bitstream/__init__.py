"""From the RTL to a file that configures an FPGA, and into the FPGA over JTAG."""
