<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:thr="http://purl.org/syndication/thread/1.0" xml:lang="{{ locale }}">
<id>{{ id }}</id>
{% if page %}
<title>{{ _("Comments") }}{{ ": " ~ subject if subject }}</title>
<link rel="alternate" type="text/html" href="{{ page }}"/>
{% else %}
<title>{{ _("Latest comments") }}</title>
{% endif %}
<link rel="self" type="application/atom+xml" href="{{ base }}/feeds/{{ path }}"/>
<updated>{{ (items[0].created_at if items else 0)|instant }}</updated>
<generator>Vetka</generator>
{% for item in items %}
<entry>
<id>urn:uuid:{{ item.id }}</id>
{% set by = _("%(name)s (guest)", name=item.author) if item.is_guest else item.author %}
<title>{{ by }}{% if item.title and not page %} · {{ item.title }}{% endif %}: {{ item.html|striptags|truncate(80, end="…") }}</title>
<link rel="alternate" type="text/html" href="{{ item.link }}"/>
<author><name>{{ item.author }}</name></author>
<published>{{ item.created_at|instant }}</published>
<updated>{{ item.created_at|instant }}</updated>
{% if item.answers %}
<thr:in-reply-to ref="urn:uuid:{{ item.answers }}"/>
{% endif %}
<content type="html">{{ item.html }}</content>
</entry>
{% endfor %}
</feed>
