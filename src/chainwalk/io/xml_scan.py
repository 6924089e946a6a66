"""Kernels that find the elements of UTF-8 XML, and copy out their attributes and text.

A Python object for each element would cost five times the whole of reading. These kernels judge
nothing: expat does that. They only stay within the text, whatever it holds.
"""

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.arrays import Flags
from chainwalk.core.compiling import inlined, kernel

Bytes = NDArray[np.uint8]
Places = NDArray[np.int64]

_OPEN, _CLOSE, _SLASH, _BANG, _QUERY, _EQUALS, _DASH, _BRACKET = b"<>/!?=-]"
_QUOTE, _APOSTROPHE, _SPACE, _AMPERSAND = b"\"' &"
_AMP = tuple(b"amp;")
_CDATA_OPENING = len("<![CDATA[")


@inlined
def _seek(text: Bytes, at: int, byte: int) -> int:
    while at < len(text) and text[np.uint64(at)] != byte:
        at += 1
    return at


@inlined
def _after_aside(text: Bytes, at: int) -> int:
    """Where the comment, CDATA section or instruction that opens here has ended."""
    is_instruction = text[at + 1] == _QUERY
    mark = _QUERY if is_instruction else _DASH if text[at + 2] == _DASH else _BRACKET
    at = _seek(text, at + (3 if is_instruction else 6), _CLOSE)
    while at < len(text) and not (
        text[at - 1] == mark and (is_instruction or text[at - 2] == mark)
    ):
        at = _seek(text, at + 1, _CLOSE)
    return at + 1


@inlined
def _end_of_tag(text: Bytes, at: int) -> int:
    while at < len(text) and text[np.uint64(at)] != _CLOSE:
        byte = text[np.uint64(at)]
        at = (_seek(text, at + 1, byte) if byte in (_QUOTE, _APOSTROPHE) else at) + 1
    return at


@inlined
def _spells(text: Bytes, at: int, name: Bytes) -> bool:
    """Whether this whole name stands here."""
    if at + len(name) >= len(text):
        return False
    for letter in range(len(name)):
        if text[at + letter] != name[letter]:
            return False
    following = text[at + len(name)]
    return bool(following <= _SPACE or following in (_CLOSE, _SLASH, _EQUALS))


@kernel
def scan(text: Bytes, starts: Places, parents: Places, most_depth: int) -> int:
    """Note where each element's name starts, and its parent. Gives their number; −1 if too deep."""
    count, depth, parent, at = 0, 0, -1, _seek(text, 0, _OPEN)
    while at + 2 < len(text):
        if text[at + 1] in (_BANG, _QUERY):
            at = _after_aside(text, at)
        elif text[at + 1] == _SLASH:
            at, depth, parent = at + 1, depth - 1, parents[parent] if parent >= 0 else -1
        else:
            starts[count], parents[count], at = at + 1, parent, _end_of_tag(text, at)
            if at < len(text) and text[at - 1] != _SLASH:
                depth, parent = depth + 1, count
            count += 1
            if depth > most_depth:
                return -1
        at = _seek(text, at, _OPEN)
    return count


@kernel
def mark_named(text: Bytes, starts: Places, name: Bytes, is_named: Flags) -> None:
    for element in range(len(starts)):
        is_named[element] = _spells(text, starts[element], name)


@kernel
def copy_attributes(text: Bytes, starts: Places, name: Bytes, found: Flags, copy: Bytes) -> int:
    """Each element's value, ended by a zero byte. `copy` is as long as the text."""
    size = 0
    for element in range(len(starts)):
        at, is_wanted, found[element] = starts[element], False, False
        while at < len(text) and text[at] != _CLOSE and not found[element]:
            if text[at] in (_QUOTE, _APOSTROPHE):
                end = _seek(text, at + 1, text[at])
                for letter in range(at + 1, end if is_wanted else 0):
                    copy[size], size = max(text[letter], _SPACE), size + 1
                at, found[element] = end, is_wanted
            elif text[at - 1] <= _SPACE and _spells(text, at, name):
                is_wanted = True
            at += 1
        copy[size], size = 0, size + 1
    return size


@kernel
def copy_texts(text: Bytes, starts: Places, copy: Bytes) -> int:
    """What each element holds before any child, ended by a zero byte; CDATA is escaped.

    `copy` is five times as long as the text.
    """
    size = 0
    for start in starts:
        at = _end_of_tag(text, start) + 1
        while at + 2 < len(text) and text[at - 2] != _SLASH:
            end = _seek(text, at, _OPEN)
            for letter in range(at, end):
                copy[size], size = text[letter], size + 1
            if end + 2 >= len(text) or text[end + 1] not in (_BANG, _QUERY):
                break
            at = _after_aside(text, end)
            is_cdata = at <= len(text) and text[at - 2] == _BRACKET
            for letter in range(end + _CDATA_OPENING, at - 3 if is_cdata else 0):
                copy[size], size = text[letter], size + 1
                for extra in range(len(_AMP) if text[letter] == _AMPERSAND else 0):
                    copy[size], size = _AMP[extra], size + 1
        copy[size], size = 0, size + 1
    return size
