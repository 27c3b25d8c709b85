"""devmat from Python's ctypes, with no package installed."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_float, c_int32, c_int64, c_size_t, c_uint32, c_void_p

DEVMAT_OK = 0
DEVMAT_FLOAT32 = 1

# Each function's result, then its parameters.
OUT = POINTER(c_void_p)
SIGNATURES: dict[str, list[type | None]] = {
    "devmat_last_error": [c_char_p],
    "devmat_string_release": [None, c_char_p],
    "devmat_try_gpu": [c_uint32, c_int32],
    "devmat_try_all_gpus": [c_int32, POINTER(c_uint32), c_int32, POINTER(c_int32)],
    "devmat_device_to_string": [c_int32, c_uint32, POINTER(c_char_p)],
    "devmat_tensor_from_host": [
        c_int32,
        c_void_p,
        c_size_t,
        POINTER(c_int64),
        c_int32,
        c_int32,
        c_uint32,
        c_void_p,
        OUT,
    ],
    "devmat_tensor_to_host": [c_int32, c_void_p, c_void_p, c_size_t, c_void_p],
    "devmat_tensor_release": [None, c_void_p],
    "devmat_matmul": [c_int32, c_void_p, c_void_p, c_void_p, OUT],
}


def main() -> None:
    lib = ctypes.CDLL("libdevmat.so.1")
    for symbol, (result, *parameters) in SIGNATURES.items():
        function = getattr(lib, symbol)
        function.restype, function.argtypes = result, parameters

    def check(status: int) -> None:
        if status != DEVMAT_OK:
            raise RuntimeError(lib.devmat_last_error().decode())

    def name(device: int) -> str:
        text = c_char_p()
        check(lib.devmat_device_to_string(device, byref(text)))
        copy = ctypes.string_at(text).decode()
        lib.devmat_string_release(text)
        return copy

    def matrix(rows: list[list[float]], device: int) -> c_void_p:
        data = (c_float * (len(rows) * len(rows[0])))(*(value for row in rows for value in row))
        shape, out = (c_int64 * 2)(len(rows), len(rows[0])), c_void_p()
        check(
            lib.devmat_tensor_from_host(data, ctypes.sizeof(data), shape, 2, DEVMAT_FLOAT32, device, None, byref(out))
        )
        return out

    found, count = (c_uint32 * 16)(), c_int32()
    check(lib.devmat_try_all_gpus(found, len(found), byref(count)))
    for each in found[: count.value]:
        print("found", name(each))

    device = lib.devmat_try_gpu(0)
    a, b, c = matrix([[1, 2, 3], [4, 5, 6]], device), matrix([[7, 8], [9, 10], [11, 12]], device), c_void_p()
    check(lib.devmat_matmul(a, b, None, byref(c)))
    product = (c_float * 4)()
    check(lib.devmat_tensor_to_host(c, product, ctypes.sizeof(product), None))
    print(f"multiplied on {name(device)}: {list(product)}")

    try:
        check(lib.devmat_matmul(a, a, None, byref(c_void_p())))
    except RuntimeError as error:
        print("refused:", error)
    for tensor in (a, b, c):
        lib.devmat_tensor_release(tensor)


if __name__ == "__main__":
    main()
