"""Word and its PDFs keep characters of the Symbol font in Unicode's private range."""

_LATIN = "abgdezhqiklmnxprstufcywGDQLPSFYW"
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΠΣΦΨΩ"
_SIGNS = {0x2D: "−", 0xA2: "′", 0xA3: "≤", 0xA5: "∞", 0xAD: "↑", 0xAE: "→", 0xAF: "↓", 0xB0: "°"}
_SIGNS |= {0xB1: "±", 0xB3: "≥", 0xB4: "×", 0xB7: "•", 0xB9: "≠", 0xBB: "≈", 0xD6: "√", 0xD7: "·"}
_CHARACTERS = {
    **{code: chr(code) for code in range(0x20, 0x40)},
    **dict(zip(map(ord, _LATIN), _GREEK, strict=True)),
    **_SIGNS,
}
_TRANSLATION = {0xF000 + code: character for code, character in _CHARACTERS.items()}


def from_symbol_font(text: str) -> str:
    return text if text.isascii() else text.translate(_TRANSLATION)
