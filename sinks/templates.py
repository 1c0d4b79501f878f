"""The HTML templates of reports, mails and the bureau, in all of which a value stays text."""

import jinja2

from ..schemas.plurals import counted


def templates_of(package: str) -> jinja2.Environment:
    """Those in the package's folder `templates`."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(counted=counted, number="{:,}".format, percent="{:.1%}".format)
    return templates
