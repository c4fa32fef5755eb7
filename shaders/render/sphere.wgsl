{% set rim = false %}
{% include "render/ball.wgsl" %}
