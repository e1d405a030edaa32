"""Figures, their targets, and the table."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass

Measure = Callable[[], float]
Measures = dict[str, Measure]


@dataclass
class Figure:
    name: str
    unit: str
    samples: list[float]
    target: str = ""
    met: bool | None = None

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    def at_most(self, bound: float, why: str = "") -> "Figure":
        return self._judge("≤", bound, why, self.median <= bound)

    def at_least(self, bound: float, why: str = "") -> "Figure":
        return self._judge("≥", bound, why, self.median >= bound)

    def _judge(self, sign: str, bound: float, why: str, met: bool) -> "Figure":
        self.target = f"{sign} {_number(bound)}" + (f" ({why})" if why else "")
        self.met = met
        return self

    def line(self) -> str:
        spread = f"{_number(min(self.samples))} to {_number(max(self.samples))}"
        verdict = {True: "met", False: "MISSED", None: ""}[self.met]
        return (
            f"  {self.name:<46}{_number(self.median):>9} {self.unit:<5}"
            f"{spread if len(self.samples) > 1 else '':>20}  {verdict:<7}{self.target}"
        ).rstrip()


def interleaved(rounds: int, unit: str, measures: Measures) -> list[Figure]:
    """Takes each measure in turn, round after round, so that drift falls on all alike."""
    figures = [Figure(name, unit, []) for name in measures]
    for _ in range(rounds):
        for figure in figures:
            figure.samples.append(measures[figure.name]())
    return figures


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"
