"""HTML from the templates. Every value is escaped, so users' text stays text."""

from base64 import b64encode
from functools import cache
from io import BytesIO

import jinja2
from PIL import Image

from mocap2e1.viz import palette


def fill(template: str, /, **values: object) -> str:
    html = _templates().get_template(template).render(values)
    return html.encode(errors="replace").decode()  # a file's name need not be valid Unicode


def data_url(image: Image.Image, kind: str) -> str:
    file = BytesIO()
    image.save(file, kind)
    return f"data:image/{kind};base64,{b64encode(file.getvalue()).decode()}"


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("mocap2e1.viz"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals["palette"] = palette
    templates.filters["css"] = lambda color: "#{:02x}{:02x}{:02x}".format(*color)
    templates.filters["words"] = lambda name: name.replace("_", " ")
    templates.filters["figure"] = lambda n: f"{n:.0f}" if abs(n) >= 100 else f"{round(n, 4):.3g}"
    return templates
