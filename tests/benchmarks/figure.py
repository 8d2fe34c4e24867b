from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One measurement. Each `bench_*.py` has a `measure()` that yields these."""

    name: str
    value: float
    target: float
    unit: str = "×"
    detail: str = ""
    """The raw numbers behind a ratio."""
    higher_is_better: bool = False

    @property
    def holds(self):
        return self.value >= self.target if self.higher_is_better else self.value <= self.target

    def __str__(self):
        bound = f"{'≥' if self.higher_is_better else '≤'} {self.target:g}{self.unit}"
        verdict = "holds" if self.holds else "MISSED"
        return f"| {self.name} | {self.value:.3g}{self.unit} | {bound} | {verdict} | {self.detail} |"
