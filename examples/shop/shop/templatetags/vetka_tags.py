from django import template
from django.conf import settings
from django.urls import reverse
from django.utils.html import format_html

from shop.comments import comments
from shop.models import Product

register = template.Library()


@register.simple_tag
def product_comments(product: Product) -> str:
    """The same HTML for everyone, so the page can be cached. The script asks `token-url` who is reading."""
    return format_html(
        '<script src="{}/embed.js"></script>'
        '<vetka-comments type="product" target="{}" token-url="{}" sign-in-url="{}">{}</vetka-comments>',
        settings.VETKA_URL,
        product.pk,
        reverse("comments-token"),
        reverse("sign-in"),
        comments().render_block("product", product.pk),
    )
