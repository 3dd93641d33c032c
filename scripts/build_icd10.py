"""Build the compact ICD-10-CM table. Needs `pip install simple-icd-10-cm`; rerun for each new code set.

The table maps each category ("E11") to its compressed lines: code, description, other names, tab-separated.
A look-up then unpacks one category, not 98,000 codes. The code set is a public-domain work of the CDC.
"""

import zlib
from collections import defaultdict
from pathlib import Path

import msgspec
import simple_icd_10_cm as icd

TABLE = Path(__file__).parents[1] / "src/argus_otel/garvis/data/icd10cm.msgpack"


def main() -> None:
    lines = defaultdict(list)
    for code in dict.fromkeys(icd.get_all_codes()):
        if icd.is_category_or_subcategory(code):
            names = [icd.get_description(code), *icd.get_inclusion_term(code), *icd.get_includes(code)]
            fields = [icd.remove_dot(code), *(" ".join(name.split()) for name in names)]
            lines[code[:3]].append("\t".join(fields))
    table = {category: zlib.compress("\n".join(rows).encode(), 9) for category, rows in lines.items()}
    TABLE.write_bytes(msgspec.msgpack.encode(table))
    print(f"{sum(map(len, lines.values()))} codes, {TABLE.stat().st_size} bytes")


if __name__ == "__main__":
    main()
