"""Write the result files into the tables of docs/figures.md.

A table lies between `<!-- NAME... -->` and `<!-- end -->`. A name may hold `*`, and several share one table.
"""

import re
from pathlib import Path

import pandas as pd
from records import FOLDER, Record

PAGE = Path(__file__).parents[1] / "docs" / "figures.md"


def rendered(page: str) -> str:
    def filled(found: re.Match[str]) -> str:
        return f"<!-- {found[1]} -->\n{_table(found[1].split())}<!-- end -->"

    return re.sub(r"<!-- (?!end)(.+?) -->\n.*?<!-- end -->", filled, page, flags=re.DOTALL)


def _table(patterns: list[str]) -> str:
    records = {
        path.stem: Record.read(path) for each in patterns for path in sorted(FOLDER.glob(f"{each}.tsv"))
    }
    table = pd.concat(record.table for record in records.values()).fillna("")
    rows = [table.columns, ["---"] * len(table.columns), *table.to_numpy()]
    sources: dict[tuple[str, str], list[str]] = {}
    for name, record in records.items():
        sources.setdefault((record.commit, record.machine), []).append(f"`{name}`")
    notes = (
        f"{', '.join(names)}: commit {commit}; {machine}." for (commit, machine), names in sources.items()
    )
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n<sub>{' '.join(notes)}</sub>\n"


if __name__ == "__main__":
    PAGE.write_text(rendered(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
