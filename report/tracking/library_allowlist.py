"""The libraries whose file accesses can be tracked, and their known exceptions.

Python raises an audit event for each file that it opens, but native code does not. An analysis
that loads an extension module of an unlisted package depends on every file in the project.
"""

# These open files through Python, or pass the path to `os.fspath` or `os.path.expanduser` first.
# The environment variables that they read and the subprocesses that they start are not inputs.
# They are also safe to import before forking.
_FORKABLE = frozenset(
    "numpy scipy pandas sklearn matplotlib mpl_toolkits contourpy kiwisolver PIL fontTools joblib "
    "threadpoolctl numba llvmlite piqp statsmodels pydantic pydantic_core markupsafe yaml regex "
    "chardet psutil distributed dask seaborn plotnine mizani patsy formulaic wrapt sympy mpmath "
    "gmpy2 altair jsonschema rpds narwhals plotly _plotly_utils simplejson orjson msgpack tornado "
    "charset_normalizer brotli _brotli tqdm filelock".split()
)
# These locate, start and control the browser that renders Plotly figures.
BROWSER_DRIVERS = frozenset({"kaleido", "choreographer", "logistro"})
_NOT_FORKABLE = BROWSER_DRIVERS | frozenset(
    "pyarrow polars _polars_runtime_32 _polars_runtime_64 _polars_runtime_compat vl_convert "
    "pikepdf".split()
)
TRUSTED_PACKAGES = _FORKABLE | _NOT_FORKABLE

# These use sockets only to communicate with their own workers.
LOCAL_NETWORKING_PACKAGES = BROWSER_DRIVERS | {"distributed", "dask", "joblib", "tornado"}

# These read files from native code, but a trusted library that calls them exposes the path first.
TRUSTED_IF_INDIRECT = frozenset("lxml python_calamine cffi _cffi_backend".split())

# These draw with matplotlib, so their output depends on its settings.
MATPLOTLIB_PACKAGES = frozenset({"matplotlib", "seaborn", "plotnine"})

# These accept a directory or a glob pattern, and read all of its files.
DIRECTORY_READERS = frozenset({"pandas", "pyarrow", "polars"})

# The members of trusted libraries that read files without exposing the path.
UNTRACKED_MEMBERS = {
    "pyarrow": {"memory_map", "OSFile", "LocalFileSystem", "SubTreeFileSystem", "FileSystem"},
    "polars": {"sql", "SQLContext", "deserialize"},
    "PIL": {"ImageCms"},
}
# These connect to a server from native code, which raises no socket event.
NETWORK_CLIENTS = frozenset(
    "psycopg2 psycopg_binary psycopg_c MySQLdb _mysql_connector mariadb pyodbc pymssql oracledb "
    "adbc_driver_manager connectorx pycurl grpc".split()
)
UNTRACKED_STANDARD_MODULES = frozenset({"_dbm", "_gdbm"})


def can_preload(module: str) -> bool:
    """Return whether `module` is safe to import before forking and before tracking starts."""
    return module.partition(".")[0] in _FORKABLE
