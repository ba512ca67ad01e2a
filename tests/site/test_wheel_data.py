"""The wheel, which the notebooks' archive holds, carries the data and its licenses."""

import zipfile

from hatchling.builders.wheel import WheelBuilder

from booktools.contents import ROOT


def test_the_wheel_carries_the_gene_data_with_its_licenses(tmp_path):
    (built,) = WheelBuilder(str(ROOT)).build(
        directory=str(tmp_path), versions=["standard"]
    )
    with zipfile.ZipFile(built) as wheel:
        for name in (
            "CREDITS.txt",
            "golub.csv.gz",
            "golub.LICENSE.txt",
            "bcr_abl.csv.gz",
            "bcr_abl.LICENSE.txt",
        ):
            path = f"smallsample/datasets/data/{name}"
            assert wheel.read(path) == (ROOT / "lib" / path).read_bytes()
