"""The `step` decorator outside a build."""

from report import step


def test_step_is_an_ordinary_function_outside_a_build():
    calls = []

    @step
    def double(x):
        """Return twice `x`."""
        calls.append(x)
        return 2 * x

    assert (double(2), double(x=2), calls) == (4, 4, [2, 2])
    assert (double.__name__, double.__doc__) == ("double", "Return twice `x`.")
