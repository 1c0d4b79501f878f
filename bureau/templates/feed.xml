<?xml version="1.0" encoding="utf-8"?>
{% from "change_parts.html" import marked %}
{% macro content(change) %}
{% for line in [change.url, change.remark, change.opening] if line %}<p>{{ line }}</p>{% endfor %}
{% for name, entities in [("More mentions", change.added), ("Fewer mentions", change.removed)] if entities %}
<p>{{ name }}: {% for each in entities[:20] %}{{ each.label }} ({{ each.count }}){{ ", " if not loop.last }}{% endfor %}{% if entities | length > 20 %}, and {{ entities | length - 20 }} more{% endif %}</p>
{% endfor %}
{% for each in change.passages[:10] %}
<blockquote>{% if each.before %}<p>Was: {{ marked(each.before.shortened(400), "del") }}</p>{% endif %}{% if each.after %}<p>Now: {{ marked(each.after.shortened(400), "ins") }}</p>{% endif %}</blockquote>
{% endfor %}
{% if change.passages | length > 10 %}<p>And {{ (change.passages | length - 10) | counted("more passage") }}.</p>{% endif %}
<p><a href="{{ base }}{{ link('/page', url=change.url, at=change.at | iso) }}">This version in webgloss</a></p>
{% endmacro %}
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ feed_id }}</id>
  <title>webgloss changes{% if asked.q %}: {{ asked.q }}{% endif %}</title>
  <subtitle>Pages that are new, changed or gone.{% if has_older %} Older ones follow on the feed's next page.{% endif %}{% for note in notes %} {{ note }}{% endfor %}</subtitle>
  <updated>{{ updated | iso }}</updated>
  <author><name>webgloss</name></author>
  <link rel="self" type="application/atom+xml" href="{{ base }}{{ link('/changes.atom', page=page > 1 and page, **asked) }}"/>
  <link rel="alternate" type="text/html" href="{{ base }}{{ link('/changes', **asked) }}"/>
  {% if has_older %}<link rel="next" type="application/atom+xml" href="{{ base }}{{ link('/changes.atom', page=page + 1, **asked) }}"/>{% endif %}
  {% for id, change in entries %}
  {% set version = base ~ link("/page", url=change.url, at=change.at | iso) %}
  <entry>
    <id>{{ id }}</id>
    <title>{{ change.change | capitalize }}: {{ change.title or change.url }}</title>
    <updated>{{ change.at | iso }}</updated>
    <category term="{{ change.change }}"/>
    <link rel="alternate" href="{{ change.url if change.url is on_the_web else version }}"/>
    <link rel="related" type="text/html" href="{{ version }}"/>
    <content type="html">{{ content(change) | forceescape }}</content>
  </entry>
  {% endfor %}
</feed>
