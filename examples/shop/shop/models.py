from django.db import models
from django.urls import reverse


class Product(models.Model):
    name = models.CharField(max_length=200)
    on_sale = models.BooleanField(default=True)

    def get_absolute_url(self) -> str:
        return reverse("product", args=[self.pk])
