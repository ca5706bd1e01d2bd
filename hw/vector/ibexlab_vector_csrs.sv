// The vector length and type, which vsetvli, vsetivli and vsetvl set, and csrr reads.
module ibexlab_vector_csrs import ibexlab_vector_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,

  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,

  // If the instruction is a vsetvl*. The specification allows a trap in place of setting vill,
  // and a trap can be shown at the line that caused it.
  output logic        vtype_exists_o,
  output count_t      new_vl_o,
  input  logic        configure_i,

  // If it is a csrr
  output logic        csr_exists_o,
  output logic [31:0] csr_o,

  output vtype_t      vtype_o,
  output count_t      vl_o
);

  localparam logic [11:0] CsrVstart = 12'h008;
  localparam logic [11:0] CsrVl     = 12'hc20;
  localparam logic [11:0] CsrVtype  = 12'hc21;
  localparam logic [11:0] CsrVlenb  = 12'hc22;

  logic [31:0] asked_type;
  count_t      asked_length, most;
  vtype_t      new_vtype;

  always_comb begin
    if (instr_i[19:15] != '0)     asked_length = {|rs1_i[31:5], rs1_i[4:0]};
    else if (instr_i[11:7] != '0) asked_length = '1;
    else                          asked_length = vl_o;

    unique casez (instr_i[31:25])
      7'b0??????: asked_type = 32'(instr_i[30:20]);
      7'b11?????: {asked_type, asked_length} = {32'(instr_i[29:20]), count_t'(instr_i[19:15])};
      7'b1000000: asked_type = rs2_i;
      default:    asked_type = '1;
    endcase
  end

  assign vtype_exists_o = asked_type[31:8] == '0 && asked_type[5:3] <= 3'(Width32) &&
                          asked_type[2:1] == '0;
  assign new_vtype      = {1'b0, asked_type[7:6], asked_type[4:3], asked_type[0]};
  assign most           = group_bytes(new_vtype.paired) >> new_vtype.width;
  assign new_vl_o       = asked_length < most ? asked_length : most;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      vtype_o <= '{ill: 1'b1, default: '0};
      vl_o    <= '0;
    end else if (configure_i) begin
      vtype_o <= new_vtype;
      vl_o    <= new_vl_o;
    end
  end

  always_comb begin
    csr_exists_o = 1'b1;
    csr_o        = '0;
    unique case (instr_i[31:20])
      CsrVstart: ;  // no instruction is ever resumed
      CsrVl:     csr_o = 32'(vl_o);
      CsrVlenb:  csr_o = RegisterBytes;
      CsrVtype: begin
        csr_o = {vtype_o.ill, 23'b0, vtype_o.policies, 1'b0, vtype_o.width, 2'b0, vtype_o.paired};
      end
      default:   csr_exists_o = 1'b0;
    endcase
  end

endmodule
