"""The gap between two slices over all users, from the rows of `Comparison.users`."""

import numpy as np
import pandas as pd

from earspan.measures.arrays import Floats
from earspan.measures.breadth import BREADTH_SIGN, as_score, breadth_ratio, coverage_could_explain
from earspan.measures.comparisons import UNDEFINED, is_greater, mean_difference, share_greater
from earspan.measures.contrasts import SIDES
from earspan.measures.ranks import quantile_groups

# A bias from the timing of days is negligible below these shares of the gap and of its margin.
OF_GAP, OF_MARGIN = 0.05, 0.125


class Gap:
    """`users` are those who are compared. Without any, there is nothing more to ask."""

    def __init__(self, listeners: pd.DataFrame, measure: str) -> None:
        self._listeners, self._measure = listeners, measure
        self._basis = "weeks" if _timing_matters(listeners) else "days"
        self.users = listeners.dropna(
            subset=[f"{self._basis}_baseline", "raw_baseline", "raw_compared"]
        )
        self._coverage = [float(listeners[f"{side}_coverage"].mean()) for side in SIDES]
        self._whole = _sides(self.users, f"{self._basis}_{{}}")
        self._sampled = _sides(self.users, f"{self._basis}_{{}}_sample")
        self._raw = [BREADTH_SIGN[measure] * side for side in _sides(self.users, "raw_{}")]
        self.withheld = len(self.users) > 0 and coverage_could_explain(
            mean_difference(*self._whole), [side.mean() for side in self._whole], self._coverage
        )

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
        }
        for name, estimate in estimates.items():
            row |= (UNDEFINED if self.withheld else estimate).named(name)
        for side, coverage, *concentrations in zip(
            SIDES, self._coverage, self._whole, within, strict=True
        ):
            means = np.array([own.mean() if len(own) else np.nan for own in concentrations])
            across_days, in_sessions = as_score(self._measure, means)
            row |= {f"{side}_mean": across_days, f"{side}_session_mean": in_sessions}
            row[f"{side}_coverage"] = coverage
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

    def _sampling(self) -> str:
        if self._basis == "weeks":
            return "days a week apart"
        dated = self.users["dated"]
        return "days" if dated.min() == 1 else "single streams" if dated.max() == 0 else "both"


def _sides(users: pd.DataFrame, column: str) -> list[Floats]:
    return [users[column.format(side)].to_numpy(np.float64) for side in SIDES]


def _timing_matters(listeners: pd.DataFrame) -> bool:
    """Where moods outlast a day, a slice that comes in bursts would look narrow for that alone."""
    users, moods = listeners.dropna(subset="days_baseline"), listeners["mood"].dropna().to_numpy()
    if len(users) < 2 or not mean_difference(moods, 0 * moods).low > 0:
        return False
    bias = users["nearer"].mean() * moods.sum() / listeners["mood_scale"].sum()
    gap = mean_difference(*_sides(users, "days_{}"))
    return bool(abs(bias) > max(OF_GAP * abs(gap.value), OF_MARGIN * (gap.high - gap.value)))
