"""A colour for each group, even past the ten that the book's figures have."""


def colour(label: int) -> str:
    # Matplotlib is slow to import.
    from matplotlib import color_sequences
    from matplotlib.colors import to_hex

    from clusterbook.plots.style import COLOURS

    # Each hue comes in four shades, so every hue is used before a second shade of any.
    shades = color_sequences["tab20b"] + color_sequences["tab20c"]
    palette = COLOURS + [to_hex(each) for i in (2, 0, 1, 3) for each in shades[i::4]]
    return palette[label % len(palette)]
