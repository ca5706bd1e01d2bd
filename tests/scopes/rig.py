"""The wires between a chip and a fake scope: every run is simulated again for its power."""

import numpy as np

from ibexlab.measure.runner import Runner
from ibexlab.traces.probe import flips
from ibexlab.traces.schedule import PlannedRows

VOLTS_PER_FLIP = 0.002


class Wires:
    """Calls `on_edge(volts of each cycle)` when the trigger pin would rise."""

    def __init__(self, monkeypatch):
        self.on_edge = lambda volts: None
        self.before_run = lambda: None
        self.runs = 0
        self._twin = None
        run_block = Runner.run_block

        def wired_run(runner, indices, inputs, progress):
            wired = self._twin is not None and runner._target is not self._twin.target
            if wired:
                self.runs += 1
                self.before_run()
            block = run_block(runner, indices, inputs, progress)
            for result in block.results():
                window = max(runner._options.pin_window - 1, 0)
                if wired and len(volts := self.power(result.inputs, window)):
                    self.on_edge(volts)
            return block

        monkeypatch.setattr(Runner, "run_block", wired_run)

    def attach(self, session):
        self.close()
        self._twin = session.on_simulator()
        return session

    def power(self, inputs, window=0):
        _, (counts,) = flips(self._twin, PlannedRows([0], [inputs], [False]), window, 0, 1 << 62)
        return counts.sum(axis=1) * VOLTS_PER_FLIP

    def close(self):
        if self._twin is not None:
            self._twin.close()

    def assert_paired(self, campaign, per_cycle=1, tolerance=0.03):
        """Each good row holds the power of its own input, and would not pass for the next one's."""
        first, end = (campaign.details["plan"][name] for name in ("first_cycle", "end_cycle"))
        assert campaign.rows > campaign.faults
        for batch in campaign.batches():
            window, inputs = campaign.details["window"], campaign.inputs_of(batch.rows)
            cycles = np.array([self.power(one, window)[first:end] for one in inputs])
            expected = cycles.repeat(per_cycle, axis=1)
            assert batch.traces.shape == expected.shape
            assert np.abs(batch.traces - expected).max() < tolerance
            if len(expected) > 1:
                assert np.abs(batch.traces[1:] - expected[:-1]).max(axis=1).min() > tolerance
