"""Bar charts in SVG: a panel for each measurement, each on a linear scale of its own."""

from collections.abc import Mapping, Sequence

from jinja2 import Template

Bar = tuple[str, float, str]
"""A name, a value and the value as it is printed. A panel's first bar is highlighted."""

_TEMPLATE: Template = Template(
    """\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {{ height }}" width="720" role="img"
     font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">
  <title>Benchmark results</title>
  <rect width="100%" height="100%" rx="8" fill="#fff"/>
  {% for top, title, bars in panels %}
  {% set longest = bars | map(attribute=1) | max or 1 %}
  <g transform="translate(16 {{ top }})">
    <text font-weight="600">{{ title }}</text>
    {% for name, value, label in bars %}
    {% set width = [470 * value / longest, 1] | max | round(1) %}
    <g transform="translate(150 {{ loop.index * line }})">
      <text x="-8" text-anchor="end">{{ name }}</text>
      <rect y="-12" width="{{ width }}" height="15" rx="2"
            fill="{{ '#2a7f55' if loop.first else '#aeb6bf' }}"/>
      <text x="{{ width + 6 }}">{{ label }}</text>
    </g>
    {% endfor %}
  </g>
  {% endfor %}
</svg>
""",
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_LINE = 20


def chart(panels: Mapping[str, Sequence[Bar]]) -> str:
    placed = []
    top = 28
    for title, bars in panels.items():
        placed.append((top, title, bars))
        top += (len(bars) + 2) * _LINE - 6
    return _TEMPLATE.render(panels=placed, line=_LINE, height=top - 12)
