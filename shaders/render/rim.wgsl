{% set rim = true %}
{% include "render/ball.wgsl" %}
