"""The exceptions. Each is a devmat.Error, and also the built-in exception that NumPy would raise."""

import sys
from types import FrameType


class Error(RuntimeError):
    """A call that devmat refused, or that failed. `status` is the C interface's code for it."""

    status: int = 0


class InvalidArgumentError(Error, ValueError):
    """An argument that makes no sense, or an output that cannot be written."""

    status = 1


class ShapeError(Error, ValueError):
    """Sizes that do not fit together, are negative or overflow."""

    status = 2


class DTypeError(Error, TypeError):
    """Dtypes that differ or do not suit the call, or a value that does not fit one."""

    status = 3


class OutOfRangeError(Error, IndexError):
    """An axis, index or label out of range."""

    status = 4


class DeviceMismatchError(Error, ValueError):
    """Operands on different devices."""

    status = 5


class NoDeviceError(Error):
    """That GPU is not there, or cannot be used."""

    status = 6


class OutOfMemoryError(Error, MemoryError):
    """A device or the host has no room. The library stays usable."""

    status = 7


class DeviceError(Error):
    """The driver or a vendor library failed. Trying again may work."""

    status = 8


class DeviceLostError(DeviceError):
    """That GPU cannot be used again in this process. The CPU still can."""

    status = 9


class UnsupportedError(Error, NotImplementedError):
    """Valid, but not possible for this device, layout or file."""

    status = 10


class StateError(Error):
    """Not allowed just now: while recording a graph, or in strict mode."""

    status = 11


class NotFoundError(Error, FileNotFoundError, KeyError):
    """No such file or name."""

    status = 12


class FileError(Error, OSError):
    """Reading or writing a file failed."""

    status = 13


class FormatError(Error, ValueError):
    """A file is damaged, or is not a tensor file."""

    status = 14


class CommunicationError(Error):
    """A rank of a group has failed, is late or makes other calls. The group can only be closed."""

    status = 16


# The library's advice names C functions. Those that are not listed just lose their prefix.
_PYTHON_NAMES = {
    "DEVMAT_LOAD_CAST": "cast=True",
    "devmat_device_set_strict() with 0": "setattr(device, 'strict', False)",
    "devmat_graph_begin() or after devmat_graph_end()": "or after the `with graph:` block",
    "devmat_model_load_state()": "model.load_state_dict()",
    "devmat_model_step()": "optimizer.step()",
    "devmat_save_named()": "a dict",
    "devmat_stream_create()": "devmat.Stream()",
    "devmat_tensor_cast() or devmat_model_to()": "x.astype() or model.to(dtype=...)",
    "devmat_tensor_cast()": ".astype()",
    "devmat_tensor_empty_pinned()": "devmat.empty_pinned()",
    "devmat_tensor_from_host()": "devmat.tensor()",
    "devmat_tensor_select()": "an index",
    "devmat_tensor_to() or devmat_model_to()": "x.to() or model.to()",
    "devmat_tensor_to() or devmat_packed_to()": ".to()",
    "devmat_dequantize()": ".dequantize()",
    "devmat_tensor_to_host()": ".numpy()",
    "load the others by name with devmat_file_load()": "pass skip_unreadable=True",
}

# A message starts with the call that failed. What the user wrote for a C function, and for one of this package's own:
_C_CALLS = {"cast": "astype", "copy": "assignment", "full": "assignment", "negate": "negative", "permute": "transpose"}
_OPERATORS = {"__call__": "model(x)", "put": "assignment", "take": "indexing"}


def _entry_point() -> str | None:
    """The function of this package that the user called, unless they called the extension."""
    name = None
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and (module := frame.f_globals.get("__name__", "")).startswith("devmat."):
        function = frame.f_code.co_name
        is_helper = module in ("devmat._convert", "devmat._numpy") and function != "stack"
        if function == "__init__" and "self" in frame.f_locals:
            name = type(frame.f_locals["self"]).__name__
        elif function in _OPERATORS or (function[0].isalpha() and not is_helper):
            name = _OPERATORS.get(function, function)
        frame = frame.f_back
    return name


def _from_status(status: int, message: str) -> Error:
    import re

    def in_python(found: re.Match[str]) -> str:
        if found[0] in _PYTHON_NAMES:
            return _PYTHON_NAMES[found[0]]
        owner = "" if found["owner"] == "tensor" else found["owner"] or "devmat"
        return f"{owner}.{found['name']}()" if found["name"] else found[0]

    # Quoted text is the user's, and stays as it is.
    names = [r'"(?:[^"\\]|\\.)*"', *map(re.escape, _PYTHON_NAMES)]
    names.append(r"\bdevmat_(?:(?P<owner>tensor|device|model|trainer)_)?(?P<name>\w+)\(\)")
    message = re.sub("|".join(names), in_python, message)
    start = re.match(r"(?:tensor_)?(\w+?)(?:_packed)?(?:_into)?: ", message)
    if call := _entry_point() or (start and _C_CALLS.get(start[1], start[1])):
        message = f"{call}: {message[start.end() if start else 0 :]}"
    kinds = (kind for kind in globals().values() if isinstance(kind, type) and issubclass(kind, Error))
    error = next((kind for kind in kinds if kind.status == status), Error)(message)
    error.status = status
    return error
