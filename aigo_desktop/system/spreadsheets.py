"""Keeps exported text from running as a formula."""


def as_text_cell(text: str) -> str:
    is_formula = text.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠"))
    return f"'{text}" if is_formula else text
