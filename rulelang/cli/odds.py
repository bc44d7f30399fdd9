"""`rulelang odds`"""

from typing import Any

import click

from rulelang.analysis.balance.measures import check_odds_stats, odds_measures
from rulelang.analysis.balance.questions import answer_all, ask_odds, chosen_outputs
from rulelang.analysis.balance.sweep import Sweep
from rulelang.cli import arguments, terminal
from rulelang.cli.balance import Request
from rulelang.cli.balance_options import shared_options
from rulelang.names import listing
from rulelang.report.balance import distributions, grids, results


@click.command("odds")
@arguments.of_option("An output or track to show. [default: all]")
@shared_options(
    "What to compare: mean, median, spread, min, max, mode, a percentile such as p90, "
    "or a chance: zero, at-least=5, at-most=5, is=VALUE."
)
def command(of: list[str], **shared: Any) -> None:
    """Work out the exact odds of one attack.

    NAME=VALUE sets an input, track or option. Several RULES are compared.

    \b
      rulelang odds armor-value weapon=mace --of taken
      rulelang odds armor-value --by weapon --by armor --of taken
      rulelang odds armor-value armor-die --of taken --stat zero
    """
    request = Request(of_fight=False, **shared)
    sweep, trials, form = request.sweep, request.trials, request.form
    keys = chosen_outputs(sweep, of)
    if of:
        check_odds_stats(sweep, keys, request.stats)
    elif sweep.axes and form != "json":
        keys = [key for key in keys if sweep.pipelines[0].outputs[key].role == "output"] or keys
    in_full = form == "json" or (not request.compares and (form == "csv" or request.every_row))
    ask = ask_odds(sweep, keys, request.simulation, in_full=in_full)
    with request.progress as progress:
        cells = answer_all(sweep, ask, progress.reach)
    notes = grids.sweep_notes(sweep, cells) + ([] if of else _left_out(sweep))
    measures = odds_measures(sweep, cells, keys, request.stats, trials) if request.compares else []
    pipeline, answer = cells[0].pipeline, cells[0].answer or {}

    if form == "json":
        terminal.print_json(
            results.results_data(
                sweep,
                cells,
                lambda outputs: results.outputs_data(outputs, trials),
                measures if request.stats else [],
                request.simulation,
            )
        )
    elif form == "csv" and request.compares:
        request.print_csv(grids.comparison_csv_sheet(sweep, measures), notes)
    elif form == "csv":
        request.print_csv(
            distributions.odds_csv_sheet(pipeline, answer, trials, request.exact), notes
        )
    elif request.compares:
        request.print_report(request.report(grids.comparison_sheets(sweep, measures), notes))
    else:
        sheets = distributions.odds_sheets(pipeline, answer, trials, request.every_row)
        request.print_report(request.report(sheets))

    if request.plot:
        from rulelang.report.balance.charts import odds_charts

        request.draw(odds_charts(sweep, cells, measures, bool(request.stats)), notes)


def _left_out(sweep: Sweep) -> list[str]:
    known = [pipeline.outputs for pipeline in sweep.pipelines]
    names = dict.fromkeys(key for keys in known for key in keys if any(key not in k for k in known))
    return [f"Left out, as only some of the rulesets have them: {listing(names)}."] * bool(names)
