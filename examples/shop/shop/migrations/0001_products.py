from django.db import migrations, models


def add_samples(apps, _editor):
    """These are in the shop before Vetka is, which is what `register_products` is for."""
    product = apps.get_model("shop", "Product")
    product.objects.bulk_create([product(name="Teapot"), product(name="Kettle", on_sale=False)])


class Migration(migrations.Migration):
    operations = (
        migrations.CreateModel(
            "Product",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("on_sale", models.BooleanField(default=True)),
            ],
        ),
        migrations.RunPython(add_samples),
    )
