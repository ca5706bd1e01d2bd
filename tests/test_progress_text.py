"""The pace and the end that progress reports."""

from ibexlab.base.progress import Step
from ibexlab.base.progress_text import StepDescriber


def narrated(count_at, seconds):
    """What is said at each tenth of a second."""
    now, lines = 0, []
    describer = StepDescriber(lambda: now)
    for tenth in range(10 * seconds + 1):
        now = tenth / 10
        lines.append(describer.describe(Step("Capturing", count_at(tenth), 100_000, f"t {tenth}")))
    return lines


def test_the_first_pace_is_true_after_a_slow_start_and_on_a_resume():
    lines = narrated(lambda tenth: 70_001 + 100 * max(tenth - 15, 0), 5)
    paces = {part for line in lines for part in line.split(" · ") if "a second" in part}
    assert paces == {"1,000 a second"}
    assert lines[0] == "Capturing: 70,001 of 100,000 · t 0"
    assert lines[-1].endswith("73,501 of 100,000 · t 50 · 5 s · 1,000 a second · about 26 s left")


def test_work_that_stands_still_promises_no_end():
    assert narrated(lambda tenth: 1, 70)[-1].endswith("t 700 · 1 min 10 s")
