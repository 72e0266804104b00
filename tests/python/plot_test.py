"""A result draws itself on a Matplotlib axis."""
import math
from pathlib import Path
from typing import Any

import pytest
from matplotlib.figure import Figure

import loadline


def new_axis() -> Any:
    return Figure().add_subplot()


def test_a_sweep_is_a_curve_for_each_routing_that_ends_at_saturation() -> None:
    result = loadline.simulate("torus:6", traffic="tornado", routing="min,ugal", load="0.2,0.4,0.95", cycles=500)
    axis = new_axis()
    assert result.plot(axis) is axis
    assert [line.get_label() for line in axis.lines] == ["min", "ugal"]
    latencies = axis.lines[0].get_ydata()
    assert list(latencies[:2]) == [row["latency"] for row in result["loads"][:2]] and math.isnan(latencies[2])
    assert axis.get_ylabel() == "Latency (cycles)"
    assert result.plot(new_axis(), y="accepted").lines[0].get_ydata()[2] < 0.51


def test_a_list_of_stretches_is_the_trade_off_curve() -> None:
    line = loadline.improve_worst_case("torus:8", stretch=[1, 2]).plot(new_axis()).lines[0]
    assert list(line.get_xdata()) == pytest.approx([1, 7 / 6], rel=1e-5)
    assert list(line.get_ydata()) == pytest.approx([1 / 3, 1 / 2], rel=1e-5)


def test_a_solve_shows_how_full_its_channels_are() -> None:
    axis = loadline.throughput("torus:8", traffic="tornado", routing="min").plot(new_axis())
    assert list(axis.patches[0].get_data().values) == pytest.approx([1] * 8 + [0] * 8)


def test_a_comparison_and_a_study_are_bars(tmp_path: Path) -> None:
    (tmp_path / "s.toml").write_text("topology = ['torus:8', 'torus:10']\ntraffic = 'tornado'\nrouting = 'min'\n")
    for result in (loadline.compare(["torus:8", "torus:10"], traffic="tornado", routing="min"),
                   loadline.study(tmp_path / "s.toml", out=tmp_path / "out")):
        axis = result.plot(new_axis())
        assert [bar.get_width() for bar in axis.patches] == pytest.approx([1 / 3, 1 / 4])
        assert [label.get_text() for label in axis.get_yticklabels()] == ["torus:8", "torus:10"]


def test_a_wrong_column_is_refused_with_those_that_there_are() -> None:
    result = loadline.simulate("torus:4", load="0.1,0.2", cycles=200)
    with pytest.raises(loadline.InputError, match="loads has offered, accepted"):
        result.plot(new_axis(), y="delay")
