"""HTML from the templates. Every value is escaped, so users' text stays text."""

from base64 import b64encode
from functools import cache
from io import BytesIO
from math import pi

import jinja2
from PIL import Image

from mocap2e1.viz import palette

_UNITS = (
    (("penetration", "body_error", "jitter"), 1000, "{:.1f} mm"),
    (("saturation", "off_balance"), 100, "{:.1f}%"),
    (("_force",), 1, "{:.0f} N"),
    (("skating", "support", "_kept", "_use", "_margin", "robust"), 100, "{:.0f}%"),
    (("limb_error", "_tilt"), 180 / pi, "{:.1f}°"),
    (("duration",), 1, "{:.1f} s"),
    (("height",), 1, "{:.2f} m"),
    (("speed",), 1, "{:.2f} m/s"),
)


def fill(template: str, /, **values: object) -> str:
    html = _templates().get_template(template).render(values)
    return html.encode(errors="replace").decode()  # a file's name need not be valid Unicode


def data_url(image: Image.Image, kind: str) -> str:
    file = BytesIO()
    image.save(file, kind)
    return f"data:image/{kind};base64,{b64encode(file.getvalue()).decode()}"


def measure_text(value: float, name: str) -> str:
    """Return a measure in the unit that an engineer reads it in; an unknown one as a number."""
    for endings, factor, form in _UNITS:
        if name.endswith(endings):
            return form.format(factor * value)
    return f"{value:.0f}" if abs(value) >= 100 else f"{round(value, 4):.3g}"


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
    templates.filters["percent"] = lambda share: f"{100 * share:.3f}%"
    templates.filters["css"] = lambda color: "#{:02x}{:02x}{:02x}".format(*color)
    templates.filters["words"] = lambda name: name.replace("_", " ")
    templates.filters["measure"] = measure_text
    return templates
