"""Floats: figures and short tables that move past the following text if they do not fit.

WeasyPrint has no such floats, so the elements are reordered before layout. `blocks` determines
which can move, `measuring` measures them in a layout, `pagination` predicts the page breaks from
the measurements, and `placement` chooses the position of each float.
"""
