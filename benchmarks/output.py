"""What every benchmark prints: one table, with tabs between its cells."""

import sys
from collections.abc import Iterable, Mapping

import pandas as pd


def show(rows: pd.DataFrame | Iterable[Mapping[str, object]], decimals: int = 1) -> None:
    table = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(list(rows))
    table.convert_dtypes().to_csv(sys.stdout, sep="\t", index=False, float_format=f"%.{decimals}f")
