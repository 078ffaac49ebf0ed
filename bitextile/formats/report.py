"""A report as one HTML file, which loads nothing else and runs nothing."""

from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Template

from bitextile.formats.charts import image_url
from bitextile.schemas.report import Section, shown


def page(title: str, lead: str, sections: Sequence[Section]) -> str:
    source = files(__package__).joinpath("report.html").read_text("utf-8")
    template = Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return template.render(
        title=title, lead=lead, sections=sections, image_url=image_url, shown=shown
    )
