"""Putting the report together."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from typing import Any

from babel.numbers import format_currency
from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.approvals import figures
from bot.base import money
from bot.base.period import Period
from bot.base.terminal import rough_duration
from bot.config import names
from bot.config.money import Budget
from bot.config.schema import Config
from bot.conversations import reply_times, stats
from bot.month_end import ledger
from bot.month_end.report import charts, data
from bot.month_end.report.data import Outgoing
from bot.spending import budgets
from bot.store import audit
from bot.store.database import Tx


def write(tx: Tx, config: Config, period: Period) -> str:
    days, now = list(period.days()), tx.now.astimezone(config.hours.zone)
    # A week's budget may begin before the month does.
    start = min([period.start, *(budgets.period_of(config, budget, period.start).start for budget in config.budgets)])
    with_earlier = data.money_out(tx, Period(start, period.end))
    outgoing = [out for out in with_earlier if out.day >= days[0]]
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    environment.filters |= {
        "money": money.show,
        "amounts": money.show_all,
        "duration": rough_duration,
        "count": "{:,}".format,
    }
    return environment.get_template("report.html").render(
        period=period,
        now=now,
        zone=config.hours.timezone,
        figures=figures.between(tx, *period, is_past=not period.has(now)),
        desk=stats.between(tx, *period),
        currencies=[_currency(total, outgoing, days) for total in ledger.totals(tx, period)],
        budgets=[
            _budget(config, budget, period, with_earlier, now) for budget in config.budgets if not budget.per_account
        ],
        by_account=[budget.name for budget in config.budgets if budget.per_account],
        replies=reply_times.by_account(tx, *period),
        paid_to=data.money_by_account(tx, period),
        waits=_waits(data.waits(tx, period)),
        approvers=_outcomes(data.votes_by_approver(tx, period), data.VOTES),
        policies=_outcomes(data.outcomes_by_policy(tx, period), data.OUTCOMES),
        solved=_solved(data.conversations_by_day(tx, period), days),
        log=audit.head(tx),
    )


def _currency(total: ledger.Total, outgoing: list[Outgoing], days: list[date]) -> dict[str, Any]:
    by_kind = defaultdict[str, dict[date, Outgoing]](dict)
    for out in (out for out in outgoing if out.currency == total.currency):
        by_kind[out.tool][out.day] = out
    kinds: list[dict[str, Any]] = [
        {"name": names.of_payer(tool), "by_day": [its[day].amount if day in its else 0 for day in days]}
        | {field: sum(getattr(out, field) for out in its.values()) for field in ("payments", "amount", "automatically")}
        for tool, its in sorted(by_kind.items())
    ]
    series = {kind["name"]: kind["by_day"] for kind in kinds}
    among = [names.of_payer(tool) for tool in sorted({out.tool for out in outgoing})]
    chart = charts.by_day(days, series, partial(_on_axis, total.currency), among)
    return {"total": total, "kinds": kinds, "chart": chart}


def _on_axis(currency: str, amount: float) -> str:
    return format_currency(Decimal(str(amount)), currency, locale="en_US").removesuffix(".00")


def _budget(config: Config, budget: Budget, period: Period, outgoing: list[Outgoing], now: datetime) -> dict[str, Any]:
    days, standings = list(period.days()), list(data.budget_by_day(config, budget, period, outgoing))
    so_far = days.index(now.date()) + 1 if period.has(now) else len(days)
    used = [float(standing.used * 100) for standing in standings[:so_far]]
    firsts = (Period.around(day, budget.per, config.hours.zone).start for day in days)
    at_its_end = dict(zip(firsts, standings, strict=True)).values()
    highest = max(at_its_end, key=lambda standing: standing.used)
    return {
        "name": budget.name,
        "per": budget.per,
        "limit": " or ".join(money.show(most, code) for code, most in highest.limits.items()),
        "covers": " and ".join(f"“{names.of_payer(tool)}”" for tool in budget.tools or ()) or "all money",
        "highest": f"{money.show_all(highest.spent) or 'Nothing'} ({float(highest.used):.0%})",
        "periods": len(at_its_end),
        "periods_over": sum(standing.used > 1 for standing in at_its_end),
        "chart": charts.against_limit(days, used),
    }


def _waits(counted: dict[str, int]) -> dict[str, Any]:
    return {"counts": counted, "chart": charts.counts(counted) if any(counted.values()) else None}


def _outcomes(tallies: dict[str, Counter[str]], kinds: Sequence[str]) -> dict[str, Any]:
    return {"tallies": tallies, "kinds": kinds, "chart": charts.outcomes(tallies, kinds) if tallies else None}


def _solved(by_day: dict[date, tuple[int, int]], days: list[date]) -> str | None:
    counts = [by_day.get(day, (0, 0)) for day in days]
    series = {"Solved without a person": [alone for _, alone in counts]}
    series["Needed a person, or an article"] = [begun - alone for begun, alone in counts]
    return charts.by_day(days, series, "{:,.0f}".format, list(series)) if by_day else None
