"""Ratings out of five, as shop and directory software draws them."""


def _row(full, lit, unlit):
    return lit * full + unlit * (5 - full)


def icons(full):
    return _row(full, '<i class="fa fa-star"></i>', '<i class="fa fa-star-o"></i>')


def glyphicons(full):
    return _row(full, '<span class="glyphicon-star"></span>', '<span class="glyphicon-star-empty"></span>')


def ligatures(full):
    return _row(full, '<i class="material-icons">star</i>', '<i class="material-icons">star_border</i>')


def images(full):
    return _row(full, '<img src="/i/star-on.png">', '<img src="/i/star-off.png">')


def switched(full):
    row = _row(full, '<div class="star star_on"></div>', '<div class="star"></div>')
    return f'<div class="star_content">{row}</div>'


def numbered(full):
    return "".join(f'<span class="star{" fill" * (n <= full)}">{n}</span>' for n in range(1, 6))


def field(label, full):
    """The first star holds the rating as text."""
    row = "".join(
        f'<div class="star star-{n}"><span class="{"on" if n <= full else "off"}">{full if n == 1 else ""}</span></div>'
        for n in range(1, 6)
    )
    return f'<div><div class="field-label">{label}:&nbsp;</div><div class="fivestar-widget-static">{row}</div></div>'


def criterion(label, percent):
    bar = f'<div class="rating-result" title="{percent}%"><span style="width:{percent}%"><span>{percent}%</span></span></div>'
    return f'<div class="rating-summary item"><span class="label rating-label"><span>{label}</span></span>{bar}</div>'


def table_criterion(label, percent):
    bar = f'<div class="rating-box"><div class="rating" style="width:{percent}%;"></div></div>'
    return f"<tr><th>{label}</th><td>{bar}</td></tr>"


def directory_row(label, value):
    bar = f'<div class="ratingStars"><div class="starsUser"><div style="width:{value * 20}%;">&nbsp;</div></div></div>'
    return (
        f'<div class="row"><div class="ratingLabel">{label}</div>{bar}<div class="ratingValue">{value:.1f}</div></div>'
    )
