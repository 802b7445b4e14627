"""Keeps Vetka's targets and authors current. Each change waits for the shop's own commit."""

from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from shop.comments import comments, target_fields
from shop.models import Product


@receiver(post_save, sender=Product)
def product_saved(instance: Product, **_: object) -> None:
    transaction.on_commit(
        partial(comments().register_target, "product", instance.pk, **target_fields(instance))
    )


@receiver(post_delete, sender=Product)
def product_deleted(instance: Product, **_: object) -> None:
    transaction.on_commit(partial(comments().register_target, "product", instance.pk, status="deleted"))


@receiver(post_save, sender=User)
def user_saved(instance: User, **_: object) -> None:
    transaction.on_commit(
        partial(comments().update_author, instance.pk, display_name=instance.get_username())
    )
