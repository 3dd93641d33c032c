"""Check digits, which tell an identifier from any other number of its length."""


def is_luhn(digits: str) -> bool:
    doubled = (sum(divmod(2 * int(digit), 10)) for digit in digits[-2::-2])
    return (sum(map(int, digits[::-2])) + sum(doubled)) % 10 == 0


def is_npi(digits: str) -> bool:
    """A National Provider Identifier is checked as a card number with the health prefix 80840."""
    return len(digits) == 10 and digits.isdecimal() and is_luhn("80840" + digits)


def is_iban(value: str) -> bool:
    return int("".join(str(int(character, 36)) for character in value[4:] + value[:4])) % 97 == 1


def is_vin(value: str) -> bool:
    worth = dict(zip("0123456789abcdefghjklmnprstuvwxyz", "012345678912345678123457923456789", strict=True))
    weights = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)
    total = sum(int(worth[character]) * weight for character, weight in zip(value, weights, strict=True))
    return value[8] == "0123456789x"[total % 11]
