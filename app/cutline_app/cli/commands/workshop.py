"""`cutline levels`, `simplify`, `independence` and `compare`. None of them changes the model."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cutline.errors import InputError
from cutline.store.atomic import refuse_existing
from cutline_app import formatting
from cutline_app.cli.arguments import AsJson, Overwrite, ProjectDir, Threads, open_project
from cutline_app.cli.output import note, print_json, print_table, say, show_progress
from cutline_app.model_formats import FORMATS, chance

if TYPE_CHECKING:
    import pyarrow as pa

    from cutline.engine.model.model import Model
    from cutline.project import Project
    from cutline.spec.spec import Spec

app = typer.Typer()

Out = Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Write the whole new spec.")]


@app.command()
def levels(
    folder: ProjectDir,
    cuts: Annotated[
        int | None, typer.Option(metavar="N", help="Cuts for each metric; by default, as now.")
    ] = None,
    comparison: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Study only these comparisons.")
    ] = None,
    curves: Annotated[bool, typer.Option("--curves", help="Show m and u at every cut.")] = False,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Propose each comparison's cut points from the data."""
    from cutline.workshop.tables import placements_table

    _check_out(out, overwrite)
    with open_project(folder) as project, show_progress() as progress:
        placed = project.workshop.levels(cuts, tuple(comparison or ()), progress)
    if as_json:
        print_json({"placements": placed.placements, "spec": _plain(placed.spec)})
    else:
        _print(placements_table(placed))
        for each in placed.placements if curves else ():
            points = zip(each.grid, each.m, each.u, strict=True)
            rows = [(f"{cut:g}", chance(m), chance(u)) for cut, m, u in points]
            print_table(["Cut", "m", "u"], rows, f"\n{each.comparison}, {each.metric}")
    note(*placed.warnings)
    _hand_over(placed.spec, out, any(each.after != each.before for each in placed.placements))


@app.command()
def simplify(
    folder: ProjectDir,
    alpha: Annotated[
        float, typer.Option(metavar="P", help="Merge when p is at least this.")
    ] = 0.01,
    min_gap: Annotated[
        float, typer.Option(metavar="BITS", help="Also merge when weights are closer than this.")
    ] = 0.0,
    max_pairs: Annotated[
        int, typer.Option(metavar="N", help="Compare at most this many candidates.")
    ] = 500_000,
    seed: Annotated[int, typer.Option(metavar="N", help="Seed for drawing those candidates.")] = 0,
    threads: Threads = None,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Merge adjacent levels that the data cannot tell apart."""
    from cutline.workshop.tables import merges_table

    _check_out(out, overwrite)
    with open_project(folder) as project, show_progress() as progress:
        found = project.workshop.simplify(
            alpha, min_gap, max_pairs=max_pairs, seed=seed, threads=threads, progress=progress
        )
    if as_json:
        print_json(vars(found) | {"spec": _plain(found.spec)})
    else:
        _print(merges_table(found))
        say(f"\n{found.summary()}")
    note(*found.warnings)
    _hand_over(found.spec, out, found.merges > 0)


@app.command()
def independence(
    folder: ProjectDir,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Remove this comparison.")
    ] = None,
    fold: Annotated[
        tuple[str, str] | None, typer.Option(metavar="A B", help="Fold two comparisons into one.")
    ] = None,
    correct: Annotated[
        tuple[str, str] | None, typer.Option(metavar="A B", help="Add a two-way correction.")
    ] = None,
    out: Out = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Measure the dependence between each two comparisons, and write a spec that remedies it."""
    from cutline.spec import edits
    from cutline.workshop.tables import couples_table

    if bool(drop or fold or correct) != bool(out):
        raise InputError("Give --out together with a remedy: --drop, --fold or --correct.")
    _check_out(out, overwrite)
    with open_project(folder) as project, show_progress() as progress:
        spec = project.quality.run.spec
        for name in drop or ():
            spec = edits.without_comparison(spec, name)
        spec = edits.folded(spec, *fold) if fold else spec
        spec = edits.with_correction(spec, *correct) if correct else spec
        found = project.workshop.independence(progress)
    if as_json:
        print_json(found)
    else:
        _print(couples_table(found))
    if out:
        _hand_over(spec, out, changed=True)


@app.command()
def compare(
    folder: ProjectDir,
    spec: Annotated[
        Path | None, typer.Argument(metavar="[SPEC.toml]", help="A spec to estimate and compare.")
    ] = None,
    version: Annotated[
        int | None, typer.Option(metavar="N", help="Or an earlier version of m and u, from 1.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="BITS", help="By default, the suggested one.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the pairs that change side.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Compare the current model with another on the same records."""
    from cutline.records.write import check_destination, write_table
    from cutline.workshop.tables import moved_table, rates_table

    if out:
        check_destination(out, overwrite)
    with open_project(folder) as project, show_progress() as progress:
        project.access.require("results")
        # Afresh, because `link --spec` adopts a spec by estimating it.
        trial = project.workshop.trial(_other(project, spec, version), progress, afresh=True)
        found = project.workshop.compare(trial, threshold)
        if out:
            write_table(moved_table(trial.run.records, found), out, overwrite)
    if as_json:
        sides = {"current": found.current.to_json(), "other": found.other.to_json()}
        moved = {"gained": len(found.gained), "lost": len(found.lost), "changes": trial.changes}
        print_json({"threshold": found.threshold} | sides | moved)
        return
    say("\n".join(trial.changes) or "The two specs are the same.")
    say(f"\nAccepting from {formatting.bits(found.threshold)}. {found.basis}")
    _print(rates_table(found))
    say(f"\nThe other model gains {found.gained.describe()}.\nIt loses {found.lost.describe()}.")


def _other(project: Project, path: Path | None, version: int | None) -> Spec | Model:
    from cutline.engine.model.model import Model
    from cutline.spec.spec import Spec

    if path is not None and version is None:
        return Spec.read(path)
    if path is not None or version is None:
        raise InputError("Name one model to compare with: a spec file, or --version N.")
    versions = project.runs.models()
    if not 1 <= version <= len(versions):
        raise InputError(f"There is no version {version}. Choose from 1 to {len(versions)}.")
    return project.store.artifacts.document(versions[version - 1].action.model, Model)


def _print(table: pa.Table) -> None:
    rows = (
        ["" if value is None else FORMATS.get(name, str)(value) for name, value in row.items()]
        for row in table.to_pylist()
    )
    print_table(table.column_names, rows)


def _plain(spec: Spec) -> object:
    return spec.model_dump(mode="json", exclude_defaults=True)


def _check_out(out: Path | None, overwrite: bool) -> None:
    if out is not None:
        if out.suffix.lower() != ".toml":
            raise InputError(f"A spec is written as TOML. Give {out.name} the extension .toml.")
        refuse_existing(out, overwrite)


def _hand_over(spec: Spec, out: Path | None, changed: bool) -> None:
    from cutline.spec.edits import write_spec

    if out is not None:
        write_spec(spec, out)
        note(
            f"Wrote {out}. It needs re-estimation: try it with compare, adopt it with link --spec."
        )
    elif changed:
        note("The model is unchanged. Add --out FILE.toml to write the new spec.")
