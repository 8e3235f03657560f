"""A Parquet file as tab-separated text."""

import io
from typing import Any

from tickcone.errors import BadInput
from tickcone.files.cells import check_extent, check_unpacked, text_of

PARQUET_MARK = b"PAR1"
_BATCH_CELLS = 50_000
_CELL_CHARACTERS = 200


def parquet_text(data: bytes) -> str:
    try:
        import pyarrow as pa
    except ImportError:
        raise BadInput(
            "Parquet files need pyarrow. Install tickcone again from its checkout, as "
            "'.[parquet]', or save the file as CSV."
        ) from None
    try:
        return _text(data)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise BadInput("The Parquet file is damaged. Save it again, or as CSV.") from error


def _text(data: bytes) -> str:
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    about = pq.read_metadata(io.BytesIO(data))
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    rows = sum(group.num_rows for group in groups)
    check_extent(rows, rows * about.num_columns)
    check_unpacked(sum(group.total_byte_size for group in groups))
    names = [field.name for field in about.schema.to_arrow_schema() if _is_plain(field.type)]
    # pandas stores its index last, and an index of dates belongs first.
    names.sort(key=lambda name: not name.lower().startswith(("date", "__index")))
    # As dictionaries, a long text is not copied into every row that has it.
    file = pq.ParquetFile(io.BytesIO(data), metadata=about, read_dictionary=names)
    parts = [text_of([["" if name.startswith("__index") else name for name in names]])]
    size = 0
    step = max(_BATCH_CELLS // max(len(names), 1), 10)
    for batch in file.iter_batches(step, columns=names, use_threads=False) if names else ():
        cells = [_texts(batch.column(name)) for name in names]
        lines = pc.binary_join_element_wise(*cells, pa.scalar("\t"), null_handling="replace")
        parts.append("\n".join([*lines.to_pylist(), ""]))
        check_unpacked(size := size + len(parts[-1]))
    return "".join(parts)


def _is_plain(kind: Any) -> bool:
    from pyarrow import types

    return not (types.is_nested(kind) or "binary" in str(kind) or "extension" in str(kind))


def _texts(column: Any) -> Any:
    """What `cell_text` makes of each cell, for a whole column at once."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_dictionary(column.type):
        used = pc.unique(column.indices).drop_null()
        return _texts(column.dictionary.take(used)).take(pc.index_in(column.indices, used))
    text = column.cast(pa.string())
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        return pc.replace_substring_regex(text, r"\.\d+$", r"\0e0")
    text = pc.utf8_slice_codeunits(text, 0, _CELL_CHARACTERS)
    return pc.replace_substring_regex(text, '[\t\r\n"]', " ")
