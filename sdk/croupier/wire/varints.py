"""Lists of unsigned integers as bytes, the form in which events and legal actions travel."""

from collections.abc import Sequence


def pack(numbers: Sequence[int]) -> bytes:
    if not numbers or max(numbers) < 0x80:
        return bytes(numbers)
    packed = bytearray()
    for number in numbers:
        while number > 0x7F:
            packed.append(number & 0x7F | 0x80)
            number >>= 7
        packed.append(number)
    return bytes(packed)


def unpack(packed: bytes | bytearray) -> Sequence[int]:
    if packed.isascii():
        return packed
    numbers = []
    number = shift = 0
    for byte in packed:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            numbers.append(number)
            number = shift = 0
    return numbers


def to_unsigned(number: int) -> int:
    """0, -1, 1, -2... become 0, 1, 2, 3..."""
    return 2 * number if number >= 0 else -2 * number - 1


def to_signed(number: int) -> int:
    return -(number + 1) // 2 if number & 1 else number // 2
