"""Identify the classes of third-party objects without importing their libraries."""


def get_type_name(value: object) -> str:
    """Return the qualified name of the type of `value`, with its module unless it is built in."""
    cls = type(value)
    return f"{cls.__module__}.{cls.__qualname__}".removeprefix("builtins.")


def get_class_names(value: object) -> set[str]:
    """Return the class and base classes of `value` by top-level package, as in "pandas.Series"."""
    return {f"{cls.__module__.partition('.')[0]}.{cls.__name__}" for cls in type(value).__mro__}
