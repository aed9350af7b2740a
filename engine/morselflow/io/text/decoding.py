"""A text file's bytes, decompressed and as UTF-8. pyarrow does both."""

import codecs

import pyarrow as pa

from morselflow.exceptions import InvalidOperationError

_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd"}
"""As in Polars, a file's first bytes say which it has, since `bytes` and open files have no name."""


def as_utf8(file: pa.NativeFile, encoding: str) -> pa.NativeFile:
    start = file.read(4)
    file.seek(0)
    compression = next((name for magic, name in _COMPRESSIONS.items() if start.startswith(magic)), None)
    stream = pa.input_stream(file, compression=compression)
    if encoding == "utf8-lossy":
        decoder, encoder = codecs.getincrementaldecoder("utf8"), codecs.getincrementalencoder("utf8")
        return pa.TransformInputStream(stream, pa.lib.Transcoder(decoder("replace"), encoder()))
    try:
        "".encode(encoding)  # Also refuses a codec that is not for text, such as hex.
    except LookupError:
        raise InvalidOperationError(
            f'there is no encoding "{encoding}". Usual ones are utf8, cp1252 and utf-16'
        ) from None
    return pa.transcoding_input_stream(stream, encoding, "utf-8")
