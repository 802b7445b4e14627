"""The shop's side of Vetka."""

from functools import cache

from django.conf import settings

import vetka
from shop.models import Product


@cache
def comments() -> vetka.Comments:
    return vetka.connect()


def target_fields(product: Product) -> vetka.TargetFields:
    return {
        "status": "published" if product.on_sale else "unpublished",
        "title": product.name,
        "url": settings.SHOP_URL + product.get_absolute_url(),
    }
