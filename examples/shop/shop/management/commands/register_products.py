from django.core.management.base import BaseCommand

from shop.comments import comments, target_fields
from shop.models import Product


class Command(BaseCommand):
    help = "Register every product with Vetka. It is safe to run again."

    def handle(self, **_: object) -> None:
        targets = ((product.pk, target_fields(product)) for product in Product.objects.iterator())
        self.stdout.write(f"Registered {comments().register_targets('product', targets)} products.")
