"""The gap between two slices over all users, from the rows of `Comparison.users`."""

import numpy as np
import pandas as pd

from earspan.measures import doubts
from earspan.measures.arrays import Floats
from earspan.measures.breadth import BREADTH_SIGN, as_score, breadth_ratio
from earspan.measures.comparisons import UNDEFINED, is_greater, mean_difference, share_greater
from earspan.measures.contrasts import SIDES
from earspan.measures.ranks import quantile_groups


class Gap:
    """`users` are those who are compared. Without any, there is nothing more to ask."""

    def __init__(self, listeners: pd.DataFrame, measure: str, separation: float = 0) -> None:
        """`separation` is how far an item gives away its channel, in a space from sessions."""
        self._space_is_split = measure == "gs_score" and separation >= doubts.SPLIT_SPACE
        self._listeners, self._measure = listeners, measure
        self._basis = "weeks" if _timing_matters(listeners) else "days"
        self.users = listeners.dropna(
            subset=[f"{self._basis}_baseline", "raw_baseline", "raw_compared"]
        )
        self._coverage = _sides(listeners, "{}_coverage")
        self._whole = _sides(self.users, f"{self._basis}_{{}}")
        self._sampled = _sides(self.users, f"{self._basis}_{{}}_sample")
        self._raw = [BREADTH_SIGN[measure] * side for side in _sides(self.users, "raw_{}")]
        self.withheld = self._doubt() if len(self.users) else None

    def summary(self) -> dict[str, object]:
        within = _sides(self._listeners.dropna(subset="sessions_baseline"), "sessions_{}")
        estimates = {
            "gap": mean_difference(*self._whole[::-1]),
            "share": share_greater(*self._sampled[::-1]),
            "breadth_ratio": breadth_ratio(self._measure, *self._whole),
            "session_ratio": breadth_ratio(self._measure, *within),
        }
        row: dict[str, object] = {
            "measure": self._measure,
            "users": len(self.users),
            "session_users": len(within[0]),
            "median_sample_size": self.users[f"{self._basis}_sample_size"].median(),
            "raw_gap": mean_difference(*self._raw).value,
            "raw_share": share_greater(*self._raw).value,
            "sampling": self._sampling(),
            "withheld": self.withheld,
        }
        for name, estimate in estimates.items():
            row |= (UNDEFINED if self.withheld else estimate).named(name)
        for side, coverage, *concentrations in zip(
            SIDES, self._coverage, self._whole, within, strict=True
        ):
            means = np.array([own.mean() if len(own) else np.nan for own in concentrations])
            across_days, in_sessions = as_score(self._measure, means)
            row |= {f"{side}_mean": across_days, f"{side}_session_mean": in_sessions}
            row[f"{side}_coverage"] = coverage.mean()
        return row

    def by_user(self) -> pd.DataFrame:
        """For organic against programmed listening."""
        users = self.users.set_index("user")
        columns = {
            "sample_size": users[f"{self._basis}_sample_size"],
            "by_session": users["dated"] != 0,
            "organic_broader": is_greater(*self._sampled[::-1]),
        }
        for side, channel, sample, whole in zip(
            SIDES, ("organic", "programmed"), self._sampled, self._whole, strict=True
        ):
            columns |= {
                channel: as_score(self._measure, sample),
                f"raw_{channel}": users[f"raw_{side}"],
                f"{channel}_concentration": whole,
                f"{channel}_session_concentration": users[f"sessions_{side}"],
            }
        return pd.DataFrame(columns).assign(measure=self._measure)

    def joint_distribution(self) -> pd.DataFrame:
        cells = []
        breadths = {"equal_size": [-side for side in self._sampled], "raw": self._raw}
        for basis in ["raw"] if self.withheld else breadths:
            organic, programmed = np.split(quantile_groups(np.concatenate(breadths[basis])), 2)
            deciles = pd.DataFrame({"organic_decile": organic, "programmed_decile": programmed})
            counts = deciles.value_counts().sort_index().reset_index(name="users")
            cells.append(counts.assign(measure=self._measure, basis=basis))
        return pd.concat(cells)

    def _doubt(self) -> str | None:
        first, second = self._whole
        gap, means = mean_difference(first, second), [first.mean(), second.mean()]
        if self._space_is_split:
            return "space"
        if doubts.coverage_could_explain(gap, means, self._coverage):
            return "coverage"
        if self._basis == "weeks" and doubts.could_undo(
            doubts.TIMING_DOUBT * _timing_bias(self._listeners, "weeks"), gap
        ):
            return "timing"
        streams = _sides(self.users, "{}_streams")
        undated = self.users["dated"].mean() < 1 / 2
        return "runs" if undated and doubts.runs_could_explain(first - second, *streams) else None

    def _sampling(self) -> str:
        if self._basis == "weeks":
            return "days a week apart"
        dated = self.users["dated"]
        return "days" if dated.min() == 1 else "single streams" if dated.max() == 0 else "both"


def _sides(users: pd.DataFrame, column: str) -> list[Floats]:
    return [users[column.format(side)].to_numpy(np.float64) for side in SIDES]


def _timing_matters(listeners: pd.DataFrame) -> bool:
    bias, users = _timing_bias(listeners, "days"), listeners.dropna(subset="days_baseline")
    return abs(bias) > 0 and doubts.is_material(bias, mean_difference(*_sides(users, "days_{}")))


def _timing_bias(listeners: pd.DataFrame, basis: str) -> float:
    moods, scales = listeners[[f"{basis}_mood", f"{basis}_mood_scale"]].dropna().to_numpy().T
    return doubts.timing_bias(listeners[f"{basis}_nearer"].mean(), moods, scales)
