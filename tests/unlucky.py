"""An experiment whose cycles and output depend on all that a run is made of."""

SOURCE = """\
int main(void) {
    unsigned luck = proact_random();
    Trigger(1);
    for (volatile unsigned i = 0; i < luck % 61 + PROACT_IN[0] + 100 * SLOW; i++) {}
    PROACT_OUT[0] = ~PROACT_IN[0] + (FLAKY && luck % 4 == 0);
    PROACT_OUT[1] = ~PROACT_IN[1];
    Trigger(0);
    return 0;
}
"""
MANIFEST = """\
reference = "reference.py:reference"
inputs.input = { size = 2, example = "0102" }
outputs.output.size = 2
parameters.SLOW.values = [0, 1]
parameters.FLAKY.values = [0, 1]
"""
REFERENCE = "def reference(inputs, _):\n    return bytes(255 - byte for byte in inputs['input'])\n"
# With the seeds 0 and 7, a first run is lucky, and one of the next four is not.
UNLUCKY = {
    "main.c": SOURCE,
    "experiment.toml": MANIFEST,
    "reference.py": REFERENCE,
}
