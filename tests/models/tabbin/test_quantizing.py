import numpy as np
import pytest

from tabsearch.models.tabbin.quantizing import int8_linear


@pytest.fixture(params=range(5))
def layer(request):
    """Inputs with one channel far above the rest, a matrix, and the int8 form of both."""
    rng = np.random.default_rng(request.param)
    inputs = rng.normal(0.5, 1, (500, 96))
    inputs[::50, 7] *= 100
    matrix = rng.normal(size=(32, 96))
    ranges = np.stack([inputs.min(axis=0), inputs.max(axis=0), inputs.mean(axis=0)])
    return inputs, matrix, int8_linear(matrix, np.ones(32), ranges)


def test_an_outlying_channel_does_not_drown_the_others(layer):
    inputs, matrix, parts = layer
    rounded = np.rint(inputs * parts["input_scale"])
    assert -int(parts["input_zero"]) <= rounded.min() < rounded.max() <= 255 - parts["input_zero"]
    found = rounded @ parts["quantized"] * parts["scale"] + parts["bias"]
    wanted = inputs @ matrix.T + 1
    assert np.median(np.abs(found - wanted)) < 0.06 * np.median(np.abs(wanted))


def test_two_neighbouring_products_fit_the_sixteen_bits_of_a_cpu_without_vnni(layer):
    weights = layer[2]["quantized"].astype(int)
    assert 255 * np.abs(weights[::2] + weights[1::2]).max() < 2**15
    assert np.abs(weights).max() > 64
