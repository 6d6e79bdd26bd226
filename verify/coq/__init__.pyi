from .printer import NotExportableError as NotExportableError
from .theorems import export_outcome as export_outcome
