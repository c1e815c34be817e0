"""The systems in order of merit."""

from collections.abc import Mapping
from dataclasses import dataclass

from recogstat.estimate import Estimate
from recogstat.report.findings.froc.question import Figures, Points, Question


@dataclass(frozen=True)
class Ranking:
    """The systems by the measure that leads the report.

    Attributes
    ----------
    measure
        Its name, as in "CPM" or "detection at 50 false alarms per km²".
    estimates
        Its value for each system, the best first.
    featured
        The systems whose errors and figures are shown: all, or the best two if they are many.
    """

    measure: str
    estimates: Mapping[str, Estimate]
    featured: list[str]

    @property
    def illustrated(self) -> list[str]:
        """The systems to draw in the published figures. In a reader study, one reader serves as an example."""
        return self.featured or self.best[:1]

    @property
    def best_two(self) -> list[str]:
        return list(self.estimates)[:2]

    @property
    def best(self) -> list[str]:
        """Every system that has the best value."""
        top = next(iter(self.estimates.values())).value
        return [name for name, estimate in self.estimates.items() if estimate.value == top]


def rank(question: Question, points: Points, figures: Figures) -> Ranking:
    """Order the systems by the leading measure. Those that tie stay in the order given."""
    if question.lead:
        measure, estimates = question.lead.name, figures[question.lead.key]
    else:
        measure = question.share_at(question.budget)
        estimates = {name: own[question.main].detection_probability for name, own in points.items()}
    order = list(question.systems)
    if question.targets:
        order.sort(key=lambda name: estimates[name].value, reverse=not question.misses)
    featured = order[:2] if question.many else list(question.systems)
    if question.is_reader_study:
        featured = []  # no reader stands for the study
    return Ranking(measure, {name: estimates[name] for name in order}, featured)
