"""What a report covers: which sizes, ranks and systems, given what was asked and what the scores allow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np

from recogstat import gallery
from recogstat.errors import LIMITS
from recogstat.estimate import Estimate
from recogstat.gallery import Scores, tail
from recogstat.gallery.backtesting import FEWEST_DRAWS, backtest_obstacle
from recogstat.gallery.comparisons import RANKS
from recogstat.gallery.experiment import can_repeat
from recogstat.words import count

MOST_DETAILED = 4  # of more systems, only the two best get figures of their own
HEADLINE_REACH = 20  # a default size leads the report only up to this multiple of the observed size
MOST_HEADLINE_SIZES = 4
POWERS_OF_TEN = tuple(10**power for power in range(2, 10))


@dataclass(frozen=True)
class Scope:
    """The choices that all sections of a report share.

    Parameters
    ----------
    systems
        The scores of each system, by its name.
    asked
        The gallery sizes that the user asked for, if any.
    fpirs, threshold, target
        The FPIRs to hold, the threshold to judge and the rank-1 to keep, if the user set them.

    Examples
    --------
    >>> scope = Scope({"faces": gallery.read("data/simulated-faces-1.npz")})
    >>> scope.wanted, scope.main_size, scope.ranks
    ([10000, 100000], 10000, [1, 5, 10, 20])
    """

    systems: Mapping[str, Scores] = field(repr=False)
    asked: Sequence[int] | None = None
    fpirs: Sequence[float] = ()
    threshold: float | None = None
    target: float | None = None

    @property
    def observed_fpirs(self) -> list[float]:
        """The usual rates, and then any others that were asked for."""
        return list(dict.fromkeys([0.1, 0.01, 0.001, *self.fpirs]))

    @property
    def backtested_fpirs(self) -> Sequence[float]:
        """Those asked for. The forecast at a threshold is the same model, which one common rate serves to test."""
        if self.threshold is not None and not self.fpirs:
            return [0.1]
        return self.fpirs

    @property
    def is_open_set(self) -> bool:
        return bool(self.fpirs) or self.threshold is not None

    # Sizes and ranks

    @cached_property
    def common_size(self) -> int:
        """The largest size that every system has observed."""
        return min(scores.size for scores in self.systems.values())

    @cached_property
    def reach(self) -> int:
        """The largest size at which every system's forecast has been validated."""
        return min(tail.VALIDATED_REACH * self.common_size, LIMITS["gallery size"])

    @cached_property
    def recorded(self) -> list[int]:
        """The sizes that results.json lists: those asked for, or powers of ten up to a million or more."""
        if self.asked:
            return sorted(set(self.asked))
        observed = max(scores.size for scores in self.systems.values())
        farthest = max(10**6, tail.VALIDATED_REACH * observed)
        return [size for size in POWERS_OF_TEN if observed < size <= farthest] or [observed]

    @cached_property
    def wanted(self) -> list[int]:
        """The sizes that the page shows. Those that nobody asked for stay within the validated reach."""
        return [size for size in self.recorded if self.asked or size <= self.reach] or [self.common_size]

    @cached_property
    def sizes(self) -> list[int]:
        """The sizes to compute at."""
        return sorted({*self.recorded, *(scores.size for scores in self.systems.values())})

    @cached_property
    def compared_sizes(self) -> list[int]:
        """The sizes to compare forecasts at. Unless some were asked for, they go on to a round size near the reach."""
        sizes = {self.common_size, *(size for size in self.wanted if self.common_size < size <= self.reach)}
        if not self.asked:
            leading_digit = 10 ** (len(str(self.reach)) - 1)
            sizes.add(self.reach // leading_digit * leading_digit)
        return sorted(sizes)

    @cached_property
    def main_size(self) -> int:
        """The one size at which systems are set side by side, and larger tests are planned."""
        if not (self.asked or self.forecastable):
            return self.common_size
        limit = self.reach if self.asked else HEADLINE_REACH * self.common_size
        beyond = [size for size in self.wanted if size > self.common_size]
        if not beyond:
            return self.wanted[-1]
        return max((size for size in beyond if size <= limit), default=beyond[0])

    @cached_property
    def headline_sizes(self) -> list[int]:
        """The sizes that the answer speaks of. Of many that were asked for, these are the largest."""
        if not self.asked:
            return [self.main_size]
        return sorted({*self.wanted[-MOST_HEADLINE_SIZES:], self.main_size})

    @cached_property
    def ranks(self) -> list[int]:
        deepest = min(self.common_size - 1, *(scores.depth for scores in self.systems.values()))
        return [rank for rank in RANKS if rank == 1 or rank <= deepest]

    def sizes_of(self, name: str) -> list[int]:
        """The sizes that a system's tables show. One at chance gets none past its own."""
        scores = self.systems[name]
        return sorted(size for size in {*self.wanted, scores.size} if size <= scores.size or not scores.at_chance)

    def is_recorded(self, size: int) -> bool:
        """Whether results.json lists the open-set figures at a size."""
        return not self.asked or size in self.asked

    def at(self, estimates: Estimate, size: int) -> Estimate:
        """The entry for `size`, of estimates at all `sizes`."""
        return estimates[self.sizes.index(size)]

    def is_validated(self, name: str, size: int) -> bool:
        return size <= tail.VALIDATED_REACH * self.systems[name].size

    def printable(self, name: str, size: int, estimate: Estimate) -> Estimate:
        """The estimate, or past the validated reach only its bounds."""
        return estimate if self.is_validated(name, size) else Estimate(np.nan, estimate.low, estimate.high)

    # Systems

    @property
    def several(self) -> bool:
        return len(self.systems) > 1

    @cached_property
    def ranking(self) -> list[str]:
        """The systems' names, by falling rank-1 at the common size."""

        def rank_1(name: str) -> float:
            estimate = gallery.forecast(self.systems[name], [self.common_size])[0]
            return estimate.low if np.isnan(estimate.value) else estimate.value

        return sorted(self.systems, key=rank_1, reverse=True)

    @cached_property
    def leaders(self) -> dict[str, Scores]:
        """The two best systems, of which the answer speaks."""
        return {name: self.systems[name] for name in self.ranking[:2]}

    @cached_property
    def detailed(self) -> dict[str, Scores]:
        """The systems that get figures and tables of their own."""
        return dict(self.systems) if len(self.systems) <= MOST_DETAILED else self.leaders

    @property
    def others(self) -> list[Scores]:
        return [scores for name, scores in self.systems.items() if name not in self.detailed]

    @property
    def pairs(self) -> list[tuple[Scores, Scores]]:
        """The pairs to compare in detail."""
        return list(combinations([scores for name, scores in self.systems.items() if name in self.detailed], 2))

    @property
    def forecastable(self) -> dict[str, Scores]:
        return self.where(lambda scores: not tail.obstacle(scores.standings))

    @property
    def testable(self) -> dict[str, Scores]:
        return self.where(lambda scores: not scores.at_chance and not backtest_obstacle(scores))

    @property
    def complete(self) -> dict[str, Scores]:
        """The systems to which the published models can be fitted."""
        return self.where(lambda scores: scores.complete and not scores.at_chance)

    @property
    def repeatable(self) -> dict[str, Scores]:
        """The systems on which the published experiment can be repeated."""
        return self.where(lambda scores: can_repeat(scores) and not scores.at_chance)

    @property
    def with_several_mates(self) -> dict[str, Scores]:
        return self.where(lambda scores: scores.several_mates)

    def where(self, holds: Callable[[Scores], bool]) -> dict[str, Scores]:
        return {name: scores for name, scores in self.systems.items() if holds(scores)}

    def draws(self, name: str) -> int | None:
        """How many galleries a back-test draws: its default, but few for a system that is not shown in detail."""
        return None if name in self.detailed else FEWEST_DRAWS

    # Words

    @property
    def unit(self) -> str:
        """What a size counts."""
        return next(iter(self.systems.values())).unit

    @property
    def size_heading(self) -> str:
        return f"{self.unit.capitalize()}s"

    def counted(self, size: float) -> str:
        return count(size, self.unit)

    def of(self, name: str) -> str:
        """Words to follow a measure, which name its system if there are several."""
        return f" of {name}" if self.several else ""

    def about(self, name: str, sentence: str) -> str:
        """A sentence that is headed by its system's name if there are several."""
        return f"{name}: {sentence}" if self.several and sentence else sentence

    def column(self, name: str) -> dict[str, str]:
        """The first cell of a row, which names its system if there are several."""
        return {"System": name} if self.several else {}
