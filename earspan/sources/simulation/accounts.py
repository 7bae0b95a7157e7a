"""The simulated listeners' attributes and plans, and who churns, converts or falls silent."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from earspan.sources.simulation.listeners import Listeners
from earspan.sources.simulation.service import Service

# The last is small, so that the demo has a group to withhold.
COUNTRIES = {"SE": 0.42, "BR": 0.32, "JP": 0.24, "IS": 0.02}
# The default horizon, and the log's last day.
DAYS_IN_QUARTER = 91
LONGEST_EARLIER_TENURE_DAYS = 1500


@dataclass(frozen=True)
class Accounts:
    users: pd.DataFrame
    subscriptions: pd.DataFrame
    truth: pd.DataFrame


def last_quarter(service: Service) -> pd.Timestamp:
    """When it begins. Every outcome falls in it."""
    end = pd.Timestamp(service.first_year + service.years, 1, 1, tz="UTC")
    return end - pd.Timedelta(days=DAYS_IN_QUARTER)


def make_accounts(rng: np.random.Generator, service: Service, listeners: Listeners) -> Accounts:
    count = service.users
    breadth = listeners.is_generalist[:, -1] - service.generalists
    active = service.active_loyalty * listeners.activity
    loyalty = active + service.broad_loyalty * breadth
    premium = rng.random(count) < service.premium
    switch_chance = expit(
        logit(service.turnover)
        + np.where(premium, -loyalty, active + service.broad_conversion * breadth)
    )
    leave_chance = expit(logit(service.leaving) - loyalty)
    truth = pd.DataFrame(
        {
            "premium": premium,
            "switch_chance": switch_chance,
            "switches": rng.random(count) < switch_chance,
            "leave_chance": leave_chance,
            "leaves": rng.random(count) < leave_chance,
        }
    )
    users = pd.DataFrame(
        {
            "user_id": listeners.ids,
            "country": rng.choice(list(COUNTRIES), count, p=list(COUNTRIES.values())),
            "age": rng.integers(16, 70, count),
        }
    )
    return Accounts(users, _subscriptions(rng, service, listeners.ids, truth), truth)


def _subscriptions(
    rng: np.random.Generator, service: Service, ids: np.ndarray, truth: pd.DataFrame
) -> pd.DataFrame:
    def days(most: int) -> pd.TimedeltaIndex:
        return pd.to_timedelta(rng.integers(1, most, len(ids)), unit="D")

    joined = pd.Timestamp(service.first_year, 1, 1, tz="UTC") - days(LONGEST_EARLIER_TENURE_DAYS)
    switched = (last_quarter(service) + days(DAYS_IN_QUARTER - 1)).where(truth["switches"])
    first = pd.DataFrame(
        {
            "user_id": ids,
            "plan": np.where(truth["premium"], "premium", "free"),
            "started_at": joined,
            "ended_at": switched,
        }
    )
    second = first.assign(plan=np.where(truth["premium"], "free", "premium"), started_at=switched)
    plans = pd.concat([first, second.drop(columns="ended_at")[truth["switches"]]])
    return plans.sort_values(["user_id", "started_at"], ignore_index=True)
