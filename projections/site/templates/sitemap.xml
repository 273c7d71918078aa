<?xml version="1.0" encoding="UTF-8"?>
{% set element = "url" if kind == "urlset" else "sitemap" %}
<{{ kind }} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for address in addresses %}
<{{ element }}><loc>{{ address }}</loc></{{ element }}>
{% endfor %}
</{{ kind }}>
